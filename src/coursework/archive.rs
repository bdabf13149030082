//! ZIP files, in which course platforms give out a class's work and take back its feedback.

use crate::{Error, Result};
use std::io::{Cursor, Read, Write};
use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, ZipArchive, ZipWriter};

/// The most bytes of an archive, and of the files that are unpacked from it.
pub const MOST_UNPACKED_BYTES: usize = 500_000_000;

/// One file of an archive.
pub struct Member {
    /// Its path there.
    pub path: String,
    /// Its bytes.
    pub bytes: Vec<u8>,
}

fn damaged(error: impl std::fmt::Display) -> Error {
    Error::refused(format!("it cannot be read as a ZIP file: {error}"))
}

/// The files of an archive. One whose path `is_wanted` refuses, or that cannot be unpacked, is listed with no bytes.
pub fn unzip(bytes: &[u8], is_wanted: impl Fn(&str) -> bool) -> Result<Vec<Member>> {
    let too_large = || Error::refused(format!("it holds over {} MB", MOST_UNPACKED_BYTES / 1_000_000));
    let mut room =
        MOST_UNPACKED_BYTES.checked_sub(bytes.len()).map(|_| MOST_UNPACKED_BYTES).ok_or_else(too_large)?;
    let (mut archive, mut members) = (ZipArchive::new(Cursor::new(bytes)).map_err(damaged)?, Vec::new());
    for index in 0..archive.len() {
        // Some programs write a name in UTF-8 without saying so.
        let path = String::from_utf8_lossy(archive.by_index_raw(index).map_err(damaged)?.name_raw())
            .replace('\\', "/");
        let mut bytes = Vec::new();
        if is_wanted(&path)
            && !archive
                .by_index(index)
                .is_ok_and(|file| file.take(room as u64 + 1).read_to_end(&mut bytes).is_ok())
        {
            bytes.clear();
        }
        room = room.checked_sub(bytes.len()).ok_or_else(too_large)?;
        members.extend((!path.ends_with('/')).then_some(Member { path, bytes }));
    }
    Ok(members)
}

/// An archive of these files. Fails if two have one path.
pub fn zip(members: &[Member]) -> Result<Vec<u8>> {
    let mut writer = ZipWriter::new(Cursor::new(Vec::new()));
    for Member { path, bytes } in members {
        writer
            .start_file(path, SimpleFileOptions::DEFAULT.compression_method(CompressionMethod::Stored))
            .map_err(Error::refused)?;
        writer.write_all(bytes).map_err(Error::refused)?;
    }
    Ok(writer.finish().map_err(Error::refused)?.into_inner())
}
