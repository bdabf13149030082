//! An image's numbers, in their own type, wherever the host keeps them.
//!
//! WebAssembly memory never shrinks, so in a browser the numbers stay in JavaScript's arrays. All code here therefore
//! reaches them a run at a time, through a [`Store`].

use crate::{Error, Result};
use bytemuck::{Pod, cast_slice, cast_slice_mut};
use multiversion::multiversion;
use serde::{Deserialize, Serialize};
use std::any::Any;
use std::sync::Arc;

/// The most numbers in an image that is made here: 2 GiB of 32-bit floats.
const MOST_SAMPLES: usize = 1 << 29;
/// Long runs are copied in pieces of about this many bytes, which fit in a processor's cache.
pub(crate) const PIECE_BYTES: usize = 1 << 18;

/// The type of an image's numbers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[allow(missing_docs, reason = "the names are those of JavaScript's typed arrays")]
pub enum SampleType {
    Uint8,
    Uint16,
    Uint32,
    Int8,
    Int16,
    Int32,
    Float32,
    Float64,
}

/// Evaluates `$body` with `$T` as the Rust type of a [`SampleType`].
macro_rules! with_type {
    ($kind:expr, $T:ident => $body:expr) => {
        with_type!($kind, $T, $body, Uint8 u8, Uint16 u16, Uint32 u32, Int8 i8, Int16 i16, Int32 i32, Float32 f32, Float64 f64)
    };
    ($kind:expr, $T:ident, $body:expr, $($variant:ident $type:ty),*) => {
        match $kind {
            $(SampleType::$variant => {
                type $T = $type;
                $body
            })*
        }
    };
}

/// A Rust type that a [`SampleType`] names.
pub trait Sample: Pod + PartialOrd {
    /// Its name.
    const TYPE: SampleType;
    /// The number, which is exact for every type.
    fn to_f64(self) -> f64;
    /// Converts as `as` does: a fraction is cut off, and a number out of range stops at the end of that.
    fn from_sample<T: Sample>(value: T) -> Self;
}

macro_rules! samples {
    ($($variant:ident $type:ty),*) => {$(
        impl Sample for $type {
            const TYPE: SampleType = SampleType::$variant;

            #[inline]
            fn to_f64(self) -> f64 {
                self.into()
            }

            #[inline]
            fn from_sample<T: Sample>(value: T) -> Self {
                // A 32-bit float that is widened first would halve the width of the vector instructions.
                if T::TYPE == SampleType::Float32 { bytemuck::cast::<T, f32>(value) as Self } else { value.to_f64() as Self }
            }
        }
    )*};
}
samples!(Uint8 u8, Uint16 u16, Uint32 u32, Int8 i8, Int16 i16, Int32 i32, Float32 f32, Float64 f64);

impl SampleType {
    /// The bytes in one number.
    pub fn size(self) -> usize {
        with_type!(self, T => size_of::<T>())
    }

    /// Whether it holds fractions, and NaN.
    pub fn is_float(self) -> bool {
        matches!(self, Self::Float32 | Self::Float64)
    }

    /// Whether it holds only whole numbers from 0 up.
    pub fn is_unsigned(self) -> bool {
        matches!(self, Self::Uint8 | Self::Uint16 | Self::Uint32)
    }

    /// Whether some of its numbers would be rounded in a 32-bit float.
    pub(crate) fn is_wide(self) -> bool {
        matches!(self, Self::Uint32 | Self::Int32 | Self::Float64)
    }

    /// Its least and its greatest number, which for floats are infinite.
    pub fn range(self) -> [f64; 2] {
        with_type!(self, T => [f64::NEG_INFINITY, f64::INFINITY].map(|end| T::from_sample(end).to_f64()))
    }

    /// A type that holds the numbers of both exactly.
    pub fn holding(self, other: Self) -> Self {
        use SampleType::*;
        match (self, other) {
            _ if self == other => self,
            (Uint8 | Uint16, Uint8 | Uint16) => Uint16,
            _ if self.is_wide() || other.is_wide() => Float64,
            _ => Float32,
        }
    }
}

/// Bytes that the host keeps. Numbers in them are little-endian, as on every machine that this runs on.
pub trait Store: Any + Send + Sync {
    /// Fills `bytes` from the byte `start` on.
    fn read(&self, start: usize, bytes: &mut [u8]);
    /// Overwrites the bytes from `start` on.
    fn write(&mut self, start: usize, bytes: &[u8]);
}

impl Store for Vec<u8> {
    fn read(&self, start: usize, bytes: &mut [u8]) {
        bytes.copy_from_slice(&self[start..][..bytes.len()]);
    }

    fn write(&mut self, start: usize, bytes: &[u8]) {
        self[start..][..bytes.len()].copy_from_slice(bytes);
    }
}

/// Makes a store of so many zero bytes.
pub type Allocator = fn(usize) -> Result<Arc<dyn Store>>;

/// The allocator of a native program, whose stores are vectors.
pub const HEAP: Allocator = |bytes| Ok(Arc::new(vec![0_u8; bytes]));

/// A list of numbers of one type. A clone shares them.
#[derive(Clone)]
pub struct Samples {
    sample_type: SampleType,
    length: usize,
    store: Arc<dyn Store>,
    /// Makes the stores of the images that are derived from this one.
    allocator: Allocator,
}

impl<T: Sample> From<&[T]> for Samples {
    fn from(numbers: &[T]) -> Self {
        Self::in_store(T::TYPE, numbers.len(), Arc::new(cast_slice::<T, u8>(numbers).to_vec()), HEAP)
    }
}

impl Samples {
    /// The `length` numbers that are in `store` already.
    pub fn in_store(
        sample_type: SampleType,
        length: usize,
        store: Arc<dyn Store>,
        allocator: Allocator,
    ) -> Self {
        Self { sample_type, length, store, allocator }
    }

    /// `length` zeros. Fails if they are too many, or if there is no memory for them.
    pub(crate) fn zeros(sample_type: SampleType, length: usize, allocator: Allocator) -> Result<Self> {
        let bytes = length.checked_mul(sample_type.size()).filter(|_| length <= MOST_SAMPLES);
        let too_many = || Error::refused(format!("the result is over the limit of {MOST_SAMPLES} numbers"));
        Ok(Self::in_store(sample_type, length, allocator(bytes.ok_or_else(too_many)?)?, allocator))
    }

    /// The type of the numbers.
    pub fn sample_type(&self) -> SampleType {
        self.sample_type
    }

    /// The count of bytes in all.
    pub fn byte_length(&self) -> usize {
        self.length * self.sample_type.size()
    }

    /// Where the numbers are.
    pub fn store(&self) -> &dyn Store {
        &*self.store
    }

    pub(crate) fn allocator(&self) -> Allocator {
        self.allocator
    }

    /// The same bytes, as numbers of another type.
    pub(crate) fn reinterpreted(&self, sample_type: SampleType) -> Self {
        Self { sample_type, length: self.byte_length() / sample_type.size(), ..self.clone() }
    }

    /// All the numbers, converted.
    pub fn to_vec<T: Sample>(&self) -> Vec<T> {
        let mut numbers = vec![T::zeroed(); self.length];
        self.read(0, &mut numbers);
        numbers
    }

    /// Fills `numbers` from the index `start` on, and converts them as [`Sample::from_sample`] does.
    pub fn read<T: Sample>(&self, start: usize, numbers: &mut [T]) {
        if T::TYPE == self.sample_type {
            return self.store.read(start * size_of::<T>(), cast_slice_mut(numbers));
        }
        with_type!(self.sample_type, Own => {
            let mut own = vec![Own::default(); numbers.len()];
            self.store.read(start * size_of::<Own>(), cast_slice_mut(&mut own));
            convert(&own, numbers);
        })
    }

    /// Overwrites the numbers from the index `start` on.
    pub(crate) fn write<T: Sample>(&mut self, start: usize, numbers: &[T]) {
        if T::TYPE == self.sample_type {
            return self.write_bytes(start, cast_slice(numbers));
        }
        with_type!(self.sample_type, Own => {
            let mut own = vec![Own::default(); numbers.len()];
            convert(numbers, &mut own);
            self.write_bytes(start, cast_slice(&own));
        })
    }

    /// [`Self::read`] for the bytes of numbers of its own type.
    pub(crate) fn read_bytes(&self, start: usize, bytes: &mut [u8]) {
        self.store.read(start * self.sample_type.size(), bytes);
    }

    /// [`Self::write`] for the bytes of numbers of its own type.
    pub(crate) fn write_bytes(&mut self, start: usize, bytes: &[u8]) {
        let store = Arc::get_mut(&mut self.store).expect("numbers are written before they are shared");
        store.write(start * self.sample_type.size(), bytes);
    }

    /// The least and the greatest number in each of `channels` interleaved channels. NaN is passed over.
    pub(crate) fn ranges(&self, channels: usize) -> Vec<[f64; 2]> {
        with_type!(self.sample_type, T => self.ranges_of::<T>(channels))
    }

    fn ranges_of<T: Sample>(&self, channels: usize) -> Vec<[f64; 2]> {
        /// The ends are kept for this many pixels side by side, which lets the loop use vector instructions.
        const LANES: usize = 64;
        let lanes = LANES * channels;
        let [mut least, mut most] =
            [f64::INFINITY, f64::NEG_INFINITY].map(|end| vec![T::from_sample(end); lanes]);
        let mut piece =
            vec![T::zeroed(); (PIECE_BYTES / size_of::<T>()).min(self.length).next_multiple_of(lanes)];
        for start in (0..self.length).step_by(piece.len().max(1)) {
            piece.truncate(self.length - start);
            self.read(start, &mut piece);
            widen_ranges(&piece, &mut least, &mut most);
        }
        let ends =
            |all: &[T], channel| all[channel..].iter().step_by(channels).map(|end| end.to_f64()).collect();
        let extreme = |ends: Vec<f64>, pick: fn(f64, f64) -> f64| ends.into_iter().fold(f64::NAN, pick);
        (0..channels)
            .map(|k| [extreme(ends(&least, k), f64::min), extreme(ends(&most, k), f64::max)])
            .collect()
    }
}

/// [`Sample::from_sample`] for each number.
fn convert<From: Sample, To: Sample>(numbers: &[From], converted: &mut [To]) {
    match (From::TYPE, To::TYPE) {
        (SampleType::Float32, SampleType::Uint8 | SampleType::Uint16 | SampleType::Int16) => {
            narrow(cast_slice(numbers), converted)
        }
        _ => converted.iter_mut().zip(numbers).for_each(|(made, &number)| *made = To::from_sample(number)),
    }
}

/// [`convert`] from floats to whole numbers of at most 16 bits. The compiler would cast those one at a time.
#[multiversion(targets = "simd")]
fn narrow<To: Sample>(numbers: &[f32], converted: &mut [To]) {
    /// A small whole number that is added to 1.5 × 2²³ stands in the low bits of the sum, in two's complement.
    const SHIFTER: f32 = 12_582_912.0;
    let [least, most] = To::TYPE.range().map(|end| end as f32);
    for (made, &number) in converted.iter_mut().zip(numbers) {
        let kept = if number.is_nan() { 0.0 } else { number.clamp(least, most) };
        *made = bytemuck::pod_read_unaligned(&(kept.trunc() + SHIFTER).to_le_bytes()[..size_of::<To>()]);
    }
}

/// Widens the ends of each lane to hold the `numbers`, which are dealt out to the lanes in turn.
#[multiversion(targets = "simd")]
fn widen_ranges<T: Sample>(numbers: &[T], least: &mut [T], most: &mut [T]) {
    for run in numbers.chunks(least.len()) {
        for ((least, most), &value) in least.iter_mut().zip(&mut *most).zip(run) {
            *least = if value < *least { value } else { *least };
            *most = if value > *most { value } else { *most };
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn floats_are_narrowed_as_a_cast_does_it() {
        let odd = [f32::NAN, f32::INFINITY, f32::NEG_INFINITY, -0.0];
        let numbers: Vec<f32> = (-100_000..100_000).map(|step| step as f32 * 0.7).chain(odd).collect();
        let samples = Samples::from(&numbers[..]);
        assert!(samples.to_vec::<u8>().into_iter().eq(numbers.iter().map(|&number| number as u8)));
        assert!(samples.to_vec::<u16>().into_iter().eq(numbers.iter().map(|&number| number as u16)));
        assert!(samples.to_vec::<i16>().into_iter().eq(numbers.iter().map(|&number| number as i16)));
    }
}
