"""The notifier: delivers the messages in the outbox, each by the channel of its chat."""
