//! The cubic convolution kernel (Keys 1981).

use multiversion::multiversion;
use wide::f32x4;

/// Keys's kernel with a = −½, the one choice that is exact on quadratics. It is for distances up to 2.
#[inline]
pub fn cubic_kernel(distance: f32x4) -> f32x4 {
    let t = distance.abs();
    t.simd_lt(f32x4::ONE).select(inner(t), outer(t))
}

/// The kernel's weights for four points, each `t` past its second pixel. Each vector holds one tap of all four.
#[inline]
pub fn cubic_weights(t: f32x4) -> [f32x4; 4] {
    [outer(t + 1.0), inner(t), inner(1.0 - t), outer(2.0 - t)]
}

/// The kernel's weights for a point that is at `place`. The first is for the pixel at ⌊`place`⌋ − 1.
pub fn cubic_weights_at(place: f64) -> [f32; 4] {
    cubic_weights(f32x4::splat((place - place.floor()) as f32)).map(|tap| tap.as_array()[0])
}

/// Sets each sum from four values, `stride` apart.
#[multiversion(targets = "simd")]
pub fn weigh_four(values: &[f32], stride: usize, weights: [f32; 4], sums: &mut [f32]) {
    let tap = |index: usize| &values[index * stride..][..sums.len()];
    let (a, b, c, d) = (tap(0), tap(1), tap(2), tap(3));
    for at in 0..sums.len() {
        sums[at] = a[at] * weights[0] + b[at] * weights[1] + c[at] * weights[2] + d[at] * weights[3];
    }
}

#[inline]
fn inner(t: f32x4) -> f32x4 {
    (t * 1.5 - 2.5) * t * t + 1.0
}

#[inline]
fn outer(t: f32x4) -> f32x4 {
    (t - 2.0) * (t - 2.0) * (0.5 - t * 0.5)
}
