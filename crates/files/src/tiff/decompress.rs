//! Decompresses a strip or a tile as a stream, so that no more is unpacked than the image has room for.

use super::directory::Directory;
use super::fax;
use super::tags::compression::*;
use super::tags::{photometric, tag};
use crate::error::OrDamaged;
use crate::input::Reader;
use crate::{Error, Result, jpeg};
use descent_lab_imaging::Layout;
use std::io::{self, BufRead, Cursor, ErrorKind, Read};
use weezl::{BitOrder, decode::Configuration};

/// Decompresses the blocks of one page.
pub struct Decompressor<'a> {
    page: &'a Directory,
    method: u64,
}

impl<'a> Decompressor<'a> {
    /// Refuses a method that it lacks, by name.
    pub fn of(page: &'a Directory) -> Result<Self> {
        let method = page.number(tag::COMPRESSION).unwrap_or(NONE);
        let [bits, bands] =
            [tag::BITS_PER_SAMPLE, tag::SAMPLES_PER_PIXEL].map(|tag| page.number(tag).unwrap_or(1));
        let name = match method {
            JPEG if bits != 8 || !matches!(bands, 1 | 3) => {
                return Err(Error::refused(
                    "a TIFF with JPEG compression is supported only in 8-bit grey and colour",
                ));
            }
            MODIFIED_HUFFMAN..=GROUP_4 if bits != 1 || bands != 1 => return Err(Error::Damaged),
            GROUP_3 if page.number(tag::GROUP_3_OPTIONS).is_some_and(|flags| flags & 1 == 1) => {
                "two-dimensional CCITT Group 3".into()
            }
            NONE..=LZW | JPEG | DEFLATE | OLD_DEFLATE | PACK_BITS | ZSTD => return Ok(Self { page, method }),
            6 => "old JPEG".into(),
            33003..=33005 | 34712 => "JPEG 2000".into(),
            34887 => "LERC".into(),
            34925 => "LZMA".into(),
            50001 => "WebP".into(),
            50002 | 52546 => "JPEG XL".into(),
            _ => format!("number {method}"),
        };
        Err(Error::refused(format!(
            "its TIFF compression ({name}) is not supported; save it with LZW, Deflate or none"
        )))
    }

    /// The bytes of the block at `offset`, whose rows in the image have this `layout`.
    pub fn open<'r>(
        &self,
        reader: &'r mut Reader,
        offset: u64,
        length: Option<u64>,
        layout: Layout,
        row_bytes: usize,
    ) -> Result<Box<dyn Read + 'r>> {
        // Some writers give a wrong length, or none, for a block that is not compressed.
        let length =
            if self.method == NONE { (layout.height * row_bytes) as u64 } else { length.or_damaged()? };
        if !reader.holds(offset, length) {
            return Err(Error::Damaged);
        }
        if self.method == JPEG {
            return Ok(Box::new(Cursor::new(self.read_jpeg(&reader.bytes(offset, length)?, layout)?)));
        }
        let mut packed: Box<dyn BufRead> = match self.page.number(tag::FILL_ORDER) {
            Some(2) => Box::new(Cursor::new(Vec::from_iter(
                reader.bytes(offset, length)?.into_iter().map(u8::reverse_bits),
            ))),
            _ => Box::new(reader.from(offset)?.take(length)),
        };
        Ok(match self.method {
            LZW => Box::new(Lzw::new(packed)?),
            DEFLATE | OLD_DEFLATE => Box::new(flate2::bufread::ZlibDecoder::new(packed)),
            ZSTD => Box::new(Zstd(ruzstd::decoding::StreamingDecoder::new(packed).or_damaged()?)),
            PACK_BITS => Box::new(PackBits { packed, left: 0, repeated: None }),
            MODIFIED_HUFFMAN..=GROUP_4 => {
                let mut bytes = Vec::new();
                packed.read_to_end(&mut bytes)?;
                Box::new(Cursor::new(fax::decode(&bytes, self.method, layout)?))
            }
            _ => packed,
        })
    }

    fn read_jpeg(&self, block: &[u8], layout: Layout) -> Result<Vec<u8>> {
        let is_ycbcr = self.page.number(tag::PHOTOMETRIC) == Some(photometric::YCBCR);
        // The shared tables are a JPEG of their own, so its end marker and the block's start marker are cut out.
        match (self.page.bytes(tag::JPEG_TABLES), block) {
            (Some([tables @ .., _, _]), [_, _, rest @ ..]) => {
                jpeg::read_block(&[tables, rest].concat(), layout, is_ycbcr)
            }
            _ => jpeg::read_block(block, layout, is_ycbcr),
        }
    }
}

struct Lzw<R> {
    packed: R,
    decoder: weezl::decode::Decoder,
}

impl<R: BufRead> Lzw<R> {
    fn new(mut packed: R) -> io::Result<Self> {
        // Files from before TIFF 6 pack the codes with the lowest bit first, and widen them one code later.
        let configuration = match packed.fill_buf()? {
            [0, ..] => Configuration::new(BitOrder::Lsb, 8),
            _ => Configuration::with_tiff_size_switch(BitOrder::Msb, 8),
        };
        Ok(Self { packed, decoder: configuration.with_yield_on_full_buffer(true).build() })
    }
}

impl<R: BufRead> Read for Lzw<R> {
    fn read(&mut self, bytes: &mut [u8]) -> io::Result<usize> {
        loop {
            let step = self.decoder.decode_bytes(self.packed.fill_buf()?, bytes);
            self.packed.consume(step.consumed_in);
            step.status.map_err(|cause| io::Error::new(ErrorKind::InvalidData, cause))?;
            if step.consumed_out > 0 || step.consumed_in == 0 {
                return Ok(step.consumed_out);
            }
        }
    }
}

/// Reports bad data as the other decompressors do.
struct Zstd<R>(R);

impl<R: Read> Read for Zstd<R> {
    fn read(&mut self, bytes: &mut [u8]) -> io::Result<usize> {
        self.0.read(bytes).map_err(|cause| io::Error::new(ErrorKind::InvalidData, cause))
    }
}

/// PackBits is a signed count, and then either that many bytes or one byte to repeat.
struct PackBits<R> {
    packed: R,
    /// The bytes still to come of the present run.
    left: usize,
    repeated: Option<u8>,
}

impl<R: BufRead> Read for PackBits<R> {
    fn read(&mut self, bytes: &mut [u8]) -> io::Result<usize> {
        let mut next = || self.packed.by_ref().bytes().next().unwrap_or(Err(ErrorKind::UnexpectedEof.into()));
        while self.left == 0 {
            (self.left, self.repeated) = match usize::from(next()?) {
                count @ ..128 => (count + 1, None),
                128 => (0, None),
                count => (257 - count, Some(next()?)),
            };
        }
        let length = self.left.min(bytes.len());
        match self.repeated {
            Some(byte) => bytes[..length].fill(byte),
            None => self.packed.read_exact(&mut bytes[..length])?,
        }
        self.left -= length;
        Ok(length)
    }
}
