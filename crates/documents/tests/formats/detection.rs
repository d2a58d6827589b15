//! Files are told by what they hold, whatever they are called.

use std::io::{Cursor, Write};

use fathom_documents::{Error, MAX_INPUT_BYTES};

use crate::read;

pub fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

fn ole(stream: &str) -> Vec<u8> {
    let mut file = cfb::CompoundFile::create(Cursor::new(Vec::new())).unwrap();
    file.create_stream(stream).unwrap().write_all(b"contents").unwrap();
    file.into_inner().into_inner()
}

#[test]
fn what_is_not_read_is_refused_by_its_real_format() {
    let refusal = |format: &str| Err(Error::Unsupported(format.into()));
    assert_eq!(read("a.pdf", b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR\0\0\0\x01\0\0\0\x01"), refusal("png"));
    assert_eq!(read("a.txt", b"\x01\x02\x03\x04\x05words"), Err(Error::Binary));
    assert_eq!(read("a.doc", r"{\rtf1\ansi words}"), refusal("rtf"));
    assert_eq!(read("a.docx", ole("WordDocument")), refusal("doc"));
    assert_eq!(read("a", ole("PowerPoint Document")), refusal("ppt"));
    assert_eq!(read("a.xlsx", ole("EncryptedPackage")), Err(Error::Password));
}

#[test]
fn text_that_looks_like_a_signature_is_text() {
    for text in ["BMW sold more cars", "MZ is a postcode", "A PDF begins with %PDF-1.7."] {
        assert_eq!(read("a.txt", text).unwrap().text, text);
    }
}

#[test]
pub fn gzip_is_unpacked_up_to_the_limit() {
    assert_eq!(read("a.txt.gz", gzip(b"some words")).unwrap().text, "some words");
    assert!(matches!(read("a.txt.gz", &gzip(b"some words")[..15]), Err(Error::Damaged(_))));
    let bomb = gzip(&[b'a'; 1 << 20]).repeat(10_000);
    assert_eq!(read("a.txt.gz", bomb), Err(Error::TooLarge(MAX_INPUT_BYTES >> 20)));
}
