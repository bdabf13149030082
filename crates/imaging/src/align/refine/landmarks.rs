//! Landmarks: the places whose own shift the blocks can measure, without a motion to guide them.

use super::block::Block;
use super::block_matching::{BLOCK_SIDE, ByShift, SEARCH_RADIUS, SHIFTS};
use crate::geometry::Point;
use crate::statistics::parabolic_peak;

/// A place whose own shift could be measured.
#[derive(Clone, Copy)]
pub struct Landmark {
    /// In the fixed image.
    pub at: Point,
    /// How far from there the moving image shows it, under the cost volume's motion, in pixels of the fixed image.
    pub shift: [f64; 2],
    /// The contrast of the block that stands there.
    pub contrast: f32,
}

impl Landmark {
    /// Where the moving image shows it.
    pub fn place(&self) -> Point {
        [0, 1].map(|axis| self.at[axis] + self.shift[axis])
    }
}

/// The places where a block and its neighbours together have one clear best shift.
///
/// The `blocks` are in rows from the top, and a pixel of their level is `step` wide.
pub fn find_landmarks(blocks: &[Block], step: f64) -> Vec<Landmark> {
    /// About three standard deviations of one block's correlation with an unrelated one.
    const LEAD: f32 = 0.45;
    // This takes in the eight blocks around one, and no more.
    let neighbourhood = 1.5 * (BLOCK_SIDE as f64 * step);
    let mut landmarks = Vec::new();
    let mut first = 0;
    for block in blocks {
        first += blocks[first..].iter().take_while(|other| other.at[1] < block.at[1] - neighbourhood).count();
        let rows = blocks[first..].iter().take_while(|other| other.at[1] < block.at[1] + neighbourhood);
        let (mut sums, mut count) = ([[0.0; 12]; SHIFTS], 0.0_f32);
        for near in rows.filter(|other| (other.at[0] - block.at[0]).abs() < neighbourhood) {
            let terms = near.correlations.as_flattened();
            sums.as_flattened_mut().iter_mut().zip(terms).for_each(|(sum, term)| *sum += term);
            count += 1.0;
        }
        let peak = clear_peak(&sums, LEAD * count.sqrt());
        landmarks.extend(peak.map(|shift| Landmark {
            at: block.at,
            shift: shift.map(|shift| shift * step),
            contrast: block.contrast,
        }));
    }
    landmarks
}

/// The shift with the highest score, if it beats by `lead` all that are over 2.5 pixels from it.
fn clear_peak(scores: &ByShift, lead: f32) -> Option<[f64; 2]> {
    const SQUARED_PEAK_RADIUS: usize = 6;
    const LAST: usize = 2 * SEARCH_RADIUS;
    let (mut peak, mut x, mut y) = (f32::MIN, 0, 0);
    for (row, scores) in scores.iter().enumerate() {
        for (column, &score) in scores[..SHIFTS].iter().enumerate() {
            (peak, x, y) = if score > peak { (score, column, row) } else { (peak, x, y) };
        }
    }
    let has_rival = |row: usize| {
        let is_far = |column: usize| column.abs_diff(x).pow(2) + row.abs_diff(y).pow(2) > SQUARED_PEAK_RADIUS;
        (0..SHIFTS).any(|column| scores[row][column] > peak - lead && is_far(column))
    };
    if x % LAST == 0 || y % LAST == 0 || (0..SHIFTS).any(has_rival) {
        return None;
    }
    let vertex = |at: usize, before: f32, after: f32| {
        at as f64 - SEARCH_RADIUS as f64 + f64::from(parabolic_peak(before, peak, after))
    };
    Some([vertex(x, scores[y][x - 1], scores[y][x + 1]), vertex(y, scores[y - 1][x], scores[y + 1][x])])
}
