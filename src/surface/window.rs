//! A surface drawn over one window: contours for two variables, and a curve for one.

use super::region::in_plane;
use super::{ContourMap, HeightGrid, SurfaceProblem};
use crate::lab::Float64Array;
use serde::Serialize;

/// The count of heights across a map, and up it. Its contours then look smooth, and take a millisecond or two.
const MAP_POINTS: [usize; 2] = [121, 91];
/// The count of heights along a curve.
const CURVE_POINTS: usize = 601;

/// A surface over a window.
#[derive(Default, Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
pub struct SurfaceMap {
    /// The ranges of x and of y, or for one variable those of x and of the height.
    pub ranges: [[f64; 2]; 2],
    /// The contours, for two variables.
    pub contours: ContourMap,
    /// The heights at evenly spaced x, for one variable. They are NaN where the formula is not defined.
    pub curve: Float64Array,
    /// For each constraint g ≤ 0, the outline of where it holds. For one variable it is a band.
    pub allowed: Vec<String>,
    /// The outline of where they all hold.
    pub feasible: Option<String>,
}

/// The quadratic that has a surface's height, slope and curvature at one racer's point.
#[derive(Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
pub struct QuadraticModel {
    /// The racer.
    pub racer: usize,
    /// The quadratic. Its first contour passes through the racer.
    pub map: SurfaceMap,
    /// Its lowest point on the map, if it curves upwards in every direction.
    pub bottom: Option<[f64; 2]>,
}

fn curve([low, high]: [f64; 2], height: impl Fn([f64; 2]) -> f64) -> Float64Array {
    let place = |at: usize| low + (high - low) * at as f64 / (CURVE_POINTS - 1) as f64;
    Float64Array((0..CURVE_POINTS).map(|at| height([place(at), 0.0])).collect())
}

/// A range that shows a curve and the height of the start. A pole or an exponential would flatten all the rest,
/// so the range reaches only so far beyond the bulk of the heights.
fn height_range(heights: &[f64], start: f64) -> [f64; 2] {
    /// The quantiles between which the bulk lies. They are low ones, since the minima are what matters.
    const BULK: [f64; 2] = [0.1, 0.6];
    /// A bulk that spans less than this share of the heights is a plateau, and says nothing of their scale.
    const FLAT: f64 = 0.001;
    /// The range reaches this many bulks down, so that a narrow well shows, and this many up.
    const BELOW_BULK: f64 = 10.0;
    const ABOVE_BULK: f64 = 2.0;
    /// This share is added at each end, so that no marker is cut off.
    const MARGIN: f64 = 0.08;
    let mut sorted: Vec<f64> = heights.iter().copied().filter(|height| height.is_finite()).collect();
    sorted.sort_unstable_by(f64::total_cmp);
    let at = |share: f64| sorted.get((share * (sorted.len() as f64 - 1.0)) as usize).copied().unwrap_or(0.0);
    let [bottom, top] = BULK.map(at);
    let bulk = top - bottom;
    let (low, high) = match bulk > FLAT * (at(0.99) - at(0.01)) {
        true => (at(0.0).max(bottom - BELOW_BULK * bulk), at(1.0).min(top + ABOVE_BULK * bulk)),
        false => (at(0.0), at(1.0)),
    };
    let (low, high) = (low.min(start), high.max(start));
    let margin = Some(MARGIN * (high - low))
        .filter(|margin| *margin > 1e-12 * high.abs())
        .unwrap_or(high.abs().max(1.0));
    [low - margin, high + margin]
}

impl SurfaceProblem {
    /// The ranges of x and y that show the surface, enlarged if need be to hold the start.
    pub fn window(&self) -> [[f64; 2]; 2] {
        /// A window that is enlarged reaches this many times as far as the start, which then has room around it.
        const PAST_START: f64 = 1.15;
        let window = self.overview.window;
        let reach = |([low, high], at): (&[f64; 2], &f64)| (2.0 * at - low - high).abs() / (high - low);
        let farthest = window.iter().zip(&self.start).map(reach).fold(0.0, f64::max);
        let zoom = if farthest > 1.0 { PAST_START * farthest } else { 1.0 };
        window.map(|[low, high]| [-1.0, 1.0].map(|side| (low + high + side * zoom * (high - low)) / 2.0))
    }

    pub(super) fn map(&self, ranges: [[f64; 2]; 2]) -> SurfaceMap {
        let Some(region) = &self.region else { return self.heights(ranges) };
        let is_curve = self.start.len() == 1;
        let points = if is_curve { [CURVE_POINTS, 2] } else { MAP_POINTS };
        let outline = |grid: &HeightGrid| grid.contours_at(&[0.0]).levels.swap_remove(0).path;
        let mut worst = HeightGrid::sample(ranges, points, |_, _| f64::MIN);
        let allowed = region
            .constraints
            .iter()
            .map(|constraint| {
                let grid = HeightGrid::sample(ranges, points, |x, y| constraint.g.value([x, y]));
                worst
                    .heights
                    .iter_mut()
                    .zip(&grid.heights)
                    .filter(|_| !constraint.is_equality)
                    .for_each(|(worst, &g)| *worst = if g.is_nan() { f64::MAX } else { worst.max(g) });
                outline(&grid)
            })
            .collect();
        SurfaceMap { allowed, feasible: Some(outline(&worst)), ..self.heights(ranges) }
    }

    fn heights(&self, ranges: [[f64; 2]; 2]) -> SurfaceMap {
        if let [start] = self.start[..] {
            let curve = curve(ranges[0], |point| self.height(point));
            let is_in_view = (ranges[0][0]..=ranges[0][1]).contains(&start);
            let heights =
                height_range(&curve.0, if is_in_view { self.height([start, 0.0]) } else { f64::NAN });
            return SurfaceMap { ranges: [ranges[0], heights], curve, ..SurfaceMap::default() };
        }
        let grid = HeightGrid::sample(ranges, MAP_POINTS, |x, y| self.height([x, y]));
        let mut contours = grid.contours();
        if grid.heights.iter().any(|height| height.is_nan()) {
            // This outlines and tints all that is defined, so that only the rest is blank.
            contours.levels.splice(..0, grid.contours_at(&[f64::MAX]).levels);
        }
        SurfaceMap { ranges, contours, ..SurfaceMap::default() }
    }

    pub(super) fn quadratic_model(
        &self,
        racer: usize,
        point: &[f64],
        ranges: [[f64; 2]; 2],
    ) -> QuadraticModel {
        let (is_curve, [x, y]) = (point.len() == 1, in_plane(point));
        let jet = self.formula.derivatives([x, y]);
        let height = |[u, v]: [f64; 2]| jet.quadratic([u - x, v - y]);
        let ([[xx, xy], [_, yy]], [across, up]) = (jet.hessian, jet.gradient);
        let yy = if is_curve { 1.0 } else { yy };
        let determinant = xx * yy - xy * xy;
        let bottom = (xx > 0.0 && determinant > 0.0)
            .then(|| [x - (yy * across - xy * up) / determinant, y - (xx * up - xy * across) / determinant]);
        let mut map = SurfaceMap { ranges, ..SurfaceMap::default() };
        if is_curve {
            map.curve = curve(ranges[0], height);
            return QuadraticModel { racer, map, bottom: bottom.map(|at| [at[0], height(at)]) };
        }
        // The second ellipse is half as wide as the first.
        let levels = [Some(jet.value), bottom.map(|at| 0.25 * jet.value + 0.75 * height(at))];
        let grid = HeightGrid::sample(ranges, MAP_POINTS.map(|count| 2 * count), |u, v| height([u, v]));
        map.contours = grid.contours_at(&levels.into_iter().flatten().collect::<Vec<_>>());
        QuadraticModel { racer, map, bottom }
    }
}
