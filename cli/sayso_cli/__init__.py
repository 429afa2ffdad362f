"""The `sayso` command, with the launcher, the embedded stores and the plugin kit behind it."""
