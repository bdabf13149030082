//! Walks through a TIFF's directories, and notes only what it takes to find each again.

use super::blocks::unpacked_length;
use super::directory::{Directory, Encoding, check_tag_bytes};
use super::tags::{photometric, tag};
use crate::input::Reader;
use crate::{Error, Result};
use descent_lab_imaging::stack::MOST_FRAMES;
use std::collections::HashSet;

/// The bits of the subfile type that mark a thumbnail or an overview, and a mask.
const REDUCED: u64 = 1;
pub const MASK: u64 = 4;

pub fn check_page_count(count: usize) -> Result<()> {
    match count {
        ..=MOST_FRAMES => Ok(()),
        _ => Err(Error::refused(format!("it is too large: it has over the limit of {MOST_FRAMES} pages"))),
    }
}

/// One directory.
#[derive(Clone, Copy)]
pub struct Found {
    pub offset: u64,
    /// Its place in the file's chain, by which OME names it. One that another directory holds has none.
    pub number: Option<usize>,
    /// It is 0 for a page.
    pub kind: u64,
    pub width: Option<usize>,
    /// Where its pixels start.
    pub first_block: u64,
    /// Whether the file is long enough to have all its pixels.
    pub is_whole: bool,
}

/// How far the search for a TIFF's pages has come. See [`ImageFile::resume`](crate::ImageFile::resume).
#[derive(Default)]
pub struct Scan {
    pub(super) encoding: Encoding,
    /// In the order of the file's chain, each followed by those that it holds.
    pub(super) found: Vec<Found>,
    /// Whether the chain leads past the end of the file.
    pub(super) is_cut: bool,
    /// The directories still to read, with the next one last, and the place of each in the chain.
    waiting: Vec<(u64, Option<usize>)>,
    seen: HashSet<u64>,
    tag_bytes: u64,
}

impl Scan {
    pub(super) fn finish(&mut self, reader: &mut Reader) -> Result<()> {
        if self.seen.is_empty() {
            let (encoding, start) = Encoding::read(reader)?;
            // Canon's raw files say so only in their header.
            if reader.bytes(8, 3)? == b"CR\x02" {
                return Err(raw_file());
            }
            *self = Self { encoding, waiting: vec![(start, Some(0))], seen: [0].into(), ..Self::default() };
        }
        while let Some(&(offset, number)) = self.waiting.last() {
            let directory = match self.seen.contains(&offset) {
                true => None,
                false => match Directory::read(reader, self.encoding, offset, &[]) {
                    Err(Error::Damaged) if !self.found.is_empty() => {
                        self.is_cut |= number.is_some();
                        None
                    }
                    directory => Some(directory?),
                },
            };
            self.waiting.pop();
            self.seen.insert(offset);
            check_page_count(self.seen.len() - 1)?;
            if let Some(directory) = directory {
                self.note(&directory, offset, number, reader)?;
            }
        }
        Ok(())
    }

    fn note(
        &mut self,
        directory: &Directory,
        offset: u64,
        number: Option<usize>,
        reader: &Reader,
    ) -> Result<()> {
        let is_mosaic =
            directory.number(tag::PHOTOMETRIC).is_some_and(|space| photometric::RAW.contains(&space));
        if is_mosaic || directory.entries.contains_key(&tag::DNG_VERSION) {
            return Err(raw_file());
        }
        self.tag_bytes += directory.entries.values().map(|entry| entry.bytes.len() as u64).sum::<u64>();
        check_tag_bytes(self.tag_bytes)?;
        let [offsets, mut lengths] = directory.blocks();
        // Some writers give a wrong length, or none, for the last strip of a page that is not compressed.
        if let Some(all) =
            unpacked_length(directory).filter(|_| !directory.entries.contains_key(&tag::TILE_OFFSETS))
        {
            lengths.resize(offsets.len().saturating_sub(1), 0);
            lengths.push(lengths.iter().fold(all, |rest, &length| rest.saturating_sub(length)));
        }
        self.found.push(Found {
            offset,
            number,
            kind: directory.number(tag::SUBFILE_TYPE).unwrap_or(0) & (REDUCED | MASK),
            width: directory.count(tag::WIDTH),
            first_block: offsets.first().copied().unwrap_or(0),
            is_whole: offsets.iter().zip(lengths).all(|(&start, length)| reader.holds(start, length)),
        });
        self.waiting.push((directory.next, number.map(|number| number + 1)));
        let held = directory.list(tag::SUB_DIRECTORIES).into_iter().take(MOST_FRAMES);
        self.waiting.extend(held.rev().map(|offset| (offset, None)));
        Ok(())
    }
}

fn raw_file() -> Error {
    Error::refused("it is a camera raw file (such as DNG); develop it, and save it as a TIFF or a JPEG")
}
