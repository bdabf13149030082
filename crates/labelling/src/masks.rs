//! The results as files: a mask for each image, and a table of areas.

use crate::{MOST_LABELS, Plane, Planes, Segmenter, UNLABELLED};
use descent_lab_files::table::{number_cell, text_cell, to_csv};
use descent_lab_files::{Format, Image, Metadata, Result, Sink, write_image, write_images};
use descent_lab_imaging::{Layout, Raster};

/// The colour of each label. The first seven are Okabe and Ito's, which readers with any common colour blindness can
/// tell apart.
pub const COLOURS: [[u8; 3]; MOST_LABELS] = [
    [0, 114, 178],
    [240, 228, 66],
    [0, 158, 115],
    [204, 121, 167],
    [86, 180, 233],
    [213, 94, 0],
    [230, 159, 0],
    [120, 60, 220],
    [160, 230, 120],
    [140, 20, 60],
    [0, 240, 240],
    [255, 0, 200],
    [110, 110, 0],
    [255, 200, 180],
    [20, 40, 110],
    [170, 170, 190],
];

/// A mask of the size and calibration of `source`. Its pixels hold the labels' numbers, and a colour table shows them.
/// It is saved as a TIFF if the source was one.
pub fn mask_image(labels: &[u8], source: &Plane) -> Result<Image> {
    let mut palette = COLOURS.concat();
    // A pixel with no label is white, which is also what its number is as a grey.
    palette.resize(3 * usize::from(UNLABELLED), 0);
    palette.extend([u8::MAX; 3]);
    let Metadata { format, calibration, .. } = source.first().metadata.clone();
    let metadata = Metadata { format, calibration, palette: Some(palette.into()), ..Metadata::default() };
    Ok(Image { metadata, ..Image::new(Layout { channels: 1, ..source.layout() }, labels.into())? })
}

/// How much of one image each label covers.
#[derive(Clone, Debug, PartialEq)]
pub struct Areas {
    /// The count of pixels of each label.
    pub pixels: [u64; MOST_LABELS],
    /// The area of one pixel and its unit, if the file gives its pixels a size.
    pub pixel_area: Option<(f64, String)>,
}

/// The masks of all the images in one file.
#[derive(Default)]
pub struct LabelledFile {
    masks: Vec<Image>,
    /// Those of each image.
    pub areas: Vec<Areas>,
}

impl LabelledFile {
    /// Labels each image of a file. Fails if one cannot be read, or has other bands than the model.
    pub fn of(planes: &mut Planes, model: &Segmenter) -> Result<Self> {
        let mut labelled = Self::default();
        (0..planes.count()).try_for_each(|index| labelled.add(&planes.read(index)?, model))?;
        Ok(labelled)
    }

    /// Labels the file's next image. Fails if it has other bands than the model.
    pub fn add(&mut self, plane: &Plane, model: &Segmenter) -> Result<()> {
        let (labels, mut pixels) = (model.predict(plane, false)?.labels, [0; MOST_LABELS]);
        labels
            .iter()
            .filter(|&&label| label != UNLABELLED)
            .for_each(|&label| pixels[usize::from(label)] += 1);
        let (own, mut mask) = (&plane.first().metadata, mask_image(&labels, plane)?);
        mask.metadata.series = own.series;
        mask.metadata.axes = own.axes.as_ref().map(|axes| axes.without(descent_lab_files::CHANNEL));
        self.masks.push(mask);
        self.areas
            .push(Areas { pixels, pixel_area: own.calibration.as_ref().and_then(|one| one.pixel_area()) });
        Ok(())
    }

    /// Writes the mask, or a TIFF with a page for each. Gives the format.
    pub fn write(&self, sink: &mut dyn Sink) -> Result<Format> {
        match &self.masks[..] {
            [only] => write_image(only, sink),
            pages => write_images(pages, sink).and(Ok(Format::Tiff)),
        }
    }
}

/// CSV with a row for each label of each image of some named files. An area is in pixels unless its file gives a unit.
pub fn area_table(model: &Segmenter, files: &[(String, Vec<Areas>)]) -> Result<String> {
    let mut rows = vec![
        ["image", "plane", "label", "name", "pixels", "share", "area", "unit"].map(String::from).to_vec(),
    ];
    for (file, planes) in files {
        for (plane, Areas { pixels, pixel_area }) in planes.iter().enumerate() {
            let (size, unit) = pixel_area.clone().unwrap_or((1.0, "pixels".into()));
            let total = pixels.iter().sum::<u64>() as f64;
            rows.extend(model.labels.iter().map(|&label| {
                let count = pixels[usize::from(label)] as f64;
                let [count, share, area] =
                    [count, count / total, count * size].map(|number| number_cell(Some(number)));
                let name = text_cell(&model.name_of(label));
                vec![
                    text_cell(file),
                    plane.to_string(),
                    label.to_string(),
                    name,
                    count,
                    share,
                    area,
                    text_cell(&unit),
                ]
            }));
        }
    }
    to_csv(rows)
}
