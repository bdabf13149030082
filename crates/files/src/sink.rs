//! Where a file's bytes go.

use crate::Samples;
use crate::samples::PIECE_BYTES;
use std::fs::File;
use std::io::{self, BufWriter, Write};

/// A file that is being written. Any other [`Write`] becomes one in a [`BufWriter`].
pub trait Sink: Write {
    /// Writes the bytes of some numbers. A host that knows its own [`Store`](crate::Store) can spare the copy.
    fn write_samples(&mut self, samples: &Samples) -> io::Result<()> {
        let mut piece = vec![0; PIECE_BYTES.min(samples.byte_length())];
        (0..samples.byte_length()).step_by(PIECE_BYTES).try_for_each(|start| {
            piece.truncate(samples.byte_length() - start);
            samples.store().read(start, &mut piece);
            self.write_all(&piece)
        })
    }
}

impl Sink for Vec<u8> {}

impl Sink for File {}

impl<W: Write> Sink for BufWriter<W> {}
