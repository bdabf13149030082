//! Circular cross-correlation of complex grids, by the fast Fourier transform.
//!
//! Only power-of-two sides are needed, and a spectrum is only ever multiplied and transformed back. So
//! it stays transposed and in bit-reversed order, and every butterfly works on whole rows at once.

use std::f64::consts::PI;
use wide::f32x4;

/// Four complex numbers that are neighbours in a row.
#[derive(Clone, Copy, Default)]
struct Lanes {
    re: f32x4,
    im: f32x4,
}

impl Lanes {
    fn times(self, re: f32x4, im: f32x4) -> Self {
        Self { re: self.re * re - self.im * im, im: self.re * im + self.im * re }
    }

    fn sum_and_difference(self, other: Self) -> (Self, Self) {
        let sum = Self { re: self.re + other.re, im: self.im + other.im };
        (sum, Self { re: self.re - other.re, im: self.im - other.im })
    }
}

/// A grid of complex numbers that wraps round at its edges, or the spectrum of one.
#[derive(Clone)]
pub struct ComplexGrid {
    width: usize,
    height: usize,
    cells: Vec<Lanes>,
}

impl ComplexGrid {
    /// Adds `value` to the cell at (x, y), wrapped round.
    pub fn add(&mut self, x: isize, y: isize, value: [f32; 2]) {
        let (x, y) = (x as usize & (self.width - 1), y as usize & (self.height - 1));
        let cell = &mut self.cells[(y * self.width + x) / 4];
        cell.re.as_mut_array()[x % 4] += value[0];
        cell.im.as_mut_array()[x % 4] += value[1];
    }

    /// The real part at (x, y), wrapped round.
    pub fn real(&self, x: isize, y: isize) -> f32 {
        let (x, y) = (x as usize & (self.width - 1), y as usize & (self.height - 1));
        self.cells[(y * self.width + x) / 4].re.as_array()[x % 4]
    }

    /// The shortest shift that a cell stands for, since the grid wraps round.
    pub fn shift_at(&self, cell: [isize; 2]) -> [isize; 2] {
        let size = [self.width as isize, self.height as isize];
        [0, 1].map(|axis| (cell[axis] + size[axis] / 2) % size[axis] - size[axis] / 2)
    }

    /// The sum of the squared real parts in these rows.
    pub fn power(&self, rows: impl Iterator<Item = usize>) -> f32 {
        let of_row =
            |y: usize| (0..self.width as isize).map(|x| self.real(x, y as isize).powi(2)).sum::<f32>();
        rows.map(of_row).sum()
    }

    /// The cells whose real part is positive, at least `share` of the largest, and a local maximum.
    pub fn peaks(&self, share: f32) -> Vec<(f32, [isize; 2])> {
        let largest = self.cells.iter().fold(f32x4::ZERO, |largest, cell| largest.fast_max(cell.re));
        let floor = share * largest.to_array().into_iter().fold(f32::MIN_POSITIVE, f32::max);
        let mut peaks = Vec::new();
        for (index, cell) in self.cells.iter().enumerate() {
            if !cell.re.simd_ge(f32x4::splat(floor)).any() {
                continue;
            }
            for (at, value) in (4 * index..).zip(cell.re.to_array()).filter(|&(_, value)| value >= floor) {
                let (x, y) = ((at % self.width) as isize, (at / self.width) as isize);
                if (0..9).all(|near| self.real(x + near % 3 - 1, y + near / 3 - 1) <= value) {
                    peaks.push((value, [x, y]));
                }
            }
        }
        peaks
    }

    fn transposed(&self) -> Self {
        let (across, down) = (self.width / 4, self.height / 4);
        let mut cells = vec![Lanes::default(); self.cells.len()];
        for y in 0..down {
            for x in 0..across {
                let cell = |row: usize| self.cells[(4 * y + row) * across + x];
                let (a, b, c, d) = (cell(0), cell(1), cell(2), cell(3));
                let (re, im) =
                    (f32x4::transpose([a.re, b.re, c.re, d.re]), f32x4::transpose([a.im, b.im, c.im, d.im]));
                for row in 0..4 {
                    cells[(4 * x + row) * down + y] = Lanes { re: re[row], im: im[row] };
                }
            }
        }
        Self { width: self.height, height: self.width, cells }
    }
}

/// The transform for one size of grid.
pub struct Fft {
    size: [usize; 2],
    /// e^(−iπk/h) stands at index h + k, for each power of two h.
    twiddles: Vec<[f32; 2]>,
}

impl Fft {
    /// Plans for the smallest grid that is at least as large as `size`.
    pub fn new(size: [usize; 2]) -> Self {
        let size = size.map(|side| side.next_power_of_two().max(4));
        let twiddle = |index: usize| {
            let half = 1 << index.max(1).ilog2();
            let (sin, cos) = (-PI * (index % half) as f64 / half as f64).sin_cos();
            [cos as f32, sin as f32]
        };
        Self { size, twiddles: (0..size[0].max(size[1])).map(twiddle).collect() }
    }

    /// The width and height of the grid.
    pub fn size(&self) -> [usize; 2] {
        self.size
    }

    /// A grid of zeros.
    pub fn zeros(&self) -> ComplexGrid {
        let [width, height] = self.size;
        ComplexGrid { width, height, cells: vec![Lanes::default(); width * height / 4] }
    }

    /// The grid that holds `cells` in rows of `width`, from the place `first` on. Cells that wrap round are added up.
    pub fn grid(
        &self,
        first: [isize; 2],
        width: usize,
        cells: impl IntoIterator<Item = [f32; 2]>,
    ) -> ComplexGrid {
        let (mut grid, [mut x, mut y], end) = (self.zeros(), first, first[0] + width as isize);
        for cell in cells {
            grid.add(x, y, cell);
            (x, y) = if x + 1 == end { (first[0], y + 1) } else { (x + 1, y) };
        }
        grid
    }

    /// The spectrum of `grid`.
    pub fn forward(&self, mut grid: ComplexGrid) -> ComplexGrid {
        self.columns::<true>(&mut grid);
        let mut spectrum = grid.transposed();
        self.columns::<true>(&mut spectrum);
        spectrum
    }

    /// From the spectra of a and b, the grid of Σₓ a(x + shift) · conj b(x) for every shift.
    pub fn correlate(&self, a: &ComplexGrid, b: &ComplexGrid) -> ComplexGrid {
        let scale = 1.0 / (a.width * a.height) as f32;
        let products = a.cells.iter().zip(&b.cells).map(|(a, b)| a.times(b.re * scale, b.im * -scale));
        self.backward(ComplexGrid { cells: products.collect(), ..*a })
    }

    /// The sum of [`Self::correlate`] over some pairs of spectra.
    pub fn correlate_all<'a>(&self, pairs: impl Iterator<Item = [&'a ComplexGrid; 2]>) -> ComplexGrid {
        let (mut total, scale) = (self.zeros().transposed(), 1.0 / (self.size[0] * self.size[1]) as f32);
        for [a, b] in pairs {
            for (sum, (a, b)) in total.cells.iter_mut().zip(a.cells.iter().zip(&b.cells)) {
                *sum = sum.sum_and_difference(a.times(b.re * scale, b.im * -scale)).0;
            }
        }
        self.backward(total)
    }

    /// The inverse of [`Self::forward`], times the count of cells.
    fn backward(&self, mut spectrum: ComplexGrid) -> ComplexGrid {
        self.columns::<false>(&mut spectrum);
        let mut grid = spectrum.transposed();
        self.columns::<false>(&mut grid);
        grid
    }

    /// `grid` without its mean, filtered so that every ring of frequencies has the same mean power.
    pub fn whiten(&self, grid: ComplexGrid) -> ComplexGrid {
        let (mut spectrum, longest) = (self.forward(grid), self.size[0].max(self.size[1]));
        let squared_frequency = |index: usize, length: usize| {
            let cycles = index.reverse_bits() >> (usize::BITS - length.ilog2());
            ((cycles.min(length - cycles) * longest / length) as f32).powi(2)
        };
        let (width, height) = (spectrum.width, spectrum.height);
        let ring = |at| (squared_frequency(at % width, width) + squared_frequency(at / width, height)).sqrt();
        let rings: Vec<usize> = (0..width * height).map(|at| ring(at) as usize).collect();
        let mut sums = vec![[0.0, f32::MIN_POSITIVE]; longest];
        for (cell, rings) in spectrum.cells.iter().zip(rings.chunks_exact(4)) {
            for (power, &ring) in (cell.re * cell.re + cell.im * cell.im).to_array().into_iter().zip(rings) {
                sums[ring] = [sums[ring][0] + f32::from(ring > 0), sums[ring][1] + power];
            }
        }
        let gains: Vec<f32> = sums.iter().map(|[count, power]| count.sqrt() / power.sqrt()).collect();
        for (cell, rings) in spectrum.cells.iter_mut().zip(rings.chunks_exact(4)) {
            *cell = cell.times([0, 1, 2, 3].map(|k| gains[rings[k]]).into(), f32x4::ZERO);
        }
        self.backward(spectrum)
    }

    /// Transforms every column: forward by decimation in frequency, back by decimation in time.
    fn columns<const FORWARD: bool>(&self, grid: &mut ComplexGrid) {
        let (across, stages) = (grid.width / 4, grid.height.ilog2());
        for stage in 0..stages {
            let half = 1 << if FORWARD { stages - 1 - stage } else { stage };
            for group in grid.cells.chunks_exact_mut(2 * half * across) {
                let (upper, lower) = group.split_at_mut(half * across);
                let rows = upper.chunks_exact_mut(across).zip(lower.chunks_exact_mut(across));
                for ((upper, lower), &[cos, sin]) in rows.zip(&self.twiddles[half..]) {
                    let (cos, sin) = (f32x4::splat(cos), f32x4::splat(sin));
                    for (a, b) in upper.iter_mut().zip(lower) {
                        if FORWARD {
                            let (sum, difference) = a.sum_and_difference(*b);
                            (*a, *b) = (sum, difference.times(cos, sin));
                        } else {
                            (*a, *b) = a.sum_and_difference(b.times(cos, -sin));
                        }
                    }
                }
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn correlation_equals_the_plain_double_sum() {
        for [width, height] in [[4, 4], [16, 8], [8, 32]] {
            let value = |seed: isize, x: isize, y: isize| {
                let k = (seed + y % height * width + x % width) as f32;
                [(k * k).sin(), (3.0 * k * k).cos()]
            };
            let places = || (0..width * height).map(|k| (k % width, k / width));
            let fft = Fft::new([width as usize, height as usize]);
            let [a, b] = [0, 500].map(|seed| {
                let mut grid = fft.zeros();
                places().for_each(|(x, y)| grid.add(x, y, value(seed, x, y)));
                fft.forward(grid)
            });
            let fast = fft.correlate(&a, &b);
            for (dx, dy) in places() {
                let term = |(x, y)| {
                    let (a, b) = (value(0, x + dx, y + dy), value(500, x, y));
                    a[0] * b[0] + a[1] * b[1]
                };
                assert!((fast.real(dx, dy) - places().map(term).sum::<f32>()).abs() < 1e-3);
            }
        }
    }
}
