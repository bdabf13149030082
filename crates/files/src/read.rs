//! Opens an image file of any format, and reads its pages.

use crate::animation::Animation;
use crate::error::OrDamaged;
use crate::image::checked_layout;
use crate::input::{Reader, format_of};
use crate::orientation::upright;
use crate::tiff::{Scan, Tiff, exif_orientation};
use crate::{Colours, Contents, Error, Format, Image, Input, Result, bmp, jpeg, palette, png};

/// A file of any format but TIFF may have to be held whole while it is decoded.
const MOST_FILE_BYTES: u64 = 1 << 30;

enum Decoder {
    Tiff(Box<Tiff>),
    Png,
    Jpeg,
    Bmp,
    Animation(Box<Animation>),
}

/// An open image file, whose pages are decoded only when they are asked for.
pub struct ImageFile {
    input: Input,
    format: Format,
    reader: Reader,
    decoder: Decoder,
    contents: Contents,
}

impl ImageFile {
    /// Finds the file's pages. Fails, with the cause, if it is empty, no image, damaged or too large.
    pub fn open(input: &Input) -> Result<Self> {
        Self::resume(input, &mut Scan::default())
    }

    /// [`Self::open`] for a source that fails while its bytes have yet to arrive, as a Blob's do outside a worker.
    /// A later call with the same `scan` goes on where this one stopped.
    pub fn resume(input: &Input, scan: &mut Scan) -> Result<Self> {
        let (mut reader, format) = Self::identify(input).map_err(|error| input.explain(error, None))?;
        let (decoder, contents) = Self::find_pages(input, &mut reader, format, scan)
            .map_err(|error| input.explain(error, Some(format)))?;
        Ok(Self { input: input.clone(), format, reader, decoder, contents })
    }

    fn identify(input: &Input) -> Result<(Reader, Format)> {
        let mut reader = Reader::new((input.open)()?)?;
        let size = reader.size;
        let cause = match format_of(reader.from(0)?)? {
            Some(format) if format == Format::Tiff || size <= MOST_FILE_BYTES => return Ok((reader, format)),
            Some(_) => format!("it is too large: {size} bytes, over the size limit of {MOST_FILE_BYTES}"),
            None if size == 0 => "it is empty".into(),
            None => "it is not an image in a known format (PNG, JPEG, TIFF, WebP, GIF, BMP or AVIF)".into(),
        };
        Err(Error::Refused(cause))
    }

    fn find_pages(
        input: &Input,
        reader: &mut Reader,
        format: Format,
        scan: &mut Scan,
    ) -> Result<(Decoder, Contents)> {
        let one_page = |decoder| Ok((decoder, Contents::plain(1)));
        match format {
            Format::Tiff => {
                let (tiff, contents) = Tiff::open(reader, scan, &input.name)?;
                Ok((Decoder::Tiff(Box::new(tiff)), contents))
            }
            Format::Png if !png::is_animated(reader)? => one_page(Decoder::Png),
            Format::Jpeg => one_page(Decoder::Jpeg),
            Format::Bmp => one_page(Decoder::Bmp),
            Format::Png | Format::Gif | Format::WebP => {
                let animation = Animation::open(reader.all()?, format)?;
                let contents = Contents::plain(animation.frame_count);
                Ok((Decoder::Animation(Box::new(animation)), contents))
            }
            Format::Avif | Format::Heic => {
                check_heif_size(reader)?;
                Err(Error::refused(format!(
                    "reading {format} needs a browser; here, save it as a PNG or a TIFF"
                )))
            }
        }
    }

    /// Fails if an AVIF or a HEIC states no size, or one over the limit. A host that has a decoder asks this first.
    pub fn check_for_browser(input: &Input) -> Result<()> {
        let (mut reader, format) = Self::identify(input).map_err(|error| input.explain(error, None))?;
        check_heif_size(&mut reader).map_err(|error| input.explain(error, Some(format)))
    }

    /// Its series and pages.
    pub fn contents(&self) -> &Contents {
        &self.contents
    }

    /// Decodes a page, and turns it upright. Fails if there is no such page, or if it is damaged or unsupported.
    pub fn read(&mut self, page: usize, colours: Colours) -> Result<Image> {
        let count = self.contents.page_count();
        if page >= count {
            return Err(Error::invalid("the page", page, format!("under {count}")));
        }
        let image =
            self.decode(page, colours).map_err(|error| self.input.explain(error, Some(self.format)))?;
        if colours == Colours::Grey { image.into_grey() } else { Ok(image) }
    }

    fn decode(&mut self, page: usize, colours: Colours) -> Result<Image> {
        let (reader, allocator) = (&mut self.reader, self.input.allocator);
        match &mut self.decoder {
            Decoder::Tiff(tiff) => tiff.read(reader, &self.contents, page, colours, allocator),
            Decoder::Png => palette::resolved(png::read(reader, allocator)?, colours),
            Decoder::Jpeg => jpeg::read(&reader.all()?, allocator)
                .and_then(|(image, exif)| upright(image, exif_orientation(&exif))),
            Decoder::Bmp => bmp::read(reader, allocator),
            Decoder::Animation(animation) => animation.read(page, allocator),
        }
    }
}

fn check_heif_size(reader: &mut Reader) -> Result<()> {
    let size = imagesize::reader_size(reader.from(0)?).or_damaged()?;
    checked_layout(size.width, size.height, 1).map(drop)
}
