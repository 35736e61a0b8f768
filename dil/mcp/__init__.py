"""The MCP server: the same operations as the `dil` command, as tools."""
