//! Finds the line number of a byte offset, for error messages.

pub(crate) struct LineIndex {
    break_offsets: Vec<usize>,
}

impl LineIndex {
    pub fn of(text: &str) -> Self {
        Self {
            break_offsets: text.match_indices('\n').map(|(offset, _)| offset).collect(),
        }
    }

    pub fn number_at(&self, byte_offset: usize) -> usize {
        1 + self
            .break_offsets
            .partition_point(|&offset| offset < byte_offset)
    }
}
