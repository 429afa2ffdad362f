"""The plugin kit: what `sayso plugin new`, `test` and `build` do."""
