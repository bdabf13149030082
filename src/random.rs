//! Randomness as a pure function of a seed, a purpose and a draw number.
//!
//! No generator outlives one draw, so a result cannot depend on how steps are grouped, on which
//! racer asks first, or on the worker that runs it.

use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};

/// The generator. It is a named algorithm, so its stream stays the same in every release.
pub type Generator = Xoshiro256PlusPlus;

/// What a stream of numbers is for. Saved experiments depend on these values.
#[derive(Clone, Copy, Debug)]
pub enum Purpose {
    /// The content of synthetic images.
    Scene = 1,
    /// Noise added to images.
    Noise = 2,
    /// The sample behind one gradient.
    Batch = 3,
    /// The order of a data set, or a fixed subset of it.
    Shuffle = 4,
    /// Gibbs sampling.
    Chain = 5,
    /// The numbers that an update rule draws for itself.
    Rule = 6,
    /// The direction of a profile.
    Direction = 7,
}

/// The generator for draw `number` of one purpose.
pub fn generator(seed: u64, purpose: Purpose, number: u64) -> Generator {
    Generator::seed_from_u64(scramble(scramble(seed) ^ purpose as u64) ^ scramble(!number))
}

/// A standard normal number.
#[inline]
pub fn normal(generator: &mut Generator) -> f64 {
    generator.sample(rand_distr::StandardNormal)
}

/// The item at `place` in the shuffle of `count` items that `key` stands for. Nothing is stored, so racers
/// that are in different passes over the data need no list each.
///
/// A Feistel network permutes a range that holds the items, and is applied until it lands on one.
pub fn permuted(key: u64, count: usize, place: usize) -> usize {
    /// With fewer rounds, or halves of fewer bits, some orders are clearly likelier than others.
    const ROUNDS: u64 = 6;
    const LEAST_BITS: u32 = 4;
    let bits = count.next_power_of_two().ilog2().div_ceil(2).max(LEAST_BITS);
    let (mask, mut at) = ((1 << bits) - 1, place as u64);
    loop {
        let mix = |(high, low): (u64, u64), round| (low, high ^ (scramble(key ^ (round << 32) ^ low) & mask));
        let (high, low) = (0..ROUNDS).fold((at >> bits, at & mask), mix);
        at = high << bits | low;
        if at < count as u64 {
            return at as usize;
        }
    }
}

/// A seed from the system, short enough to read out.
pub fn fresh_seed() -> crate::Result<u64> {
    let bits = getrandom::u32().map_err(|_| crate::Error::refused("no random source here: give a seed"))?;
    Ok(u64::from(bits % 1_000_000_000))
}

/// The SplitMix64 finalizer: neighbouring inputs give unrelated outputs.
fn scramble(mut z: u64) -> u64 {
    z = (z ^ (z >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    z = (z ^ (z >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
    z ^ (z >> 31)
}
