"""The built-in interpreter: serves the two model turns by rules, in English, when there is no model key.

`provider` turns a wish into a plugin call, and `conversation` works out the wish. The other modules each read one
kind of thing from the person's words.
"""

from sayso_runtime.interpreter.provider import Interpreter

__all__ = ["Interpreter"]
