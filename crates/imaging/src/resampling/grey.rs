//! Quick resampling of a grey image that is held whole, for the inner loops of alignment.

use super::bilinear::bilinear_of_four;
use super::{Interpolation, Warp, shifted};
use crate::geometry::{Bend, Matrix};
use crate::raster::{Image, four};
use wide::f32x4;

/// The image of `size` whose pixel p is `image` at `matrix`(p), by cubic interpolation.
pub fn resample_cubic(image: &Image, size: [usize; 2], matrix: &Matrix) -> Image {
    if let Some(shift) = matrix.as_shift() {
        return shifted(image, shift, size);
    }
    let warp = Warp { interpolation: Interpolation::Cubic, ..Warp::new(image, &matrix.0, size) };
    Image::new(size[0], size[1], warp.samples()).expect("a warp has the size that it was given")
}

/// The image of `size` whose pixel p is `image` at `outer`(q + `bend`(q)), where q = `inner`(p).
///
/// It interpolates bilinearly, and is NaN outside `image`. `inner` may only scale and shift.
pub fn resample_linear(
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
    let xs: Vec<f32> = columns.iter().map(|&x| x as f32).collect();
    let [mut across, mut down, mut line] = [0; 3].map(|_| vec![0.0; xs.len()]);
    let shifts = bend.map(|bend| [0, 1].map(|axis| bend.at_columns(axis, &columns)));
    for (row, pixels) in result.data_mut().chunks_exact_mut(width).enumerate() {
        let y = inner.apply([0.0, row as f64])[1];
        if let Some([shift_across, shift_down]) = &shifts {
            shift_across(y, &mut across);
            shift_down(y, &mut down);
        }
        for (k, lanes) in line.chunks_exact_mut(4).enumerate() {
            let (x, y) = (four(&xs, 4 * k) + four(&across, 4 * k), four(&down, 4 * k) + y as f32);
            let term = |row: usize| rows[row][0] * x + rows[row][1] * y + rows[row][2];
            // A point behind the horizon is divided by zero, and so lands outside.
            let scale = f32x4::ONE / term(2).fast_max(f32x4::ZERO);
            lanes.copy_from_slice(bilinear_of_four(image, term(0) * scale, term(1) * scale).as_array());
        }
        pixels.copy_from_slice(&line[..width]);
    }
    result
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::geometry::Transform;
    use crate::resampling::bilinear;

    #[test]
    fn linear_resampling_equals_the_plain_sampler_at_each_place() {
        let image = Image::from_fn(31, 27, |x, y| ((x * x + 3 * y * y) as f32).sin());
        let mut bend = Bend::flat([31, 27], 10.0);
        (0..).zip(&mut bend.shifts).for_each(|(k, shift)| *shift = f64::from(k).sin_cos().into());
        let (inner, matrix) =
            (Matrix::zoom(1.5), Matrix([[0.9, 0.2, -1.3], [-0.1, 1.1, 2.2], [0.002, -0.001, 1.0]]));
        let fast = resample_linear(&image, [19, 18], &inner, Some(&bend), &matrix);
        let transform = Transform { matrix, bend: Some(bend) };
        for (x, y) in (0..19 * 18).map(|k| (k % 19, k / 19)) {
            match bilinear(&image, transform.map(inner.apply([x as f64, y as f64]))) {
                Some([plain, ..]) => assert!((f64::from(fast.at(x, y)) - plain).abs() < 1e-4),
                None => assert!(fast.at(x, y).is_nan()),
            }
        }
    }
}
