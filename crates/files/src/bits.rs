//! Samples that do not fill whole bytes. PNG and TIFF both pack them with the highest bit first.

use crate::{Image, Result, SampleType};

/// The numbers of `bits` bits each, from 1 to 32, that `packed` holds.
pub fn unpack(packed: &[u8], bits: u32) -> impl Iterator<Item = u32> {
    let (mut bytes, mut held, mut count) = (packed.iter(), 0_u64, 0);
    std::iter::from_fn(move || {
        while count < bits {
            (held, count) = (held << 8 | u64::from(*bytes.next()?), count + 8);
        }
        count -= bits;
        Some(((held >> count) & ((1 << bits) - 1)) as u32)
    })
}

/// A row of bytes as their lowest 1, 2 or 4 bits.
pub fn pack(row: &[u8], bits: u32) -> Vec<u8> {
    let shifted = |(&value, place): (&u8, u32)| (value & ((1 << bits) - 1)) << (8 - bits * place);
    row.chunks(8 / bits as usize).map(|values| values.iter().zip(1..).map(shifted).sum()).collect()
}

/// An image of one bit is black and white, which every program reads as 0 and 255.
pub fn as_black_and_white(image: &Image) -> Result<Image> {
    image.map_rows(image.layout.channels, SampleType::Uint8, |_, row: &[u8], made| {
        made.iter_mut().zip(row).for_each(|(made, &bit)| *made = if bit == 0 { 0 } else { u8::MAX });
    })
}

/// The 1, 2 or 4 bits that a grey image came in, if its values still fit in them.
pub fn fitting(image: &Image) -> Option<u32> {
    let is_grey = image.layout.channels == 1 && image.sample_type() == SampleType::Uint8;
    let bits = image.metadata.stored_bits.filter(|bits| is_grey && matches!(bits, 1 | 2 | 4))?;
    let fits = |value: u8| if bits == 1 { value == 0 || value == u8::MAX } else { value >> bits == 0 };
    let has_others = image.any_row(|_, row: &[u8]| !row.iter().copied().all(fits));
    let can_mark =
        image.metadata.no_data.is_none_or(|value| value == 0.0 || (bits > 1 && value < f64::from(1 << bits)));
    (!has_others && can_mark).then_some(bits)
}
