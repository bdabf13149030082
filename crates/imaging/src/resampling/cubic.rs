//! The cubic convolution kernel (Keys 1981).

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

#[inline]
fn inner(t: f32x4) -> f32x4 {
    (t * 1.5 - 2.5) * t * t + 1.0
}

#[inline]
fn outer(t: f32x4) -> f32x4 {
    (t - 2.0) * (t - 2.0) * (0.5 - t * 0.5)
}
