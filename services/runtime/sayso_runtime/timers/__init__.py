"""What Sayso says unasked: rings, digests, and news of lapsed previews and handed-over todos.

Timers are rows. One transaction moves a timer on and queues its message, so it fires once, whichever worker takes it.
"""
