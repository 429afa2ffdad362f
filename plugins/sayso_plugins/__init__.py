"""The built-in plugins. They use the public API and nothing else."""

from sayso_plugins import agenda, lists, reminder, team, todo, typefully

BUILT_IN = [todo.plugin, reminder.plugin, agenda.plugin, lists.plugin, team.plugin, typefully.plugin]

PROBES = {typefully.plugin.manifest.id: typefully.probes}
"""How `sayso doctor` tries a plugin's API, by plugin id.

Each function takes the plugin's settings, and yields a subject, a path to GET, and what to check if that fails.
It raises Refused if the settings leave nothing to try.
"""
