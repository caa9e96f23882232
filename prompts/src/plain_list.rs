//! A list of labels as people type it, or save it from a spreadsheet.

use crate::line_index::LineIndex;
use crate::lookup::LabelSpec;
use crate::separators::{self, without_quotes};
use crate::totals::is_totals_row;
use crate::{Error, words};

/// Column headings that mark the labels, the most specific first.
const HEADINGS: [&str; 13] = [
    "labelname",
    "classname",
    "categoryname",
    "label",
    "labels",
    "class",
    "classes",
    "name",
    "names",
    "category",
    "categories",
    "labelnames",
    "classnames",
];

const MAX_TITLE_ROWS: usize = 3;

struct Row {
    line: usize,
    cells: Vec<String>,
    follows_gap: bool,
}

impl Row {
    fn filled(&self) -> impl Iterator<Item = &str> {
        self.cells
            .iter()
            .map(String::as_str)
            .filter(|cell| !cell.is_empty())
    }

    fn has_several_cells(&self) -> bool {
        self.filled().count() > 1
    }
}

pub(crate) fn read(text: &str) -> Result<Vec<LabelSpec>, Error> {
    let text = text
        .split('\n')
        .map(without_comment)
        .collect::<Vec<_>>()
        .join("\n");
    if text.trim_start().starts_with(['[', '{', '<']) {
        return Err(Error::bad_file(
            "this looks like JSON or markup; write one label a line, or a TOML label file",
        ));
    }
    let (mut rows, mut delimiter) = (rows_split_at(&text, b',')?, b',');
    for other_delimiter in [b';', b'\t'] {
        let other = rows_split_at(&text, other_delimiter)?;
        let split_count = |rows: &[Row]| rows.iter().filter(|row| row.cells.len() > 1).count();
        if split_count(&other) >= split_count(&rows).max(1) {
            (rows, delimiter) = (other, other_delimiter);
        }
    }
    // A line such as "Furniture:" is a heading.
    rows.retain(|row| {
        row.has_several_cells() || !row.filled().all(|cell| cell.ends_with([':', '：']))
    });
    // A lone "total" in a plain list is a label; it takes amounts or a header to make it a sum.
    if rows.len() > 1 {
        rows.retain(|row| !(row.has_several_cells() && is_totals_row(row.filled())));
    }
    if let Some((header_index, column)) = header(&rows) {
        rows.pop_if(|last| is_totals_row(last.filled()));
        return labels_below(&rows[header_index..], column);
    }

    // Without a header the list may have been typed, with separators and quotes that CSV ignores.
    let lines = Vec::from_iter(text.split('\n'));
    for row in &mut rows {
        if !row.filled().any(|cell| cell.contains('\n')) {
            row.cells = separators::split(lines[row.line - 1], &[delimiter.into()]);
        }
    }
    rows.retain(|row| row.filled().next().is_some());
    check_no_title(&rows)?;
    let names: Vec<_> = match &rows[..] {
        [only] => only.filled().map(|cell| (only.line, cell)).collect(),
        _ => rows.iter().map(only_label).collect::<Result<_, _>>()?,
    };
    names.into_iter().map(spec).collect()
}

fn spec((line, name): (usize, &str)) -> Result<LabelSpec, Error> {
    LabelSpec::named(without_bullet(name), Some(line))
}

/// The labels in one column of a table whose first row is the header. A column headed `category`
/// beside it gives their categories.
fn labels_below(table: &[Row], column: usize) -> Result<Vec<LabelSpec>, Error> {
    let (header, rows) = (&table[0], &table[1..]);
    if rows.is_empty() {
        let problem = format!(
            "{:?} reads as a column heading, and no labels follow it; write one label a line below it",
            header.cells[column]
        );
        return Err(Error::bad_file(problem).at(header.line));
    }
    let width = header.cells.len();
    let is_too_wide = |row: &&Row| row.cells.iter().skip(width).any(|cell| !cell.is_empty());
    if let Some(row) = rows.iter().find(is_too_wide) {
        let problem =
            "this row has more cells than the header; put quotes around a label that holds a comma";
        return Err(Error::bad_file(problem).at(row.line));
    }
    let mut headings = header.cells.iter().enumerate();
    let categories = headings.position(|(at, cell)| at != column && words::key(cell) == "category");
    let labelled = |row: &Row| {
        let mut spec = spec((row.line, row.cells.get(column).map_or("", String::as_str)))?;
        // A cell without a letter or digit, such as a dash, means that there is no category.
        let cell = categories.and_then(|at| row.cells.get(at));
        spec.label.category =
            cell.and_then(|cell| words::checked(cell, words::MAX_NAME_CHARS).ok());
        Ok(spec)
    };
    rows.iter().map(labelled).collect()
}

/// Blanks `# comments` (but "#10 screw" is a label), Markdown fences and Excel's `sep=;` line.
fn without_comment(line: &str) -> &str {
    let text = words::trimmed(line);
    let is_comment = text
        .strip_prefix('#')
        .is_some_and(|rest| !rest.starts_with(|c: char| c.is_ascii_digit() || ",;\t".contains(c)));
    if is_comment || text.starts_with("sep=") || text.starts_with("```") {
        ""
    } else {
        line
    }
}

fn rows_split_at(text: &str, delimiter: u8) -> Result<Vec<Row>, Error> {
    let lines = LineIndex::of(text);
    let mut builder = csv::ReaderBuilder::new();
    builder
        .has_headers(false)
        .flexible(true)
        .delimiter(delimiter);
    let mut rows: Vec<Row> = Vec::new();
    for record in builder.from_reader(text.as_bytes()).records() {
        let record = record.map_err(|error| Error::bad_file(error.to_string()))?;
        // A record's position includes the blank lines before it.
        let start = record
            .position()
            .map_or(0, |position| position.byte() as usize);
        let blank_lines = text
            .bytes()
            .skip(start)
            .take_while(|&byte| byte == b'\n')
            .count();
        let line = lines.number_at(start + blank_lines);
        let row = Row {
            line,
            cells: record
                .iter()
                .map(|cell| without_quotes(cell).to_owned())
                .collect(),
            follows_gap: rows.last().is_none_or(|last| last.line + 1 < line),
        };
        if row.filled().next().is_some() {
            rows.push(row);
        }
    }
    Ok(rows)
}

/// The header's row and the labels' column. Rows above a header are a title.
fn header(rows: &[Row]) -> Option<(usize, usize)> {
    rows.iter()
        .take(MAX_TITLE_ROWS + 1)
        .enumerate()
        .find_map(|(index, row)| {
            let column = HEADINGS.iter().find_map(|heading| {
                row.cells
                    .iter()
                    .position(|cell| words::key(cell) == *heading)
            })?;
            let stands_out = row.follows_gap
                || (row.has_several_cells() && !rows[..index].iter().any(Row::has_several_cells));
            stands_out.then_some((index, column))
        })
}

/// Without a header, lone cells that stand apart above a table could be a title or labels.
fn check_no_title(rows: &[Row]) -> Result<(), Error> {
    let (above, table) = rows.split_at(
        rows.iter()
            .take_while(|row| !row.has_several_cells())
            .count(),
    );
    let is_table =
        table.len() > 1 && table[0].follows_gap && table.iter().all(Row::has_several_cells);
    if is_table && (1..=MAX_TITLE_ROWS).contains(&above.len()) {
        let problem = "this may be a title or a label; start a title with #, or head the labels' \
                       column \"label\"";
        return Err(Error::bad_file(problem).at(above[0].line));
    }
    Ok(())
}

/// The row's one label; numbers beside it are taken for ids or counts.
fn only_label(row: &Row) -> Result<(usize, &str), Error> {
    let is_number = |cell: &str| cell.bytes().all(|byte| byte.is_ascii_digit());
    let mut texts = row
        .filled()
        .filter(|cell| !row.has_several_cells() || !is_number(cell));
    match (texts.next(), texts.next()) {
        (Some(label), None) => Ok((row.line, label)),
        _ => Err(Error::bad_file(
            "this line has several cells, so the label is unclear; write one label a line, put \
             quotes around a label that holds a comma, or head the labels' column \"label\"",
        )
        .at(row.line)),
    }
}

/// Removes a leading "- ", "* ", "• ", "1. " or "1) ".
fn without_bullet(name: &str) -> &str {
    let Some((mark, rest)) = name.split_once(char::is_whitespace) else {
        return name;
    };
    let is_numbered = mark
        .strip_suffix(['.', ')'])
        .is_some_and(|number| number.parse::<u32>().is_ok());
    if is_numbered || ["-", "*", "•", "–"].contains(&mark) {
        without_quotes(rest)
    } else {
        name
    }
}
