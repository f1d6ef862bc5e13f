"""Outside tools: MCP servers, and web search as a tool."""
