//! Arithmetic on planes, which are an image's numbers row by row, in forms that compile to SIMD. NaN means no data.

use multiversion::multiversion;
use wide::f32x4;

/// Four numbers from index `start` on.
#[inline]
pub fn four(numbers: &[f32], start: usize) -> f32x4 {
    // From an array of four numbers, the compiler would load them one by one.
    bytemuck::pod_read_unaligned(bytemuck::cast_slice(&numbers[start..start + 4]))
}

/// A loop works on this many numbers side by side. They fill the widest vector register, and the count is the same on
/// every processor, so that all round alike.
pub const LANES: usize = 16;

/// The sum of each of the `terms` over some planes of one length. It takes the vector instructions of its caller.
#[inline(always)]
pub fn sum_terms<const PLANES: usize, const TERMS: usize>(
    planes: [&[f32]; PLANES],
    terms: impl Fn([f32; PLANES]) -> [f32; TERMS],
) -> [f64; TERMS] {
    /// Each lane sums this many terms in single precision. Those sums are added in double.
    const RUN: usize = 64;
    let count = planes[0].len() / LANES;
    let chunks = planes.map(|plane| &plane.as_chunks::<LANES>().0[..count]);
    let mut totals = [0.0; TERMS];
    for first in (0..count).step_by(RUN) {
        let mut sums = [[0.0; LANES]; TERMS];
        #[allow(clippy::needless_range_loop, reason = "it indexes each of the planes")]
        for chunk in first..count.min(first + RUN) {
            for lane in 0..LANES {
                let terms = terms(std::array::from_fn(|plane| chunks[plane][chunk][lane]));
                sums.iter_mut().zip(terms).for_each(|(sum, term)| sum[lane] += term);
            }
        }
        totals.iter_mut().zip(sums).for_each(|(total, sum)| *total += f64::from(sum.iter().sum::<f32>()));
    }
    for at in count * LANES..planes[0].len() {
        let terms = terms(planes.map(|plane| plane[at]));
        totals.iter_mut().zip(terms).for_each(|(total, term)| *total += f64::from(term));
    }
    totals
}

/// The `terms` if `is_kept`, and otherwise zeros. It has no branch.
#[inline(always)]
pub fn kept_if<const N: usize>(is_kept: bool, mut terms: [f32; N]) -> [f32; N] {
    let mask = if is_kept { u32::MAX } else { 0 };
    terms.iter_mut().for_each(|term| *term = f32::from_bits(term.to_bits() & mask));
    terms
}

/// Whether all the numbers are finite.
#[multiversion(targets = "simd")]
pub fn are_finite(numbers: &[f32]) -> bool {
    numbers.iter().fold(true, |all, number| all & is_known(*number))
}

/// Whether a number is finite. Unlike `is_finite`, this is one comparison with every set of vector instructions.
#[inline(always)]
pub fn is_known(number: f32) -> bool {
    number.abs() < f32::INFINITY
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
