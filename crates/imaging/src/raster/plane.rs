//! Arithmetic on planes, which are an image's numbers row by row, in forms that compile to SIMD. NaN means no data.

use wide::f32x4;

/// Four numbers from index `start` on.
#[inline]
pub fn four(numbers: &[f32], start: usize) -> f32x4 {
    // From an array of four numbers, the compiler would load them one by one.
    bytemuck::pod_read_unaligned(bytemuck::cast_slice(&numbers[start..start + 4]))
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

/// `value`, unless `pixel` has no data. Multiplying by zero keeps NaN, and needs no branch.
#[inline]
pub fn where_known(value: f32, pixel: f32) -> f32 {
    value + 0.0 * pixel
}

/// The count of the numbers that are not NaN.
pub fn count_known(plane: &[f32]) -> f32 {
    plane.iter().filter(|value| !value.is_nan()).count() as f32
}

/// The sum of the products at the places where both planes have data.
pub fn sum_of_products(a: &[f32], b: &[f32]) -> f32 {
    a.iter().zip(b).map(|(a, b)| or_zero(a * b)).sum()
}
