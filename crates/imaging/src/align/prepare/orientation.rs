//! The directions of an image's edges, on a coarse grid.

use super::edges::Edges;
use crate::filters::fft::{ComplexGrid, Fft};
use crate::filters::smooth;
use crate::geometry::Point;
use crate::raster::combine;
use crate::resampling::Level;
use wide::f32x4;

/// Edge directions as complex numbers with the angle doubled, so that contrast may flip.
///
/// Strong and middling edges count about the same. Where there is no data the field is zero.
pub struct OrientationField {
    size: [usize; 2],
    cells: Vec<[f32; 2]>,
    /// The place of the middle of the grid in the image.
    centre: Point,
    /// The side of a cell in the image's pixels.
    step: f64,
}

impl OrientationField {
    /// The field of slopes measured at `level`, smoothed to be sampled about twice as coarsely.
    pub fn new(edges: &Edges, level: &Level) -> Self {
        /// Blurs with standard deviations of 1 and 6 pixels. The field keeps the band between them.
        const FINE: &[usize] = &[1, 1];
        const BROAD: &[usize] = &[2, 4, 7];
        let size = level.image.size();
        let [re, im] = edges.directions.clone().map(|part| {
            // Without its local mean, a wall of bricks no longer matches itself at every shift.
            let fine = smooth(part, size[0], FINE);
            combine(&fine, &smooth(fine.clone(), size[0], BROAD), |fine, broad| fine - broad)
        });
        let cell = |k: usize| if edges.strength[k].is_nan() { [0.0; 2] } else { [re[k], im[k]] };
        let cells = (0..re.len()).map(cell).collect();
        Self { size, cells, centre: level.to_original().apply(level.image.centre()), step: level.step }
    }

    /// The field on a lattice of `pitch` pixels about the image's centre, turned by `degrees`. Each cell takes the nearest value.
    pub fn view(&self, pitch: f64, degrees: f64) -> TurnedField {
        let (sin, cos) = degrees.to_radians().sin_cos();
        let stride = pitch / self.step;
        let [half_width, half_height] = self.size.map(|length| (length - 1) as f64 / 2.0);
        let extent = |along: f64, across: f64| ((along * cos.abs() + across * sin.abs()) / stride) as isize;
        let reach = [extent(half_width, half_height), extent(half_height, half_width)];
        let (spin_re, spin_im) = ((cos * cos - sin * sin) as f32, (-2.0 * sin * cos) as f32);
        let (sin, cos) = ((sin * stride) as f32, (cos * stride) as f32);
        let ends = self.size.map(|length| f32x4::splat((length - 1) as f32));
        let width = 2 * reach[0] as usize + 1;
        let mut cells = vec![[0.0; 2]; width * (2 * reach[1] as usize + 1)];
        for (v, row) in (-reach[1]..).zip(cells.chunks_exact_mut(width)) {
            let (left, top) =
                (half_width as f32 - v as f32 * sin + 0.5, half_height as f32 + v as f32 * cos + 0.5);
            let mut u = f32x4::from([0.0, 1.0, 2.0, 3.0]) - reach[0] as f32;
            for lanes in row.chunks_mut(4) {
                let (x, y) = (u * cos + left, u * sin + top);
                // A place outside reads the first cell, which is 0 as all along the sides are.
                let inside =
                    x.simd_ge(f32x4::ONE) & y.simd_ge(f32x4::ONE) & x.simd_lt(ends[0]) & y.simd_lt(ends[1]);
                let indices =
                    (y & inside).fast_trunc_int() * self.size[0] as i32 + (x & inside).fast_trunc_int();
                for (cell, index) in lanes.iter_mut().zip(indices.to_array()) {
                    let [re, im] = self.cells[index as usize];
                    *cell = [re * spin_re - im * spin_im, re * spin_im + im * spin_re];
                }
                u += f32x4::splat(4.0);
            }
        }
        TurnedField { reach, cells, centre: self.centre }
    }
}

/// A field on a lattice whose places run from −`reach` to `reach`.
pub struct TurnedField {
    reach: [isize; 2],
    cells: Vec<[f32; 2]>,
    /// The place of the lattice's origin in the image.
    pub centre: Point,
}

impl TurnedField {
    /// The count of columns and of rows.
    pub fn size(&self) -> [usize; 2] {
        self.reach.map(|reach| 2 * reach as usize + 1)
    }

    /// The view after a half turn, which leaves doubled angles as they are.
    pub fn half_turned(&self) -> Self {
        Self { cells: self.cells.iter().rev().copied().collect(), ..*self }
    }

    /// The view with left and right exchanged, which negates doubled angles.
    pub fn mirrored(&self) -> Self {
        let cells = self
            .cells
            .chunks_exact(self.size()[0])
            .flat_map(|row| row.iter().rev().map(|&[re, im]| [re, -im]))
            .collect();
        Self { cells, ..*self }
    }

    /// The sum of the cells' squared lengths.
    pub fn energy(&self) -> f32 {
        self.cells.iter().map(|[re, im]| re * re + im * im).sum()
    }

    /// Its spectrum, with the lattice's origin at the grid's.
    pub fn spectrum(&self, fft: &Fft) -> ComplexGrid {
        fft.forward(fft.grid(self.reach.map(|reach| -reach), self.size()[0], self.cells.iter().copied()))
    }

    /// The correlation with `other` moved by `shift`, times the root of the count of cells that overlap.
    /// So a match on a small overlap needs a higher correlation.
    pub fn significance(&self, other: &Self, shift: [isize; 2]) -> f64 {
        let span = |axis: usize| {
            (-self.reach[axis]).max(shift[axis] - other.reach[axis])
                ..self.reach[axis].min(shift[axis] + other.reach[axis]) + 1
        };
        let (columns, mut sums) = (span(0), [0.0; 4]);
        for y in span(1).filter(|_| !columns.is_empty()) {
            let start = |view: &Self, x: isize, y: isize| {
                (y + view.reach[1]) as usize * view.size()[0] + (x + view.reach[0]) as usize
            };
            let row = &self.cells[start(self, columns.start, y)..][..columns.len()];
            for (a, b) in row.iter().zip(&other.cells[start(other, columns.start - shift[0], y - shift[1])..])
            {
                let (aa, bb) = (a[0] * a[0] + a[1] * a[1], b[0] * b[0] + b[1] * b[1]);
                if aa * bb > 0.0 {
                    sums = [sums[0] + a[0] * b[0] + a[1] * b[1], sums[1] + aa, sums[2] + bb, sums[3] + 1.0];
                }
            }
        }
        let [product, energy, other_energy, count] = sums.map(f64::from);
        product * (count / (energy * other_energy + 1e-12)).sqrt()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_view_has_the_nearest_cell_of_each_turned_place_with_its_angle_turned_too() {
        let is_inner = |k: usize| (1..30).contains(&(k % 31)) && (1..24).contains(&(k / 31));
        let cells =
            (0..31 * 25).map(|k| if is_inner(k) { (k as f32).sin_cos().into() } else { [0.0; 2] }).collect();
        let field = OrientationField { size: [31, 25], cells, centre: [15.0, 12.0], step: 1.0 };
        let (view, turn) = (field.view(1.7, 23.0), 23_f32.to_radians());
        for (k, fast) in view.cells.iter().enumerate() {
            let [u, v] = [0, 1].map(|axis| {
                ([k % view.size()[0], k / view.size()[0]][axis] as isize - view.reach[axis]) as f32
            });
            let x = (15.0 + 1.7 * (u * turn.cos() - v * turn.sin())).round().clamp(0.0, 30.0);
            let y = (12.0 + 1.7 * (u * turn.sin() + v * turn.cos())).round().clamp(0.0, 24.0);
            let ([re, im], (sin, cos)) = (field.cells[(31.0 * y + x) as usize], (-2.0 * turn).sin_cos());
            assert!((fast[0] - (re * cos - im * sin)).abs() + (fast[1] - (re * sin + im * cos)).abs() < 1e-5);
        }
    }
}
