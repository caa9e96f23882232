//! The bytes of a zip, which several threads may read at once.

use std::borrow::Cow;
use std::fs::File;
use std::io::{self, BufReader, Cursor, Read, Seek, SeekFrom};
use std::sync::Arc;

use parking_lot::Mutex;

/// A clone shares the bytes, and starts at the first of them.
pub(super) struct Stream<'a>(BufReader<SharedCursor<'a>>);

#[derive(Clone)]
enum Store<'a> {
    File(Arc<Mutex<File>>),
    Memory(Arc<Cow<'a, [u8]>>),
}

struct SharedCursor<'a> {
    store: Store<'a>,
    position: u64,
}

impl<'a> Stream<'a> {
    pub fn of_file(file: File) -> Self {
        Self::new(Store::File(Arc::new(Mutex::new(file))))
    }

    pub fn of_bytes(bytes: Cow<'a, [u8]>) -> Self {
        Self::new(Store::Memory(Arc::new(bytes)))
    }

    fn new(store: Store<'a>) -> Self {
        Self(BufReader::new(SharedCursor { store, position: 0 }))
    }
}

impl Clone for Stream<'_> {
    fn clone(&self) -> Self {
        Self::new(self.0.get_ref().store.clone())
    }
}

impl Read for Stream<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.0.read(buffer)
    }
}

impl Seek for Stream<'_> {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        self.0.seek(to)
    }

    fn stream_position(&mut self) -> io::Result<u64> {
        self.0.stream_position()
    }
}

trait ReadSeek: Read + Seek {}
impl<T: Read + Seek> ReadSeek for T {}

impl SharedCursor<'_> {
    /// Lends the shared bytes, after seeking to this reader's position.
    fn visit<T>(&self, act: impl FnOnce(&mut dyn ReadSeek) -> io::Result<T>) -> io::Result<T> {
        let wound = |bytes: &mut dyn ReadSeek| {
            bytes.seek(SeekFrom::Start(self.position))?;
            act(bytes)
        };
        match &self.store {
            Store::File(file) => wound(&mut *file.lock()),
            Store::Memory(bytes) => wound(&mut Cursor::new(&bytes[..])),
        }
    }
}

impl Read for SharedCursor<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let length = self.visit(|bytes| bytes.read(buffer))?;
        self.position += length as u64;
        Ok(length)
    }
}

impl Seek for SharedCursor<'_> {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        self.position = match to {
            SeekFrom::Start(position) => position,
            _ => self.visit(|bytes| bytes.seek(to))?,
        };
        Ok(self.position)
    }

    fn stream_position(&mut self) -> io::Result<u64> {
        Ok(self.position)
    }
}
