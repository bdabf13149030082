//! Gives a page's samples their meaning: grey, colours or bands, with opacity and missing data.

use super::directory::Directory;
use super::tags::{compression, extra_sample, photometric::*, tag};
use crate::{Colours, Error, Image, Result, SampleType, WhiteIsZero, bits, palette};

/// What the rest of the file says about a page.
pub struct Meaning {
    pub colours: Colours,
    /// Whether ImageJ or OME describes the file. Its colour table, or its flag that zero is white, is then only for display.
    pub is_measured: bool,
    /// GDAL's mask, which is 0 where a pixel has no data.
    pub mask: Option<Image>,
}

/// The colour space of the samples once they are decompressed. JPEG's decoder turns YCbCr into RGB.
fn space_of(page: &Directory) -> u64 {
    match page.number(tag::PHOTOMETRIC).unwrap_or(GREY) {
        YCBCR if page.number(tag::COMPRESSION) == Some(compression::JPEG) => RGB,
        space => space,
    }
}

/// Refuses a colour space that [`interpret`] does not know.
pub fn check_colour_space(page: &Directory) -> Result<()> {
    let is_subsampled = page.list(tag::SUBSAMPLING) != [1, 1];
    let name = match space_of(page) {
        YCBCR if is_subsampled || page.number(tag::BITS_PER_SAMPLE) != Some(8) => {
            "subsampled or deep YCbCr".into()
        }
        CMYK if page.number(tag::SAMPLES_PER_PIXEL) < Some(4) => "inks other than CMYK".into(),
        ..=YCBCR => return Ok(()),
        8..=10 => "Lab".into(),
        32844 => "LogL".into(),
        32845 => "LogLuv".into(),
        other => format!("number {other}"),
    };
    Err(Error::refused(format!("its TIFF colour space ({name}) is not supported; save it as RGB")))
}

pub fn interpret(mut stored: Image, page: &Directory, meaning: &Meaning) -> Result<Image> {
    let (space, channels) = (space_of(page), stored.layout.channels);
    let bits = page.number(tag::BITS_PER_SAMPLE).unwrap_or(1) as u32;
    let mut extras = page.list(tag::EXTRA_SAMPLES);
    // libtiff takes a fourth sample of RGB that no tag explains to be alpha.
    if space == RGB && channels == 4 && extras.is_empty() {
        extras.push(extra_sample::ALPHA);
    }
    let alpha_extra =
        extras.iter().position(|&kind| kind != extra_sample::OTHER).filter(|_| channels > extras.len());
    let alpha_in = |image: &Image| {
        alpha_extra.map(|extra| image.layout.channels + extra).and_then(|at| at.checked_sub(extras.len()))
    };
    stored.alpha = alpha_in(&stored);
    stored.metadata.palette =
        (space == PALETTE).then(|| palette_of(page)).filter(|table| !table.is_empty()).map(Into::into);
    stored.metadata.stored_bits =
        (!bits.is_multiple_of(8) && stored.metadata.palette.is_none()).then_some(bits);

    let is_bilevel = stored.metadata.stored_bits == Some(1);
    let mut image = if is_bilevel { bits::as_black_and_white(&stored)? } else { stored.clone() };
    if alpha_extra.is_some_and(|extra| extras[extra] == extra_sample::PREMULTIPLIED_ALPHA) {
        image = divided_by_alpha(&image, channels - extras.len())?;
    }
    match space {
        PALETTE if meaning.is_measured && meaning.colours == Colours::Stored => {}
        PALETTE => image = palette::resolved(image, meaning.colours)?,
        CMYK => image = from_cmyk(&image)?,
        YCBCR if channels >= 3 => image = from_ycbcr(&image)?,
        // Floats have no white to be taken from.
        WHITE_IS_ZERO if meaning.is_measured || image.sample_type().is_float() => {
            image.metadata.white_is_zero = Some(WhiteIsZero::Kept)
        }
        WHITE_IS_ZERO => {
            image = inverted(&image)?;
            image.metadata.white_is_zero = Some(WhiteIsZero::Inverted);
        }
        _ => {}
    }
    image.alpha = alpha_in(&image).filter(|&alpha| alpha > 0);
    image.metadata.is_rgb = (image.layout.channels >= 3).then_some(space > GREY);
    with_holes(
        image,
        &stored,
        meaning.mask.as_ref().filter(|mask| mask.size() == stored.size() && mask.layout.channels == 1),
    )
}

/// The value of white, and of an opaque alpha.
fn white_of(image: &Image) -> f64 {
    let of_file = image.file_type();
    match image.metadata.stored_bits {
        Some(bits @ 2..32) if of_file.is_unsigned() => f64::from((1_u32 << bits) - 1),
        _ if of_file.is_float() => 1.0,
        _ => of_file.range()[1],
    }
}

/// The image with black and white exchanged in its first band. To do this twice gives the image back.
pub fn inverted(image: &Image) -> Result<Image> {
    let sum = if image.file_type().is_unsigned() { white_of(image) } else { -1.0 };
    let channels = image.layout.channels;
    if image.sample_type() == SampleType::Uint8 && channels == 1 {
        return image.map_rows(1, SampleType::Uint8, |_, row: &[u8], made| {
            made.iter_mut().zip(row).for_each(|(made, &value)| *made = (sum as u8).saturating_sub(value));
        });
    }
    image.map_rows(channels, image.sample_type(), |_, row: &[f64], made| {
        made.copy_from_slice(row);
        made.iter_mut().step_by(channels).for_each(|value| *value = sum - *value);
    })
}

/// What to add to a number so that storing it in the image's type, which cuts off a fraction, rounds it.
fn rounding(image: &Image) -> f64 {
    if image.sample_type().is_float() { 0.0 } else { 0.5 }
}

fn divided_by_alpha(image: &Image, colours: usize) -> Result<Image> {
    let (opaque, half, alpha) = (white_of(image), rounding(image), image.alpha.unwrap_or(0));
    let most = if image.sample_type().is_float() { f64::INFINITY } else { opaque };
    image.map_pixels(image.layout.channels, image.sample_type(), |pixel: &[f64], made| {
        let factor = if pixel[alpha] == 0.0 { 1.0 } else { opaque / pixel[alpha] };
        for (band, (made, &value)) in made.iter_mut().zip(pixel).enumerate() {
            *made =
                if band < colours { (value * factor + half).clamp(f64::NEG_INFINITY, most) } else { value };
        }
    })
}

/// The red, green and blue of each entry of a page's colour table.
fn palette_of(page: &Directory) -> Vec<u8> {
    // The map lists all reds, all greens and all blues, in 16 bits. Some old writers use only 8 of them.
    let map = page.list(tag::COLOUR_MAP);
    let (length, shift) = (map.len() / 3, if map.iter().any(|&value| value > 255) { 8 } else { 0 });
    (0..3 * length).map(|at| (map[at % 3 * length + at / 3] >> shift) as u8).collect()
}

/// The plain conversion that libtiff and Pillow make, with no model of the inks.
fn from_cmyk(image: &Image) -> Result<Image> {
    let (full, half) = (white_of(image), rounding(image));
    image.map_pixels(image.layout.channels - 1, image.sample_type(), |inks: &[f64], made| {
        for (band, made) in made.iter_mut().enumerate() {
            *made =
                if band < 3 { (full - inks[band]) * (full - inks[3]) / full + half } else { inks[band + 1] };
        }
    })
}

/// By ITU-R BT.601 at full range, which is TIFF's default.
fn from_ycbcr(image: &Image) -> Result<Image> {
    image.map_pixels(image.layout.channels, image.sample_type(), |pixel: &[f32], made| {
        let (luma, blue, red) = (pixel[0] + 0.5, pixel[1] - 128.0, pixel[2] - 128.0);
        made.copy_from_slice(pixel);
        made[..3].copy_from_slice(&[
            luma + 1.402 * red,
            luma - 0.344136 * blue - 0.714136 * red,
            luma + 1.772 * blue,
        ]);
    })
}

/// The image in floats, with NaN where the `stored` samples have the no-data value or the mask is 0, if there is any such.
///
/// A marker that is also an ordinary shade, such as 0, counts only where every band has it: the pixel (200, 90, 0) is
/// orange, and no hole.
fn with_holes(image: Image, stored: &Image, mask: Option<&Image>) -> Result<Image> {
    let marker = stored.metadata.no_data.unwrap_or(f64::NAN);
    let marker = if stored.sample_type() == SampleType::Float32 { f64::from(marker as f32) } else { marker };
    if marker.is_nan() && mask.is_none() {
        return Ok(image);
    }
    let (bands, channels, own) = (stored.layout.channels, image.layout.channels, image.sample_type());
    let by_band = marker != 0.0 && !stored.sample_type().is_unsigned() && bands == channels;
    let is_hole = |pixel: &[f64]| pixel.iter().all(|&value| value == marker);
    let has_marks = stored
        .any_row(|_, row: &[f64]| row.contains(&marker) && (by_band || row.chunks_exact(bands).any(is_hole)));
    if !has_marks && !mask.is_some_and(|mask| mask.any_row(|_, row: &[u8]| row.contains(&0))) {
        return Ok(image);
    }
    let floats = if own.is_wide() { SampleType::Float64 } else { SampleType::Float32 };
    let (mut as_stored, mut covered) =
        (vec![0.0; stored.layout.row_length()], vec![1_u8; stored.layout.width]);
    let mut result = image.map_rows(channels, floats, |y, row: &[f64], made| {
        stored.samples.read(y * as_stored.len(), &mut as_stored);
        mask.inspect(|mask| mask.samples.read(y * covered.len(), &mut covered));
        made.iter_mut()
            .zip(row)
            .for_each(|(made, &value)| *made = if by_band && value == marker { f64::NAN } else { value });
        for ((made, pixel), &cover) in
            made.chunks_exact_mut(channels).zip(as_stored.chunks_exact(bands)).zip(&covered)
        {
            if cover == 0 || is_hole(pixel) {
                made.fill(f64::NAN);
            }
        }
    })?;
    result.metadata.sample_type = Some(own);
    Ok(result)
}
