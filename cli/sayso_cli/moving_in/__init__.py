"""`sayso task import`, which gives a person the todos in another app's file.

`detecting` hands the file to its reader in `formats`, which returns what `found` describes. `fitting` makes each of
those a todo that Sayso can hold, `recognizing` finds the new ones, `storing` adds them, and `report` tells of it.
"""
