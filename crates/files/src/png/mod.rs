//! PNG, at full depth and a row at a time, by the `png` crate.

mod read;
mod write;

pub use read::{decoder, is_animated, metadata_of, read};
pub use write::write;

/// The keyword of the text chunk that holds the value for no data.
const NO_DATA: &str = "NoData";

/// PNG's 16-bit samples are big-endian.
fn swap_pairs(bytes: &mut [u8]) {
    bytes.as_chunks_mut().0.iter_mut().for_each(|pair| *pair = u16::from_be_bytes(*pair).to_le_bytes());
}
