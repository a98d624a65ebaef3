//! The MCP endpoint, the tool registry and admission.
