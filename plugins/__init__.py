"""The built-in plugins. They use the public API and nothing else."""

from plugins import todo

BUILT_IN = [todo.plugin]
