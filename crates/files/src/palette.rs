//! Colour tables.

use crate::{Image, Metadata, Result, Sample, SampleType};
use std::collections::HashMap;

/// Which channels a page is read with.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Colours {
    /// One channel.
    Grey,
    /// All its bands. A colour table gives its colours.
    Colour,
    /// The same, but with the indices into a colour table where those are the data: in ImageJ's files, where the table
    /// only shows measurements, and where two indices have one colour.
    Stored,
}

/// The red, green, blue and opacity of each entry.
pub fn entries(metadata: &Metadata) -> Vec<[u8; 4]> {
    let colours = metadata.palette.iter().flat_map(|palette| palette.as_chunks().0).enumerate();
    let opacity = |index: usize| metadata.palette_alpha.as_ref().and_then(|all| all.get(index).copied());
    colours
        .map(|(index, &[red, green, blue])| [red, green, blue, opacity(index).unwrap_or(u8::MAX)])
        .collect()
}

/// A decoded page with the colours of its table in place of its indices, unless `colours` asks for those.
pub fn resolved(image: Image, colours: Colours) -> Result<Image> {
    let table = entries(&image.metadata);
    if table.is_empty() || (colours == Colours::Stored && has_twins(&image, &table)) {
        return Ok(image);
    }
    if image.sample_type() == SampleType::Uint8 {
        look_up::<u8>(&image, &table)
    } else {
        look_up::<f64>(&image, &table)
    }
}

/// Whether two of the indices in use have one colour, so that the colours would lose a label.
fn has_twins(indices: &Image, table: &[[u8; 4]]) -> bool {
    if indices.layout.channels > 1 || indices.sample_type() != SampleType::Uint8 {
        return false;
    }
    let mut is_used = [false; 256];
    indices.any_row(|_, row: &[u8]| {
        row.iter().for_each(|&index| is_used[usize::from(index)] = true);
        false
    });
    let mut seen = HashMap::new();
    (0..is_used.len()).any(|index| is_used[index] && seen.insert(table.get(index), index).is_some())
}

/// Replaces the first channel by the entries of the table. Any other channels follow them.
fn look_up<T: Sample>(indices: &Image, table: &[[u8; 4]]) -> Result<Image> {
    let table: Vec<[T; 4]> = table.iter().map(|entry| entry.map(T::from_sample)).collect();
    let (black, length) =
        ([0, 0, 0, u8::MAX].map(T::from_sample), 3 + usize::from(indices.metadata.palette_alpha.is_some()));
    let others = indices.layout.channels - 1;
    let mut image = indices.map_pixels(length + others, SampleType::Uint8, |pixel: &[T], made| {
        let entry = table.get(pixel[0].to_f64() as usize).unwrap_or(&black);
        made.iter_mut()
            .zip(entry[..length].iter().chain(&pixel[1..]))
            .for_each(|(made, &value)| *made = value);
    })?;
    image.bit_depth = 8;
    Ok(image)
}

/// The image as indices into the table that it came with, if all its colours are still in that. This keeps the numbers
/// of a mask's labels. Pixels with no data take the no-data value, or else entry 0, which is a mask's background.
pub fn to_indices(image: &Image, is_hole: impl Fn(&[f32]) -> bool) -> Result<Option<Image>> {
    let (table, no_data) = (entries(&image.metadata), image.metadata.no_data);
    let has_alpha = image.metadata.palette_alpha.is_some();
    if table.is_empty() || table.len() > 256 || image.bands() != 3 + usize::from(has_alpha) {
        return Ok(None);
    }
    let numbered = table.iter().zip(0..=u8::MAX).filter(|&(_, index)| Some(index.into()) != no_data);
    let mut sorted: Vec<(u32, u8)> =
        numbered.map(|(&entry, index)| (u32::from_le_bytes(entry), index)).collect();
    // Resampling makes the pixels that have no data transparent black.
    sorted.extend(has_alpha.then_some((0, 0)));
    sorted.sort_by_key(|entry| entry.0);
    sorted.dedup_by_key(|entry| entry.0);
    let (mut last, mut is_complete) = (None, true);
    let mut indices = image.map_pixels(1, SampleType::Uint8, |pixel: &[f32], made| {
        if is_hole(pixel) {
            made[0] = no_data.unwrap_or(0.0) as f32;
        } else if is_complete {
            let colour = [pixel[0], pixel[1], pixel[2], if has_alpha { pixel[3] } else { 255.0 }];
            let bytes = colour.map(|value| value as u8);
            let key = u32::from_le_bytes(bytes);
            let find = || sorted.binary_search_by_key(&key, |entry| entry.0).ok().map(|at| sorted[at]);
            last = last.filter(|&(known, _)| known == key).or_else(find);
            is_complete = last.is_some() && bytes.map(f32::from) == colour;
            made[0] = last.map_or(0, |(_, index)| index).into();
        }
    })?;
    indices.metadata.added_alpha = false;
    Ok(is_complete.then_some(indices))
}
