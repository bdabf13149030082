//! Contour lines of a grid of heights, by marching squares.

use serde::Serialize;
use std::collections::BTreeMap;
use std::fmt::Write;

/// How many contours a map has. More would crowd a small plot.
const LEVEL_COUNT: usize = 13;
/// The levels are chosen from about this many of the heights.
const SAMPLED_HEIGHTS: usize = 2000;

/// The contours of a function over a rectangle.
#[derive(Clone, Debug, Default, Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
pub struct ContourMap {
    /// The contours, from the highest.
    pub levels: Vec<Contour>,
}

/// The outline of all that lies below one height.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
pub struct Contour {
    /// That height.
    pub height: f64,
    /// Closed loops as an SVG path. The rectangle spans 0 to 1 each way, and a loop closes just outside it.
    pub path: String,
}

/// Heights at evenly spaced points, row by row. One that is not a number lies below no contour.
pub struct HeightGrid {
    /// The count of points in a row, which is at least 2.
    pub columns: usize,
    /// The heights of at least two rows.
    pub heights: Vec<f64>,
}

/// A point of the grid. Those at -1, and one past the end, form a border that is higher than every contour.
type Node = (isize, isize);

impl HeightGrid {
    /// Takes the heights of `height(x, y)`, with the first row at the low end of y's range.
    pub fn sample(
        ranges: [[f64; 2]; 2],
        [columns, rows]: [usize; 2],
        mut height: impl FnMut(f64, f64) -> f64,
    ) -> Self {
        let place = |[low, high]: [f64; 2], at: usize, count: usize| {
            low + (high - low) * at as f64 / (count - 1) as f64
        };
        let at =
            |node| height(place(ranges[0], node % columns, columns), place(ranges[1], node / columns, rows));
        Self { columns, heights: (0..columns * rows).map(at).collect() }
    }

    /// Contours that show the shape of any range of heights. The area below the k-th grows as k², so that the
    /// contours of a round bowl are evenly spaced.
    pub fn contours(&self) -> ContourMap {
        // An odd stride does not fall into step with the rows.
        let sample = self.heights.iter().step_by((self.heights.len() / SAMPLED_HEIGHTS) | 1);
        let mut sorted: Vec<f64> = sample.copied().filter(|height| height.is_finite()).collect();
        sorted.sort_unstable_by(f64::total_cmp);
        let quantile = |k: usize| sorted.get(k * k * sorted.len() / (LEVEL_COUNT + 1).pow(2)).copied();
        let mut levels: Vec<f64> = (1..=LEVEL_COUNT).rev().filter_map(quantile).collect();
        levels.dedup();
        self.contours_at(&levels)
    }

    /// The contours at these heights.
    pub fn contours_at(&self, levels: &[f64]) -> ContourMap {
        ContourMap {
            levels: levels.iter().map(|&height| Contour { height, path: self.outline(height) }).collect(),
        }
    }

    fn rows(&self) -> usize {
        self.heights.len() / self.columns
    }

    fn at(&self, (x, y): Node) -> f64 {
        let is_inside = (0..self.columns as isize).contains(&x) && (0..self.rows() as isize).contains(&y);
        if is_inside { self.heights[y as usize * self.columns + x as usize] } else { f64::NAN }
    }

    fn outline(&self, level: f64) -> String {
        // An edge that the contour crosses is named by its lower node and its higher one. Each leads to the next.
        let mut next: BTreeMap<(Node, Node), (Node, Node)> = BTreeMap::new();
        let padded_row =
            |y| (-1..=self.columns as isize).map(|x| self.at((x, y)) < level).collect::<Vec<_>>();
        let mut lower = padded_row(-1);
        for y in -1..self.rows() as isize {
            let upper = padded_row(y + 1);
            for (x, (bottom, top)) in (-1..).zip(lower.windows(2).zip(upper.windows(2))) {
                let is_below = [bottom[0], bottom[1], top[1], top[0]];
                if is_below == [bottom[0]; 4] {
                    continue;
                }
                let corner = |k: usize| [(x, y), (x + 1, y), (x + 1, y + 1), (x, y + 1)][k % 4];
                // Going round the cell, the contour joins each way out of the low region to the next way in.
                for out in (0..4).filter(|&k| is_below[k] && !is_below[(k + 1) % 4]) {
                    let back = (out + 2..out + 5).find(|k| is_below[k % 4]).unwrap_or(out + 4);
                    next.insert((corner(out), corner(out + 1)), (corner(back), corner(back - 1)));
                }
            }
            lower = upper;
        }

        let mut path = String::new();
        while let Some((_, mut edge)) = next.pop_first() {
            let mut pen = 'M';
            loop {
                let [x, y] = self.crossing(edge, level);
                // Writing to a string cannot fail. Whole numbers are far quicker to write than fractions.
                let _ = write!(path, "{pen}{}e-4 {}e-4", (1e4 * x).round() as i32, (1e4 * y).round() as i32);
                let Some(following) = next.remove(&edge) else { break };
                (pen, edge) = ('L', following);
            }
            path.push('Z');
        }
        path
    }

    /// Where the height is `level` between two nodes, as shares of the rectangle.
    fn crossing(&self, (low, high): (Node, Node), level: f64) -> [f64; 2] {
        let share = (level - self.at(low)) / (self.at(high) - self.at(low));
        let share = if share.is_nan() { 0.5 } else { share };
        let along = |from: isize, to: isize, count: usize| {
            (from as f64 + share * (to - from) as f64) / (count - 1) as f64
        };
        [along(low.0, high.0, self.columns), along(low.1, high.1, self.rows())]
    }
}
