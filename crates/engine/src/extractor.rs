//! Documents are read in a child process, which is this program again.

use fathom_documents::Extractor;

/// The hidden command that the child is started with.
pub const COMMAND: &str = "extract-child";

/// The extractor of every command.
pub fn in_child() -> Extractor {
    let program = std::env::current_exe().unwrap_or_else(|_| "fathom".into());
    Extractor::Child { program, arguments: vec![COMMAND.into()] }
}
