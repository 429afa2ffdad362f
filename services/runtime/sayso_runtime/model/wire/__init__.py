"""A model over HTTP, in either wire format: Anthropic's Messages API or OpenAI's Chat Completions."""
