//! The public SIMD kernels, against plain weighted means that follow their definitions.

use descent_lab_imaging::{Image, Interpolation, Level, Pyramid, Warp, blur};

fn texture() -> Image {
    Image::from_fn(61, 47, |x, y| ((x * x + 3 * y * y) as f32).sin())
}

/// The mean of the pixels that have data, each weighted by a `kernel` of its offset from `place` along each axis.
fn weighted_mean(image: &Image, place: [f64; 2], kernel: impl Fn(f64, usize) -> f64) -> f32 {
    let (mut sum, mut total) = (0.0, 0.0);
    for (k, &pixel) in image.data().iter().enumerate().filter(|(_, pixel)| !pixel.is_nan()) {
        let weight = kernel((k % image.width()) as f64 - place[0], 0)
            * kernel((k / image.width()) as f64 - place[1], 1);
        (sum, total) = (sum + weight * f64::from(pixel), total + weight);
    }
    (sum / total) as f32
}

/// Keys's cubic convolution kernel with a = −½.
fn keys(offset: f64) -> f64 {
    match offset.abs() {
        t @ ..1.0 => 1.5 * t.powi(3) - 2.5 * t.powi(2) + 1.0,
        t @ ..2.0 => -0.5 * t.powi(3) + 2.5 * t.powi(2) - 4.0 * t + 2.0,
        _ => 0.0,
    }
}

#[test]
fn the_gaussian_blur_is_the_mean_of_what_has_data() {
    let mut holed = texture();
    holed.data_mut()[5 * 61 + 8] = f32::NAN;
    let gaussian =
        |offset: f64, _| if offset.abs() <= 5.0 { (-0.5 * (offset / 1.5).powi(2)).exp() } else { 0.0 };
    for image in [texture(), holed] {
        let fast = blur(&image, 1.5);
        for [x, y] in [[0, 0], [7, 5], [30, 20], [59, 3], [60, 46]] {
            assert!((fast.at(x, y) - weighted_mean(&image, [x as f64, y as f64], gaussian)).abs() < 1e-5);
        }
    }
}

#[test]
fn a_pyramid_reduces_by_the_cubic_spline_and_by_binomial_taps() {
    let levels = Pyramid::new(Level { image: texture(), step: 1.0 }).levels;
    let spline = |t: f64, _| (2.0 - t.abs()).max(0.0).powi(3) - 4.0 * (1.0 - t.abs()).max(0.0).powi(3);
    let binomial = |t: f64, _| [3.0, 1.0].get(t.abs() as usize).copied().unwrap_or(0.0);
    for [x, y] in [[1, 1], [8, 5], [27, 20]] {
        let place = |step: f64| [x, y].map(|at| (at as f64 + 0.5) * step - 0.5);
        assert!((levels[1].image.at(x, y) - weighted_mean(&texture(), place(1.5), spline)).abs() < 1e-5);
        assert!((levels[2].image.at(x, y) - weighted_mean(&texture(), place(2.0), binomial)).abs() < 1e-5);
    }
}

#[test]
fn a_cubic_warp_is_keys_s_kernel_and_widens_it_along_an_axis_that_shrinks() {
    let image = texture();
    for scales in [[0.8, 0.9], [1.3, 0.9], [0.9, 1.7], [2.6, 2.2], [3.7, 1.2]] {
        let matrix = [[scales[0], 0.0, 8.3], [0.0, scales[1], 6.6], [0.0, 0.0, 1.0]];
        let fast =
            Warp { interpolation: Interpolation::Cubic, ..Warp::new(&image, &matrix, [11, 9]) }.samples();
        for (k, fast) in fast.into_iter().enumerate() {
            let place = [scales[0] * (k % 11) as f64 + 8.3, scales[1] * (k / 11) as f64 + 6.6];
            let plain = weighted_mean(&image, place, |offset, axis| keys(offset / scales[axis].max(1.0)));
            assert!((fast - plain).abs() < 1e-4, "{fast} and {plain} at {scales:?}");
        }
    }
}
