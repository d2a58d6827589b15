//! The edges of the engine: the command line and the plugin's protocol.

pub mod branches;
pub mod cli;
pub mod research;
pub mod rpc;
pub mod serve;
