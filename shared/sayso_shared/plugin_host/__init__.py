"""The host of plugins: the registry, its checks, and the services that plugins may call."""
