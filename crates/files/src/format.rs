//! Tells a file's format from its first bytes, and never from its name.

use serde::{Deserialize, Serialize};
use std::fmt;

/// A format of image files.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[allow(missing_docs, reason = "the names are those of the formats")]
pub enum Format {
    Png,
    Tiff,
    Jpeg,
    WebP,
    Gif,
    Bmp,
    Avif,
    Heic,
}

impl Format {
    /// [`Self::of`] needs this many bytes.
    pub const SIGNATURE_LENGTH: usize = 12;

    /// The format of a file that starts with these bytes.
    pub fn of(start: &[u8]) -> Option<Self> {
        let has = |at: usize, any: &[&[u8]]| {
            start.get(at..).is_some_and(|rest| any.iter().any(|one| rest.starts_with(one)))
        };
        [
            (Self::Png, has(0, &[b"\x89PNG"])),
            (Self::Tiff, has(0, &[b"II*\0", b"II+\0", b"MM\0*", b"MM\0+"])),
            (Self::Jpeg, has(0, &[b"\xff\xd8\xff"])),
            (Self::WebP, has(0, &[b"RIFF"]) && has(8, &[b"WEBP"])),
            (Self::Gif, has(0, &[b"GIF87a", b"GIF89a"])),
            (Self::Bmp, has(0, &[b"BM"]) && has(6, &[&[0; 4]])),
            (Self::Avif, has(4, &[b"ftypavif", b"ftypavis"])),
            (Self::Heic, has(4, &[b"ftypheic", b"ftypheix", b"ftypmif1"])),
        ]
        .into_iter()
        .find_map(|(format, matches)| matches.then_some(format))
    }

    /// Whether only a browser's own decoder can read it.
    pub fn needs_browser(self) -> bool {
        matches!(self, Self::Avif | Self::Heic)
    }

    /// The usual ending of a file's name, without the dot.
    pub fn extension(self) -> String {
        if self == Self::Tiff { "tif".into() } else { self.to_string().to_lowercase() }
    }

    /// Such as "image/png".
    pub fn media_type(self) -> String {
        format!("image/{self}").to_lowercase()
    }
}

impl fmt::Display for Format {
    fn fmt(&self, to: &mut fmt::Formatter) -> fmt::Result {
        to.write_str(&format!("{self:?}").to_uppercase().replace("WEBP", "WebP"))
    }
}
