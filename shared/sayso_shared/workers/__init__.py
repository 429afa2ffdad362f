"""What keeps a service running: the workers' loop, doorbells, signals and the HTTP server."""
