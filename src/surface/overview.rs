//! Where a surface is worth looking at, where to start on it, and what goal to set.

use super::Shape;
use crate::formula::Formula;
use crate::optim::{Status, minimize};

/// How far above the lowest point the goal lies, unless the whole descent is less than 1.
const GOAL: f64 = 0.01;
/// A formula is first looked at this far from the origin. Textbook examples keep within it.
const USUAL_REACH: f64 = 3.0;
/// A start lies within this, and so does any minimum that counts.
pub const FURTHEST: f64 = 1e6;
/// A descent that has not ended after this many evaluations is taken to go on for ever.
const BUDGET: u64 = 300;
/// Descents that end nearer to each other than this have found the same minimum.
const SAME_MINIMUM: f64 = 0.05;
/// A start is on a plateau if its slope, kept up across half the window, would not fall by this share of its height.
const LEAST_DROP: f64 = 0.1;
/// Where a formula is not defined within the usual reach, these multiples of it are tried, the likeliest first.
const REACHES: [f64; 7] = [1.0, 0.1, 10.0, 1e2, 1e3, 1e4, 1e5];
/// The window spans this many times the spread of the minima, so that the slopes around them show.
const AROUND_MINIMA: f64 = 1.4;
/// Starts are tried at these shares of the window's half sides: far out, but off the diagonals, where saddles lie.
const CORNERS: [[f64; 2]; 4] = [[-0.7, 0.6], [0.7, 0.6], [-0.7, -0.6], [0.7, -0.6]];
/// Heights that agree to this share are equal. It is also the tolerance of the descents that reach them.
const SAME_HEIGHT: f64 = 1e-9;
/// A minimum is checked this share of its distance from the origin away, where a rise is well over rounding errors.
const NUDGE: f64 = 1e-3;

/// What is known of a surface besides its heights.
#[derive(Clone, Debug)]
pub struct Overview {
    /// The ranges of x and y that show it, in the proportion 4 : 3.
    pub window: [[f64; 2]; 2],
    /// The lowest points that are known.
    pub minima: Vec<[f64; 2]>,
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
        Self { window, minima, goal: Some(GOAL), start }
    }

    /// Descends a formula from a grid of starts, and frames the lowest points that they reach.
    /// It is `None` if no point was found at which the formula is defined.
    pub fn of_formula(formula: &Formula) -> Option<Self> {
        let reaches = REACHES.map(|factor| factor * USUAL_REACH);
        let defined =
            |reach| Some((reach, defined_points(formula, reach))).filter(|(_, points)| !points.is_empty());
        let (reach, starts) = reaches.into_iter().find_map(defined)?;
        let (minima, lowest) = lowest_points(formula, &starts);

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
        let start = corners.into_iter().find(is_on_a_slope).unwrap_or(starts[0]);
        let goal = lowest
            .map(|lowest| lowest + GOAL * (formula.value(start) - lowest).min(1.0))
            .filter(|&goal| Some(goal) > lowest);
        Some(Self {
            window: [0, 1].map(|axis| [centre[axis] - halves[axis], centre[axis] + halves[axis]]),
            minima,
            goal,
            start,
        })
    }
}

/// The points of a 5 × 5 grid at which the formula is finite. The grid is a little off the axes and diagonals,
/// on which saddles and creases tend to lie.
fn defined_points(formula: &Formula, reach: f64) -> Vec<[f64; 2]> {
    let rows: &[f64] = if formula.dimension == 2 { &[0.03, 0.53, -0.47, 1.03, -0.97] } else { &[0.0] };
    let grid = rows.iter().flat_map(|y| [0.07, 0.57, -0.43, 1.07, -0.93].map(|x| [x * reach, y * reach]));
    grid.filter(|&point| formula.value(point).is_finite()).collect()
}

/// The lowest of the places at which descents from `starts` end, and their height unless some descent went lower
/// without ending.
fn lowest_points(formula: &Formula, starts: &[[f64; 2]]) -> (Vec<[f64; 2]>, Option<f64>) {
    let descend = |mut point: [f64; 2]| {
        let status = minimize(&mut point, SAME_HEIGHT, BUDGET, |x, gradient| {
            let at = formula.derivatives([x[0], x[1]]);
            gradient.copy_from_slice(&at.gradient);
            Some(at.value)
        });
        let (value, nudge) = (formula.value(point), NUDGE * point[0].hypot(point[1]).max(1.0));
        // This tells a minimum, creased or not, from a plateau, a saddle and the edge of the formula's domain.
        let sides = [[nudge, 0.0], [-nudge, 0.0], [0.0, nudge], [0.0, -nudge]];
        let rises = sides
            .iter()
            .take(2 * formula.dimension)
            .map(|[u, v]| formula.value([point[0] + u, point[1] + v]) - value);
        let is_minimum = rises.clone().all(|rise| rise >= 0.0) && rises.clone().any(|rise| rise > 0.0);
        (point, value, status != Status::Running && is_minimum && point.iter().all(|x| x.abs() <= FURTHEST))
    };
    let ends: Vec<_> = starts.iter().map(|&start| descend(start)).collect();
    let lowest = ends.iter().filter(|end| end.2).map(|end| end.1).fold(f64::INFINITY, f64::min);
    let slack = SAME_HEIGHT * lowest.abs().max(1.0);
    let mut minima: Vec<[f64; 2]> = Vec::new();
    for &([x, y], value, is_minimum) in &ends {
        if is_minimum
            && value <= lowest + slack
            && minima.iter().all(|[u, v]| (x - u).hypot(y - v) > SAME_MINIMUM)
        {
            minima.push([x, y]);
        }
    }
    // A periodic formula has equal minima far away, which would leave the near ones too small to see.
    let nearest = minima.iter().map(|[x, y]| x.hypot(*y)).fold(f64::INFINITY, f64::min);
    minima.retain(|[x, y]| x.hypot(*y) <= nearest + 2.0 * USUAL_REACH);
    let is_global = lowest.is_finite() && ends.iter().all(|end| end.1 >= lowest - slack);
    (minima, is_global.then_some(lowest))
}
