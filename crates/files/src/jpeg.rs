//! JPEG, a band of rows at a time, by `zune-jpeg`.

use crate::error::OrDamaged;
use crate::image::checked_layout;
use crate::samples::Allocator;
use crate::{Calibration, Error, Image, ItkFrame, Result, SampleType};
use descent_lab_imaging::Layout;
use zune_jpeg::zune_core::{bytestream::ZCursor, colorspace::ColorSpace, options::DecoderOptions};
use zune_jpeg::{JpegDecoder, ScanlineReadStatus};

/// The rows that are decoded at a time. A JPEG's own blocks are at most this high.
const BAND: usize = 32;

type Decoder<'a> = JpegDecoder<ZCursor<&'a [u8]>>;

/// The image in RGB or in grey, and its EXIF, which may be empty.
pub fn read(bytes: &[u8], allocator: Allocator) -> Result<(Image, Vec<u8>)> {
    let calibration = check_segments(bytes)?;
    let (mut decoder, layout) =
        open(bytes, |stored| if stored == ColorSpace::Luma { stored } else { ColorSpace::RGB })?;
    let mut image = Image::zeros(layout, SampleType::Uint8, allocator)?;
    let (mut band, mut done) = (vec![0; BAND * layout.row_length()], 0);
    let mut rows = decoder.scanline_output();
    while done < layout.height {
        let Ok(ScanlineReadStatus::RowsProcessed { rows: count @ 1.. }) =
            rows.read_scanlines(&mut band, layout.row_length())
        else {
            return Err(Error::Damaged);
        };
        image.samples.write_bytes(done * layout.row_length(), &band[..count * layout.row_length()]);
        done += count;
    }
    drop(rows);
    image.metadata.profile = decoder.icc_profile().map(Into::into);
    image.metadata.itk_frame = ItkFrame::of_tags(calibration.as_ref());
    image.metadata.calibration = calibration;
    Ok((image.without_spare_channels()?, decoder.exif().cloned().unwrap_or_default()))
}

/// The samples of a strip or a tile of a TIFF, which is `layout` or has fewer rows. Unless they are YCbCr, its
/// components are the bands themselves.
pub fn read_block(bytes: &[u8], layout: Layout, is_ycbcr: bool) -> Result<Vec<u8>> {
    check_segments(bytes)?;
    let (mut decoder, own) =
        open(bytes, |stored| if is_ycbcr && layout.channels == 3 { ColorSpace::RGB } else { stored })?;
    if (own.width, own.channels) != (layout.width, layout.channels) {
        return Err(Error::Damaged);
    }
    decoder.decode().or_damaged()
}

/// A decoder that has read the headers, and gives the colours that `wanted` chooses for the stored ones.
fn open(bytes: &[u8], wanted: impl Fn(ColorSpace) -> ColorSpace) -> Result<(Decoder<'_>, Layout)> {
    let options = DecoderOptions::default().set_max_width(usize::MAX).set_max_height(usize::MAX);
    let mut decoder = JpegDecoder::new_with_options(ZCursor::new(bytes), options);
    decoder.decode_headers().or_damaged()?;
    let (info, colours) = (decoder.info().or_damaged()?, wanted(decoder.input_colorspace().or_damaged()?));
    decoder.set_options(options.jpeg_set_out_colorspace(colours));
    Ok((decoder, checked_layout(info.width.into(), info.height.into(), colours.num_components())?))
}

/// Refuses a kind of JPEG that is not supported, and gives the resolution. The decoder tells neither.
fn check_segments(bytes: &[u8]) -> Result<Option<Calibration>> {
    const JFIF: u8 = 0xe0;
    const SCAN: u8 = 0xda;
    let (mut rest, mut calibration) = (bytes.get(2..).or_damaged()?, None);
    loop {
        let &[first, marker, high, low, ..] = rest else { return Err(Error::Damaged) };
        // Decoders pass over stray bytes between segments.
        if first != 0xff || marker == 0xff || marker == 0 {
            rest = &rest[1..];
            continue;
        }
        let (segment, after) =
            rest.split_at_checked(2 + usize::from(u16::from_be_bytes([high, low]))).or_damaged()?;
        match (marker, segment.get(4..).or_damaged()?) {
            (SCAN, _) => return Ok(calibration),
            // Huffman tables and the like stand among the markers of frames.
            (0xc0..=0xc2, [8, ..]) | (0xc4 | 0xc8 | 0xcc, _) => {}
            (0xc0..=0xcf, _) => {
                return Err(Error::refused(
                    "it is a lossless, arithmetic or 12-bit JPEG, which is not supported",
                ));
            }
            (JFIF, &[b'J', b'F', b'I', b'F', 0, _, _, unit @ (1 | 2), a, b, c, d, ..]) => {
                let resolution = [[a, b], [c, d]].map(|pair| u16::from_be_bytes(pair).into());
                calibration = Calibration::new(resolution, Some(if unit == 1 { "inch" } else { "cm" }));
            }
            _ => {}
        }
        rest = after;
    }
}
