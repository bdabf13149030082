//! An image between its pixels, with its slopes.

use crate::raster::Image;
use wide::{f32x4, i32x4, i64x2};

/// An intensity, and its slopes in x and y.
pub type Reading = [f64; 3];

/// The first of the four pixels around a point, and the point's place among them.
#[inline]
fn locate(width: usize, height: usize, [x, y]: [f64; 2]) -> Option<(usize, f64, f64)> {
    let inside = x >= 0.0 && y >= 0.0 && x <= (width - 1) as f64 && y <= (height - 1) as f64;
    (inside && width > 1 && height > 1).then(|| {
        // Signed conversions are much the quicker in WebAssembly.
        let (column, row) = ((x as i32).min(width as i32 - 2), (y as i32).min(height as i32 - 2));
        (row as usize * width + column as usize, x - f64::from(column), y - f64::from(row))
    })
}

/// The bilinear interpolant and its exact slopes, or `None` outside the image and beside missing data.
#[inline]
pub fn bilinear(image: &Image, point: [f64; 2]) -> Option<Reading> {
    let (first, tx, ty) = locate(image.width(), image.height(), point)?;
    let [a, b, c, d] =
        [0, 1, image.width(), image.width() + 1].map(|offset| f64::from(image.data()[first + offset]));
    let (top, bottom) = (a + tx * (b - a), c + tx * (d - c));
    let value = top + ty * (bottom - top);
    (!value.is_nan()).then_some([value, b - a + ty * (d - c - b + a), bottom - top])
}

/// The values of [`bilinear`] at four points, in single precision. It is NaN outside the image, which is at least 2 × 2.
#[inline(always)]
pub fn bilinear_of_four(image: &Image, x: f32x4, y: f32x4) -> f32x4 {
    let (width, pixels) = (image.width(), image.data());
    let ends = [width, image.height()].map(|length| f32x4::splat(length as f32 - 1.0));
    let inside = x.simd_ge(f32x4::ZERO) & y.simd_ge(f32x4::ZERO) & x.simd_lt(ends[0]) & y.simd_lt(ends[1]);
    let (left, top) = ((x & inside).fast_trunc_int(), (y & inside).fast_trunc_int());
    let starts = (top * i32x4::splat(width as i32) + left).to_array();
    let mut corners = [f32x4::ZERO; 4];
    for (corners, start) in corners.iter_mut().zip(starts) {
        let window = &pixels[start as usize..][..width + 2];
        let two = |at: usize| bytemuck::pod_read_unaligned(bytemuck::cast_slice(&window[at..at + 2]));
        *corners = bytemuck::cast(i64x2::from([two(0), two(width)]));
    }
    let [a, b, c, d] = f32x4::transpose(corners);
    let (right, down) = (x - left.round_float(), y - top.round_float());
    let (upper, lower) = (a + (b - a) * right, c + (d - c) * right);
    inside.select(upper + (lower - upper) * down, f32x4::splat(f32::NAN))
}

/// An image with central differences over ±`reach` pixels. Wide differences see through noise.
/// A pixel and its two differences lie side by side, so one SIMD interpolation reads all three.
pub struct Sloped {
    width: usize,
    height: usize,
    cells: Vec<f32x4>,
}

impl Sloped {
    /// Takes the differences. At an edge, or beside missing data, they are shorter or one-sided.
    pub fn new(image: &Image, reach: usize) -> Self {
        let (width, height) = (image.width(), image.height());
        let mut cells = Vec::with_capacity(width * height);
        let row = |y: usize| &image.data()[y * width..][..width];
        let per_pixel: Vec<f32> =
            (0..=2 * reach).map(|span| if span > 0 { (span as f32).recip() } else { 0.0 }).collect();
        let slope = |before: f32, here: f32, after: f32, back: usize, ahead: usize| match after - before {
            change if !change.is_nan() => change * per_pixel[back + ahead],
            _ if !after.is_nan() => (after - here) * per_pixel[ahead],
            _ if !before.is_nan() => (here - before) * per_pixel[back],
            _ => 0.0,
        };
        for y in 0..height {
            let (up, down) = (reach.min(y), reach.min(height - 1 - y));
            let (above, line, below) = (row(y - up), row(y), row(y + down));
            cells.extend(line.iter().enumerate().map(|(x, &here)| {
                let (left, right) = (reach.min(x), reach.min(width - 1 - x));
                let across = slope(line[x - left], here, line[x + right], left, right);
                f32x4::new([here, across, slope(above[x], here, below[x], up, down), 0.0])
            }));
        }
        Self { width, height, cells }
    }

    /// The bilinear interpolants of the image and its differences, or `None` where [`bilinear`] gives none.
    #[inline]
    pub fn read(&self, point: [f64; 2]) -> Option<Reading> {
        let (first, tx, ty) = locate(self.width, self.height, point)?;
        let [a, b, c, d] = [0, 1, self.width, self.width + 1].map(|offset| self.cells[first + offset]);
        let (top, bottom) = (a + (b - a) * tx as f32, c + (d - c) * tx as f32);
        let [value, across, down, _] = (top + (bottom - top) * ty as f32).to_array();
        (!value.is_nan()).then_some([value.into(), across.into(), down.into()])
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_simd_samplers_have_the_plain_one_s_values() {
        let image = Image::from_fn(9, 7, |x, y| ((x * x + 3 * y * y) as f32).sin());
        let differences =
            Image::from_fn(9, 7, |x, y| (image.at((x + 1).min(8), y) - image.at(x.max(1) - 1, y)) / 2.0);
        let (xs, ys, sloped) = ([1.25, 6.5, 3.0, -0.1], [0.0, 5.75, 2.5, 3.0], Sloped::new(&image, 1));
        let fast = bilinear_of_four(&image, xs.into(), ys.into()).to_array();
        for lane in 0..3 {
            let point = [xs[lane], ys[lane]].map(f64::from);
            let ([plain, ..], [value, across, _]) =
                (bilinear(&image, point).unwrap(), sloped.read(point).unwrap());
            assert!((f64::from(fast[lane]) - plain).abs() < 1e-6 && (value - plain).abs() < 1e-6);
            assert!((across - bilinear(&differences, point).unwrap()[0]).abs() < 1e-6);
        }
        assert!(fast[3].is_nan() && bilinear(&image, [-0.1, 3.0]).is_none());
    }
}
