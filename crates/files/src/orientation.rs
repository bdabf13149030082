//! Turns an image upright by its EXIF orientation.

use crate::{Image, ItkFrame, Result};
use descent_lab_imaging::Layout;

/// The side of the squares that are turned at a time.
const TILE: usize = 256;

/// Orientations 2 to 4 flip the image, and 5 to 8 also swap its rows and columns. Any other leaves it as it is.
pub fn upright(stored: Image, orientation: u64) -> Result<Image> {
    if !(2..=8).contains(&orientation) {
        return Ok(stored);
    }
    let Layout { width, height, channels } = stored.layout;
    let is_swapped = orientation >= 5;
    let is_flipped = [matches!(orientation, 2 | 3 | 7 | 8), matches!(orientation, 3 | 4 | 6 | 7)];
    let stored_pixel = |[x, y]: [usize; 2]| {
        let [x, y] = if is_swapped { [y, x] } else { [x, y] };
        [if is_flipped[0] { width - 1 - x } else { x }, if is_flipped[1] { height - 1 - y } else { y }]
    };
    let [columns, rows] = if is_swapped { [height, width] } else { [width, height] };
    let mut image = stored.blank(Layout { width: columns, height: rows, channels }, stored.sample_type())?;
    let size = channels * stored.sample_type().size();
    let (mut tile, mut row) = (Vec::new(), Vec::new());
    for [left, top] in
        (0..rows).step_by(TILE).flat_map(|top| (0..columns).step_by(TILE).map(move |left| [left, top]))
    {
        let [right, bottom] = [columns.min(left + TILE), rows.min(top + TILE)];
        let [one, other] = [[left, top], [right - 1, bottom - 1]].map(stored_pixel);
        let first = [one[0].min(other[0]), one[1].min(other[1])];
        let across = one[0].abs_diff(other[0]) + 1;
        tile.resize((right - left) * (bottom - top) * size, 0);
        for (y, bytes) in (first[1]..).zip(tile.chunks_exact_mut(across * size)) {
            stored.samples.read_bytes((y * width + first[0]) * channels, bytes);
        }
        row.resize((right - left) * size, 0);
        for y in top..bottom {
            let places = (left..right)
                .map(|x| stored_pixel([x, y]))
                .map(|[x, y]| (y - first[1]) * across + x - first[0]);
            gather(&tile, places, size, &mut row);
            image.samples.write_bytes((y * columns + left) * channels, &row);
        }
    }

    if let Some(resolution) =
        image.metadata.calibration.as_mut().and_then(|one| one.resolution.as_mut()).filter(|_| is_swapped)
    {
        resolution.reverse();
    }
    let ItkFrame(spacing) = stored.metadata.itk_frame.unwrap_or_default();
    image.metadata.itk_frame = Some(ItkFrame([0, 1].map(|axis| {
        let (step, last) = (spacing[axis][axis], ([width, height][axis] - 1) as f64);
        let mut row = [0.0, 0.0, if is_flipped[axis] { step * last } else { 0.0 }];
        row[axis ^ usize::from(is_swapped)] = if is_flipped[axis] { -step } else { step };
        row
    })));
    Ok(image)
}

/// Fills `row` with the pixels of `size` bytes that are at `places` in `pixels`.
pub(crate) fn gather(pixels: &[u8], places: impl Iterator<Item = usize>, size: usize, row: &mut [u8]) {
    /// With the size known, a copy is a move between registers and not a call.
    fn sized<const SIZE: usize>(pixels: &[u8], places: impl Iterator<Item = usize>, row: &mut [u8]) {
        let pixels = pixels.as_chunks::<SIZE>().0;
        row.as_chunks_mut().0.iter_mut().zip(places).for_each(|(pixel, at)| *pixel = pixels[at]);
    }
    match size {
        1 => sized::<1>(pixels, places, row),
        2 => sized::<2>(pixels, places, row),
        3 => sized::<3>(pixels, places, row),
        4 => sized::<4>(pixels, places, row),
        _ => row
            .chunks_exact_mut(size)
            .zip(places)
            .for_each(|(pixel, at)| pixel.copy_from_slice(&pixels[at * size..][..size])),
    }
}
