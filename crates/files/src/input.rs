//! Where a file's bytes come from.

use crate::samples::{Allocator, HEAP};
use crate::{Error, Format, Result};
use std::fs::File;
use std::io::{self, BufRead, BufReader, Cursor, Read, Seek, SeekFrom};
use std::path::Path;
use std::sync::Arc;

/// A longer read goes past the buffer, so this needs to suit only directories and compressed streams.
const BUFFER_BYTES: usize = 1 << 15;

/// An open file.
pub trait Source: Read + Seek + Send {}

impl<T: Read + Seek + Send> Source for T {}

/// A file that can be opened again and again, so that a folder of thousands need not be open at once.
#[derive(Clone)]
pub struct Input {
    /// What messages call it. It is empty if the file has no name.
    pub name: String,
    /// Opens it.
    pub open: Arc<dyn Fn() -> io::Result<Box<dyn Source>> + Send + Sync>,
    /// Makes the stores for its pixels.
    pub allocator: Allocator,
}

impl Input {
    /// A file on a disk.
    pub fn path(path: impl AsRef<Path>) -> Self {
        let path = path.as_ref().to_owned();
        let name = path.file_name().unwrap_or_default().to_string_lossy().into_owned();
        Self { name, open: Arc::new(move || Ok(Box::new(File::open(&path)?))), allocator: HEAP }
    }

    /// A file in memory.
    pub fn bytes(name: &str, bytes: impl Into<Arc<[u8]>>) -> Self {
        let bytes = bytes.into();
        Self {
            name: name.into(),
            open: Arc::new(move || Ok(Box::new(Cursor::new(bytes.clone())))),
            allocator: HEAP,
        }
    }

    /// Its format, if it can be opened and is an image.
    pub fn format(&self) -> Option<Format> {
        format_of(&mut (self.open)().ok()?).ok()?
    }

    /// An error of reading, as a message that names this file.
    pub(crate) fn explain(&self, error: Error, format: Option<Format>) -> Error {
        let cause = match (error, format) {
            (Error::Damaged, Some(format)) => format!("it is an incomplete or damaged {format} file"),
            (Error::Io(error), _) if error.kind() == io::ErrorKind::NotFound => {
                "there is no such file".into()
            }
            (Error::Io(error), _) if error.kind() == io::ErrorKind::PermissionDenied => {
                "it may not be opened".into()
            }
            (error, _) => error.to_string(),
        };
        let name =
            if self.name.is_empty() { "the file".into() } else { serde_json::json!(self.name).to_string() };
        Error::Unreadable { name, cause }
    }
}

pub(crate) fn format_of(source: &mut dyn Read) -> io::Result<Option<Format>> {
    let mut start = Vec::new();
    source.take(Format::SIGNATURE_LENGTH as u64).read_to_end(&mut start)?;
    Ok(Format::of(&start))
}

/// A buffered file that is read at any place.
pub(crate) struct Reader {
    buffered: BufReader<Box<dyn Source>>,
    pub size: u64,
}

impl Reader {
    pub fn new(mut source: Box<dyn Source>) -> Result<Self> {
        let size = source.seek(SeekFrom::End(0))?;
        Ok(Self { buffered: BufReader::with_capacity(BUFFER_BYTES, source), size })
    }

    /// The file from `start` on. What is in the buffer is kept if it reaches there.
    pub fn from(&mut self, start: u64) -> Result<&mut (impl BufRead + Seek + use<>)> {
        if start > self.size {
            return Err(Error::Damaged);
        }
        let position = self.buffered.stream_position()?;
        self.buffered.seek_relative(start as i64 - position as i64)?;
        Ok(&mut self.buffered)
    }

    /// Whether the file has these bytes.
    pub fn holds(&self, start: u64, length: u64) -> bool {
        start.saturating_add(length) <= self.size
    }

    /// Some bytes. No memory is taken for a range that the file does not have.
    pub fn bytes(&mut self, start: u64, length: u64) -> Result<Vec<u8>> {
        let length =
            usize::try_from(length).ok().filter(|_| self.holds(start, length)).ok_or(Error::Damaged)?;
        let mut bytes = vec![0; length];
        self.from(start)?.read_exact(&mut bytes)?;
        Ok(bytes)
    }

    pub fn all(&mut self) -> Result<Vec<u8>> {
        self.bytes(0, self.size)
    }
}
