//! The search for a formula's lowest points, and whether it has any.

use crate::formula::Formula;
use crate::optim::{EvaluatedPoint, Examination, Status, StopReason, minimize};
use std::f64::consts::TAU;

/// A formula is first looked at this far from the origin. Textbook examples keep within it.
pub const USUAL_REACH: f64 = 3.0;
/// A start lies within this, and so does any minimum that counts.
pub const FURTHEST: f64 = 1e6;
/// A descent that has not ended after this many evaluations is taken to go on for ever.
const BUDGET: u64 = 300;
/// Descents that end nearer to each other than this have found the same minimum.
const SAME_MINIMUM: f64 = 0.05;
/// Heights that agree to this share are equal. It is also the tolerance of the descents that reach them.
const SAME_HEIGHT: f64 = 1e-9;
/// A height is clearly lower than another by this share of the surface's relief, and this share of itself.
const OF_RELIEF: f64 = 1e-6;
const ROUNDING: f64 = 1e-14;
/// A minimum is checked this share of its distance from the origin away, where a rise is well over rounding errors.
const NUDGE: f64 = 1e-3;
/// A scan for narrow wells takes this many steps each way from the origin, and descends from its lowest few points.
const SCAN_STEPS: i32 = 20;
const SCAN_STARTS: usize = 4;
/// Descents from rings of this many points, at these multiples of the distance of the best point, look for lower ones.
const RING_POINTS: u32 = 8;
const RINGS: [f64; 2] = [10.0, 1000.0];

/// Where a descent ends.
#[derive(Clone, Copy)]
pub struct End {
    pub point: [f64; 2],
    value: f64,
    pub is_minimum: bool,
}

impl End {
    /// Descends by L-BFGS.
    pub fn of(formula: &Formula, mut point: [f64; 2]) -> Self {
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
        let is_hollow = rises.clone().all(|rise| rise >= 0.0) && rises.clone().any(|rise| rise > 0.0);
        let is_minimum = status != Status::Running && is_hollow && point.iter().all(|x| x.abs() <= FURTHEST);
        Self { point, value, is_minimum }
    }

    /// The end after a full examination. One that is stuck in a crease goes on to the bottom of it.
    fn examined(self, formula: &Formula, start: [f64; 2]) -> Self {
        let mut oracle = |x: &[f64]| {
            let at = Some(formula.derivatives([x[0], x[1]])).filter(|at| !at.value.is_nan())?;
            Some(EvaluatedPoint { x: x.to_vec(), value: at.value, gradient: at.gradient.into() })
        };
        let Some(mut examination) = Examination::new(&mut oracle, &start, &self.point) else { return self };
        let hessian = formula.derivatives(self.point).hessian.concat();
        match examination.fault(Some(hessian), 0.0) {
            None => self,
            Some(StopReason::Stuck) => {
                examination.polish().map_or(self, |end| Self::of(formula, [end[0], end[1]]))
            }
            Some(_) => Self { is_minimum: false, ..self },
        }
    }

    fn distance(&self) -> f64 {
        self.point[0].hypot(self.point[1])
    }
}

/// The minima that a map should show.
pub struct Bottom {
    /// The lowest points. If there are none, it is the local minimum that is nearest to the origin, if any.
    pub minima: Vec<[f64; 2]>,
    /// Their height, unless something lower was found that is no minimum, so that the formula may have none.
    pub lowest: Option<f64>,
}

impl Bottom {
    /// Descends from `starts`, which lie within about `reach` of the origin, and then looks for lower points.
    pub fn find(formula: &Formula, starts: &[[f64; 2]], reach: f64) -> Self {
        let mut ends: Vec<End> = starts.iter().map(|&start| End::of(formula, start)).collect();
        let mut heights: Vec<f64> = starts.iter().map(|&start| formula.value(start)).collect();
        heights.sort_by(f64::total_cmp);
        // The lower starts give the relief, since a steep wall would dwarf all that is of interest.
        let margin =
            |lowest: f64| OF_RELIEF * (heights[heights.len() / 4] - lowest).abs() + ROUNDING * lowest.abs();
        let is_below = |end: &End, best: Option<End>| {
            best.is_none_or(|best| end.value < best.value - margin(best.value))
        };

        let near = best_of(&ends);
        let more = scan(formula, reach).into_iter().chain(ring(formula, RINGS[0] * reach));
        ends.extend(more.map(|start| End::of(formula, start)).filter(|end| is_below(end, near)));
        let Some(best) = best_of(&ends).map(|best| best.examined(formula, starts[0])) else {
            return Self { minima: Vec::new(), lowest: None };
        };
        let far = RINGS.iter().flat_map(|factor| ring(formula, factor * best.distance().max(reach)));
        let mut all = ends.iter().copied().chain(far.map(|start| End::of(formula, start)));
        if !best.is_minimum || all.any(|end| is_below(&end, Some(best))) {
            ends.retain(|end| end.is_minimum);
            let nearest = ends.into_iter().min_by(|a, b| a.distance().total_cmp(&b.distance()));
            let nearest = nearest.map(|end| end.examined(formula, starts[0])).filter(|end| end.is_minimum);
            return Self { minima: nearest.map(|end| end.point).into_iter().collect(), lowest: None };
        }

        let slack = (SAME_HEIGHT * best.value.abs().max(1.0)).min(margin(best.value));
        let mut minima: Vec<[f64; 2]> = Vec::new();
        for end in ends.iter().chain([&best]).filter(|end| end.is_minimum && end.value <= best.value + slack)
        {
            let [x, y] = end.point;
            if minima.iter().all(|[u, v]| (x - u).hypot(y - v) > SAME_MINIMUM) {
                minima.push(end.point);
            }
        }
        // A periodic formula has equal minima far away, which would leave the near ones too small to see.
        let nearest = minima.iter().map(|[x, y]| x.hypot(*y)).fold(f64::INFINITY, f64::min);
        minima.retain(|[x, y]| x.hypot(*y) <= nearest + 2.0 * USUAL_REACH);
        Self { minima, lowest: Some(best.value) }
    }
}

fn best_of(ends: &[End]) -> Option<End> {
    ends.iter().copied().filter(|end| end.is_minimum).min_by(|a, b| a.value.total_cmp(&b.value))
}

/// The lowest points of a fine grid that reaches twice `reach` from the origin.
fn scan(formula: &Formula, reach: f64) -> Vec<[f64; 2]> {
    let place = |step: i32| 2.0 * reach * f64::from(step) / f64::from(SCAN_STEPS);
    let rows = if formula.dimension == 2 { SCAN_STEPS } else { 0 };
    let grid = (-rows..=rows).flat_map(|y| (-SCAN_STEPS..=SCAN_STEPS).map(move |x| [place(x), place(y)]));
    let mut points: Vec<_> =
        grid.map(|at| (formula.value(at), at)).filter(|(value, _)| value.is_finite()).collect();
    points.sort_by(|a, b| a.0.total_cmp(&b.0));
    points.into_iter().take(SCAN_STARTS).map(|(_, point)| point).collect()
}

/// Points on a circle about the origin, a little off the axes and diagonals, at which the formula is defined.
fn ring(formula: &Formula, radius: f64) -> Vec<[f64; 2]> {
    let (count, height) = if formula.dimension == 2 { (RING_POINTS, radius) } else { (2, 0.0) };
    let angles = (0..count).map(|k| TAU * (f64::from(k) + 0.1) / f64::from(count));
    let points = angles.map(|angle| [radius * angle.cos(), height * angle.sin()]);
    points.filter(|&point| !formula.value(point).is_nan()).collect()
}
