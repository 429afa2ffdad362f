"""`sayso mcp`: the agents' HTTP API as an MCP server. It stores nothing, and needs no database or settings."""
