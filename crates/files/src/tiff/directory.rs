//! A TIFF's directories: for each image in the file, a table of tags. EXIF has the same form.

use super::tags::{field, tag};
use crate::error::OrDamaged;
use crate::input::Reader;
use crate::{Error, Result};
use std::collections::BTreeMap;
use std::io::Cursor;

/// The tags that are read of one file may take this many bytes. Pages can share a tag, so the file's size is no bound.
pub const MOST_TAG_BYTES: u64 = 1 << 27;

/// How a file writes its numbers.
#[derive(Clone, Copy, Default)]
pub struct Encoding {
    pub is_big_endian: bool,
    /// Whether it is a BigTIFF, whose offsets have 64 bits.
    pub is_big: bool,
}

impl Encoding {
    /// Reads the header, which also says where the first directory is.
    pub fn read(reader: &mut Reader) -> Result<(Self, u64)> {
        let start = reader.bytes(0, 4)?;
        let encoding = Self { is_big_endian: start[0] == b'M', is_big: start[2..].contains(&b'+') };
        let size = encoding.offset_size() as u64;
        Ok((encoding, encoding.number(&reader.bytes(size, size)?)))
    }

    pub fn offset_size(self) -> usize {
        if self.is_big { 8 } else { 4 }
    }

    /// The bytes of the count with which a directory starts.
    pub fn count_size(self) -> usize {
        if self.is_big { 8 } else { 2 }
    }

    pub fn entry_size(self) -> usize {
        4 + 2 * self.offset_size()
    }

    fn number(self, bytes: &[u8]) -> u64 {
        let append = |number: u64, &byte: &u8| number << 8 | u64::from(byte);
        if self.is_big_endian { bytes.iter().fold(0, append) } else { bytes.iter().rev().fold(0, append) }
    }
}

/// A tag's values, as little-endian bytes.
#[derive(Clone)]
pub struct Entry {
    pub field_type: u16,
    pub bytes: Vec<u8>,
}

impl Entry {
    /// Whole numbers in a field of this type.
    pub fn of(field_type: u16, numbers: impl IntoIterator<Item = u64>) -> Self {
        let size = field::layout(field_type).map_or(1, |(size, _)| size);
        Self {
            field_type,
            bytes: numbers.into_iter().flat_map(|one| one.to_le_bytes().into_iter().take(size)).collect(),
        }
    }

    /// The bits of each number. A rational is two numbers.
    fn words(&self) -> impl Iterator<Item = u64> {
        let size = field::layout(self.field_type).map_or(1, |(size, _)| size);
        self.bytes.chunks_exact(size).map(|bytes| Encoding::default().number(bytes))
    }

    pub fn floats(&self) -> Vec<f64> {
        let float = |word: u64| match self.field_type {
            field::FLOAT => f32::from_bits(word as u32).into(),
            field::DOUBLE => f64::from_bits(word),
            _ => word as f64,
        };
        self.words().map(float).collect()
    }
}

#[derive(Clone, Default)]
pub struct Directory {
    pub entries: BTreeMap<u16, Entry>,
    /// Where the next one starts, or 0.
    pub next: u64,
    /// Whether a tag that is not needed to decode the page lay past the end of the file.
    pub has_lost_tags: bool,
}

impl Directory {
    /// Reads the tags that a page needs, and those in `more`.
    pub fn read(reader: &mut Reader, encoding: Encoding, start: u64, more: &[&[u16]]) -> Result<Self> {
        let (count_size, offset_size) = (encoding.count_size() as u64, encoding.offset_size());
        let count = u16::try_from(encoding.number(&reader.bytes(start, count_size)?)).or_damaged()?;
        let length = usize::from(count) * encoding.entry_size();
        let table = reader.bytes(start + count_size, (length + offset_size) as u64)?;
        let mut directory = Self { next: encoding.number(&table[length..]), ..Self::default() };
        let mut held = 0;
        for row in table[..length].chunks_exact(encoding.entry_size()) {
            let [tag, field_type] = [&row[..2], &row[2..4]].map(|bytes| encoding.number(bytes) as u16);
            let is_needed = tag::OF_PAGE.contains(&tag);
            let is_wanted = (is_needed || more.iter().any(|tags| tags.contains(&tag)))
                && !directory.entries.contains_key(&tag);
            let Some((size, parts)) = field::layout(field_type).filter(|_| is_wanted) else { continue };
            let (count, field) = row[4..].split_at(offset_size);
            let (length, offset) =
                (encoding.number(count).saturating_mul((size * parts) as u64), encoding.number(field));
            let mut bytes = if length <= offset_size as u64 {
                field[..length as usize].to_vec()
            } else if is_needed || reader.holds(offset, length) {
                held += length.min(reader.size);
                check_tag_bytes(held)?;
                reader.bytes(offset, length)?
            } else {
                directory.has_lost_tags = true;
                continue;
            };
            if encoding.is_big_endian {
                bytes.chunks_exact_mut(size).for_each(<[u8]>::reverse);
            }
            directory.entries.insert(tag, Entry { field_type, bytes });
        }
        Ok(directory)
    }

    /// A tag's whole numbers. There are none if it is missing.
    pub fn list(&self, tag: u16) -> Vec<u64> {
        match self.entries.get(&tag) {
            Some(entry) if matches!(entry.field_type, field::FLOAT | field::DOUBLE) => {
                entry.floats().into_iter().map(|float| float.ceil() as u64).collect()
            }
            entry => entry.into_iter().flat_map(Entry::words).collect(),
        }
    }

    pub fn number(&self, tag: u16) -> Option<u64> {
        self.list(tag).first().copied()
    }

    /// A count of pixels or of bands. One that is too large for the machine is certainly over a limit.
    pub fn count(&self, tag: u16) -> Option<usize> {
        self.number(tag).map(|count| count.try_into().unwrap_or(usize::MAX))
    }

    pub fn bytes(&self, tag: u16) -> Option<&[u8]> {
        self.entries.get(&tag).map(|entry| &entry.bytes[..])
    }

    /// A tag's text, which is empty if it is missing.
    pub fn text(&self, tag: u16) -> String {
        String::from_utf8_lossy(
            self.bytes(tag).and_then(|bytes| bytes.split(|&byte| byte == 0).next()).unwrap_or_default(),
        )
        .into()
    }

    /// Where each strip or tile starts, and its length.
    pub fn blocks(&self) -> [Vec<u64>; 2] {
        let is_tiled = self.entries.contains_key(&tag::TILE_OFFSETS);
        let tags = if is_tiled {
            [tag::TILE_OFFSETS, tag::TILE_BYTE_COUNTS]
        } else {
            [tag::STRIP_OFFSETS, tag::STRIP_BYTE_COUNTS]
        };
        tags.map(|tag| self.list(tag))
    }
}

pub fn check_tag_bytes(held: u64) -> Result<()> {
    match held {
        ..=MOST_TAG_BYTES => Ok(()),
        _ => Err(Error::refused(format!(
            "it is too large: its tags are over the limit of {MOST_TAG_BYTES} bytes"
        ))),
    }
}

/// The orientation in a block of EXIF. Viewers pass over a block that is damaged, and so does this.
pub fn exif_orientation(exif: &[u8]) -> u64 {
    let read = || {
        let mut reader =
            Reader::new(Box::new(Cursor::new(exif.strip_prefix(b"Exif\0\0").unwrap_or(exif).to_vec())))?;
        let (encoding, start) = Encoding::read(&mut reader)?;
        Directory::read(&mut reader, encoding, start, &[])?.number(tag::ORIENTATION).or_damaged()
    };
    read().unwrap_or(1)
}
