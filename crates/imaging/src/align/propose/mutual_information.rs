//! The rigid motion under which one image's shades say most about the other's (Maes and others, 1997).
//!
//! It needs no edges, so it finds a PET or SPECT scan on an MRI or CT, where only broad regions correspond.

use crate::align::prepare::{Prepared, PreparedPair};
use crate::geometry::{Matrix, Point, Pose};
use crate::raster::{Image, or_zero};
use crate::resampling::{Level, resample_linear};
use crate::statistics::best_first;

/// Shades are counted in this many bins. More would need more pixels than a coarse level has.
const BINS: usize = 16;
/// The search starts from this many turns, evenly spread.
const TURNS: usize = 18;
/// The side of the fixed image at each stage, in pixels, and how many motions go into that stage.
const STAGES: [(f64, usize); 3] = [(32.0, TURNS), (64.0, 4), (128.0, 2)];

/// The best motion. The search starts with the images' centres of mass on each other.
pub fn best_by_mutual_information(pair: &PreparedPair) -> Option<Matrix> {
    let (from, to) = (centre_of_mass(pair.fixed), centre_of_mass(pair.moving));
    let start = |turn: usize| Pose {
        from,
        to,
        degrees: 360.0 * turn as f64 / TURNS as f64,
        scale: 1.0,
        mirrored: false,
    };
    let mut poses: Vec<Pose> = (0..TURNS).map(start).collect();
    for (side, count) in STAGES {
        let fixed = pair.fixed.level_near(pair.fixed.whole.area().sqrt() / side);
        let moving = pair.moving.level_near(fixed.step);
        poses =
            best_first(poses.iter().take(count).map(|&pose| climb(fixed, moving, pose)).collect()).collect();
    }
    poses.first().map(Pose::matrix)
}

fn centre_of_mass(image: &Prepared) -> Point {
    let level = image.level_near(image.whole.area().sqrt() / STAGES[0].0);
    let (mut sums, width) = ([0.0; 3], level.image.width());
    for (index, &shade) in level.image.data().iter().enumerate() {
        let (mass, terms) = (f64::from(or_zero(shade).clamp(0.0, 1.0)), [index % width, index / width, 1]);
        sums.iter_mut().zip(terms).for_each(|(sum, term)| *sum += mass * term as f64);
    }
    level.to_original().apply([sums[0] / sums[2], sums[1] / sums[2]])
}

/// A compass search from `pose`. Gives the best score, and its pose.
fn climb(fixed: &Level, moving: &Level, mut pose: Pose) -> (f64, Pose) {
    /// The lengths of the moves, in pixels of the level. A turn moves a point at a third of the side as far.
    const STRIDES: [f64; 3] = [2.0, 1.0, 0.5];
    /// This bounds the time on a slope that never ends.
    const MOST_MOVES: usize = 8;
    let score = |pose: &Pose| {
        let outer = pose.matrix().then(&moving.to_level());
        let laid = resample_linear(&moving.image, fixed.image.size(), &fixed.to_original(), None, &outer);
        shared_information(&fixed.image, &laid)
    };
    let (mut best, radius) = (score(&pose), (fixed.image.data().len() as f64).sqrt() / 3.0);
    for stride in STRIDES {
        let (shift, turn) = (stride * fixed.step, (stride / radius).to_degrees());
        let moves =
            [-1.0, 1.0].map(|way| [[way * shift, 0.0, 0.0], [0.0, way * shift, 0.0], [0.0, 0.0, way * turn]]);
        for _ in 0..MOST_MOVES {
            let before = best;
            for [x, y, degrees] in moves.as_flattened() {
                let other =
                    Pose { to: [pose.to[0] + x, pose.to[1] + y], degrees: pose.degrees + degrees, ..pose };
                let found = score(&other);
                if found > best {
                    (best, pose) = (found, other);
                }
            }
            if best == before {
                break;
            }
        }
    }
    (best, pose)
}

/// The mutual information of two images, over their mean entropy. Missing data counts as the darkest shade, as the
/// surround of a scan is. Each pixel is shared between two bins, which makes the measure smooth.
fn shared_information(first: &Image, second: &Image) -> f64 {
    let bin = |shade: f32| {
        let place = or_zero(shade).clamp(0.0, 0.999) * (BINS - 1) as f32;
        (place as usize, place - (place as usize) as f32)
    };
    let mut joint = [[0.0_f32; BINS]; BINS];
    for (&a, &b) in first.data().iter().zip(second.data()) {
        let ((row, down), (column, right)) = (bin(a), bin(b));
        for (row, share) in [(row, 1.0 - down), (row + 1, down)] {
            joint[row][column] += share * (1.0 - right);
            joint[row][column + 1] += share * right;
        }
    }
    let entropy = |counts: &[f32]| {
        let shares = counts
            .iter()
            .filter(|&&count| count > 0.0)
            .map(|&count| f64::from(count) / first.data().len() as f64);
        -shares.map(|share| share * share.ln()).sum::<f64>()
    };
    let rows = joint.map(|row| row.iter().sum());
    let columns: [f32; BINS] = std::array::from_fn(|column| joint.iter().map(|row| row[column]).sum());
    2.0 - 2.0 * entropy(joint.as_flattened()) / (entropy(&rows) + entropy(&columns))
}
