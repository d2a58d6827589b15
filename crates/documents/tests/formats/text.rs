//! Plain text: its encodings, line ends and line numbers.

use encoding_rs::{BIG5, GBK, SHIFT_JIS, WINDOWS_1252};
use fathom_documents::{Error, Hints, extract};

use crate::{place_of, read};

#[test]
fn the_encodings_of_windows_are_recognised() {
    for (encoding, text) in [
        (GBK, "仓库每天发出九百件货物，其中三成是退货。"),
        (BIG5, "倉庫每天發出九百件貨物，其中三成是退貨。"),
        (SHIFT_JIS, "倉庫は毎日九百個の荷物を発送しています。"),
        (WINDOWS_1252, "The café charges 3 € – “a bargain”."),
    ] {
        assert_eq!(read("a.txt", encoding.encode(text).0).unwrap().text, text);
    }
}

#[test]
fn utf16_is_read_with_and_without_a_mark() {
    for text in ["Rent is 900 €\nin May", "房租是 900 元\n五月起"] {
        for mark in ["", "\u{feff}"] {
            for order in [u16::to_le_bytes, u16::to_be_bytes] {
                let bytes: Vec<u8> =
                    format!("{mark}{text}").encode_utf16().flat_map(order).collect();
                assert_eq!(read("a.txt", bytes).unwrap().text, text);
            }
        }
    }
}

#[test]
fn a_declared_charset_holds_unless_the_bytes_contradict_it() {
    let served = |charset: &str, bytes: &[u8]| {
        let content_type = Some(format!("text/plain; Charset=\"{charset}\""));
        extract(bytes, &Hints { name: "https://a.example/".into(), content_type }).unwrap().text
    };
    assert_eq!(served("koi8-r", b"\xc4\xc1"), "да");
    assert_eq!(served("iso-8859-1", "café".as_bytes()), "café");
    assert_eq!(served("utf-8", b"un caf\xe9 au lait"), "un café au lait");
}

#[test]
fn a_broken_character_does_not_change_the_encoding() {
    let bytes = "每天发出九百件".as_bytes();
    assert_eq!(read("a.txt", &bytes[..bytes.len() - 1]).unwrap().text, "每天发出九百\u{fffd}");
}

#[test]
fn lines_are_numbered_as_in_the_file() {
    for end in ["\n", "\r\n", "\r", "\r\r\n"] {
        let document =
            read("a.py", ["", " ", "def f():", "", "", "\treturn 1", ""].join(end)).unwrap();
        assert_eq!(document.text, "def f():\n\n\n\treturn 1");
        assert_eq!(place_of(&document, "def"), "line 3");
        assert_eq!(place_of(&document, "return"), "line 6");
    }
}

#[test]
fn colours_and_control_characters_are_left_out() {
    let log = "\x1b[1;31merror\x1b(B\x1b[m: \x1b]8;;file:///a\x1b\\disk\x1b]8;;\x07 4\x002\n\x1a";
    assert_eq!(read("a.log", log).unwrap().text, "error: disk 4 2");
}

#[test]
fn a_file_without_words_is_empty() {
    for text in ["", "\u{feff}", " \r\n", "---\n"] {
        assert_eq!(read("a.txt", text), Err(Error::Empty));
    }
}
