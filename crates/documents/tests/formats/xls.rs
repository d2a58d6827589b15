//! Workbooks in the format of Excel 97, written record by record.

use std::io::{Cursor, Write};

use crate::text_of;

fn record(kind: u16, words: &[u16], rest: &[u8]) -> Vec<u8> {
    let head = [kind, (2 * words.len() + rest.len()) as u16];
    head.iter()
        .chain(words)
        .flat_map(|word| word.to_le_bytes())
        .chain(rest.iter().copied())
        .collect()
}

#[test]
fn a_cell_has_its_unit_and_a_raised_digit_stays_apart() {
    let begin = |kind| record(0x809, &[0x600, kind, 0, 0, 0, 0, 0, 0], b"");
    let font = |script| record(0x31, &[200, 0, 0, 400, script, 0, 0], b"\x01\0A");
    let style = |format| record(0xe0, &[0, format, 0, 0, 0, 0, 0, 0, 0, 0], b"");
    let head = |sheet_at| {
        [
            begin(5),
            font(0).repeat(4),
            font(1),
            record(0x41e, &[164, 5], b"\0\"$\"#0"),
            [0, 10, 164].map(style).concat(),
            record(0x85, &[sheet_at, 0, 0], b"\x05\0Costs"),
            // "106" twice. The second goes on in another record, and its last digit has the fifth font.
            record(0xfc, &[2, 0, 2, 0], b"\x03\0\x00106\x03\0\x08\x01\x001"),
            record(0x3c, &[], b"\x010\x006\0\x02\0\x05\0"),
            record(0x0a, &[], b""),
        ]
        .concat()
    };
    let stream = [
        head(head(0).len() as u16),
        begin(0x10),
        record(0xfd, &[0, 0, 0, 0, 0], b""),
        record(0xfd, &[0, 1, 0, 1, 0], b""),
        record(0x203, &[0, 2, 1], &0.0175f64.to_le_bytes()),
        record(0xbd, &[0, 3, 0, 7 << 2 | 2, 0, 2, 9 << 2 | 2, 0, 4], b""),
        record(0x0a, &[], b""),
    ];
    let mut file =
        cfb::CompoundFile::create_with_version(cfb::Version::V3, Cursor::new(Vec::new())).unwrap();
    file.create_stream("Workbook").unwrap().write_all(&stream.concat()).unwrap();
    assert_eq!(
        text_of("a.xls", file.into_inner().into_inner()),
        "Costs\n\n106 | 10⁶ | 1.75% | 7 | $9"
    );
}
