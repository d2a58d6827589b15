//! Reads the sheets of an Excel or OpenDocument workbook.

use std::collections::{HashMap, HashSet};
use std::io::Cursor;

use calamine::{
    Data, Dimensions, Ods, OdsError, Reader, SheetType, SheetVisible, Sheets, Xls, XlsError, Xlsx,
    XlsxError,
};

use super::rows::{self, Cell, Row};
use super::xls::{Look, Looks};
use crate::builder::Builder;
use crate::format::Workbook;
use crate::office::{excel, runs};
use crate::{Document, Error, Metadata, Place, number, script};

type Bytes<'a> = Cursor<&'a [u8]>;
/// A cell, and its row counted from 0.
type Placed = (u32, Cell);

pub(crate) fn read(bytes: &[u8], kind: Workbook) -> Result<Document, Error> {
    let (spelled, notes) = match kind {
        Workbook::Xlsx => (runs::spell_out(bytes)?, excel::notes(bytes)?),
        Workbook::Ods => (runs::spell_out(bytes)?, HashMap::new()),
        Workbook::Xls => Default::default(),
    };
    let bytes = spelled.as_deref().unwrap_or(bytes);
    let mut book = open(Cursor::new(bytes), kind).map_err(|error| match error {
        calamine::Error::Xls(XlsError::Password) | calamine::Error::Ods(OdsError::Password) => {
            Error::Password
        }
        other => Error::damaged(other),
    })?;
    let mut builder = Builder::default();
    let looks =
        matches!(kind, Workbook::Xls).then(|| Looks::of(bytes)).flatten().unwrap_or_default();
    for (index, sheet) in book.sheets_metadata().to_vec().into_iter().enumerate() {
        if sheet.typ != SheetType::WorkSheet {
            continue;
        }
        let rows =
            sheet_rows(&mut book, &sheet.name, &looks.cells(index)).map_err(Error::damaged)?;
        let notes = notes.get(&sheet.name).map_or(&[][..], Vec::as_slice);
        let place = |number| Place::Row { sheet: Some(sheet.name.clone()), number };
        let first = rows.first().map(|row| row.number).or(notes.first().map(|note| note.row));
        let Some(first) = first else { continue };
        let hidden = if sheet.visible == SheetVisible::Visible { "" } else { " (hidden)" };
        builder.at(place(first));
        builder.heading(1, &format!("{}{hidden}", sheet.name));
        rows::write(&mut builder, Some(&sheet.name), &rows)?;
        for note in notes {
            builder.at(place(note.row));
            builder.item(0, &note.label, &note.text);
        }
    }
    let title = book.workbook_properties().ok().and_then(|properties| properties.title);
    Ok(builder
        .finish(Metadata { title: title.filter(|title| !title.is_empty()), ..Metadata::default() }))
}

fn open(bytes: Bytes, kind: Workbook) -> Result<Sheets<Bytes>, calamine::Error> {
    Ok(match kind {
        Workbook::Xlsx => Sheets::Xlsx(Xlsx::new(bytes)?),
        Workbook::Xls => Sheets::Xls(Xls::new(bytes)?),
        Workbook::Ods => Sheets::Ods(Ods::new(bytes)?),
    })
}

fn sheet_rows(
    book: &mut Sheets<Bytes>,
    name: &str,
    looks: &HashMap<(u32, u32), Look>,
) -> Result<Vec<Row>, calamine::Error> {
    let merged = match book {
        Sheets::Xlsx(book) => book.merge_cells_by_sheet_name(name)?,
        Sheets::Xls(book) => book.merge_cells_by_sheet_name(name)?,
        _ => Vec::new(),
    };
    let mut rows = Vec::new();
    if let Sheets::Xlsx(book) = book {
        xlsx_cells(book, name, &mut |cell| add(&mut rows, cell))?;
    } else {
        let range = book.worksheet_range(name)?;
        let (top, left) = range.start().unwrap_or_default();
        for (y, x, value) in range.used_cells() {
            let (y, x) = (top + y as u32, left + x as u32);
            let cell = shown(x, value, looks.get(&(y, x)).copied().unwrap_or_default());
            cell.into_iter().for_each(|cell| add(&mut rows, (y, cell)));
        }
    }
    merged.iter().for_each(|area| merge(&mut rows, area));
    Ok(rows)
}

/// Reads cell by cell, so that a stray value in a far corner costs nothing.
fn xlsx_cells(
    book: &mut Xlsx<Bytes>,
    name: &str,
    add: &mut dyn FnMut(Placed),
) -> Result<(), XlsxError> {
    let (mut reader, mut blank) = (book.worksheet_cells_reader(name)?, HashSet::new());
    while let Some((cell, style)) = reader.next_cell_with_style_id()? {
        let ((y, x), style) = (cell.get_position(), reader.styles().get(style));
        let format = style
            .and_then(|style| style.number_format.as_ref())
            .map_or("", |format| &format.format_code);
        let font = style.and_then(|style| style.font.as_ref());
        let value = Data::from(cell.get_value().clone());
        let look = Look {
            format,
            is_bold: font.is_some_and(|font| font.is_bold()),
            is_struck: font.is_some_and(|font| font.strikethrough),
            spelled: None,
        };
        match shown(x, &value, look) {
            Some(cell) => add((y, cell)),
            None if value == Data::Empty => drop(blank.insert((y, x))),
            None => {}
        }
    }
    drop(reader);
    // A program that writes formulas leaves their results to Excel.
    let mut reader = book.worksheet_cells_reader(name)?;
    while !blank.is_empty()
        && let Some(formula) = reader.next_formula()?
    {
        let (y, x) = formula.get_position();
        if blank.remove(&(y, x)) && !formula.get_value().is_empty() {
            Cell::new(x, &format!("={}", formula.get_value()))
                .into_iter()
                .for_each(|cell| add((y, cell)));
        }
    }
    Ok(())
}

fn shown(column: u32, value: &Data, look: Look) -> Option<Cell> {
    let text = look.spelled.map_or_else(|| text(value, look.format), String::from);
    let cell = Cell::new(column, &text)?;
    // Where a run is struck, the runs say which words are.
    Some(match look.is_struck && !text.contains("~~") {
        true => Cell { text: script::struck(&text).into(), ..cell },
        false => Cell { is_bold: look.is_bold, ..cell },
    })
}

fn text(value: &Data, format: &str) -> String {
    match value {
        Data::Int(value) => number::shown(*value as f64, format),
        Data::Float(value) => number::shown(*value, format),
        Data::Bool(value) => value.to_string().to_uppercase(),
        Data::DateTime(value) => number::date(value),
        other => other.to_string(),
    }
}

/// Puts a cell in its place, which is nearly always the end.
fn add(rows: &mut Vec<Row>, (y, cell): Placed) {
    let number = y.saturating_add(1);
    let at = rows.binary_search_by_key(&number, |row| row.number).unwrap_or_else(|at| {
        let width = rows.last().map_or(0, |row| row.cells.len());
        rows.insert(at, Row { number, cells: Vec::with_capacity(width) });
        at
    });
    let cells = &mut rows[at].cells;
    if let Err(at) = cells.binary_search_by_key(&cell.column, |cell| cell.column) {
        cells.insert(at, cell);
    }
}

/// Widens a merged cell, and repeats it in the rows that it covers.
fn merge(rows: &mut [Row], area: &Dimensions) {
    let ((top, left), (bottom, right)) = (area.start, area.end);
    let rows = rows.split_at_mut(rows.partition_point(|row| row.number <= top)).1;
    let Some((first, below)) = rows.split_first_mut().filter(|(first, _)| first.number - 1 == top)
    else {
        return;
    };
    let Some(cell) = first.cells.iter_mut().find(|cell| cell.column == left) else { return };
    cell.span = u16::try_from(right.saturating_sub(left)).unwrap_or(0).saturating_add(1);
    for row in below.iter_mut().take_while(|row| row.number - 1 <= bottom) {
        if let Err(at) = row.cells.binary_search_by_key(&left, |cell| cell.column) {
            row.cells.insert(at, cell.clone());
        }
    }
}
