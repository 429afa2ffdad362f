"""The grammar of dates, times and repeats."""
