//! Where a surface is worth looking at, where to start on it, and what goal to set.

use super::Shape;
use super::bottom::{Bottom, FURTHEST, USUAL_REACH};
use super::trial_runs::count_leaving;
use crate::formula::Formula;

/// How far above the lowest point the goal lies, unless the whole descent is less than 1.
const GOAL: f64 = 0.01;
/// A start is on a plateau if its slope, kept up across half the window, would not fall by this share of its height.
const LEAST_DROP: f64 = 0.1;
/// Where a formula is not defined within the usual reach, these multiples of it are tried, the likeliest first.
const REACHES: [f64; 7] = [1.0, 0.1, 10.0, 1e2, 1e3, 1e4, 1e5];
/// The window spans this many times the spread of the minima, so that the slopes around them show.
const AROUND_MINIMA: f64 = 1.4;
/// Starts are tried at these shares of the window's half sides: far out, but off the diagonals, where saddles lie.
const CORNERS: [[f64; 2]; 4] = [[-0.7, 0.6], [0.7, 0.6], [-0.7, -0.6], [0.7, -0.6]];

/// What is known of a surface besides its heights.
#[derive(Clone, Debug)]
pub struct Overview {
    /// The ranges of x and y that show it, in the proportion 4 : 3.
    pub window: [[f64; 2]; 2],
    /// The lowest points that are known, or else a local minimum.
    pub minima: Vec<[f64; 2]>,
    /// Whether `minima` are the lowest points: nothing lower was found anywhere.
    pub has_bottom: bool,
    pub goal: Option<f64>,
    /// A start that shows what it is about.
    pub start: [f64; 2],
}

impl Overview {
    pub fn of_shape(shape: Shape) -> Self {
        let (window, minima, start) = match shape {
            Shape::Valley => ([[-5.2, 5.2], [-3.9, 3.9]], vec![[0.0, 0.0]], [-4.0, 2.5]),
            Shape::Wells => ([[-5.2, 5.2], [-3.9, 3.9]], vec![[0.0, 0.0]], [-4.7, 2.75]),
            Shape::Rosenbrock => ([[-2.0, 2.0], [-0.8, 2.2]], vec![[1.0, 1.0]], [-1.2, 1.0]),
            Shape::Saddle => ([[-2.4, 2.4], [-1.8, 1.8]], vec![[0.0, 1.0], [0.0, -1.0]], [-2.0, 0.001]),
        };
        Self { window, minima, has_bottom: true, goal: Some(GOAL), start }
    }

    /// Descends a formula from a grid of starts, and frames the lowest points that they reach.
    /// It is `None` if no point was found at which the formula is defined.
    pub fn of_formula(formula: &Formula) -> Option<Self> {
        let reaches = REACHES.map(|factor| factor * USUAL_REACH);
        let defined =
            |reach| Some((reach, defined_points(formula, reach))).filter(|(_, points)| !points.is_empty());
        let (reach, starts) = reaches.into_iter().find_map(defined)?;
        let Bottom { minima, lowest } = Bottom::find(formula, &starts, reach);

        // The window holds the minima, or else the points at which the formula is defined.
        let framed = if minima.is_empty() { &starts } else { &minima };
        let bounds = [0, 1].map(|axis| {
            framed
                .iter()
                .fold([f64::MAX, f64::MIN], |[low, high], at| [low.min(at[axis]), high.max(at[axis])])
        });
        let centre = bounds.map(|[low, high]| (10.0 * (low + high) / 2.0).round() / 10.0);
        let margin = if minima.is_empty() { 1.0 } else { AROUND_MINIMA };
        let half = bounds
            .iter()
            .map(|[low, high]| margin * (high - low) / 2.0)
            .fold(reach.min(USUAL_REACH), f64::max);
        let halves = [half * 4.0 / 3.0, half];

        // A start on a plateau would not move, so one nearer the centre is taken then.
        let corners = [1.0, 0.5, 0.25, 0.1].into_iter().flat_map(|share| {
            CORNERS.map(|corner| {
                let place =
                    |axis: usize| (1e3 * (centre[axis] + share * corner[axis] * halves[axis])).round() / 1e3;
                [place(0), if formula.dimension == 2 { place(1) } else { 0.0 }]
            })
        });
        let is_on_a_slope = |point: &[f64; 2]| {
            let at = formula.derivatives(*point);
            let (drop, height) =
                (at.gradient[0].hypot(at.gradient[1]) * half, lowest.map_or(0.0, |lowest| at.value - lowest));
            at.value.is_finite()
                && drop.is_finite()
                && drop > LEAST_DROP * height
                && point.iter().all(|x| x.abs() <= FURTHEST)
        };
        let window = [0, 1].map(|axis| [centre[axis] - halves[axis], centre[axis] + halves[axis]]);
        let (mut start, mut fewest) = (starts[0], usize::MAX);
        for corner in corners.filter(is_on_a_slope) {
            // With no minimum every way leads out, so any start will do.
            let count = if minima.is_empty() { 0 } else { count_leaving(formula, &minima, window, corner) };
            if count < fewest {
                (start, fewest) = (corner, count);
            }
            if count == 0 {
                break;
            }
        }
        let goal = lowest
            .map(|lowest| lowest + GOAL * (formula.value(start) - lowest).min(1.0))
            .filter(|&goal| Some(goal) > lowest);
        Some(Self { window, minima, has_bottom: lowest.is_some(), goal, start })
    }
}

/// The points of a 5 × 5 grid at which the formula is finite. The grid is a little off the axes and diagonals,
/// on which saddles and creases tend to lie.
fn defined_points(formula: &Formula, reach: f64) -> Vec<[f64; 2]> {
    let rows: &[f64] = if formula.dimension == 2 { &[0.03, 0.53, -0.47, 1.03, -0.97] } else { &[0.0] };
    let grid = rows.iter().flat_map(|y| [0.07, 0.57, -0.43, 1.07, -0.93].map(|x| [x * reach, y * reach]));
    grid.filter(|&point| formula.value(point).is_finite()).collect()
}
