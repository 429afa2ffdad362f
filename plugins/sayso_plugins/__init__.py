"""The built-in plugins. They use the public API and nothing else."""

from sayso_plugins import agenda, reminder, todo, typefully

BUILT_IN = [todo.plugin, reminder.plugin, agenda.plugin, typefully.plugin]
