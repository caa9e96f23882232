//! Splits a line of text into labels.

use crate::words;

/// Commas and semicolons outside ASCII: those of Chinese, Japanese and Arabic.
const NON_ASCII: [char; 6] = ['、', '､', '，', '；', '،', '؛'];
const QUOTES: [(char, char); 4] = [('"', '"'), ('\'', '\''), ('“', '”'), ('‘', '’')];

/// Splits at the `ascii` separators and at those of other scripts, except inside a quoted label.
pub(crate) fn split(line: &str, ascii: &[char]) -> Vec<String> {
    let is_separator = |c: char| ascii.contains(&c) || NON_ASCII.contains(&c);
    let mut labels = Vec::new();
    let mut rest = line;
    loop {
        let separators = rest.char_indices().filter(|&(_, c)| is_separator(c));
        let mut cuts = separators
            .map(|(at, c)| (&rest[..at], Some(&rest[at + c.len_utf8()..])))
            .chain([(rest, None)]);
        let first = cuts.next().unwrap_or((rest, None));
        // A quote that is never closed, as in "'57 Chevy", is part of the label.
        let is_open = |label: &str| {
            let label = words::trimmed(label).replace("\"\"", "");
            label.starts_with(QUOTES.map(|(open, _)| open)) && inside_quotes(&label).is_none()
        };
        // The bound keeps the time linear in the length of a line that is full of open quotes.
        let mut near = cuts.take_while(|(label, _)| label.len() <= 4 * words::MAX_NAME_CHARS);
        let closed = is_open(first.0).then(|| near.find(|(label, _)| !is_open(label)));
        let (label, after) = closed.flatten().unwrap_or(first);
        labels.push(match inside_quotes(words::trimmed(label)) {
            Some(inside) => without_quotes(&inside.replace("\"\"", "\"")).to_owned(),
            None => words::trimmed(label).to_owned(),
        });
        match after {
            Some(after) => rest = after,
            None => return labels,
        }
    }
}

/// The trimmed text without the straight, curly or single quotes around it.
pub(crate) fn without_quotes(text: &str) -> &str {
    let text = words::trimmed(text);
    inside_quotes(text).map_or(text, words::trimmed)
}

fn inside_quotes(text: &str) -> Option<&str> {
    let inside = |(open, close): (char, char)| text.strip_prefix(open)?.strip_suffix(close);
    QUOTES.into_iter().find_map(inside)
}
