//! Tells a map of labels, whose values must never be blended, from a picture.
//!
//! A label map is made of flat regions that meet in single steps. A picture may have flat regions too, as a scan
//! has around a head, but its edges are ramps over several pixels. Fine stripes have steps, and no flat regions.

use super::Raster;

/// This many rows, evenly spread, are examined with their neighbours.
const ROWS: usize = 128;
/// At least this share of a label map's pixels equal all four neighbours. Square regions of 3 × 3 just reach it.
const LEAST_FLAT: f64 = 0.1;
/// At most this share of a label map's change lies in ramps. Cells of ten pixels across have about 0.01, white
/// noise has 0.17, and smoothed lettering has 0.25.
const MOST_RAMP: f64 = 0.05;
/// With so few values, ramps are thin regions, such as a class for the border between two others.
const FEW_VALUES: usize = 16;

/// Whether `source` is a mask, or another map of labels.
///
/// Small whole numbers with no flat regions could be a noisy classification or a fine pattern. They count as
/// labels unless the image `shrinks`, where a pattern would alias.
pub fn is_label_map(source: &dyn Raster, shrinks: bool) -> bool {
    let layout = source.layout();
    let (channels, length) = (layout.channels, layout.row_length());
    let mut rows = [0; 3].map(|_| vec![0.0; length]);
    let mut values: Vec<Vec<f32>> = Vec::new();
    let (mut pixels, mut flat, mut change, mut ramp) = (0.0, 0.0, 0.0, 0.0);
    let count = ROWS.min(layout.height);
    for y in (0..count).map(|k| (2 * k + 1) * layout.height / (2 * count)) {
        for (row, near) in rows.iter_mut().zip([y.saturating_sub(1), y, (y + 1).min(layout.height - 1)]) {
            source.read(near * length, row);
        }
        let [above, row, below] = &rows;
        for (start, pixel) in (0..).step_by(channels).zip(row.chunks_exact(channels)) {
            let (left, right) = (start - channels.min(start), (start + channels).min(length - channels));
            let (mut here, mut in_ramp) = (0.0, 0.0);
            for (k, value) in pixel.iter().enumerate() {
                for (before, after) in [(row[left + k], row[right + k]), (above[start + k], below[start + k])]
                {
                    let (first, second) = (value - before, after - value);
                    let (one, other) = (first.abs(), second.abs());
                    here += 0.5 * (one + other);
                    in_ramp += if first * second <= 0.0 {
                        0.0
                    } else if one < other {
                        one
                    } else {
                        other
                    };
                }
            }
            if !here.is_finite() {
                continue;
            }
            (pixels, flat) = (pixels + 1.0, flat + f64::from(here == 0.0));
            (change, ramp) = (change + f64::from(here), ramp + f64::from(in_ramp));
            let is_new = start == 0 || here > 0.0;
            if is_new && values.len() <= FEW_VALUES && !values.iter().any(|known| known == pixel) {
                values.push(pixel.to_vec());
            }
        }
    }
    let are_few = values.len() <= FEW_VALUES;
    if flat >= LEAST_FLAT * pixels {
        return are_few || ramp <= MOST_RAMP * change;
    }
    let is_small = |value: &f32| value.fract() == 0.0 && (0.0..FEW_VALUES as f32).contains(value);
    are_few && !shrinks && values.iter().flatten().all(is_small)
}
