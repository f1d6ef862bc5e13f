"""The MCP server, which gives editors and assistants the memory. Imported on first use."""
