//! The data that a rule asks a problem about, and what it is told.

/// The data that a rule wants a gradient from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Batch {
    /// A random draw. The same number gives the same sample, to every racer.
    Draw {
        /// Which draw.
        number: u64,
        /// How many items or samples it holds.
        size: usize,
    },
    /// The next items of a series of passes over the data. Each pass takes every item once.
    Epoch {
        /// How many items were taken before these, in all passes.
        taken: u64,
        /// How many items it holds. They all belong to one pass.
        size: usize,
        /// Whether each pass has a random order of its own. Otherwise the items come as they are stored.
        shuffled: bool,
    },
    /// A stretch of one fixed shuffle of the items.
    Range {
        /// The first place in the shuffle.
        start: usize,
        /// The place after the last.
        end: usize,
    },
    /// The whole objective.
    All,
}

/// What a problem says of a point and a batch.
#[derive(Clone, Debug, Default)]
pub struct Answer {
    /// The batch's mean value, if the objective has one.
    pub value: Option<f64>,
    /// The batch's mean gradient.
    pub gradient: Vec<f64>,
    /// The items that the batch held, if the objective is a sum over items.
    pub items: Vec<usize>,
}

impl Answer {
    /// An answer that is yet to be filled in: no value, no items, and a gradient of zeros.
    pub fn blank(dimension: usize) -> Self {
        Self { gradient: vec![0.0; dimension], ..Self::default() }
    }
}
