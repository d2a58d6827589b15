//! Reads how the cells of an xls file look, which the workbook library passes over. The layout of
//! the records is that of Microsoft's [MS-XLS].

use std::collections::HashMap;
use std::io::{Cursor, Read};

use crate::script::{Runs, Setting};

const FORMULA: u16 = 0x06;
const END: u16 = 0x0a;
const FONT: u16 = 0x31;
const CONTINUE: u16 = 0x3c;
const SHEET: u16 = 0x85;
const SHORT_NUMBERS: u16 = 0xbd;
const STYLE: u16 = 0xe0;
const STRINGS: u16 = 0xfc;
const STRING_CELL: u16 = 0xfd;
const NUMBER: u16 = 0x203;
const SHORT_NUMBER: u16 = 0x27e;
const FORMAT: u16 = 0x41e;
const BEGIN: u16 = 0x809;

/// How a cell is shown.
#[derive(Clone, Copy, Default)]
pub(super) struct Look<'a> {
    pub format: &'a str,
    pub is_bold: bool,
    pub is_struck: bool,
    /// Its text, if parts of that are raised, lowered or struck.
    pub spelled: Option<&'a str>,
}

#[derive(Default)]
pub(super) struct Looks {
    stream: Vec<u8>,
    /// Each font's setting, and whether it is bold.
    fonts: Vec<(Setting, bool)>,
    formats: HashMap<u16, String>,
    /// Each style's font and format.
    styles: Vec<(u16, u16)>,
    /// By the index of the shared string.
    spelled: HashMap<u32, String>,
    /// Where the records of each sheet begin.
    sheets: Vec<usize>,
}

impl Looks {
    /// `None` for a file from before Excel 97, or one that ends too soon.
    pub fn of(bytes: &[u8]) -> Option<Looks> {
        let (mut stream, mut looks) = (Vec::new(), Looks::default());
        let mut file = cfb::CompoundFile::open(Cursor::new(bytes)).ok()?;
        file.open_stream("Workbook").ok()?.read_to_end(&mut stream).ok()?;
        // The built-in percentages have no record.
        looks.formats.extend([(9, "0%".into()), (10, "0.00%".into())]);
        for (kind, mut record) in records(&stream) {
            match kind {
                FONT => {
                    let [_, flags, _, weight, script] = record.words()?;
                    let setting = match script {
                        _ if flags & 8 != 0 => Setting::Struck,
                        1 => Setting::Raised,
                        2 => Setting::Lowered,
                        _ => Setting::Plain,
                    };
                    looks.fonts.push((setting, weight >= 700));
                }
                FORMAT => {
                    let ([id, length], [flags]) = (record.words()?, record.bytes()?);
                    looks
                        .formats
                        .insert(id, String::from_utf16_lossy(&record.units(length, flags)?));
                }
                STYLE => looks.styles.push(record.words()?.into()),
                SHEET => looks.sheets.push(record.long()? as usize),
                STRINGS => {
                    for index in 0..record.long().and(record.long())? {
                        let Some(spelled) = looks.string(&mut record) else { break };
                        looks.spelled.extend(spelled.map(|text| (index, text)));
                    }
                }
                _ => {}
            }
        }
        Some(Looks { stream, ..looks })
    }

    /// The look of each cell of the sheet at `index`, by row and column.
    pub fn cells(&self, index: usize) -> HashMap<(u32, u32), Look<'_>> {
        let start = self.sheets.get(index).and_then(|&start| self.stream.get(start..));
        let mut cells = HashMap::new();
        for (kind, mut record) in records(start.unwrap_or(&[])) {
            let is_cell =
                matches!(kind, FORMULA | NUMBER | SHORT_NUMBER | SHORT_NUMBERS | STRING_CELL);
            let Some([row, first]) = record.words().filter(|_| is_cell) else { continue };
            for column in u32::from(first).. {
                let (Some([style]), Some(value)) = (record.words(), record.long()) else { break };
                let spelled = self.spelled.get(&value).filter(|_| kind == STRING_CELL);
                let look = Look { spelled: spelled.map(String::as_str), ..self.look(style) };
                // The cells of a chart come after those of its sheet.
                cells.entry((row.into(), column)).or_insert(look);
                if kind != SHORT_NUMBERS {
                    break;
                }
            }
        }
        cells
    }

    fn look(&self, style: u16) -> Look<'_> {
        let (font, format) = self.styles.get(usize::from(style)).copied().unwrap_or_default();
        let (setting, is_bold) = self.font(font);
        let format = self.formats.get(&format).map_or("", String::as_str);
        Look { format, is_bold, is_struck: setting == Setting::Struck, spelled: None }
    }

    /// No font has the number 4.
    fn font(&self, number: u16) -> (Setting, bool) {
        let index = usize::from(number) - usize::from(number > 4);
        self.fonts.get(index).copied().unwrap_or_default()
    }

    /// Reads a shared string, and gives it spelled out if not all of it is plain.
    fn string(&self, record: &mut Record) -> Option<Option<String>> {
        let ([length], [flags]) = (record.words()?, record.bytes()?);
        let [changes] = if flags & 8 == 0 { [0] } else { record.words()? };
        let reading = if flags & 4 == 0 { 0 } else { record.long()? };
        let units = record.units(length, flags)?;
        let (mut runs, mut from, mut setting) = (Runs::default(), 0, Setting::Plain);
        let mut is_plain = true;
        for _ in 0..changes {
            let [at, font] = record.words()?;
            let at = usize::from(at).clamp(from, units.len());
            runs.push(&String::from_utf16_lossy(&units[from..at]), setting);
            (from, setting) = (at, self.font(font).0);
            is_plain &= setting == Setting::Plain;
        }
        (0..reading).try_for_each(|_| record.bytes::<1>().map(drop))?;
        Some((!is_plain).then(|| {
            runs.push(&String::from_utf16_lossy(&units[from..]), setting);
            runs.finish()
        }))
    }
}

/// The kind and the data of each record, up to the end of the workbook's head or of a sheet.
fn records(mut stream: &[u8]) -> impl Iterator<Item = (u16, Record<'_>)> {
    let mut depth = 0;
    std::iter::from_fn(move || {
        let (kind, data, mut rest) = split(stream)?;
        let continued = rest;
        while let Some((CONTINUE, _, after)) = split(rest) {
            rest = after;
        }
        stream = rest;
        depth += i32::from(kind == BEGIN) - i32::from(kind == END);
        (depth > 0).then_some((kind, Record { data, continued }))
    })
}

/// The kind and the data of the first record, and what follows it.
fn split(stream: &[u8]) -> Option<(u16, &[u8], &[u8])> {
    let (&[a, b, c, d], rest) = stream.split_first_chunk()?;
    let (data, rest) = rest.split_at_checked(u16::from_le_bytes([c, d]).into())?;
    Some((u16::from_le_bytes([a, b]), data, rest))
}

/// What is left of a record, which may go on in the records after it.
struct Record<'a> {
    data: &'a [u8],
    continued: &'a [u8],
}

impl Record<'_> {
    fn bytes<const N: usize>(&mut self) -> Option<[u8; N]> {
        let mut bytes = [0; N];
        for byte in &mut bytes {
            if self.data.is_empty() {
                (_, self.data, self.continued) =
                    split(self.continued).filter(|next| next.0 == CONTINUE)?;
            }
            *byte = *self.data.split_off_first()?;
        }
        Some(bytes)
    }

    fn words<const N: usize>(&mut self) -> Option<[u16; N]> {
        let mut words = [0; N];
        for word in &mut words {
            *word = u16::from_le_bytes(self.bytes()?);
        }
        Some(words)
    }

    fn long(&mut self) -> Option<u32> {
        self.bytes().map(u32::from_le_bytes)
    }

    /// The UTF-16 of a text. The first bit of `flags` says that a unit takes two bytes, and the flags
    /// come anew where the record goes on.
    fn units(&mut self, length: u16, mut flags: u8) -> Option<Vec<u16>> {
        let unit = |_| {
            if self.data.is_empty() {
                [flags] = self.bytes()?;
            }
            Some(if flags & 1 == 0 { self.bytes::<1>()?[0].into() } else { self.words::<1>()?[0] })
        };
        (0..length).map(unit).collect()
    }
}
