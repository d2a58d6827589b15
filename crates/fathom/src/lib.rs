//! The edges of the engine: the command line, the plugin's protocol and MCP.

pub mod branches;
pub mod cli;
mod extractor;
mod history;
pub mod mcp;
pub mod research;
pub mod rpc;
pub mod serve;
