"""The channels that a message can leave by."""
