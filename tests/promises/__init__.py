"""The five promises, under crashes, outages and races."""
