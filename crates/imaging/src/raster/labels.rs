//! Tells a map of labels, whose values must never be blended, from a picture.
//!
//! A label map is made of flat regions that meet in single steps. A picture may have flat regions too, as a scan
//! has around a head, but its edges are ramps over several pixels. Fine stripes have steps, and no flat regions.
//! A dim frame of photon counts has few values and a flat background too, but its other values are scattered.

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
/// Photon counts are at most this often equal to all four neighbours, leaving out the background. A Poisson
/// distribution gives under 0.02 at any mean.
const MOST_FLAT_COUNTS: f64 = 0.1;
/// Neighbours that both have photons are equal hardly more often than by chance, while those in a line of one label
/// nearly always are. This is the bound on Cohen's kappa, which is 0 for the first and 1 for the second.
const MOST_KAPPA: f64 = 0.5;
/// The highest count is rarer than the commonest by at least this factor. Classes are in no such order.
const TAIL: f64 = 5.0;

/// Whether `source` is a mask, or another map of labels.
///
/// Small whole numbers with no flat regions could be a noisy classification or a fine pattern. They count as
/// labels unless the image `shrinks`, where a pattern would alias, or they are spread as counts of photons are.
pub fn is_label_map(source: &dyn Raster, shrinks: bool) -> bool {
    let layout = source.layout();
    let (channels, length) = (layout.channels, layout.row_length());
    let mut rows = [0; 3].map(|_| vec![0.0; length]);
    let mut values: Vec<Vec<f32>> = Vec::new();
    let (mut pixels, mut flat, mut change, mut ramp) = (0.0, 0.0, 0.0, 0.0);
    let mut levels = vec![Levels::default(); channels];
    let count = ROWS.min(layout.height);
    for y in (0..count).map(|k| (2 * k + 1) * layout.height / (2 * count)) {
        for (row, near) in rows.iter_mut().zip([y.saturating_sub(1), y, (y + 1).min(layout.height - 1)]) {
            source.read(near * length, row);
        }
        let [above, row, below] = &rows;
        levels.iter_mut().enumerate().for_each(|(channel, levels)| levels.add(&rows, channel, channels));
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
    if levels.iter_mut().any(Levels::are_counts) {
        return false;
    }
    let are_few = values.len() <= FEW_VALUES;
    if flat >= LEAST_FLAT * pixels {
        return are_few || ramp <= MOST_RAMP * change;
    }
    let is_small = |value: &f32| value.fract() == 0.0 && (0.0..FEW_VALUES as f32).contains(value);
    are_few && !shrinks && values.iter().flatten().all(is_small)
}

/// One value of a channel.
#[derive(Clone, Default)]
struct Level {
    value: f32,
    pixels: f64,
    /// How many of those pixels equal all four neighbours.
    flat: f64,
    /// How many of their eight neighbours have the same value, in all.
    twins: f64,
    /// How many have a greater one.
    greater: f64,
}

/// The values of a channel, until there are too many to be a dim frame's.
#[derive(Clone, Default)]
struct Levels(Vec<Level>);

impl Levels {
    /// Counts the middle one of three rows.
    fn add(&mut self, [above, row, below]: &[Vec<f32>; 3], channel: usize, channels: usize) {
        for at in (channels + channel..row.len() - channels).step_by(channels).filter(|&at| !row[at].is_nan())
        {
            if self.0.len() > 2 * FEW_VALUES {
                return;
            }
            let (value, left, right) = (row[at], at - channels, at + channels);
            let equal = |four: [f32; 4]| four.iter().filter(|&&other| other == value).count() as f64;
            let sides = [row[left], row[right], above[at], below[at]];
            let corners = [above[left], above[right], below[left], below[right]];
            let index = self.0.iter().position(|level| level.value == value).unwrap_or(self.0.len());
            self.0.resize(self.0.len().max(index + 1), Level { value, ..Level::default() });
            let level = &mut self.0[index];
            (level.pixels, level.flat) = (level.pixels + 1.0, level.flat + f64::from(equal(sides) == 4.0));
            level.twins += equal(sides) + equal(corners);
            level.greater += sides.iter().chain(&corners).filter(|&&other| other > value).count() as f64;
        }
    }

    /// Whether the values over the least form no regions, and thin out towards the highest.
    fn are_counts(&mut self) -> bool {
        self.0.sort_by(|one, other| one.value.total_cmp(&other.value));
        let [_, lit @ ..] = &self.0[..] else { return false };
        let [first, .., highest] = lit else { return false };
        let total = |of: fn(&Level) -> f64| lit.iter().map(of).sum::<f64>();
        let has_tail = lit.iter().any(|level| level.pixels >= TAIL * highest.pixels);
        let has_regions = total(|one| one.flat) >= MOST_FLAT_COUNTS * total(|one| one.pixels);
        let by_chance = total(|one| one.pixels.powi(2)) / total(|one| one.pixels).powi(2);
        let agreement = total(|one| one.twins) / total(|one| one.twins + 2.0 * one.greater);
        let are_lines = match lit.len() {
            // Where no pixel has three photons, those with one are mostly alone. In a line each has two neighbours.
            2 => first.twins > 1.5 * first.pixels,
            _ => agreement - by_chance > MOST_KAPPA * (1.0 - by_chance),
        };
        self.0.len() <= 2 * FEW_VALUES && has_tail && !has_regions && !are_lines
    }
}
