//! Reads CSV with any of the usual separators. Values stay as they are written.

use std::collections::HashMap;

use super::rows::{self, Cell, Row};
use crate::builder::Builder;
use crate::{Document, Error, Metadata, plain};

/// The later wins a tie, since a decimal comma makes a file with semicolons look as if it had commas.
const SEPARATORS: [u8; 4] = *b"|,;\t";
const SAMPLE_ROWS: usize = 200;

pub(crate) fn read(text: &str) -> Result<Document, Error> {
    let text = plain::printable(text);
    // Excel takes a first line of `sep=;` as an instruction.
    let (separator, text) =
        match text.split_once('\n').map(|(first, rest)| (first.trim_matches('"').as_bytes(), rest))
        {
            Some(([b's', b'e', b'p', b'=', separator], rest)) => (*separator, rest),
            _ => (
                SEPARATORS
                    .into_iter()
                    .max_by_key(|&separator| agreement(&text, separator))
                    .unwrap_or(b','),
                &*text,
            ),
        };
    // A quotation mark that is never closed is a character like any other.
    let last = reader(text, separator, true).records().last().and_then(Result::ok);
    let swallows_rows =
        last.is_some_and(|last| last.iter().any(|field| field.trim().contains('\n')));
    let has_quoting = !swallows_rows || text.matches('"').count().is_multiple_of(2);
    let (mut rows, mut number) = (Vec::new(), 0);
    for record in reader(text, separator, has_quoting).records() {
        let record = record.map_err(Error::damaged)?;
        // The library passes over empty lines, which Excel counts.
        let start = record.position().map_or(0, |position| position.byte() as usize);
        number +=
            1 + text.as_bytes()[start..].iter().take_while(|&&byte| byte == b'\n').count() as u32;
        let cells: Vec<_> =
            (0..).zip(&record).filter_map(|(column, text)| Cell::new(column, text)).collect();
        if !cells.is_empty() {
            rows.push(Row { number, cells });
        }
    }
    let mut builder = Builder::default();
    rows::write(&mut builder, None, &rows)?;
    Ok(builder.finish(Metadata::default()))
}

fn reader(text: &str, separator: u8, has_quoting: bool) -> csv::Reader<&[u8]> {
    csv::ReaderBuilder::new()
        .delimiter(separator)
        .quoting(has_quoting)
        .has_headers(false)
        .flexible(true)
        .from_reader(text.as_bytes())
}

/// How many of the first rows have one and the same number of fields, if that is more than one.
fn agreement(text: &str, separator: u8) -> usize {
    let mut counts = HashMap::<usize, usize>::new();
    for record in reader(text, separator, true).byte_records().take(SAMPLE_ROWS).flatten() {
        *counts.entry(record.len()).or_default() += usize::from(record.len() > 1);
    }
    counts.into_values().max().unwrap_or(0)
}
