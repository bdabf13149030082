//! The arithmetic of the kernel: four pixels at once, in three ranges of magnitude.

use std::ops::{Add, Div, Mul, Sub};
use wide::{f32x4, f64x4};

/// Four real numbers, one from each of four rows.
pub trait Lanes:
    Copy + Add<Output = Self> + Sub<Output = Self> + Mul<Output = Self> + Div<Output = Self>
{
    const ZERO: Self;
    const ONE: Self;
    fn of(values: [f64; 4]) -> Self;
    fn values(self) -> [f64; 4];
    fn abs(self) -> Self;
    fn max(self, other: Self) -> Self;
    /// 1 where the two are equal, and 0 elsewhere.
    fn equals(self, other: Self) -> Self;
    /// 1 where this is at least `other`, and 0 elsewhere.
    fn at_least(self, other: Self) -> Self;
    fn any_above(self, other: Self) -> bool;
    /// Each lane takes the one before it, and the first takes the last of `previous`.
    fn shift_down(self, previous: Self) -> Self;
    /// Each lane takes the one after it, and the last takes the first of `next`.
    fn shift_up(self, next: Self) -> Self;

    fn all(value: f64) -> Self {
        Self::of([value; 4])
    }
}

/// Four positive numbers, such as odds, held as themselves or as their logarithms.
pub trait Odds: Copy + Add<Output = Self> + Mul<Output = Self> + Div<Output = Self> {
    type Real: Lanes;
    /// Odds of 1.
    const EVEN: Self;
    fn from_log(log: Self::Real) -> Self;
    fn log(self) -> Self::Real;
    fn linear(self) -> Self::Real;
    /// How it is held, which rises with the odds.
    fn raw(self) -> Self::Real;
    fn from_raw(raw: Self::Real) -> Self;
    /// Positive where the logarithm has moved from `old` by more than `tolerance`.
    fn excess_change(self, old: Self, tolerance: Self::Real) -> Self::Real;
}

/// Odds held as themselves.
pub trait Plain: Lanes + Odds<Real = Self> {
    fn sqrt(self) -> Self;
    fn lane(&self, lane: usize) -> f64;
}

macro_rules! lanes {
    ($vector:ident, $float:ident, $exp:path) => {
        impl Lanes for $vector {
            const ZERO: Self = $vector::ZERO;
            const ONE: Self = $vector::ONE;

            #[inline(always)]
            fn of(values: [f64; 4]) -> Self {
                Self::new(values.map(|value| value as $float))
            }
            #[inline(always)]
            fn values(self) -> [f64; 4] {
                self.to_array().map(f64::from)
            }
            #[inline(always)]
            fn abs(self) -> Self {
                $vector::abs(self)
            }
            #[inline(always)]
            fn max(self, other: Self) -> Self {
                self.fast_max(other)
            }
            #[inline(always)]
            fn equals(self, other: Self) -> Self {
                self.simd_eq(other) & $vector::ONE
            }
            #[inline(always)]
            fn at_least(self, other: Self) -> Self {
                self.simd_ge(other) & $vector::ONE
            }
            #[inline(always)]
            fn any_above(self, other: Self) -> bool {
                self.simd_gt(other).any()
            }
            #[inline(always)]
            fn shift_down(self, previous: Self) -> Self {
                let ([a, b, c, _], [.., last]) = (self.to_array(), previous.to_array());
                Self::new([last, a, b, c])
            }
            #[inline(always)]
            fn shift_up(self, next: Self) -> Self {
                let ([_, b, c, d], [first, ..]) = (self.to_array(), next.to_array());
                Self::new([b, c, d, first])
            }
        }

        impl Plain for $vector {
            #[inline(always)]
            fn sqrt(self) -> Self {
                $vector::sqrt(self)
            }
            #[inline(always)]
            fn lane(&self, lane: usize) -> f64 {
                f64::from(self.as_array()[lane])
            }
        }

        impl Odds for $vector {
            type Real = Self;
            const EVEN: Self = $vector::ONE;

            #[inline(always)]
            fn from_log(log: Self) -> Self {
                $exp(log)
            }
            #[inline(never)]
            fn log(self) -> Self {
                self.ln()
            }
            #[inline(always)]
            fn linear(self) -> Self {
                self
            }
            #[inline(always)]
            fn raw(self) -> Self {
                self
            }
            #[inline(always)]
            fn from_raw(raw: Self) -> Self {
                raw
            }
            #[inline(always)]
            fn excess_change(self, old: Self, tolerance: Self) -> Self {
                (self - old).abs() - tolerance * old
            }
        }
    };
}

lanes!(f32x4, f32, exp_in_range);
lanes!(f64x4, f64, f64x4::exp);

/// exp of numbers within ±87. The library's spends most of its time on cases that cannot arise here.
#[inline(always)]
fn exp_in_range(x: f32x4) -> f32x4 {
    // Adding 1.5 · 2²³ rounds to a whole number n, and leaves n + 127 in the lowest bits.
    let rounder = f32x4::splat(12_582_912.0 + 127.0);
    let shifted = x * f32x4::LOG2_E + rounder;
    let (n, two_to_n) = (shifted - rounder, f32x4::from_bits(shifted.to_bits() << 23));
    // ln 2 in two parts, of which the first times n is exact.
    let r = x - n * f32x4::splat(355.0 / 512.0) + n * f32x4::splat(2.121_944_4e-4);
    let term = |factorial: f32, next: f32| f32x4::splat(1.0 / factorial) + r * f32x4::splat(1.0 / next);
    let square = r * r;
    let tail = term(2.0, 6.0) + square * (term(24.0, 120.0) + square * term(720.0, 5040.0));
    (f32x4::ONE + (r + square * tail)) * two_to_n
}

/// Odds held as logarithms. Sums are slow, but nothing overflows, however large the weights.
#[derive(Clone, Copy)]
pub struct Log(f32x4);

/// exp(−this) is lost beside 1 in single precision.
const NEGLIGIBLE: f32x4 = f32x4::new([17.0; 4]);

impl Add for Log {
    type Output = Self;
    fn add(self, other: Self) -> Self {
        let (top, gap) = (self.0.fast_max(other.0), (self.0 - other.0).abs());
        Self(if NEGLIGIBLE.any_above(gap) { top + smaller_share(gap) } else { top })
    }
}

/// What the smaller of two odds adds to the logarithm of the larger.
#[inline(never)]
fn smaller_share(gap: f32x4) -> f32x4 {
    (f32x4::ONE + exp_in_range(-gap.fast_min(NEGLIGIBLE))).ln()
}

#[expect(clippy::suspicious_arithmetic_impl, reason = "a product is a sum of logarithms")]
impl Mul for Log {
    type Output = Self;
    fn mul(self, other: Self) -> Self {
        Self(self.0 + other.0)
    }
}

#[expect(clippy::suspicious_arithmetic_impl, reason = "a quotient is a difference of logarithms")]
impl Div for Log {
    type Output = Self;
    fn div(self, other: Self) -> Self {
        Self(self.0 - other.0)
    }
}

impl Odds for Log {
    type Real = f32x4;
    const EVEN: Self = Self(f32x4::ZERO);

    fn from_log(log: f32x4) -> Self {
        Self(log)
    }
    fn log(self) -> f32x4 {
        self.0
    }
    /// Only probabilities are asked for, so a logarithm above 0 is rounding.
    fn linear(self) -> f32x4 {
        exp_in_range(self.0.fast_max(f32x4::splat(-80.0)).fast_min(f32x4::ZERO))
    }
    fn raw(self) -> f32x4 {
        self.0
    }
    fn from_raw(raw: f32x4) -> Self {
        Self(raw)
    }
    fn excess_change(self, old: Self, tolerance: f32x4) -> f32x4 {
        (self.0 - old.0).abs() - tolerance - f32x4::splat(1e-6) * old.0.abs()
    }
}
