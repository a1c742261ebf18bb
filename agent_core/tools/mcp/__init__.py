"""MCP servers, on kept sessions that reconnect."""
