//! The page, A2A and MCP: requests in, results out.
//!
//! Each door turns a request into one call of `loom_app`, and shows the result. None knows a rule, or
//! another door.
//!
//! ```no_run
//! use loom_app::Root;
//! use loom_format::artifact::Code;
//!
//! // Serves MCP on standard input and output, for one agent.
//! loom_serve::mcp::serve(Some((Root::find(None, None)?, Code::parse("AZL").unwrap())))?;
//! # Ok::<(), loom_format::error::Error>(())
//! ```

mod a2a;
pub mod harness;
pub mod http;
pub mod mcp;
pub mod server;
mod web;
