//! Prints the text of each file named, or with `--json` a line with the whole document.

use fathom_documents::{Hints, extract};

fn main() {
    let (flags, files): (Vec<_>, Vec<_>) = std::env::args().skip(1).partition(|a| a == "--json");
    for name in files {
        let bytes = std::fs::read(&name).expect("a readable file");
        match extract(&bytes, &Hints { name, content_type: None }) {
            result if !flags.is_empty() => println!("{}", serde_json::json!(result)),
            Ok(document) => println!("{}", document.text),
            Err(error) => println!("{error}"),
        }
    }
}
