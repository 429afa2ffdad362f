"""The built-in interpreter: serves a turn's two calls, in English, when there is no model key.

`meanings` ranks what a message may mean by the sentences in `examples.toml`. `readers` has a reader for each meaning,
which cuts the todos, the list and the day out of the words, and `deciding` chooses among them. `conversation` adds the
messages up to one wish, and `drafts` makes a plugin call of it.
"""
