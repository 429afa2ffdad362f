"""What Sayso says unasked: reminders and digests.

Timers are rows. One transaction moves a timer on and queues its message, so it fires once, whichever worker takes it.
"""
