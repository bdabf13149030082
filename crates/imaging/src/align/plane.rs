//! Quick filters and resampling on planes of numbers, in forms that compile to SIMD.

use crate::geometry::Bend;
use crate::geometry::Matrix;
use crate::raster::Image;
use crate::resampling::spline::four;
use wide::{f32x4, i32x4, i64x2};

/// The sum of each square of `side` × `side` numbers, at the index of its first. `side` is a power of two.
///
/// Squares that cross the right or bottom edge hold nothing of use.
pub fn square_sums(mut plane: Vec<f32>, width: usize, side: usize) -> Vec<f32> {
    let mut other = plane.clone();
    for gap in (0..side.ilog2()).flat_map(|stage| [1 << stage, width << stage]) {
        for ((sum, first), second) in other.iter_mut().zip(&plane).zip(plane.get(gap..).unwrap_or(&[])) {
            *sum = first + second;
        }
        std::mem::swap(&mut plane, &mut other);
    }
    plane
}

/// Blurs by the taps ¼, ½, ¼ along each axis, once for each of `gaps`, which is the distance between taps.
///
/// Outside is zero. A gap g adds g² / 2 to the variance of the blur.
pub fn smooth(mut plane: Vec<f32>, width: usize, gaps: &[usize]) -> Vec<f32> {
    let height = plane.len() / width;
    let (mut other, zeros) = (vec![0.0; plane.len()], vec![0.0; width]);
    let mix = |result: &mut [f32], [before, here, after]: [&[f32]; 3]| {
        for (((mixed, before), here), after) in result.iter_mut().zip(before).zip(here).zip(after) {
            *mixed = 0.25 * (before + after) + 0.5 * here;
        }
    };
    for &gap in gaps {
        let mut line = vec![0.0; width + 2 * gap];
        for (y, result) in other.chunks_exact_mut(width).enumerate() {
            let row = |y: usize| if y < height { &plane[y * width..][..width] } else { &zeros[..] };
            mix(&mut line[gap..], [row(y.wrapping_sub(gap)), row(y), row(y + gap)]);
            mix(result, [&line, &line[gap..], &line[2 * gap..]]);
        }
        std::mem::swap(&mut plane, &mut other);
    }
    plane
}

/// Gives each pixel with no data the mean of those nearby that have some, out to about seven pixels.
pub fn fill_gaps(image: &mut Image) {
    let width = image.width();
    for gaps in [&[1][..], &[1, 1], &[1, 2], &[1, 2]] {
        let sums = smooth(image.data().iter().map(|&shade| or_zero(shade)).collect(), width, gaps);
        let weights =
            smooth(image.data().iter().map(|shade| f32::from(!shade.is_nan())).collect(), width, gaps);
        for ((shade, sum), weight) in image.data_mut().iter_mut().zip(sums).zip(weights) {
            *shade = if shade.is_nan() && weight > 0.05 { sum / weight } else { *shade };
        }
    }
}

/// `term` of each pair of numbers.
pub fn combine(a: &[f32], b: &[f32], term: impl Fn(f32, f32) -> f32) -> Vec<f32> {
    a.iter().zip(b).map(|(&a, &b)| term(a, b)).collect()
}

/// The number, or 0 in place of NaN.
#[inline]
pub fn or_zero(number: f32) -> f32 {
    if number.is_nan() { 0.0 } else { number }
}

/// The larger of two numbers that are not NaN. `f32::max` is a slow call in WebAssembly.
#[inline]
pub fn larger(a: f32, b: f32) -> f32 {
    if a > b { a } else { b }
}

/// The bilinear interpolant at four points. It is NaN outside the image, which is at least 2 × 2.
#[inline(always)]
pub fn interpolate(image: &Image, x: f32x4, y: f32x4) -> f32x4 {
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

/// The image of `size` whose pixel p is `image` at `outer`(q + `bend`(q)), where q = `inner`(p).
///
/// `inner` only scales and shifts.
pub fn resample(
    image: &Image,
    size: [usize; 2],
    inner: &Matrix,
    bend: Option<&Bend>,
    outer: &Matrix,
) -> Image {
    let ([width, height], [[step, _, left], ..]) = (size, inner.0);
    let mut result = Image::from_fn(width, height, |_, _| f32::NAN);
    if image.width().min(image.height()) < 2 {
        return result;
    }
    let rows = outer.0.map(|row| row.map(|entry| f32x4::splat(entry as f32)));
    let columns: Vec<f64> = (0..width.next_multiple_of(4)).map(|x| left + step * x as f64).collect();
    let mut xs: Vec<f32> = columns.iter().map(|&x| x as f32).collect();
    let (mut ys, mut line) = (xs.clone(), xs.clone());
    for (row, shades) in result.data_mut().chunks_exact_mut(width).enumerate() {
        let y = inner.apply([0.0, row as f64])[1];
        ys.fill(y as f32);
        if let Some(shift) = bend.map(|bend| bend.along_row(y)) {
            for (k, &x) in columns.iter().enumerate() {
                let [dx, dy] = shift(x);
                (xs[k], ys[k]) = ((x + dx) as f32, (y + dy) as f32);
            }
        }
        for (k, lanes) in line.chunks_exact_mut(4).enumerate() {
            let (x, y) = (four(&xs, 4 * k), four(&ys, 4 * k));
            let term = |row: usize| rows[row][0] * x + rows[row][1] * y + rows[row][2];
            // A point behind the horizon is divided by zero, and so lands outside.
            let scale = f32x4::ONE / term(2).fast_max(f32x4::ZERO);
            lanes.copy_from_slice(interpolate(image, term(0) * scale, term(1) * scale).as_array());
        }
        shades.copy_from_slice(&line[..width]);
    }
    result
}

/// The value below which this `share` of `values` lies. It is NaN if there are none.
pub fn quantile(mut values: Vec<f64>, share: f64) -> f64 {
    values.sort_unstable_by(f64::total_cmp);
    quantile_of_sorted(&values, share)
}

/// The same, for values that are in rising order.
pub fn quantile_of_sorted(values: &[f64], share: f64) -> f64 {
    values.get(((values.len() as f64 - 1.0) * share).round() as usize).copied().unwrap_or(f64::NAN)
}

/// The items in falling order of their scores. Ties keep their order, and NaN is left out.
pub fn best_first<T: Copy>(scored: Vec<(f64, T)>) -> impl Iterator<Item = T> {
    let mut kept: Vec<_> = scored.into_iter().filter(|(score, _)| !score.is_nan()).collect();
    kept.sort_by(|a, b| b.0.total_cmp(&a.0));
    kept.into_iter().map(|(_, item)| item)
}
