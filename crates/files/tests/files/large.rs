//! A file of over 4 GiB. It is never held: only the bytes that are not zero are kept.

use descent_lab_files::*;
use descent_lab_imaging::Layout;
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::sync::Arc;

#[derive(Clone, Default)]
struct SparseFile {
    /// Each piece that was written and is not all zero, with its place.
    pieces: Vec<(u64, Arc<[u8]>)>,
    size: u64,
    position: u64,
}

impl Write for SparseFile {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        if bytes.chunks(4096).any(|part| *part != [0; 4096][..part.len()]) {
            self.pieces.push((self.size, bytes.into()));
        }
        self.size += bytes.len() as u64;
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

impl Sink for SparseFile {}

impl Read for SparseFile {
    fn read(&mut self, bytes: &mut [u8]) -> io::Result<usize> {
        let (start, end) = (self.position, self.size.min(self.position + bytes.len() as u64));
        bytes.fill(0);
        for (at, piece) in &self.pieces {
            (start.max(*at)..end.min(at + piece.len() as u64))
                .for_each(|k| bytes[(k - start) as usize] = piece[(k - at) as usize]);
        }
        self.position = end;
        Ok((end - start) as usize)
    }
}

impl Seek for SparseFile {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        self.position = match to {
            SeekFrom::Start(position) => position,
            SeekFrom::End(step) => self.size.saturating_add_signed(step),
            SeekFrom::Current(step) => self.position.saturating_add_signed(step),
        };
        Ok(self.position)
    }
}

#[test]
fn a_stack_of_over_four_gibibytes_is_a_big_tiff_whose_last_page_reads_back() -> Result<()> {
    let layout = Layout { width: 1024, height: 1024, channels: 1 };
    let mut pages = vec![Image::new(layout, vec![0_u32; 1 << 20][..].into())?; 1100];
    let counting: Vec<u32> = (0..1 << 20).collect();
    pages[1099] = Image::new(layout, counting[..].into())?;
    let mut file = SparseFile::default();
    write_images(&pages, &mut file)?;
    assert!(file.size > 1 << 32 && file.pieces[0].1.starts_with(b"II+"));

    let mut saved = ImageFile::open(&Input {
        name: String::new(),
        open: Arc::new(move || Ok(Box::new(file.clone()))),
        allocator: HEAP,
    })?;
    assert_eq!(saved.contents().series[0].axes.0, [(TIME, 1100)]);
    assert!(saved.read(1099, Colours::Colour)?.samples.to_vec::<u32>() == counting);
    Ok(())
}
