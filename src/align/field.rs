//! The directions of a picture's edges, on a coarse grid.

use super::geometry::Point;
use super::picture::Picture;
use crate::imaging::{Image, blur};
use crate::registration::Matrix;

/// Edge directions as complex numbers with the angle doubled, so that contrast may flip.
///
/// Strong and middling edges count about the same. Where there is no data the field is zero.
pub struct Field {
    size: [usize; 2],
    cells: Vec<[f32; 2]>,
    /// The place of the middle of the grid in the picture.
    centre: Point,
    /// The side of a cell in the picture's pixels.
    step: f64,
}

impl Field {
    /// The field of slopes measured at `step`, smoothed to be sampled about twice as coarsely.
    pub fn new(picture: &Picture, level: usize) -> Self {
        let level = &picture.pyramid.levels[level];
        let (image, size) = (&level.image, [level.image.width(), level.image.height()]);
        let slope = |x: usize, y: usize| {
            if x == 0 || y == 0 || x + 1 == size[0] || y + 1 == size[1] {
                return [f32::NAN; 2];
            }
            let at = |dx: usize, dy: usize| image.at(x + dx - 1, y + dy - 1);
            let (falling, rising) = (at(2, 2) - at(0, 0), at(2, 0) - at(0, 2));
            [3.0 * (at(2, 1) - at(0, 1)) + falling + rising, 3.0 * (at(1, 2) - at(1, 0)) + falling - rising]
        };
        let slopes: Vec<[f32; 2]> = (0..size[0] * size[1]).map(|k| slope(k % size[0], k / size[0])).collect();
        let plane = |of: &dyn Fn(usize) -> f32| Image::from_fn(size[0], size[1], |x, y| of(y * size[0] + x));
        let strength = plane(&|k| (slopes[k][0].powi(2) + slopes[k][1].powi(2)).sqrt());
        let typical = blur(&strength, 3.0);
        let [re, im] = [0, 1].map(|part| {
            let direction = plane(&|k| {
                let [x, y] = slopes[k];
                [x * x - y * y, 2.0 * x * y][part]
                    / (x * x + y * y + (0.5 * typical.data()[k]).powi(2) + 1e-5)
            });
            // Without its local mean, a wall of bricks no longer matches itself at every shift.
            let (fine, broad) = (blur(&direction, 0.9), blur(&direction, 6.0));
            plane(&|k| fine.data()[k] - broad.data()[k])
        });
        let cell = |(&re, &im): (&f32, &f32)| if (re + im).is_nan() { [0.0; 2] } else { [re, im] };
        let cells = re.data().iter().zip(im.data()).map(cell).collect();
        Self { size, cells, centre: Matrix(level.to_original()).apply(image.centre()), step: level.step }
    }

    /// The field on a lattice of `pitch` pixels about the picture's centre, turned by `degrees`.
    pub fn view(&self, pitch: f64, degrees: f64) -> View {
        let (sin, cos) = degrees.to_radians().sin_cos();
        let stride = pitch / self.step;
        let [half_width, half_height] = self.size.map(|length| (length - 1) as f64 / 2.0);
        let extent = |along: f64, across: f64| ((along * cos.abs() + across * sin.abs()) / stride) as isize;
        let reach = [extent(half_width, half_height), extent(half_height, half_width)];
        let (spin_re, spin_im) = ((cos * cos - sin * sin) as f32, (-2.0 * sin * cos) as f32);
        let (sin, cos) = ((sin * stride) as f32, (cos * stride) as f32);
        let ends = self.size.map(|length| (length - 1) as f32);
        let mut cells = Vec::with_capacity(((2 * reach[0] + 1) * (2 * reach[1] + 1)) as usize);
        for v in -reach[1]..=reach[1] {
            let (left, top) =
                (half_width as f32 - v as f32 * sin + 0.5, half_height as f32 + v as f32 * cos + 0.5);
            cells.extend((-reach[0]..reach[0] + 1).map(|u| {
                let (x, y) = (left + u as f32 * cos, top + u as f32 * sin);
                if !(x >= 1.0 && y >= 1.0 && x < ends[0] && y < ends[1]) {
                    return [0.0; 2];
                }
                let [re, im] = self.cells[y as usize * self.size[0] + x as usize];
                [re * spin_re - im * spin_im, re * spin_im + im * spin_re]
            }));
        }
        View { reach, cells, centre: self.centre }
    }
}

/// A field on a lattice whose places run from −`reach` to `reach`.
pub struct View {
    pub reach: [isize; 2],
    cells: Vec<[f32; 2]>,
    /// The place of the lattice's origin in the picture.
    pub centre: Point,
}

impl View {
    /// The count of columns and of rows.
    pub fn size(&self) -> [usize; 2] {
        self.reach.map(|reach| 2 * reach as usize + 1)
    }

    /// The view after a half turn, which leaves doubled angles as they are.
    pub fn half_turned(&self) -> Self {
        Self { cells: self.cells.iter().rev().copied().collect(), ..*self }
    }

    /// The sum of the cells' squared lengths.
    pub fn energy(&self) -> f32 {
        self.cells.iter().map(|[re, im]| re * re + im * im).sum()
    }

    /// Each row, with its place.
    pub fn rows(&self) -> impl Iterator<Item = (isize, &[[f32; 2]])> {
        (-self.reach[1]..).zip(self.cells.chunks_exact(self.size()[0]))
    }

    /// How far above chance this view agrees with `other` moved by `shift`, where they overlap.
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
            let own = &self.cells[start(self, columns.start, y)..][..columns.len()];
            for (a, b) in own.iter().zip(&other.cells[start(other, columns.start - shift[0], y - shift[1])..])
            {
                let (aa, bb) = (a[0] * a[0] + a[1] * a[1], b[0] * b[0] + b[1] * b[1]);
                if aa * bb > 0.0 {
                    sums = [sums[0] + a[0] * b[0] + a[1] * b[1], sums[1] + aa, sums[2] + bb, sums[3] + 1.0];
                }
            }
        }
        let [product, own, others, count] = sums.map(f64::from);
        product * (count / (own * others + 1e-12)).sqrt()
    }
}
