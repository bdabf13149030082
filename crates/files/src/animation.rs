//! GIF, WebP and animated PNG, whose frames are each drawn over the one before. They are read as they are shown.

use crate::error::OrDamaged;
use crate::image::checked_layout;
use crate::orientation::upright;
use crate::samples::Allocator;
use crate::tiff::{check_page_count, exif_orientation};
use crate::{Error, Format, Image, Metadata, Result, SampleType};
use descent_lab_imaging::Layout;
use image_webp::WebPDecoder;
use std::io::Cursor;
use std::sync::Arc;

type Bytes = Cursor<Arc<[u8]>>;
type Rgba = [u8; 4];

enum Decoder {
    Gif(Box<gif::Decoder<Bytes>>),
    Png(Box<png::Reader<Bytes>>),
    WebP(Box<WebPDecoder<Bytes>>),
}

/// What is done with a frame's rectangle before the next frame is drawn.
enum Disposal {
    Keep,
    Clear,
    Restore,
}

/// The part of the picture that a frame of a GIF or a PNG changes.
struct Patch {
    corner: [usize; 2],
    width: usize,
    /// As RGBA.
    pixels: Vec<u8>,
    blends: bool,
    disposal: Disposal,
}

/// Frames are decoded in order, so to go back is to start again.
pub struct Animation {
    bytes: Arc<[u8]>,
    format: Format,
    decoder: Decoder,
    layout: Layout,
    metadata: Metadata,
    orientation: u64,
    /// What the next frame is drawn over.
    canvas: Option<Image>,
    next: usize,
    pub frame_count: usize,
}

impl Animation {
    pub fn open(bytes: impl Into<Arc<[u8]>>, format: Format) -> Result<Self> {
        let bytes = bytes.into();
        let (source, mut metadata) = (Cursor::new(bytes.clone()), Metadata::default());
        let (decoder, [width, height], channels, frame_count, exif) = match format {
            Format::Gif => {
                let decoder = gif_decoder(source.clone(), false)?;
                let size = [decoder.width(), decoder.height()].map(u32::from);
                (Decoder::Gif(Box::new(decoder)), size, 4, count_gif_frames(source)?, None)
            }
            Format::Png => {
                let mut decoder = crate::png::decoder(
                    source,
                    png::Transformations::ALPHA | png::Transformations::STRIP_16,
                )?;
                // A picture for programs that know no animation may come before the frames.
                if decoder.info().frame_control.is_none() {
                    decoder.next_frame_info().or_damaged()?;
                }
                let info = decoder.info();
                metadata = crate::png::metadata_of(info);
                let count = info.animation_control.or_damaged()?.num_frames as usize;
                let (size, exif) = ([info.width, info.height], info.exif_metadata.as_deref().map(Vec::from));
                (Decoder::Png(Box::new(decoder)), size, 4, count, exif)
            }
            _ => {
                let mut decoder = WebPDecoder::new(source).or_damaged()?;
                decoder.set_memory_limit(bytes.len());
                metadata.profile = decoder.icc_profile().unwrap_or_default().map(Into::into);
                let (size, channels) = (decoder.dimensions().into(), 3 + usize::from(decoder.has_alpha()));
                let (count, exif) =
                    (decoder.num_frames().max(1) as usize, decoder.exif_metadata().unwrap_or_default());
                (Decoder::WebP(Box::new(decoder)), size, channels, count, exif)
            }
        };
        check_page_count(frame_count)?;
        let layout = checked_layout(width as usize, height as usize, channels)?;
        let orientation = exif.as_deref().map_or(1, exif_orientation);
        Ok(Self { bytes, format, decoder, layout, metadata, orientation, canvas: None, next: 0, frame_count })
    }

    pub fn read(&mut self, frame: usize, allocator: Allocator) -> Result<Image> {
        if frame < self.next {
            *self = Self::open(self.bytes.clone(), self.format)?;
        }
        loop {
            // After a failure the decoder is at no known frame.
            let image = self.next_frame(allocator).inspect_err(|_| self.next = usize::MAX)?;
            self.next += 1;
            if self.next > frame {
                let image = Image { metadata: self.metadata.clone(), ..image };
                return upright(image.without_spare_channels()?, self.orientation);
            }
        }
    }

    fn next_frame(&mut self, allocator: Allocator) -> Result<Image> {
        let mut blank = Image::zeros(self.layout, SampleType::Uint8, allocator)?;
        let patch = match &mut self.decoder {
            Decoder::Gif(decoder) => next_of_gif(decoder)?,
            Decoder::Png(decoder) => next_of_png(decoder)?,
            Decoder::WebP(decoder) => {
                let mut pixels = vec![0; blank.samples.byte_length()];
                let read = if decoder.is_animated() {
                    decoder.read_frame(&mut pixels).map(drop)
                } else {
                    decoder.read_image(&mut pixels)
                };
                blank.samples.write_bytes(0, &pixels);
                return read.or_damaged().and(Ok(blank));
            }
        };
        let canvas = self.canvas.take().unwrap_or(blank);
        let shown = patch.drawn_on(&canvas, if patch.blends { over } else { |top, _| top })?;
        self.canvas = Some(match patch.disposal {
            Disposal::Keep => shown.clone(),
            Disposal::Clear => patch.drawn_on(&canvas, |_, _| [0; 4])?,
            Disposal::Restore => canvas,
        });
        Ok(shown)
    }
}

impl Patch {
    fn drawn_on(&self, canvas: &Image, mix: fn(Rgba, Rgba) -> Rgba) -> Result<Image> {
        let mut rows = self.pixels.as_chunks().0.chunks_exact(self.width.max(1));
        canvas.map_rows(4, SampleType::Uint8, |y, row: &[u8], made| {
            made.copy_from_slice(row);
            let own = (y >= self.corner[1]).then(|| rows.next()).flatten().unwrap_or_default();
            for (under, &top) in made.as_chunks_mut().0.iter_mut().skip(self.corner[0]).zip(own) {
                *under = mix(top, *under);
            }
        })
    }
}

/// Porter and Duff's "over", for colours that are not premultiplied.
fn over(top: Rgba, under: Rgba) -> Rgba {
    match top[3] {
        0 => under,
        u8::MAX => top,
        alpha => {
            let (own, through) = (f32::from(alpha), f32::from(under[3]) * (1.0 - f32::from(alpha) / 255.0));
            let mixed =
                |k: usize| (f32::from(top[k]) * own + f32::from(under[k]) * through) / (own + through);
            [mixed(0), mixed(1), mixed(2), own + through].map(|value| value.round() as u8)
        }
    }
}

fn gif_decoder(source: Bytes, skips_pixels: bool) -> Result<gif::Decoder<Bytes>> {
    let mut options = gif::DecodeOptions::new();
    options.set_color_output(gif::ColorOutput::RGBA);
    options.skip_frame_decoding(skips_pixels);
    options.read_info(source).or_damaged()
}

/// A frame that is cut short counts, so that reading it reports the damage.
fn count_gif_frames(source: Bytes) -> Result<usize> {
    let mut decoder = gif_decoder(source, true)?;
    match std::iter::from_fn(|| decoder.next_frame_info().ok()?.map(drop)).count() {
        0 => Err(Error::Damaged),
        count => Ok(count),
    }
}

fn next_of_gif(decoder: &mut gif::Decoder<Bytes>) -> Result<Patch> {
    let frame = decoder.next_frame_info().or_damaged()?.or_damaged()?;
    let disposal = match frame.dispose {
        gif::DisposalMethod::Background => Disposal::Clear,
        gif::DisposalMethod::Previous => Disposal::Restore,
        _ => Disposal::Keep,
    };
    let (corner, width) = ([frame.left, frame.top].map(usize::from), frame.width.into());
    checked_layout(usize::max(width, 1), frame.height.max(1).into(), 4)?;
    let mut pixels = vec![0; decoder.buffer_size()];
    decoder.read_into_buffer(&mut pixels).or_damaged()?;
    Ok(Patch { corner, width, pixels, blends: true, disposal })
}

fn next_of_png(decoder: &mut png::Reader<Bytes>) -> Result<Patch> {
    let mut bytes = vec![0; decoder.output_buffer_size().or_damaged()?];
    let output = decoder.next_frame(&mut bytes).or_damaged()?;
    let control = decoder.info().frame_control.or_damaged()?;
    bytes.truncate(output.buffer_size());
    let pixels = match output.color_type {
        png::ColorType::Rgba => bytes,
        _ => bytes.as_chunks().0.iter().flat_map(|&[grey, alpha]| [grey, grey, grey, alpha]).collect(),
    };
    let disposal = match control.dispose_op {
        png::DisposeOp::None => Disposal::Keep,
        png::DisposeOp::Background => Disposal::Clear,
        png::DisposeOp::Previous => Disposal::Restore,
    };
    let corner = [control.x_offset, control.y_offset].map(|offset| offset as usize);
    Ok(Patch {
        corner,
        width: output.width as usize,
        pixels,
        blends: control.blend_op == png::BlendOp::Over,
        disposal,
    })
}
