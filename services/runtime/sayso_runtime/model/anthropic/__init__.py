"""The wire format of Anthropic's Messages API, which z.ai and others also speak."""
