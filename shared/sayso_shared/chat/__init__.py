"""What passes between a person and Sayso in any channel: inputs, replies, proposals and their buttons."""
