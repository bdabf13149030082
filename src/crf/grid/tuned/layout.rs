//! Where each pixel stands among the kernel's vectors.
//!
//! The image is cut into bands of four rows, and each row of a band lags one column behind the row
//! above. A *cell* is four pixels on a diagonal, one a lane:
//!
//! ```text
//! lane 0   0 1 2 3 4 . . .
//! lane 1   . 0 1 2 3 4 . .      the numbers are columns, and dots are padding
//! lane 2   . . 0 1 2 3 4 .
//! lane 3   . . . 0 1 2 3 4
//! ```
//!
//! No two pixels of a cell are neighbours, and each comes after the pixels on its left and above it.
//! So a sweep over cells sends the very messages of a sweep over pixels in row-major order, and finds
//! the same fixed point when there are several. The bands lie end to end, between two runs of padding.

use super::lanes::Lanes;
use std::ops::Range;

/// The cells of an image of one size.
#[derive(Clone, Copy)]
pub struct CellLayout {
    pub width: usize,
    pub height: usize,
}

impl CellLayout {
    /// The cells that hold pixels.
    pub fn cells(self) -> Range<usize> {
        self.width..self.width + self.height.div_ceil(4) * (self.width + 3)
    }

    /// The count of cells, padding included.
    pub fn len(self) -> usize {
        self.cells().end + self.width
    }

    /// Each row's pixels, with the cell of its first pixel and its lane.
    pub fn rows(self) -> impl Iterator<Item = (Range<usize>, usize, usize)> {
        let Self { width, height } = self;
        (0..height).map(move |y| (y * width..(y + 1) * width, width + y / 4 * (width + 3) + y % 4, y % 4))
    }

    /// The `value` of each pixel, which is asked for in row-major order. Padding is 0.
    pub fn packed<L: Lanes>(self, mut value: impl FnMut(usize) -> f64) -> Vec<L> {
        let mut cells = vec![[0.0; 4]; self.len()];
        for (row, first, lane) in self.rows() {
            cells[first..].iter_mut().zip(row).for_each(|(cell, pixel)| cell[lane] = value(pixel));
        }
        cells.into_iter().map(L::of).collect()
    }

    /// The cells, diagonal by diagonal. Those of one diagonal do not wait on each other's results.
    pub fn order(self) -> Vec<u32> {
        let (bands, length) = (self.height.div_ceil(4), self.width + 3);
        let mut order = Vec::with_capacity(self.cells().len());
        for diagonal in 0..length + 4 * (bands - 1) {
            let crossed = (diagonal + 4).saturating_sub(length) / 4..bands.min(diagonal / 4 + 1);
            order.extend(crossed.map(|band| (self.width + band * length + diagonal - 4 * band) as u32));
        }
        order
    }

    /// What `get` gives at the pixels above those of a cell.
    #[inline(always)]
    pub fn above<L: Lanes>(self, cell: usize, get: impl Fn(usize) -> L) -> L {
        get(cell - 1).shift_down(get(cell - self.width))
    }

    /// What `get` gives at the pixels below those of a cell.
    #[inline(always)]
    pub fn below<L: Lanes>(self, cell: usize, get: impl Fn(usize) -> L) -> L {
        get(cell + 1).shift_up(get(cell + self.width))
    }

    /// What `get` gives at the far ends of a cell's edges: on the right, and below.
    #[inline(always)]
    pub fn onward<L: Lanes>(self, cell: usize, get: impl Fn(usize) -> L) -> [L; 2] {
        [get(cell + 1), self.below(cell, get)]
    }
}
