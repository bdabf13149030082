//! Which items a batch holds, for every problem that is a mean over items.

use crate::optim::Batch;
use crate::random::{Purpose, generator, permuted};
use rand::RngExt;
use rand::seq::SliceRandom;
use std::collections::BTreeMap;

/// Turns a [`Batch`] into the indices of items. The same seed and batch always give the same items.
///
/// ```
/// use descent_lab::{optim::Batch, race::ItemSampler};
///
/// let sampler = ItemSampler::new(1, 10);
/// let [small, large] = [2, 5].map(|size| sampler.items(Batch::Draw { number: 7, size }));
/// assert_eq!(small, large[..2], "a larger batch holds the smaller one");
/// ```
#[derive(Clone, Debug)]
pub struct ItemSampler {
    seed: u64,
    /// The order in which a growing batch takes the items.
    shuffle: Vec<usize>,
}

impl ItemSampler {
    /// A sampler of `count` items, which must be at least 1.
    pub fn new(seed: u64, count: usize) -> Self {
        let mut shuffle: Vec<_> = (0..count).collect();
        shuffle.shuffle(&mut generator(seed, Purpose::Shuffle, 0));
        Self { seed, shuffle }
    }

    /// The items of a batch. None comes twice.
    pub fn items(&self, batch: Batch) -> Vec<usize> {
        let count = self.shuffle.len();
        match batch {
            Batch::Draw { number, size } if size < count => self.draw(number, size.max(1)),
            Batch::Epoch { taken, size, shuffled } => {
                let (pass, first) = (taken / count as u64, (taken % count as u64) as usize);
                let key = generator(self.seed, Purpose::Shuffle, pass + 1).random();
                let places = first..count.min(first + size);
                places.map(|place| if shuffled { permuted(key, count, place) } else { place }).collect()
            }
            Batch::Range { start, end } => {
                self.shuffle.get(start..end.min(count)).unwrap_or_default().to_vec()
            }
            Batch::Draw { .. } | Batch::All => (0..count).collect(),
        }
    }

    /// How many items a batch holds, and at least 1.
    pub fn cost(&self, batch: Batch) -> u64 {
        let count = self.shuffle.len();
        let items = match batch {
            Batch::Draw { size, .. } | Batch::Epoch { size, .. } => size,
            Batch::Range { start, end } => end.min(count).saturating_sub(start),
            Batch::All => count,
        };
        items.clamp(1, count) as u64
    }

    /// The start of a Fisher-Yates shuffle. Only the places that were swapped are stored, so the time
    /// does not grow with the count of items.
    fn draw(&self, number: u64, size: usize) -> Vec<usize> {
        let (mut random, mut swapped) = (generator(self.seed, Purpose::Batch, number), BTreeMap::new());
        let next = |place: usize| {
            let other = random.random_range(place as u32..self.shuffle.len() as u32) as usize;
            let displaced = swapped.get(&place).copied().unwrap_or(place);
            swapped.insert(other, displaced).unwrap_or(other)
        };
        (0..size).map(next).collect()
    }
}
