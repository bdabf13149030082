//! Scenes that can be drawn under any motion, and the error of a motion that was found.

use descent_lab_imaging::Image;
use descent_lab_imaging::geometry::{Matrix, Motion, Point};

pub const SIZE: [usize; 2] = [200, 160];

/// A number from −1 to 1 that depends only on its arguments (the SplitMix64 finalizer).
pub fn uniform(seed: u64, [x, y]: [i64; 2]) -> f64 {
    let mut z = (seed << 44) ^ ((x as u64 & 0x3f_ffff) << 22) ^ (y as u64 & 0x3f_ffff);
    z = z.wrapping_add(0x9e37_79b9_7f4a_7c15);
    z = (z ^ (z >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    z = (z ^ (z >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
    (z ^ (z >> 31)) as f64 / 2_f64.powi(63) - 1.0
}

/// Smooth random hills of four sizes, with a standard deviation of about 1.
pub fn hills(seed: u64) -> impl Fn(Point) -> f64 + Copy {
    move |point| {
        let octave = |octave: u64| {
            let place = point.map(|coordinate| coordinate / (4.3 * 2.1_f64.powi(octave as i32)));
            let [left, top] = place.map(|coordinate| coordinate.floor() as i64);
            let [across, down] = place.map(|t| t - t.floor()).map(|t| t * t * (3.0 - 2.0 * t));
            let height = |x, y| uniform(4 * seed + octave, [x, y]);
            let row = |y| height(left, y) * (1.0 - across) + height(left + 1, y) * across;
            row(top) * (1.0 - down) + row(top + 1) * down
        };
        (0..4).map(octave).sum()
    }
}

pub fn draw(shade: impl Fn(Point) -> f64) -> Image {
    Image::from_fn(SIZE[0], SIZE[1], |x, y| shade([x as f64, y as f64]) as f32)
}

/// The moving image of a pair whose fixed image is `scene` itself, and whose true motion is `truth`.
pub fn moved(scene: impl Fn(Point) -> f64, truth: &Matrix) -> Image {
    let back = truth.inverse().unwrap();
    draw(|point| scene(back.apply(point)))
}

/// `image` plus white noise of this standard deviation. The same seed gives the same noise.
pub fn noisy(image: &Image, deviation: f64, seed: u64) -> Image {
    Image::from_fn(image.width(), image.height(), |x, y| {
        image.at(x, y) + (deviation * 3_f64.sqrt() * uniform(1000 + seed, [x as i64, y as i64])) as f32
    })
}

/// The motion about the image's centre that has these first parameters of [`Motion`].
pub fn motion(params: &[f64]) -> Matrix {
    let centre = SIZE.map(|length| (length - 1) as f64 / 2.0);
    Motion::new(params.iter().copied()).between(centre, centre)
}

/// The mean distance between where two mappings send the middle of the image.
pub fn error(found: impl Fn(Point) -> Point, truth: impl Fn(Point) -> Point) -> f64 {
    let miss = |k: usize| {
        let point = [40.0 + 30.0 * (k % 5) as f64, 30.0 + 25.0 * (k / 5) as f64];
        let ([x, y], [u, v]) = (found(point), truth(point));
        (x - u).hypot(y - v)
    };
    (0..25).map(miss).sum::<f64>() / 25.0
}

/// The error of an answer, which must be aligned.
#[track_caller]
pub fn error_of(found: &descent_lab_imaging::align::Alignment, truth: &Matrix) -> f64 {
    assert_eq!(found.reason, None);
    error(|point| found.transform().unwrap().map(point), |point| truth.apply(point))
}
