"""The built-in interpreter: serves a turn's two calls by rules, in English, when there is no model key.

`conversation` works out the person's wish, and `provider` turns it into a plugin call. `briefing` looks up what they
need for a turn, and `exchanges` groups the earlier events. Most other modules read one kind of thing from the words.
"""

from sayso_runtime.interpreter.provider import Interpreter

__all__ = ["Interpreter"]
