//! Markdown as people write it, with marks that are not always markup.

use crate::{place_of, read, text_of};

#[test]
fn a_mark_is_dropped_only_where_it_is_markup() {
    for (written, expected) in [
        ("Use **zstd** and *not* [gzip](https://a.example/9).", "Use zstd and not gzip."),
        ("It is 2**10 or 3**4.", "It is 2**10 or 3**4."),
        ("Call __init__ once.", "Call __init__ once."),
        ("Call `__init__` with 2*3*4.", "Call __init__ with 2*3*4."),
        (
            "There were 9,120[1][2].\n\n[2]: https://a.example",
            "There were 9,120[1][2].\n\n[2]: https://a.example",
        ),
        ("There were 450[3](#fn3).", "There were 450[3]."),
        ("About 10<sup>6</sup> of Vec<u8>.", "About 10⁶ of Vec<u8>."),
        ("It costs ~~20~~ 15, or ~3 to ~5.", "It costs ~~20~~ 15, or ~3 to ~5."),
    ] {
        assert_eq!(text_of("notes.md", written), expected);
    }
}

#[test]
fn places_are_the_lines_of_the_file() {
    let notes = "---\ntitle: Logs\n---\n\n# Sizes\n\nThe first line\nand the second.\n\n| Codec | Ratio |\n|---|---|\n| zstd | 2.9 |\n";
    let document = read("notes.md", notes).unwrap();
    assert_eq!(document.metadata.title.as_deref(), Some("Logs"));
    assert_eq!(place_of(&document, "the second"), "line 8");
    assert_eq!(place_of(&document, "Codec: zstd | Ratio: 2.9"), "line 12");
}
