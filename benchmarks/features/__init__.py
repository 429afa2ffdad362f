"""Each feature through each interface, for a small team and for ten times a large one."""
