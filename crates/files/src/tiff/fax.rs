//! The CCITT compressions of black-and-white pages, which scanners write, by the `fax` crate.

use super::tags::compression::{GROUP_3, GROUP_4};
use crate::error::OrDamaged;
use crate::{Result, bits};
use descent_lab_imaging::Layout;
use fax::decoder::{DecodeStatus, Group4Decoder, pels};
use fax::maps::{black, white};
use fax::{BitReader, ByteReader, Color};
use std::convert::Infallible;

/// A code of this length or more is followed by another for the same run.
const MAKE_UP: u32 = 64;

/// The rows of a block, with eight pixels to a byte.
pub fn decode(packed: &[u8], method: u64, Layout { width, height, .. }: Layout) -> Result<Vec<u8>> {
    // The decoder looks some bits ahead, also at the last code.
    let bytes = packed.iter().copied().chain([0; 4]).map(Ok::<u8, Infallible>);
    let row_of = |changes: &[u32]| {
        bits::pack(&Vec::from_iter(pels(changes, width as u32).map(|pel| u8::from(pel == Color::Black))), 1)
    };
    let mut rows = Vec::new();
    if method == GROUP_4 {
        let mut decoder = Group4Decoder::new(bytes, width as u32).or_damaged()?;
        for _ in 0..height {
            decoder.advance().ok().filter(|status| *status == DecodeStatus::Incomplete).or_damaged()?;
            rows.extend(row_of(decoder.transition()));
        }
    } else {
        let mut reader = ByteReader::new(bytes).or_damaged()?;
        for _ in 0..height {
            rows.extend(row_of(&read_runs(&mut reader, method, width as u32).or_damaged()?));
        }
    }
    Ok(rows)
}

/// The columns at which the colour changes, in a row that is coded as runs of white and black in turn.
///
/// In Group 3 a row starts with zeros and a one. Otherwise it starts at a whole byte.
fn read_runs(reader: &mut impl BitReader, method: u64, width: u32) -> Option<Vec<u32>> {
    if method == GROUP_3 {
        while reader.peek(1)? == 0 {
            reader.consume(1).ok()?;
        }
    }
    reader.consume(if method == GROUP_3 { 1 } else { reader.bits_to_byte_boundary() }).ok()?;
    let (mut changes, mut column) = (Vec::new(), 0);
    while changes.last().is_none_or(|&last| last < width) {
        let length =
            u32::from(if changes.len() % 2 == 0 { white::decode(reader) } else { black::decode(reader) }?);
        column = Some(column + length).filter(|&column| column <= width)?;
        changes.extend((length < MAKE_UP).then_some(column));
    }
    Some(changes)
}
