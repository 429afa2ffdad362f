"""Requests: what somebody else asks, which waits for a person's tap."""
