//! The fields of one line of a table.

use crate::text;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Separator {
    /// Any run of spaces and tabs.
    Space,
    Mark(u8),
}

impl Separator {
    /// The comma is last, since beside any other separator it is a decimal comma.
    pub const ALL: [Self; 5] = [
        Self::Mark(b';'),
        Self::Mark(b'|'),
        Self::Space,
        Self::Mark(b'\t'),
        Self::Mark(b','),
    ];

    /// The fields without their quotes, up to the last that holds something.
    #[inline]
    pub fn split(self, mut line: &[u8]) -> impl Iterator<Item = &[u8]> {
        let is_separator = move |byte: u8| match self {
            Self::Space => byte <= b' ',
            Self::Mark(mark) => byte == mark,
        };
        while let [rest @ .., last] = line
            && (is_separator(*last) || *last <= b' ')
        {
            line = rest;
        }
        std::iter::from_fn(move || {
            if self == Self::Space {
                line = line.trim_ascii_start();
            }
            if line.is_empty() {
                return None;
            }
            let mut is_quoted = false;
            let end = line.iter().position(|&byte| {
                is_quoted ^= byte == b'"';
                !is_quoted && is_separator(byte)
            });
            let (field, rest) = line.split_at(end.unwrap_or(line.len()));
            line = rest.get(1..).unwrap_or_default();
            Some(match field.trim_ascii() {
                [b'"', inner @ .., b'"'] => inner.trim_ascii(),
                field => field,
            })
        })
    }

    /// Fills `row` with each field's number, if it is one. A comment ends the row.
    #[inline]
    pub fn numbers(self, line: &[u8], row: &mut Vec<Option<f64>>) {
        row.clear();
        let fields = self.split(line);
        let fields = fields.take_while(|field| self != Self::Space || !field.starts_with(b"#"));
        row.extend(fields.map(text::number));
    }
}

/// A line that a spreadsheet writes for an empty row, or a comment.
#[inline]
pub(super) fn says_nothing(line: &[u8]) -> bool {
    let is_filler = |byte: &u8| *byte <= b' ' || b",;|\"".contains(byte);
    match line {
        [b'#', ..] => !is_row_that_starts_with_error(line),
        [b'%', ..] | [b'/', b'/', ..] => true,
        _ => line.iter().all(is_filler),
    }
}

/// Tells `#N/A,2,3` from comments such as `#1,2,3` and `#NOTE! 3 of 200 were dropped`.
#[cold]
fn is_row_that_starts_with_error(line: &[u8]) -> bool {
    Separator::ALL.into_iter().any(|separator| {
        let mut fields = separator.split(line);
        if !fields.next().is_some_and(is_spreadsheet_error) {
            return false;
        }
        let rest = Vec::from_iter(fields.map(text::number));
        let is_prose = separator == Separator::Space && rest.contains(&None);
        rest.iter().flatten().count() >= 2 && !is_prose
    })
}

/// `#N/A`, `#DIV/0!`, `#NAME?` and their translations, such as `#NV` and `#WERT!`.
fn is_spreadsheet_error(field: &[u8]) -> bool {
    let is_in_capitals = !field.iter().any(u8::is_ascii_lowercase);
    let is_not_available = field == b"#NV" || field.starts_with(b"#N/");
    is_in_capitals && (is_not_available || matches!(field, [b'#', _, .., b'!' | b'?']))
}
