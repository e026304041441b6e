//! The MCP broker, and ECHO as an MCP server.
