//! Excel workbooks. A sheet is converted to CSV in memory, and read as any other table.

use std::fmt::{Display, Write};
use std::io::{self, Cursor, Read};
use std::iter::repeat_n;

use calamine::{DataRef, Reader as _, SheetType, SheetVisible, Xlsx};
use dfalearn_core::limits::{MAX_COLUMNS, MAX_WORKBOOK_BYTES};
use dfalearn_core::{Control, Error, Result};
use rustc_hash::FxHashMap;

use super::rows::{InvalidCell, TableSource};
use super::{table::read_table, wide::read_wide_table};
use crate::dataset::context::ReadContext;
use crate::dataset::error::{DatasetError, TableError};
use crate::dataset::note::DatasetNote;
use crate::dataset::options::SampleFormat;
use crate::dataset::schema::{PREVIEW_LINES, Preview};
use crate::input::Input;

type Workbook = Xlsx<Cursor<Vec<u8>>>;

/// Excel keeps 15 significant digits.
const MIN_ROUNDED_NUMBER: f64 = 1e15;

pub(super) fn read_workbook(input: Input<'_>, context: &mut ReadContext<'_>) -> Result<()> {
    let (name, control) = (input.name().to_owned(), input.control().clone());
    let bytes = input.into_bytes(MAX_WORKBOOK_BYTES)?;
    check_size(&bytes, &control)?;
    let mut workbook = Xlsx::new(Cursor::new(bytes)).map_err(build_invalid_error)?;
    let selector = context.options.sheet.as_deref();
    let sheets = workbook.sheets_metadata().iter().filter(|sheet| sheet.typ == SheetType::WorkSheet);
    let sheets = sheets.filter(|sheet| selector.is_some() || sheet.visible == SheetVisible::Visible);
    let names = Vec::from_iter(sheets.map(|sheet| sheet.name.clone()));
    let sheet =
        names.iter().find(|name| selector.is_none_or(|selector| name.to_lowercase() == selector.to_lowercase()));
    let sheet = sheet.or_else(|| names.get(selector?.parse::<usize>().ok()?.checked_sub(1)?));
    let sheet = sheet.ok_or_else(|| Error::input(TableError::UnknownSheet { names: names.clone() }))?;
    let (text, invalid_cells) = convert_to_csv(&mut workbook, sheet, &control)?;

    context.is_workbook = true;
    let (start, input) = Input::new(&name, text.as_bytes()).with_control(&control).peek_lines(PREVIEW_LINES)?;
    let is_wide = context.options.format == Some(SampleFormat::Wide);
    let preview = if is_wide { Preview::parse(&start, b',', context) } else { Preview::new(&start, b",", context) };
    let mut table = TableSource::new(input, preview);
    table.invalid_cells = invalid_cells;
    let mut result =
        if is_wide { read_wide_table(table, context) } else { read_table(table, SampleFormat::Csv, context) };
    if selector.is_none() && names.len() > 1 {
        let note = DatasetNote::FirstSheet { names };
        if let Err(Error::Input { message, .. }) = &mut result {
            *message = DatasetError::WithNote { error: message.clone(), note: note.clone().into() }.into();
        }
        context.add_note(note);
    }
    result
}

/// Fails if the archive unpacks to too much. `calamine` loads every string, and an archive may understate its size.
fn check_size(bytes: &[u8], control: &Control) -> Result<()> {
    let mut archive = zip::ZipArchive::new(Cursor::new(bytes)).map_err(build_invalid_error)?;
    let mut remaining = MAX_WORKBOOK_BYTES as u64;
    for index in 0..archive.len() {
        control.check()?;
        let size =
            io::copy(&mut archive.by_index(index).map_err(build_invalid_error)?.take(remaining + 1), &mut io::sink());
        remaining = remaining.checked_sub(size.map_err(build_invalid_error)?).ok_or_else(build_size_error)?;
    }
    Ok(())
}

/// Returns `sheet` as CSV, with each row on the line of its number and padded to one width, and its invalid cells.
fn convert_to_csv(workbook: &mut Workbook, sheet: &str, control: &Control) -> Result<(String, Vec<InvalidCell>)> {
    let padded_numbers = format_padded_numbers(workbook, sheet, control)?;
    let mut cells = workbook.worksheet_cells_reader(sheet).map_err(build_invalid_error)?;
    let (mut text, mut row, mut column, mut invalid_cells) = (String::new(), 0, 0, Vec::<InvalidCell>::new());
    // The end offset and the last column of each row that has cells.
    let mut row_ends = Vec::new();
    while let Some(cell) = cells.next_cell_with_formula_metadata().map_err(build_invalid_error)? {
        let (next_row, next_column) = (cell.pos.0 as usize, cell.pos.1 as usize);
        if cell.value == DataRef::Empty && cell.formula.is_none() {
            continue;
        } else if (next_row, next_column) < (row, column) || next_column >= MAX_COLUMNS {
            return Err(Error::input(TableError::UnorderedCells));
        } else if text.len() + (next_row - row) > MAX_WORKBOOK_BYTES {
            return Err(build_size_error());
        } else if next_row > row {
            control.check()?;
            row_ends.push((text.len(), std::mem::take(&mut column)));
        }
        text.extend(repeat_n('\n', next_row - row).chain(repeat_n(',', next_column - column)));
        write_cell(&mut text, padded_numbers.get(&cell.pos).unwrap_or(&cell.value))
            .expect("writing to a string cannot fail");
        (row, column) = (next_row, next_column);
        let format_address = || format!("{}{}", format_column_name(column), row + 1);
        let cause = match &cell.value {
            DataRef::Error(error) => TableError::ErrorCell { cell: format_address(), value: error.to_string() },
            DataRef::Empty => TableError::UncachedFormula { cell: format_address() },
            _ => continue,
        };
        invalid_cells.push(InvalidCell { line: row as u64 + 1, column, cause });
    }
    row_ends.push((text.len(), column));
    let last_column = row_ends.iter().map(|&(_, column)| column).max().unwrap_or(0);
    if last_column.saturating_mul(row_ends.len()) > MAX_WORKBOOK_BYTES {
        return Err(build_size_error());
    }
    let (mut padded, mut start) = (String::with_capacity(text.len()), 0);
    for (end, column) in row_ends {
        padded += &text[std::mem::replace(&mut start, end)..end];
        padded.extend(repeat_n(',', last_column - column));
    }
    Ok((padded, invalid_cells))
}

/// Returns the displayed text of each integer whose format pads it with zeros, as `00000` does, by position.
fn format_padded_numbers(
    workbook: &mut Workbook,
    sheet: &str,
    control: &Control,
) -> Result<FxHashMap<(u32, u32), DataRef<'static>>> {
    let mut cells = workbook.worksheet_cells_reader(sheet).map_err(build_invalid_error)?;
    let masks =
        Vec::from_iter(cells.styles().iter().map(|style| parse_digit_mask(&style.number_format.as_ref()?.format_code)));
    let (mut texts, has_masks) = (FxHashMap::default(), masks.iter().any(Option::is_some));
    while has_masks && let Some((cell, style)) = cells.next_cell_with_style_id().map_err(build_invalid_error)? {
        control.check()?;
        if let (Some(Some(literals)), &DataRef::Float(number @ 0.0..MIN_ROUNDED_NUMBER)) =
            (masks.get(style), cell.get_value())
            && number.fract() == 0.0
        {
            let digits = format!("{number:0width$}", width = literals.len() - 1);
            // The first placeholder takes any excess digits.
            let (leading, others) = digits.split_at(digits.len() + 2 - literals.len());
            let rest = literals[2..].iter().zip(others.chars()).map(|(literal, digit)| format!("{digit}{literal}"));
            texts.insert(
                cell.get_position(),
                DataRef::String(format!("{}{leading}{}{}", literals[0], literals[1], String::from_iter(rest))),
            );
        }
    }
    Ok(texts)
}

/// Returns the literals around the zeros of a number format such as `000\-00`, if it has two or more and nothing else.
fn parse_digit_mask(format: &str) -> Option<Vec<String>> {
    const MAX_MASK_BYTES: usize = 64;
    let (mut literals, mut characters, mut is_quoted) = (vec![String::new()], format.chars(), false);
    while let Some(character) = characters.next() {
        match character {
            '"' => is_quoted = !is_quoted,
            '0' if !is_quoted => literals.push(String::new()),
            '\\' if !is_quoted => literals.last_mut()?.push(characters.next()?),
            _ if is_quoted || "-+() ".contains(character) => literals.last_mut()?.push(character),
            _ => return None,
        }
    }
    (literals.len() > 2 && format.len() <= MAX_MASK_BYTES).then_some(literals)
}

/// Returns the letters of the zero-based `column`, such as `AB`.
fn format_column_name(column: usize) -> String {
    let prefix = (column / 26).checked_sub(1).map(format_column_name).unwrap_or_default();
    format!("{prefix}{}", char::from(b'A' + (column % 26) as u8))
}

fn write_cell(text: &mut String, value: &DataRef<'_>) -> std::fmt::Result {
    // Unnecessary quotes would mark the padding of a word as literal.
    let write_text = |text: &mut String, cell: &str| match cell.contains([',', '"', '\n', '\r']) {
        true => write!(text, "\"{}\"", cell.replace('"', "\"\"")),
        false => text.write_str(cell),
    };
    match value {
        DataRef::SharedString(cell) => write_text(text, cell),
        DataRef::String(cell) | DataRef::DateTimeIso(cell) | DataRef::DurationIso(cell) => write_text(text, cell),
        // As Excel displays it, so that the reader detects a rounded word.
        DataRef::Float(number @ MIN_ROUNDED_NUMBER..) => text.write_str(&format!("{number:E}").replace('E', "E+")),
        DataRef::Float(number) => write!(text, "{number}"),
        DataRef::Int(number) => write!(text, "{number}"),
        DataRef::Bool(flag) => write!(text, "{flag}"),
        DataRef::DateTime(time) if time.is_duration() => write!(text, "{}", time.as_f64()),
        DataRef::DateTime(time) => {
            let (year, month, day, hour, minute, second, milli) = time.to_ymd_hms_milli();
            let date = if time.as_f64() < 1.0 { String::new() } else { format!("{year:04}-{month:02}-{day:02}") };
            // A date alone may have its time of day in the next column.
            match time.as_f64().fract() == 0.0 && !date.is_empty() {
                true => text.write_str(&date),
                false => text.write_str(format!("{date} {hour:02}:{minute:02}:{second:02}.{milli:03}").trim_start()),
            }
        }
        // The placeholder keeps a column of invalid cells from being skipped as empty.
        DataRef::Error(_) | DataRef::Empty => text.write_str("#N/A"),
    }
}

fn build_invalid_error(cause: impl Display) -> Error {
    Error::input(TableError::InvalidWorkbook { cause: cause.to_string() })
}

fn build_size_error() -> Error {
    Error::limit("bytes in an unpacked workbook", MAX_WORKBOOK_BYTES)
}
