//! The images in one file. Microscopes save each channel as a page of its own, and those pages make one image.

use descent_lab_files::{Colours, Error, Image, ImageFile, Input, Result, Series};
use descent_lab_imaging::{Layout, Raster};

/// A file as a list of images: one for each of its times, slices and places.
pub struct Planes {
    file: ImageFile,
    /// The pages of each image.
    pages: Vec<Vec<usize>>,
}

impl Planes {
    /// Fails, with the cause, if the file is no image or is damaged.
    pub fn open(input: &Input) -> Result<Self> {
        let file = ImageFile::open(input)?;
        if file.contents().missing_pages > 0 {
            return Err(Error::refused(format!(
                "{} is cut short, and has lost some of its pages",
                input.name
            )));
        }
        Ok(Self { pages: file.contents().series.iter().flat_map(Series::frames).collect(), file })
    }

    /// How many images it has.
    pub fn count(&self) -> usize {
        self.pages.len()
    }

    /// Decodes one of them.
    pub fn read(&mut self, index: usize) -> Result<Plane> {
        let pages =
            self.pages.get(index).ok_or_else(|| Error::invalid("the image", index, "one of the file's"))?;
        let channels =
            pages.iter().map(|&page| self.file.read(page, Colours::Stored)).collect::<Result<Vec<_>>>()?;
        if channels.iter().any(|channel| channel.size() != channels[0].size()) {
            return Err(Error::refused("the channels of the image differ in size"));
        }
        Ok(Plane(channels))
    }
}

/// One image, with the channels of all its pages side by side.
#[derive(Clone)]
pub struct Plane(Vec<Image>);

impl From<Image> for Plane {
    fn from(image: Image) -> Self {
        Self(vec![image])
    }
}

impl Plane {
    /// Its first page, which has its calibration.
    pub fn first(&self) -> &Image {
        &self.0[0]
    }
}

impl Raster for Plane {
    fn layout(&self) -> Layout {
        Layout { channels: self.0.iter().map(|page| page.layout.channels).sum(), ..self.first().layout }
    }

    fn alpha(&self) -> Option<usize> {
        self.first().alpha
    }

    fn read(&self, start: usize, samples: &mut [f32]) {
        if let [only] = &self.0[..] {
            return only.read(start, samples);
        }
        let (all, mut first) = (self.layout().channels, 0);
        for page in &self.0 {
            let own = page.layout.channels;
            let mut part = vec![0.0; samples.len() / all * own];
            page.read(start / all * own, &mut part);
            for (pixel, part) in samples.chunks_exact_mut(all).zip(part.chunks_exact(own)) {
                pixel[first..first + own].copy_from_slice(part);
            }
            first += own;
        }
    }
}
