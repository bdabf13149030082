//! Reads a PNG's stored values.

use super::{NO_DATA, swap_pairs};
use crate::error::OrDamaged;
use crate::image::checked_layout;
use crate::input::Reader;
use crate::orientation::upright;
use crate::samples::Allocator;
use crate::tiff::exif_orientation;
use crate::{Calibration, Image, Metadata, Result, SampleType, bits};
use png::{BitDepth, ColorType, Info, Unit};
use serde_bytes::ByteBuf;
use std::io::{BufRead, Seek};

/// The passes of an interlaced file: the first column and row of each, and its steps across and down.
const ADAM7: [[usize; 4]; 7] =
    [[0, 0, 8, 8], [4, 0, 8, 8], [0, 4, 4, 8], [2, 0, 4, 4], [0, 2, 2, 4], [1, 0, 2, 2], [0, 1, 1, 2]];

/// A decoder that has read up to the pixels, and has checked their count.
pub fn decoder<R: BufRead + Seek>(
    source: R,
    transformations: png::Transformations,
) -> Result<png::Reader<R>> {
    let mut decoder = png::Decoder::new(source);
    decoder.set_transformations(transformations);
    let header = decoder.read_header_info().or_damaged()?;
    checked_layout(header.width as usize, header.height as usize, 1)?;
    decoder.read_info().or_damaged()
}

pub fn is_animated(reader: &mut Reader) -> Result<bool> {
    let decoder = decoder(reader.from(0)?, png::Transformations::IDENTITY)?;
    Ok(decoder.info().animation_control.is_some_and(|control| control.num_frames > 1))
}

/// The image, upright. One with a colour table has its indices.
pub fn read(reader: &mut Reader, allocator: Allocator) -> Result<Image> {
    let mut decoder = decoder(reader.from(0)?, png::Transformations::IDENTITY)?;
    let mut image = read_rows(&mut decoder, allocator)?;
    // EXIF may follow the pixels. Damage there does not harm them.
    let _ = decoder.finish();
    let info = decoder.info();
    image.metadata = metadata_of(info);
    if info.color_type == ColorType::Indexed {
        image.metadata.palette = Some(ByteBuf::from(info.palette.as_deref().or_damaged()?));
        image.metadata.palette_alpha = info.trns.as_deref().map(ByteBuf::from);
    } else {
        let bits = info.bit_depth as u32;
        image.metadata.stored_bits = (bits < 8).then_some(bits);
        if let Some(key) = colour_key(info).filter(|key| key.len() == image.layout.channels) {
            image = with_colour_key(&image, &key)?;
        }
        if bits == 1 {
            image = bits::as_black_and_white(&image)?;
        }
    }
    upright(image, info.exif_metadata.as_deref().map_or(1, exif_orientation))
}

fn read_rows(decoder: &mut png::Reader<impl BufRead + Seek>, allocator: Allocator) -> Result<Image> {
    let Info { width, height, bit_depth, color_type, interlaced, .. } = *decoder.info();
    let layout = checked_layout(width as usize, height as usize, color_type.samples())?;
    let sample_type = if bit_depth == BitDepth::Sixteen { SampleType::Uint16 } else { SampleType::Uint8 };
    let mut image = Image::zeros(layout, sample_type, allocator)?;
    let size = layout.channels * sample_type.size();
    let (mut pixels, mut whole_row) = (Vec::new(), vec![0; layout.width * size]);
    let passes = if interlaced { &ADAM7[..] } else { &[[0, 0, 1, 1]] };
    for &[left, top, across, down] in passes.iter().filter(|pass| pass[0] < layout.width) {
        for start in (top..layout.height).step_by(down).map(|y| y * layout.row_length()) {
            let mut row = decoder.next_row().or_damaged()?.or_damaged()?.data();
            if bit_depth != BitDepth::Eight {
                pixels.clear();
                if bit_depth == BitDepth::Sixteen {
                    pixels.extend_from_slice(row);
                    swap_pairs(&mut pixels);
                } else {
                    pixels.extend(bits::unpack(row, bit_depth as u32).map(|value| value as u8));
                }
                row = &pixels;
            }
            if across > 1 {
                image.samples.read_bytes(start, &mut whole_row);
                let places = whole_row.chunks_exact_mut(size).skip(left).step_by(across);
                places.zip(row.chunks_exact(size)).for_each(|(place, pixel)| place.copy_from_slice(pixel));
                row = &whole_row;
            }
            image.samples.write_bytes(start, row.get(..layout.width * size).or_damaged()?);
        }
    }
    Ok(image)
}

/// The samples of the one colour that stands for no data, if there is one.
fn colour_key(info: &Info) -> Option<Vec<u16>> {
    match info.trns.as_deref() {
        Some(key) if info.bit_depth == BitDepth::Sixteen => {
            Some(key.as_chunks().0.iter().map(|&pair| u16::from_be_bytes(pair)).collect())
        }
        Some(key) => Some(key.iter().map(|&byte| byte.into()).collect()),
        None => Some(vec![
            info.uncompressed_latin1_text.iter().find(|note| note.keyword == NO_DATA)?.text.parse().ok()?,
        ]),
    }
}

/// Adds an alpha channel in which the pixels of one colour are transparent.
fn with_colour_key(image: &Image, key: &[u16]) -> Result<Image> {
    let (channels, opaque) = (image.layout.channels, image.sample_type().range()[1] as u16);
    let mut keyed = image.map_pixels(channels + 1, image.sample_type(), |pixel: &[u16], made| {
        made.iter_mut().zip(pixel).for_each(|(made, &value)| *made = value);
        made[channels] = if pixel.iter().eq(key) { 0 } else { opaque };
    })?;
    keyed.metadata.added_alpha = true;
    Ok(keyed)
}

/// The colour space and the size of a pixel.
pub fn metadata_of(info: &Info) -> Metadata {
    let scaled = |numbers: &[png::ScaledFloat]| {
        numbers.iter().flat_map(|one| one.into_scaled().to_be_bytes()).collect()
    };
    let code_points = info.coding_independent_code_points.map(|points| {
        let is_full_range = points.is_video_full_range_image.into();
        vec![points.color_primaries, points.transfer_function, points.matrix_coefficients, is_full_range]
    });
    let chunks: [(_, Option<Vec<u8>>); 4] = [
        ("cICP", code_points),
        ("sRGB", info.srgb.map(|intent| vec![intent as u8])),
        ("gAMA", info.gama_chunk.map(|gamma| scaled(&[gamma]))),
        ("cHRM", info.chrm_chunk.map(|points| points.to_be_bytes().to_vec())),
    ];
    let per_metre =
        info.pixel_dims.filter(|size| size.unit == Unit::Meter).map(|size| [size.xppu, size.yppu]);
    Metadata {
        profile: info.icc_profile.as_deref().map(ByteBuf::from),
        colour_chunks: chunks
            .into_iter()
            .filter_map(|(name, body)| Some((name.into(), body?.into())))
            .collect(),
        calibration: per_metre
            .and_then(|pixels| Calibration::new(pixels.map(|one| f64::from(one) / 100.0), Some("cm"))),
        ..Metadata::default()
    }
}
