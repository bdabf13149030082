//! Cuts an image into tiles that overlap by all that a pixel's label depends on, so that there are no seams.

use std::ops::Range;

/// The features reach 94 pixels, the context 92 further, and the field 3 further. The margin and the side are
/// multiples of the coarsest spacing, 16, so that every tile samples its coarse scales at the same places.
const MARGIN: usize = 192;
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

/// Tiles whose cores hold each pixel of an image once.
pub fn tiles(width: usize, height: usize) -> Vec<Tile> {
    let columns = spans(width);
    let row_of_tiles = |(core, window): (Range<usize>, Range<usize>)| {
        let tile = move |across: &(Range<usize>, Range<usize>)| Tile {
            core: [across.0.clone(), core.clone()],
            window: [across.1.clone(), window.clone()],
        };
        columns.iter().map(tile)
    };
    spans(height).into_iter().flat_map(row_of_tiles).collect()
}

/// The core and the window of each tile along one axis.
fn spans(length: usize) -> Vec<(Range<usize>, Range<usize>)> {
    let (mut spans, mut start) = (Vec::new(), 0);
    while start < length {
        let first = start.saturating_sub(MARGIN);
        let last = length.min(first + LONGEST_WINDOW);
        let end = if last == length { length } else { last - MARGIN };
        spans.push((start..end, first..last));
        start = end;
    }
    spans
}
