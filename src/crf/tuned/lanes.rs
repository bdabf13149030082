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

macro_rules! lanes {
    ($vector:ident, $float:ident) => {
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

        impl Odds for $vector {
            type Real = Self;
            const EVEN: Self = $vector::ONE;

            #[inline(always)]
            fn from_log(log: Self) -> Self {
                log.exp()
            }
            #[inline(always)]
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

lanes!(f32x4, f32);
lanes!(f64x4, f64);

/// Odds held as logarithms. Sums are slow, but nothing overflows, however large the weights.
#[derive(Clone, Copy)]
pub struct Log(f32x4);

/// exp(−this) is lost beside 1 in single precision.
const NEGLIGIBLE: f32x4 = f32x4::new([17.0; 4]);

impl Add for Log {
    type Output = Self;
    fn add(self, other: Self) -> Self {
        let (top, gap) = (self.0.fast_max(other.0), (self.0 - other.0).abs());
        if !NEGLIGIBLE.any_above(gap) {
            return Self(top);
        }
        Self(top + (f32x4::ONE + (-gap.fast_min(NEGLIGIBLE)).exp()).ln())
    }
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
        self.0.fast_max(f32x4::splat(-80.0)).fast_min(f32x4::ZERO).exp()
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
