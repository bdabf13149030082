//! Cuts an image into tiles that overlap by all that a pixel's label depends on, so that there are no seams.

use crate::{Field, SCALES};
use std::ops::Range;

/// How far from a pixel its features reach. So do those that the context adds.
const FEATURE_REACH: usize = 94;
/// The margin and the side are multiples of the coarsest spacing, so that every tile samples its coarse scales at the
/// same places.
const COARSEST_SPACING: usize = 1 << (SCALES - 1);
/// The longest side of a window. It bounds the memory, at about 250 MB for a colour image.
const LONGEST_WINDOW: usize = 1280;

/// A part of an image. Each pair has the columns and then the rows.
#[derive(Clone, Debug, PartialEq)]
pub struct Tile {
    /// The pixels that this tile labels.
    pub core: [Range<usize>; 2],
    /// The pixels that it looks at.
    pub window: [Range<usize>; 2],
}

/// Tiles whose cores hold each pixel of an image once, for a model with one network or with two.
pub fn tiles(width: usize, height: usize, has_context: bool) -> Vec<Tile> {
    let reach = (1 + usize::from(has_context)) * FEATURE_REACH + Field::REACH;
    let margin = reach.next_multiple_of(COARSEST_SPACING);
    let columns = spans(width, margin);
    let row_of_tiles = |(core, window): (Range<usize>, Range<usize>)| {
        let tile = move |across: &(Range<usize>, Range<usize>)| Tile {
            core: [across.0.clone(), core.clone()],
            window: [across.1.clone(), window.clone()],
        };
        columns.iter().map(tile)
    };
    spans(height, margin).into_iter().flat_map(row_of_tiles).collect()
}

/// The core and the window of each tile along one axis.
fn spans(length: usize, margin: usize) -> Vec<(Range<usize>, Range<usize>)> {
    let (mut spans, mut start) = (Vec::new(), 0);
    while start < length {
        let first = start.saturating_sub(margin);
        let last = length.min(first + LONGEST_WINDOW);
        let end = if last == length { length } else { last - margin };
        spans.push((start..end, first..last));
        start = end;
    }
    spans
}
