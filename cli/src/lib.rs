//! A governed MCP server for finance.
