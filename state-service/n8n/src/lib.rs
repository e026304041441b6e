//! Workflows on an n8n server.
