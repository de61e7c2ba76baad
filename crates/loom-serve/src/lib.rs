//! The page, A2A and MCP: requests in, results out.

pub mod a2a;
pub mod http;
pub mod mcp;
pub mod server;
pub mod web;
