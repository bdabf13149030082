//! Blurs with a few fixed taps. They are much quicker than the Gaussian, but spread NaN.

use crate::raster::{Image, or_zero};

/// Blurs by the taps ¼, ½, ¼ along each axis, once for each of `dilations`, which is the distance between taps.
///
/// This is the à trous scheme. A dilation d adds d² / 2 to the variance of the blur. Outside is zero.
pub fn smooth(mut plane: Vec<f32>, width: usize, dilations: &[usize]) -> Vec<f32> {
    let mut other = vec![0.0; plane.len()];
    for &dilation in dilations {
        convolve(&plane, width, [0.25], 0.5, dilation, Outside::Zero, &mut other);
        std::mem::swap(&mut plane, &mut other);
    }
    plane
}

/// Blurs by the five binomial taps, whose standard deviation is one pixel. The edge pixels repeat outside.
pub fn smooth_extended(plane: &[f32], width: usize) -> Vec<f32> {
    let mut blurred = vec![0.0; plane.len()];
    convolve(plane, width, [1.0 / 16.0, 4.0 / 16.0], 6.0 / 16.0, 1, Outside::Nearest, &mut blurred);
    blurred
}

/// Blurs by the seven binomial taps, whose standard deviation is 1.2 pixels. The three outermost pixels are left as
/// they are, so the image must be over six pixels a side.
pub fn smooth_interior(image: &Image) -> Image {
    const REACH: usize = 3;
    let ([width, height], mut blurred) = (image.size(), vec![0.0; image.data().len()]);
    convolve(
        image.data(),
        width,
        [1.0 / 64.0, 6.0 / 64.0, 15.0 / 64.0],
        20.0 / 64.0,
        1,
        Outside::Zero,
        &mut blurred,
    );
    for (y, (row, source)) in
        blurred.chunks_exact_mut(width).zip(image.data().chunks_exact(width)).enumerate()
    {
        let border = if y < REACH || y + REACH >= height { width } else { REACH };
        row[..border].copy_from_slice(&source[..border]);
        row[width - border..].copy_from_slice(&source[width - border..]);
    }
    image.with_data(blurred)
}

/// What lies beyond a plane's edge.
#[derive(Clone, Copy, PartialEq)]
enum Outside {
    Zero,
    Nearest,
}

/// Convolves columns and then rows with a symmetric kernel. `side` has the taps before the `middle` one.
fn convolve<const REACH: usize>(
    plane: &[f32],
    width: usize,
    side: [f32; REACH],
    middle: f32,
    dilation: usize,
    outside: Outside,
    result: &mut [f32],
) {
    let mix = |sums: &mut [f32], pairs: [[&[f32]; 2]; REACH], centre: &[f32]| {
        let (pairs, centre) = (pairs.map(|pair| pair.map(|line| &line[..sums.len()])), &centre[..sums.len()]);
        for x in 0..sums.len() {
            let term = |tap: usize| side[tap] * (pairs[tap][0][x] + pairs[tap][1][x]);
            sums[x] = (1..REACH).fold(term(0), |sum, tap| sum + term(tap)) + middle * centre[x];
        }
    };
    let (height, margin) = (plane.len() / width, REACH * dilation);
    let offsets: [usize; REACH] = std::array::from_fn(|tap| margin - tap * dilation);
    let (zeros, mut line) = (vec![0.0; width], vec![0.0; width + 2 * margin]);
    let row = |y: isize| {
        let nearest = y.clamp(0, height as isize - 1);
        if y == nearest || outside == Outside::Nearest {
            &plane[nearest as usize * width..][..width]
        } else {
            &zeros[..]
        }
    };
    for (y, sums) in (0..).zip(result.chunks_exact_mut(width)) {
        mix(
            &mut line[margin..][..width],
            offsets.map(|by| [row(y - by as isize), row(y + by as isize)]),
            row(y),
        );
        if outside == Outside::Nearest {
            let (first, last) = (line[margin], line[margin + width - 1]);
            line[..margin].fill(first);
            line[margin + width..].fill(last);
        }
        mix(sums, offsets.map(|by| [&line[margin - by..], &line[margin + by..]]), &line[margin..]);
    }
}

/// The sum of each square of `side` × `side` numbers, at the index of its first. `side` is a power of two.
///
/// Squares that cross the right or bottom edge hold nothing of use.
pub fn box_sums(mut plane: Vec<f32>, width: usize, side: usize) -> Vec<f32> {
    let mut other = plane.clone();
    for offset in (0..side.ilog2()).flat_map(|stage| [1 << stage, width << stage]) {
        for ((sum, first), second) in other.iter_mut().zip(&plane).zip(plane.get(offset..).unwrap_or(&[])) {
            *sum = first + second;
        }
        std::mem::swap(&mut plane, &mut other);
    }
    plane
}

/// Gives each pixel with no data the mean of those nearby that have some, out to about seven pixels.
pub fn inpaint(image: &mut Image) {
    /// A mean of less than this share of the kernel would rest on one or two far pixels. A later pass fills it.
    const LEAST_WEIGHT: f32 = 0.05;
    let width = image.width();
    for dilations in [&[1][..], &[1, 1], &[1, 2], &[1, 2]] {
        let sums = smooth(image.data().iter().map(|&pixel| or_zero(pixel)).collect(), width, dilations);
        let weights =
            smooth(image.data().iter().map(|pixel| f32::from(!pixel.is_nan())).collect(), width, dilations);
        for ((pixel, sum), weight) in image.data_mut().iter_mut().zip(sums).zip(weights) {
            *pixel = if pixel.is_nan() && weight > LEAST_WEIGHT { sum / weight } else { *pixel };
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn texture() -> Image {
        Image::from_fn(21, 17, |x, y| ((x * x + 3 * y * y) as f32).sin())
    }

    /// The plain double sum over a kernel whose first tap is `first` pixels before (x, y).
    fn plain(image: &Image, taps: &[f32], first: usize, [x, y]: [usize; 2]) -> f32 {
        let pixel =
            |u: usize, v: usize| if u < image.width() && v < image.height() { image.at(u, v) } else { 0.0 };
        let term = |i: usize, j: usize| {
            taps[i] * taps[j] * pixel((x + i).wrapping_sub(first), (y + j).wrapping_sub(first))
        };
        (0..taps.len() * taps.len()).map(|k| term(k % taps.len(), k / taps.len())).sum()
    }

    #[test]
    fn the_five_taps_add_a_variance_of_one_along_each_axis() {
        let bowl = Image::from_fn(21, 17, |x, y| (x as f32 - 9.0).powi(2) + 3.0 * (y as f32 - 8.0).powi(2));
        assert_eq!(smooth_extended(bowl.data(), 21)[8 * 21 + 9], 4.0);
        assert_eq!(smooth_extended(&[7.0; 6], 1), [7.0; 6]);
    }

    #[test]
    fn each_filter_equals_its_plain_double_sum() {
        let image = texture();
        let (dilated, interior) = (smooth(image.data().to_vec(), 21, &[2]), smooth_interior(&image));
        let boxes = box_sums(image.data().to_vec(), 21, 8);
        let binomial = [1.0, 6.0, 15.0, 20.0, 15.0, 6.0, 1.0].map(|tap| tap / 64.0);
        for (k, (x, y)) in (0..21 * 17).map(|k| (k, (k % 21, k / 21))) {
            assert!((dilated[k] - plain(&image, &[0.25, 0.0, 0.5, 0.0, 0.25], 2, [x, y])).abs() < 1e-5);
            let is_interior = (3..18).contains(&x) && (3..14).contains(&y);
            let expected = if is_interior { plain(&image, &binomial, 3, [x, y]) } else { image.at(x, y) };
            assert!((interior.at(x, y) - expected).abs() < 1e-5);
            assert!(x > 13 || y > 9 || (boxes[k] - plain(&image, &[1.0; 8], 0, [x, y])).abs() < 1e-4);
        }
    }
}
