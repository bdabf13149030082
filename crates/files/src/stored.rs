//! Turns an image into the numbers that its file will hold: in the file's own type, with a mark for no data.

use crate::{Image, Result, SampleType, WhiteIsZero, palette, tiff};
use descent_lab_imaging::is_label_map;

/// The kind of file, which decides how pixels with no data can be marked.
#[derive(Clone, Copy, PartialEq)]
pub enum Destination {
    Png,
    /// A TIFF of one page.
    Tiff,
    /// A TIFF of many pages, which must all be alike.
    Stack,
}

/// Pixels with no data are NaN, or are marked by an alpha channel that resampling added. A colour PNG makes them
/// transparent. Any other file keeps its count of channels, and has the no-data value or else 0 there.
pub fn to_stored(image: &Image, sample_type: SampleType, file: Destination) -> Result<Image> {
    let is_ink = image.metadata.white_is_zero == Some(WhiteIsZero::Inverted) && file != Destination::Png;
    let mut image = if is_ink { tiff::inverted(image)? } else { image.clone() };
    let (bands, adds_alpha) = (image.bands(), image.bands() < image.layout.channels);
    let own_alpha = image.alpha.filter(|_| !adds_alpha);
    let colour_space = if bands - usize::from(own_alpha.is_some()) >= 3 { b"RGB " } else { b"GRAY" };
    image.metadata.profile.take_if(|profile| profile.get(16..20) != Some(colour_space));

    if let Some(indices) = as_indices(&image, file)? {
        return Ok(indices);
    }
    if bands > 1 || sample_type != SampleType::Uint8 {
        (image.metadata.palette, image.metadata.palette_alpha) = (None, None);
    }
    let marks_floats = sample_type.is_float() && image.metadata.no_data.is_some_and(|value| !value.is_nan());
    let can_be_transparent = file == Destination::Png && bands == 3;
    if image.sample_type() == sample_type && !marks_floats && (!adds_alpha || can_be_transparent) {
        return Ok(image);
    }
    let can_mark = !sample_type.is_float() && file != Destination::Stack && own_alpha.is_none();
    let gains_alpha = can_be_transparent && has_holes(&image);
    if can_mark && !can_be_transparent && image.metadata.no_data.is_none() && has_holes(&image) {
        image.metadata.no_data = free_value(&image, sample_type, file);
    }
    let convert = if sample_type.is_wide() || image.sample_type().is_wide() {
        converted::<f64>
    } else {
        converted::<f32>
    };
    let mut stored = convert(&image, sample_type, gains_alpha)?;
    stored.alpha = if gains_alpha { Some(bands) } else { own_alpha };
    stored.metadata.added_alpha = false;
    Ok(stored)
}

/// Whether no band of a pixel has data.
fn is_hole<T: crate::Sample>(pixel: &[T], has_added_alpha: bool) -> bool {
    let is_hidden = |alpha: &T| alpha.to_f64() <= 0.0 || alpha.to_f64().is_nan();
    pixel.iter().all(|value| value.to_f64().is_nan())
        || (has_added_alpha && pixel.last().is_some_and(is_hidden))
}

fn has_holes(image: &Image) -> bool {
    let (channels, added) = (image.layout.channels, image.metadata.added_alpha);
    (added || image.sample_type().is_float())
        && image.any_row(|_, row: &[f32]| row.chunks_exact(channels).any(|pixel| is_hole(pixel, added)))
}

/// The image as indices into its colour table. A picture with holes is better saved as a transparent PNG.
fn as_indices(image: &Image, file: Destination) -> Result<Option<Image>> {
    let metadata = &image.metadata;
    let needs_transparency = || file == Destination::Png && has_holes(image) && !is_label_map(image, false);
    let can_hold =
        file == Destination::Png || (file == Destination::Tiff && metadata.palette_alpha.is_none());
    if metadata.palette.is_none() || !can_hold || needs_transparency() {
        return Ok(None);
    }
    palette::to_indices(image, |pixel| is_hole(pixel, metadata.added_alpha))
}

/// A value that no pixel has, and that can therefore mark the holes. It is 0 if that is free. A grey PNG can take any,
/// unless it is a mask, where another would read as a new label. A map can take an end of its type's range.
fn free_value(image: &Image, sample_type: SampleType, file: Destination) -> Option<f64> {
    // One flag for each value of up to 16 bits. Wider values share flags, which can only hide a free one.
    let flag_of = |value: f64| usize::from((value + 0.5).floor() as i64 as u16);
    let (mut is_used, bands) = (vec![false; 1 << 16], image.bands());
    image.any_row(|_, row: &[f64]| {
        for pixel in row
            .chunks_exact(image.layout.channels)
            .filter(|pixel| !is_hole(pixel, image.metadata.added_alpha))
        {
            pixel[..bands].iter().for_each(|&value| is_used[flag_of(value)] = true);
        }
        false
    });
    let [least, most] = sample_type.range();
    let is_free = |value: &f64| *value <= most && !is_used[flag_of(*value)];
    let is_map =
        image.metadata.calibration.as_ref().is_some_and(|calibration| !calibration.geo_tags.is_empty());
    match file {
        _ if is_free(&0.0) => Some(0.0),
        // Another value would not fit in so few bits.
        _ if image.metadata.stored_bits.is_some_and(|bits| bits <= 4) => None,
        _ if is_label_map(image, false) => None,
        Destination::Png => (1..=u16::MAX).map(f64::from).find(is_free),
        _ => [least, most].into_iter().find(|end| is_map && is_free(end)),
    }
}

/// The bands, rounded to `sample_type` and with the no-data value in the holes. They are computed as `T`.
fn converted<T: crate::Sample>(image: &Image, sample_type: SampleType, gains_alpha: bool) -> Result<Image> {
    let (bands, no_data, is_float) = (image.bands(), image.metadata.no_data, sample_type.is_float());
    let [least, most] = sample_type.range();
    let empty = no_data.unwrap_or(if is_float { f64::NAN } else { 0.0 });
    let marker = T::from_sample(no_data.filter(|_| !is_float).unwrap_or(f64::NAN));
    let stored = |value: T| match value.to_f64() {
        value if value.is_nan() => T::from_sample(empty),
        value => T::from_sample(if is_float { value } else { (value + 0.5).floor().clamp(least, most) }),
    };
    image.map_pixels(bands + usize::from(gains_alpha), sample_type, |pixel: &[T], made| {
        let is_hole = is_hole(pixel, image.metadata.added_alpha);
        made.iter_mut()
            .zip(pixel)
            .for_each(|(made, &value)| *made = if is_hole { T::from_sample(empty) } else { stored(value) });
        // Interpolation can land on the marker. As in GDAL, such a pixel moves by one, so as not to become a hole.
        if !is_hole && made[..bands].iter().all(|&value| value == marker) {
            made[0] = T::from_sample(if empty < most { empty + 1.0 } else { empty - 1.0 });
        }
        if gains_alpha {
            made[bands] = T::from_sample(if is_hole { 0.0 } else { most });
        }
    })
}
