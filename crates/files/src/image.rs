//! An image with all that its file held.

use crate::samples::{Allocator, Sample, SampleType, Samples};
use crate::{Error, Metadata, Result};
use descent_lab_imaging::{Grey, Layout, Raster};

/// As many bands as a hyperspectral scene has. Alpha may be one more.
pub const MOST_BANDS: usize = 1024;

/// An image in its own number type. NaN means that there is no data. A clone shares the numbers.
#[derive(Clone)]
pub struct Image {
    /// Its size, with any count of channels.
    pub layout: Layout,
    /// Which channel is opacity.
    pub alpha: Option<usize>,
    /// The bits of the type that its file's numbers were read into. Resampling into floats leaves this as it is.
    pub bit_depth: u32,
    /// The numbers, row by row, with the channels of a pixel side by side.
    pub samples: Samples,
    /// What else the file held.
    pub metadata: Metadata,
}

/// The channel that is opacity unless an image says otherwise: the last of two or of four.
pub fn usual_alpha(channels: usize) -> Option<usize> {
    matches!(channels, 2 | 4).then(|| channels - 1)
}

/// Refuses an image by the size in its header, before any memory is taken for it.
pub(crate) fn checked_layout(width: usize, height: usize, channels: usize) -> Result<Layout> {
    if width == 0 || height == 0 || channels == 0 {
        return Err(Error::Damaged);
    }
    Layout { width, height, channels }
        .check("it")
        .map_err(|cause| Error::refused(format!("too large: {cause}")))
}

impl Image {
    /// An image with no metadata. Fails unless there is one number for each channel of each pixel.
    pub fn new(layout: Layout, samples: Samples) -> Result<Self> {
        let (size, wanted) =
            (samples.sample_type().size(), layout.row_length().saturating_mul(layout.height));
        if wanted == 0 || samples.byte_length() / size != wanted {
            let given = format!("{} numbers", samples.byte_length() / size);
            return Err(Error::invalid(
                "the image",
                given,
                "width × height × channels numbers, and not empty",
            ));
        }
        let (alpha, bit_depth) = (usual_alpha(layout.channels), 8 * size as u32);
        Ok(Self { layout, alpha, bit_depth, samples, metadata: Metadata::default() })
    }

    pub(crate) fn zeros(layout: Layout, sample_type: SampleType, allocator: Allocator) -> Result<Self> {
        let length = layout.row_length().saturating_mul(layout.height);
        Self::new(layout, Samples::zeros(sample_type, length, allocator)?)
    }

    /// Zeros in another layout or type, with this image's metadata.
    pub(crate) fn blank(&self, layout: Layout, sample_type: SampleType) -> Result<Self> {
        let zeros = Self::zeros(layout, sample_type, self.samples.allocator())?;
        let alpha = if layout.channels == self.layout.channels { self.alpha } else { zeros.alpha };
        Ok(Self { alpha, bit_depth: self.bit_depth, metadata: self.metadata.clone(), ..zeros })
    }

    /// Its width and height.
    pub fn size(&self) -> [usize; 2] {
        [self.layout.width, self.layout.height]
    }

    /// The type of its numbers.
    pub fn sample_type(&self) -> SampleType {
        self.samples.sample_type()
    }

    /// The count of channels, without an alpha that only marks where there is no data.
    pub fn bands(&self) -> usize {
        self.layout.channels - usize::from(self.metadata.added_alpha && self.layout.channels > 1)
    }

    /// The number type of the file that it came from, which may be narrower than that of its numbers.
    pub fn file_type(&self) -> SampleType {
        match (self.sample_type(), self.metadata.sample_type, self.bit_depth) {
            (own, ..) if !own.is_float() => own,
            (_, Some(stated), _) => stated,
            (SampleType::Float32, None, 8) => SampleType::Uint8,
            (SampleType::Float32, None, 16) => SampleType::Uint16,
            (own, ..) => own,
        }
    }

    /// The type that holds it without loss: that of its file, unless its values have left that range.
    pub fn stored_type(&self) -> SampleType {
        let (own, of_file) = (self.sample_type(), self.file_type());
        let [least, most] = of_file.range();
        let fits = |&[low, high]: &[f64; 2]| low >= least - 0.5 && high < most + 0.5;
        if own == of_file || of_file.is_float() || self.samples.ranges(1).iter().all(fits) {
            of_file
        } else {
            own
        }
    }

    /// Shows `visit` each row, converted, until it gives true. Says whether it did.
    pub(crate) fn any_row<T: Sample>(&self, mut visit: impl FnMut(usize, &[T]) -> bool) -> bool {
        let mut row = vec![T::zeroed(); self.layout.row_length()];
        (0..self.layout.height).any(|y| {
            self.samples.read(y * row.len(), &mut row);
            visit(y, &row)
        })
    }

    /// A new image, each of whose rows `fill` makes from the same row of this one.
    pub(crate) fn map_rows<T: Sample>(
        &self,
        channels: usize,
        sample_type: SampleType,
        mut fill: impl FnMut(usize, &[T], &mut [T]),
    ) -> Result<Self> {
        let mut result = self.blank(Layout { channels, ..self.layout }, sample_type)?;
        let mut made = vec![T::zeroed(); result.layout.row_length()];
        self.any_row(|y, row| {
            fill(y, row, &mut made);
            result.samples.write(y * made.len(), &made);
            false
        });
        Ok(result)
    }

    /// A new image, each of whose pixels `fill` makes from the same pixel of this one.
    pub(crate) fn map_pixels<T: Sample>(
        &self,
        channels: usize,
        sample_type: SampleType,
        mut fill: impl FnMut(&[T], &mut [T]),
    ) -> Result<Self> {
        self.map_rows(channels, sample_type, |_, row, made| {
            let pixels = row.chunks_exact(self.layout.channels).zip(made.chunks_exact_mut(channels));
            pixels.for_each(|(pixel, made)| fill(pixel, made));
        })
    }

    /// An image of bytes without the colour or the alpha that a decoder gave it, if no pixel uses those.
    pub fn without_spare_channels(self) -> Result<Self> {
        let channels = self.layout.channels;
        let any = |test: fn(&[u8]) -> bool| self.any_row(|_, row| row.chunks_exact(channels).any(test));
        let is_colour = channels >= 3 && any(|pixel| pixel[0] != pixel[1] || pixel[0] != pixel[2]);
        let mut kept = if is_colour { vec![0, 1, 2] } else { vec![0] };
        kept.extend(self.alpha.filter(|_| any(|pixel| pixel.last() != Some(&u8::MAX))));
        if kept.len() == channels {
            return Ok(self);
        }
        self.map_pixels(kept.len(), SampleType::Uint8, |pixel: &[u8], made| {
            made.iter_mut().zip(&kept).for_each(|(sample, &band)| *sample = pixel[band]);
        })
    }

    /// The image as alignment compares it, with all its bands and at full precision.
    pub fn matched(&self) -> Matched {
        let bands: Vec<usize> = (0..self.layout.channels).filter(|&band| Some(band) != self.alpha).collect();
        let is_mixed = !matches!(bands.len(), 1 | 3);
        // Rounding loses nothing that matters unless all values are far from zero, compared with their range.
        let offset = |[least, most]: [f64; 2]| if least.abs() > most - least { least } else { 0.0 };
        let offsets = match self.sample_type().is_wide() {
            true => self.samples.ranges(self.layout.channels).into_iter().map(offset).collect(),
            false => vec![0.0; self.layout.channels],
        };
        let is_plain = !is_mixed && bands.iter().all(|&band| offsets[band] == 0.0);
        Matched { shown: self.shown(), mixture: (!is_plain).then_some((bands, offsets)), alpha: self.alpha }
    }

    /// The image as it is shown: its first three bands, or the first of fewer, and alpha.
    pub fn shown(&self) -> Shown {
        let mut bands: Vec<usize> =
            (0..self.layout.channels).filter(|&band| Some(band) != self.alpha).collect();
        bands.truncate(if bands.len() < 3 { 1 } else { 3 });
        bands.extend(self.alpha);
        let is_whole = bands.iter().copied().eq(0..self.layout.channels);
        Shown { layout: self.layout, samples: self.samples.clone(), bands, is_whole }
    }

    /// The image in one channel. Colours become their luma, in 32-bit floats.
    pub fn into_grey(self) -> Result<Self> {
        if self.layout.channels == 1 {
            return Ok(self);
        }
        let shown = self.shown();
        let source = Grey::new(&shown);
        let mut grey = self.blank(source.layout(), SampleType::Float32)?;
        let mut row = vec![0.0; self.layout.width];
        for start in (0..self.layout.height).map(|y| y * self.layout.width) {
            source.read(start, &mut row);
            grey.samples.write(start, &row);
        }
        let sample_type = self.metadata.format.map(|_| self.file_type());
        grey.metadata = Metadata { sample_type, ..self.metadata.without_bands() };
        Ok(grey)
    }
}

/// Has every band. Code that expects grey or RGB takes [`Image::shown`].
impl Raster for Image {
    fn layout(&self) -> Layout {
        self.layout
    }

    fn alpha(&self) -> Option<usize> {
        self.alpha
    }

    fn read(&self, start: usize, samples: &mut [f32]) {
        self.samples.read(start, samples);
    }
}

/// See [`Image::shown`].
pub struct Shown {
    /// That of all the bands.
    layout: Layout,
    samples: Samples,
    bands: Vec<usize>,
    is_whole: bool,
}

impl Raster for Shown {
    fn layout(&self) -> Layout {
        Layout { channels: self.bands.len(), ..self.layout }
    }

    fn read(&self, start: usize, samples: &mut [f32]) {
        if self.is_whole {
            return self.samples.read(start, samples);
        }
        let (shown, all) = (self.bands.len(), self.layout.channels);
        let mut pixels = vec![0.0; samples.len() / shown * all];
        self.samples.read(start / shown * all, &mut pixels);
        for (samples, pixel) in samples.chunks_exact_mut(shown).zip(pixels.chunks_exact(all)) {
            samples.iter_mut().zip(&self.bands).for_each(|(sample, &band)| *sample = pixel[band]);
        }
    }
}

/// See [`Image::matched`]. Grey and RGB are as they are shown. Any other bands are averaged. Numbers that are all far
/// from zero have their least value taken off first, since alignment's 32-bit floats would round their detail away.
pub struct Matched {
    shown: Shown,
    /// The bands that are averaged, and what is taken off each channel.
    mixture: Option<(Vec<usize>, Vec<f64>)>,
    alpha: Option<usize>,
}

impl Raster for Matched {
    fn layout(&self) -> Layout {
        let channels = self.mixture.as_ref().map(|_| 1 + usize::from(self.alpha.is_some()));
        channels.map_or(self.shown.layout(), |channels| Layout { channels, ..self.shown.layout })
    }

    fn read(&self, start: usize, samples: &mut [f32]) {
        let Some((bands, offsets)) = &self.mixture else { return self.shown.read(start, samples) };
        let (own, all) = (self.layout().channels, offsets.len());
        let mut pixels = vec![0.0_f64; samples.len() / own * all];
        self.shown.samples.read(start / own * all, &mut pixels);
        for (samples, pixel) in samples.chunks_exact_mut(own).zip(pixels.chunks_exact(all)) {
            let known =
                bands.iter().map(|&band| pixel[band] - offsets[band]).filter(|value| value.is_finite());
            let (count, sum) = known.fold((0.0, 0.0), |(count, sum), value| (count + 1.0, sum + value));
            samples[0] = (sum / count) as f32;
            self.alpha.inspect(|&alpha| samples[1] = pixel[alpha] as f32);
        }
    }
}
