//! Keeps the features of windows that will be needed again: by the next stage of training, or after the next stroke.

use crate::Features;
use std::sync::{Mutex, MutexGuard, PoisonError};

/// It holds at most this many numbers: 160 MB, which suits four colour images of 512 × 512 pixels.
const MOST_NUMBERS: usize = 40 << 20;

struct Entry {
    channels: Vec<Vec<f32>>,
    features: Features,
    /// The last round in which it was asked for.
    round: u64,
}

impl Entry {
    fn footprint(&self) -> usize {
        self.features.footprint() + self.channels.len() * self.channels[0].len()
    }
}

/// Features by their channels, so that it can never give those of another image or exposure.
#[derive(Default)]
pub struct FeatureCache(Mutex<Contents>);

#[derive(Default)]
struct Contents {
    entries: Vec<Entry>,
    round: u64,
}

impl FeatureCache {
    fn contents(&self) -> MutexGuard<'_, Contents> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Lets what is kept so far make way for new windows. Within one round nothing does, since a pass over more windows
    /// than there is room for would drop each just before it is needed again.
    pub fn begin_round(&self) {
        self.contents().round += 1;
    }

    /// What [`Features::new`] gives.
    pub fn features(&self, channels: Vec<Vec<f32>>, width: usize) -> Features {
        let Contents { entries, round } = &mut *self.contents();
        let is_wanted = |entry: &&mut Entry| entry.features.width == width && entry.channels == channels;
        if let Some(entry) = entries.iter_mut().find(is_wanted) {
            entry.round = *round;
            return entry.features.clone();
        }
        let features = Features::new(channels.clone(), width);
        entries.push(Entry { channels, features: features.clone(), round: *round });
        while entries.iter().map(Entry::footprint).sum::<usize>() > MOST_NUMBERS {
            // Of those that are equally old, the last to come goes.
            let oldest = (0..entries.len()).rev().min_by_key(|&at| entries[at].round);
            entries.remove(oldest.unwrap_or(0));
        }
        features
    }
}
