//! Writes a PNG as a stream of rows.

use super::{NO_DATA, swap_pairs};
use crate::samples::PIECE_BYTES;
use crate::{Error, Image, Metadata, Result, SampleType, bits};
use png::{BitDepth, ColorType, DeflateCompression, Info, PixelDimensions, Unit, chunk::ChunkType};
use std::borrow::Cow;
use std::io::Write;

/// From this many bytes, 8-bit samples are compressed by a fixed code. That suits photographs, and is several times as fast.
const LARGE: usize = 1 << 23;
/// Deflate's usual level, and a quicker one. That is for large images, and for 16 bits, whose low byte is mostly noise.
const LEVELS: [u8; 2] = [6, 2];

impl From<png::EncodingError> for Error {
    fn from(error: png::EncodingError) -> Self {
        match error {
            png::EncodingError::IoError(error) => Self::Io(error),
            error => Self::refused(error),
        }
    }
}

/// Writes an image as `to_stored` gives it, with 8 or 16 unsigned bits in up to four channels.
pub fn write(image: &Image, sink: &mut dyn Write) -> Result<()> {
    let is_deep = image.sample_type() == SampleType::Uint16;
    let few_bits = bits::fitting(image);
    let mut info = header(image);
    info.bit_depth = few_bits.and_then(|bits| BitDepth::from_u8(bits as u8)).unwrap_or(info.bit_depth);
    let mut encoder = png::Encoder::with_info(sink, info)?;
    let is_large = image.samples.byte_length() >= LARGE;
    encoder.set_deflate_compression(match is_large && !is_deep && image.metadata.palette.is_none() {
        true => DeflateCompression::FdeflateUltraFast,
        false => DeflateCompression::Level(LEVELS[usize::from(is_deep || is_large)]),
    });
    // As PNG's specification advises: differences between indices, or between packed samples, predict nothing.
    if image.metadata.palette.is_some() || few_bits.is_some() {
        encoder.set_filter(png::Filter::NoFilter);
    }
    let mut file = encoder.write_header()?;
    // The encoder would put a colour table before the chunks about colours, which PNG forbids.
    let Metadata { colour_chunks, palette, palette_alpha, .. } = &image.metadata;
    let table = ["PLTE", "tRNS"]
        .into_iter()
        .zip(palette.iter().flat_map(|colours| [Some(colours), palette_alpha.as_ref()]).flatten());
    for (name, body) in colour_chunks.iter().map(|(name, body)| (name.as_str(), body)).chain(table) {
        if let Ok(name) = name.as_bytes().try_into() {
            file.write_chunk(ChunkType(name), body)?;
        }
    }
    let mut rows = file.stream_writer_with_size(PIECE_BYTES)?;
    let mut row = vec![0; image.layout.row_length() * image.sample_type().size()];
    for y in 0..image.layout.height {
        image.samples.read_bytes(y * image.layout.row_length(), &mut row);
        if is_deep {
            swap_pairs(&mut row);
        }
        rows.write_all(&few_bits.map_or(Cow::from(&row), |bits| bits::pack(&row, bits).into()))
            .map_err(Error::Io)?;
    }
    rows.finish()?;
    Ok(file.finish()?)
}

fn header(image: &Image) -> Info<'_> {
    let (metadata, is_deep) = (&image.metadata, image.sample_type() == SampleType::Uint16);
    let mut info = Info::with_size(image.layout.width as u32, image.layout.height as u32);
    info.bit_depth = if is_deep { BitDepth::Sixteen } else { BitDepth::Eight };
    info.color_type = [ColorType::Grayscale, ColorType::GrayscaleAlpha, ColorType::Rgb, ColorType::Rgba]
        [image.layout.channels - 1];
    info.icc_profile = metadata.profile.as_ref().map(|profile| profile[..].into());
    info.pixel_dims = metadata.calibration.as_ref().and_then(|one| one.pixel_size()).and_then(|size| {
        let [xppu, yppu] = size.map(|millimetres| u32::try_from((1000.0 / millimetres).round() as u64).ok());
        Some(PixelDimensions { xppu: xppu?, yppu: yppu?, unit: Unit::Meter })
    });
    if metadata.palette.is_some() {
        info.color_type = ColorType::Indexed;
    } else if let Some(no_data) = metadata.no_data.filter(|_| image.layout.channels == 1) {
        // It is only noted. If it were marked as transparent, ImageJ would cut 16 bits to 8, and SimpleITK would refuse the file.
        info.uncompressed_latin1_text.push(png::text_metadata::TEXtChunk::new(NO_DATA, no_data.to_string()));
    }
    info
}
