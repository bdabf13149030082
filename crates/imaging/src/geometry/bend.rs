//! A smooth displacement of the plane: a cubic B-spline on a square grid of control points.

use super::shapes::Point;
use serde::{Deserialize, Serialize};

/// A displacement for each pixel of the fixed image. Beyond the grid it keeps the value at the grid's edge.
///
/// It is a uniform cubic B-spline, whose control point (i, j) stands at `origin` + `spacing` × (i, j). The fixed
/// point p goes to matrix(p + bend(p)).
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
pub struct Bend {
    /// The place of the first control point, in pixels of the fixed image.
    pub origin: [f64; 2],
    /// The distance between neighbouring control points, in the same pixels.
    pub spacing: f64,
    /// The count of control points across. It is at least 4.
    pub columns: usize,
    /// The count of control points down. It is at least 4.
    pub rows: usize,
    /// The coefficients in x and y of each control point, row by row, in pixels.
    pub shifts: Vec<[f64; 2]>,
}

impl Bend {
    /// No displacement, on the smallest grid of this `spacing` that covers an image of `size`.
    pub fn flat(size: [usize; 2], spacing: f64) -> Self {
        let cells = size.map(|length| ((length as f64 - 1.0) / spacing).ceil().max(1.0));
        let origin = [0, 1].map(|axis| (size[axis] as f64 - 1.0 - cells[axis] * spacing) / 2.0 - spacing);
        let [columns, rows] = cells.map(|count| count as usize + 3);
        Self { origin, spacing, columns, rows, shifts: vec![[0.0; 2]; columns * rows] }
    }

    /// The same bend for a copy of the image that has `factor` times as many pixels a side.
    pub fn rescaled(&self, factor: f64) -> Self {
        Self {
            origin: self.origin.map(|at| (at + 0.5) * factor - 0.5),
            spacing: self.spacing * factor,
            shifts: self.shifts.iter().map(|shift| shift.map(|length| length * factor)).collect(),
            ..*self
        }
    }

    /// Whether the fields fit together. The other methods may panic on a bend that is not valid.
    pub fn is_valid(&self) -> bool {
        self.columns.min(self.rows) >= 4
            && self.columns.checked_mul(self.rows) == Some(self.shifts.len())
            && (self.spacing > 0.0 && self.spacing.is_finite())
            && self.shifts.as_flattened().iter().chain(&self.origin).all(|number| number.is_finite())
    }

    /// The first of the four control points along `axis` that move `coordinate`, and their weights.
    #[inline]
    fn span(&self, axis: usize, coordinate: f64) -> (usize, [f64; 4]) {
        let cells = ([self.columns, self.rows][axis] - 3) as i32;
        let place = ((coordinate - self.origin[axis]) / self.spacing - 1.0).clamp(0.0, cells.into());
        let first = (place as i32).min(cells - 1);
        let t = place - f64::from(first);
        let outer = |t: f64| t * t * t / 6.0;
        let inner = |t: f64| 2.0 / 3.0 - t * t * (1.0 - t / 2.0);
        (first as usize, [outer(1.0 - t), inner(t), inner(1.0 - t), outer(t)])
    }

    /// The displacement at a point.
    pub fn at(&self, [x, y]: Point) -> [f64; 2] {
        let ((left, across), (top, down)) = (self.span(0, x), self.span(1, y));
        mix(down, |row| mix(across, |column| self.shifts[(top + row) * self.columns + left + column]))
    }

    /// The indices of the sixteen control points that move a point, in rising order, each with its weight.
    #[inline]
    pub fn control_points(&self, [x, y]: Point) -> [(usize, f64); 16] {
        let ((left, across), (top, down)) = (self.span(0, x), self.span(1, y));
        std::array::from_fn(|k| ((top + k / 4) * self.columns + left + k % 4, down[k / 4] * across[k % 4]))
    }

    /// Visits each second difference of the control points, as indices with their factors.
    ///
    /// The sum of their squares is the bending energy of a thin plate. It is 0 exactly if the bend is affine.
    pub fn for_each_curvature(&self, mut visit: impl FnMut(&[(usize, f64)])) {
        const MIXED: f64 = std::f64::consts::SQRT_2;
        let down = self.columns;
        for k in 0..self.shifts.len() {
            let room = [self.columns - k % down, self.rows - k / down];
            for (gap, _) in [1, down].into_iter().zip(room).filter(|&(_, room)| room > 2) {
                visit(&[(k, 1.0), (k + gap, -2.0), (k + 2 * gap, 1.0)]);
            }
            if room[0] > 1 && room[1] > 1 {
                visit(&[(k, MIXED), (k + 1, -MIXED), (k + down, -MIXED), (k + down + 1, MIXED)]);
            }
        }
    }

    /// Whether the bend surely takes no two points to one.
    ///
    /// That is so if its slopes are under a half, and no slope of a B-spline is steeper than its control points'.
    pub fn cannot_fold(&self) -> bool {
        let is_gentle = |a: usize, b: usize| {
            (0..2).all(|axis| (self.shifts[a][axis] - self.shifts[b][axis]).abs() < 0.49 * self.spacing)
        };
        (0..self.shifts.len()).all(|k| {
            (k % self.columns == 0 || is_gentle(k, k - 1))
                && (k < self.columns || is_gentle(k, k - self.columns))
        })
    }

    /// A function that writes the displacement along one `axis` at these `columns` of any row. All rows share the work of
    /// interpolating across, so this is the quickest way to bend a whole image.
    pub fn at_columns(&self, axis: usize, columns: &[f64]) -> impl Fn(f64, &mut [f32]) {
        let spans = Vec::from_iter(columns.iter().map(|&x| self.span(0, x)));
        let mut lines = Vec::with_capacity(self.rows * spans.len());
        for row in self.shifts.chunks_exact(self.columns) {
            lines.extend(spans.iter().map(|&(left, across)| mix(across, |k| row[left + k])[axis] as f32));
        }
        move |y, shifts| {
            let ((top, down), width) = (self.span(1, y), spans.len());
            shifts.fill(0.0);
            for (line, weight) in lines[top * width..].chunks_exact(width).zip(down) {
                shifts.iter_mut().zip(line).for_each(|(shift, value)| *shift += weight as f32 * value);
            }
        }
    }

    /// The displacement along the row at `y`, as a function of x. It is four times as quick as [`Bend::at`].
    pub fn along_row(&self, y: f64) -> impl Fn(f64) -> [f64; 2] {
        let (top, down) = self.span(1, y);
        let merged = |column| mix(down, |row| self.shifts[(top + row) * self.columns + column]);
        let line: Vec<[f64; 2]> = (0..self.columns).map(merged).collect();
        move |x| {
            let (left, across) = self.span(0, x);
            mix(across, |column| line[left + column])
        }
    }
}

#[inline]
fn mix(weights: [f64; 4], term: impl Fn(usize) -> [f64; 2]) -> [f64; 2] {
    (0..4).fold([0.0; 2], |[x, y], k| {
        let [dx, dy] = term(k);
        [x + weights[k] * dx, y + weights[k] * dy]
    })
}
