//! Puts a page's strips or tiles together into interleaved samples, with no regard to what they mean.

use super::decompress::Decompressor;
use super::directory::{Directory, Encoding};
use super::tags::{compression, sample_format, tag};
use crate::error::OrDamaged;
use crate::image::{MOST_BANDS, checked_layout};
use crate::input::Reader;
use crate::samples::{Allocator, PIECE_BYTES};
use crate::{Error, Image, Result, SampleType, Samples, bits};
use descent_lab_imaging::Layout;
use std::io::Read;

const MOST_BLOCKS: u64 = 1 << 18;
const MOST_PAGE_BYTES: u64 = 1 << 30;
/// The predictors store each sample, or each byte of a float, less the one in the pixel before it.
const DIFFERENCES: u64 = 2;
const FLOAT_DIFFERENCES: u64 = 3;

/// The bytes of a page's pixels, if they are not compressed.
pub fn unpacked_length(page: &Directory) -> Option<u64> {
    if page.number(tag::COMPRESSION).is_some_and(|method| method != compression::NONE) {
        return None;
    }
    let [bands, bits] =
        [tag::SAMPLES_PER_PIXEL, tag::BITS_PER_SAMPLE].map(|tag| page.number(tag).unwrap_or(1));
    page.number(tag::WIDTH)?
        .checked_mul(bands)?
        .checked_mul(bits)?
        .div_ceil(8)
        .checked_mul(page.number(tag::HEIGHT)?)
}

/// A page's samples. Those in a block that the file leaves out are `missing`.
pub fn read_samples(
    reader: &mut Reader,
    page: &Directory,
    encoding: Encoding,
    missing: f64,
    allocator: Allocator,
) -> Result<Image> {
    let (numbers, decompressor) = (Numbers::of(page, encoding)?, Decompressor::of(page)?);
    let Grid { layout, block, planes, across, down } = Grid::of(page, numbers.bits)?;
    let [offsets, lengths] = page.blocks();
    if offsets.len() < planes * down * across {
        return Err(Error::Damaged);
    }
    // Separate planes are first read one under another.
    let mut samples = Samples::zeros(numbers.sample_type, layout.row_length() * layout.height, allocator)?;
    let (row_bytes, size) =
        ((block.row_length() * numbers.bits as usize).div_ceil(8), numbers.sample_type.size());
    let (mut band, mut decoded) = (Vec::new(), Vec::new());
    for (index, &offset) in offsets.iter().enumerate().take(planes * down * across) {
        let [left, top] = [index % across * block.width, index / across % down * block.height];
        let (columns, rows) = (block.width.min(layout.width - left), block.height.min(layout.height - top));
        let start = |y: usize| {
            ((index / (across * down) * layout.height + top + y) * layout.width + left) * block.channels
        };
        let length = lengths.get(index).copied();
        if offset == 0 && length.unwrap_or(0) == 0 {
            let row = vec![missing; columns * block.channels];
            (0..rows).for_each(|y| samples.write(start(y), &row));
            continue;
        }
        let mut bytes =
            decompressor.open(reader, offset, length, Layout { height: rows, ..block }, row_bytes)?;
        let at_once = PIECE_BYTES.div_ceil(row_bytes);
        for y in (0..rows).step_by(at_once) {
            band.resize(at_once.min(rows - y) * row_bytes, 0);
            bytes.read_exact(&mut band)?;
            let band = numbers.decode(&mut band, block, &mut decoded)?;
            if block.width == layout.width {
                samples.write_bytes(start(y), band);
                continue;
            }
            for (y, row) in (y..).zip(band.chunks_exact(block.row_length() * size)) {
                samples.write_bytes(start(y), &row[..columns * block.channels * size]);
            }
        }
    }
    let image = Image::new(layout, samples)?;
    let image = if planes > 1 { interleaved(&image)? } else { image };
    if numbers.bits == 64 && numbers.format != sample_format::FLOAT { narrowed(image) } else { Ok(image) }
}

fn interleaved(planes: &Image) -> Result<Image> {
    let (Layout { width, height, channels }, size) = (planes.layout, planes.sample_type().size());
    let mut image = planes.blank(planes.layout, planes.sample_type())?;
    let [mut apart, mut together] = [0; 2].map(|_| vec![0; width * channels * size]);
    let places: Vec<usize> = (0..width * channels).map(|at| at % channels * width + at / channels).collect();
    for y in 0..height {
        for (plane, row) in apart.chunks_exact_mut(width * size).enumerate() {
            planes.samples.read_bytes((plane * height + y) * width, row);
        }
        crate::orientation::gather(&apart, places.iter().copied(), size, &mut together);
        image.samples.write_bytes(y * width * channels, &together);
    }
    Ok(image)
}

/// NumPy saves labels with 64 bits, though they nearly always fit in 32.
fn narrowed(image: Image) -> Result<Image> {
    let ([least, most], [low, high]) = (SampleType::Int32.range(), image.samples.ranges(1)[0]);
    if low < least || high > most {
        return Ok(image);
    }
    let copy = |_, row: &[f64], made: &mut [f64]| made.copy_from_slice(row);
    Ok(Image { bit_depth: 32, ..image.map_rows(image.layout.channels, SampleType::Int32, copy)? })
}

/// How a page is cut into blocks. A strip is a tile as wide as the page.
struct Grid {
    layout: Layout,
    /// A block of a file with separate planes has one channel.
    block: Layout,
    planes: usize,
    across: usize,
    down: usize,
}

impl Grid {
    fn of(page: &Directory, bits: u32) -> Result<Self> {
        let [width, height] = [page.count(tag::WIDTH).or_damaged()?, page.count(tag::HEIGHT).or_damaged()?];
        let channels = page.count(tag::SAMPLES_PER_PIXEL).unwrap_or(1);
        let layout = checked_layout(width, height, channels)?;
        if page.number(tag::IMAGE_DEPTH) > Some(1) {
            return Err(Error::refused("its tiles are 3-D; save it with a page for each slice"));
        }
        let planes = if page.number(tag::PLANAR_CONFIGURATION) == Some(2) { channels } else { 1 };
        let strip =
            page.count(tag::ROWS_PER_STRIP).filter(|&rows| rows > 0).map_or(height, |rows| rows.min(height));
        let block = checked_layout(
            page.count(tag::TILE_WIDTH).unwrap_or(width),
            page.count(tag::TILE_HEIGHT).unwrap_or(strip),
            channels / planes,
        )?;
        let [across, down] = [width.div_ceil(block.width), height.div_ceil(block.height)];
        let product = |factors: &[usize]| {
            factors.iter().fold(1_u64, |product, &one| product.saturating_mul(one as u64))
        };
        let blocks = product(&[planes, across, down]);
        let bytes = product(&[across, block.width, down, block.height, channels, bits.div_ceil(8) as usize]);
        if blocks > MOST_BLOCKS || bytes > MOST_PAGE_BYTES || channels > MOST_BANDS {
            return Err(Error::refused(format!(
                "it is too large: {channels} bands in {blocks} blocks of {bytes} bytes in all, \
                 over the limit of {MOST_BANDS} bands, {MOST_BLOCKS} blocks and {MOST_PAGE_BYTES} bytes"
            )));
        }
        Ok(Self { layout, block, planes, across, down })
    }
}

/// How a page's samples are written, and the type that holds them exactly.
struct Numbers {
    bits: u32,
    format: u64,
    predictor: u64,
    is_big_endian: bool,
    sample_type: SampleType,
}

impl Numbers {
    fn of(page: &Directory, encoding: Encoding) -> Result<Self> {
        use SampleType::*;
        use sample_format::{FLOAT, SIGNED, UNDEFINED, UNSIGNED};
        if [tag::BITS_PER_SAMPLE, tag::SAMPLE_FORMAT]
            .iter()
            .any(|&tag| page.list(tag).windows(2).any(|two| two[0] != two[1]))
        {
            return Err(Error::refused("its bands are of different number types, which is not supported"));
        }
        let bits = page.number(tag::BITS_PER_SAMPLE).unwrap_or(1);
        let format =
            page.number(tag::SAMPLE_FORMAT).filter(|&format| format != UNDEFINED).unwrap_or(UNSIGNED);
        let sample_type = match (format, bits) {
            (UNDEFINED.., _) => return Err(Error::refused("it holds complex numbers; save their magnitude")),
            (_, 64) => Float64,
            (FLOAT, 16 | 32) => Float32,
            // GDAL and libtiff order the three bytes of a 24-bit sample differently, and the file does not say which wrote it.
            (FLOAT, _) | (_, 0 | 24 | 33..) => {
                return Err(Error::refused(format!(
                    "its samples of {bits} bits are not supported; save it with 16 or 32"
                )));
            }
            (SIGNED, ..=8) => Int8,
            (SIGNED, ..=16) => Int16,
            (SIGNED, _) => Int32,
            (_, ..=8) => Uint8,
            (_, ..=16) => Uint16,
            _ => Uint32,
        };
        let predictor = page.number(tag::PREDICTOR).unwrap_or(1);
        if predictor > FLOAT_DIFFERENCES || (predictor > 1 && !bits.is_multiple_of(8)) {
            return Err(Error::refused(format!(
                "its TIFF predictor ({predictor}, on {bits} bits) is not supported"
            )));
        }
        Ok(Self { bits: bits as u32, format, predictor, is_big_endian: encoding.is_big_endian, sample_type })
    }

    /// Some rows of a block as the bytes of numbers of its type. They are made in place where they can be, or else in `spare`.
    fn decode<'a>(&self, rows: &'a mut [u8], block: Layout, spare: &'a mut Vec<u8>) -> Result<&'a [u8]> {
        let (count, size) = (block.row_length(), self.bits as usize / 8);
        spare.clear();
        if !self.bits.is_multiple_of(8) {
            let unused = if self.format == sample_format::SIGNED { 32 - self.bits } else { 0 };
            let packed = rows.chunks_exact((count * self.bits as usize).div_ceil(8));
            for row in packed {
                let values =
                    bits::unpack(row, self.bits).take(count).map(|value| (value << unused) as i32 >> unused);
                match self.sample_type.size() {
                    1 => spare.extend(values.map(|value| value as u8)),
                    2 => values.for_each(|value| spare.extend((value as u16).to_le_bytes())),
                    _ => values.for_each(|value| spare.extend(value.to_le_bytes())),
                }
            }
            return Ok(spare);
        }
        for row in rows.chunks_exact_mut(count * size) {
            match size {
                1 => self.restore::<1>(row, block.channels),
                2 => self.restore::<2>(row, block.channels),
                4 => self.restore::<4>(row, block.channels),
                _ => self.restore::<8>(row, block.channels),
            }
        }
        match (self.format == sample_format::FLOAT, size) {
            (true, 2) => spare.extend(
                rows.as_chunks().0.iter().flat_map(|&half| from_half(u16::from_le_bytes(half)).to_le_bytes()),
            ),
            (false, 8) => {
                for &long in rows.as_chunks().0 {
                    let value = if self.format == sample_format::SIGNED {
                        i64::from_le_bytes(long) as f64
                    } else {
                        u64::from_le_bytes(long) as f64
                    };
                    if value.abs() >= 2_f64.powi(53) {
                        return Err(Error::refused(
                            "it holds 64-bit integers over 2^53, which would not stay exact; save it with 32 bits",
                        ));
                    }
                    spare.extend(value.to_le_bytes());
                }
            }
            _ => return Ok(rows),
        }
        Ok(spare)
    }

    /// Makes a row's words of `SIZE` bytes little-endian, and undoes the predictor.
    fn restore<const SIZE: usize>(&self, row: &mut [u8], channels: usize) {
        if self.predictor == FLOAT_DIFFERENCES {
            accumulate::<1>(row.as_chunks_mut().0, channels);
            // The highest bytes of all the samples come first.
            let planes = row.to_vec();
            for (byte, plane) in planes.chunks_exact(row.len() / SIZE).rev().enumerate() {
                row.as_chunks_mut::<SIZE>()
                    .0
                    .iter_mut()
                    .zip(plane)
                    .for_each(|(word, &value)| word[byte] = value);
            }
            return;
        }
        let words = row.as_chunks_mut::<SIZE>().0;
        if self.is_big_endian {
            words.iter_mut().for_each(|word| word.reverse());
        }
        if self.predictor == DIFFERENCES {
            accumulate(words, channels);
        }
    }
}

/// Undoes differences. The sums wrap round.
fn accumulate<const SIZE: usize>(words: &mut [[u8; SIZE]], channels: usize) {
    for channel in 0..channels {
        let mut sum = 0_u64;
        for word in words[channel..].iter_mut().step_by(channels) {
            let mut wide = [0; 8];
            wide[..SIZE].copy_from_slice(word);
            sum = sum.wrapping_add(u64::from_le_bytes(wide));
            word.copy_from_slice(&sum.to_le_bytes()[..SIZE]);
        }
    }
}

/// A float of 16 bits has a sign, 5 bits of exponent and 10 of fraction.
fn from_half(word: u16) -> f32 {
    let (exponent, fraction) = (i32::from(word >> 10 & 31), f32::from(word & 1023) / 1024.0);
    let size = match exponent {
        0 => fraction / 16384.0,
        31 if fraction == 0.0 => f32::INFINITY,
        31 => f32::NAN,
        _ => (1.0 + fraction) * (1 << exponent) as f32 / 32768.0,
    };
    if word >> 15 == 0 { size } else { -size }
}
