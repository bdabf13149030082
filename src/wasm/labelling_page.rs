//! What "Label my images" needs beyond the package's functions: files, paint, pictures and the saved results.

use super::convert::{Js, from_js};
use super::host::{HostFile, thrown};
use super::labelling::{SegmenterHandle, TrainingHandle};
use super::raster::to_image;
use crate::imaging::Raster;
use crate::labelling::{
    Areas, BrushStroke, COLOURS, FeatureCache, LabelledFile, Overlay, Painting, Plane, Planes, Tile,
    Training, Viewed, area_table, band_count, mask_image,
};
use crate::{Error, Result};
use descent_lab_files::{SampleType, write_image};
use std::io::{Cursor, Write};
use std::sync::Arc;
use wasm_bindgen::prelude::*;
use zip::ZipWriter;
use zip::write::SimpleFileOptions;

/// The red, green and blue of each label in turn.
#[wasm_bindgen(js_name = labelColours)]
pub fn label_colours() -> Vec<u8> {
    COLOURS.concat()
}

/// The features that training and labelling share from one stroke to the next.
#[wasm_bindgen]
pub struct CacheHandle(Arc<FeatureCache>);

#[wasm_bindgen]
impl CacheHandle {
    /// An empty one.
    pub fn create() -> Self {
        Self(Arc::default())
    }
}

/// The images in one file.
#[wasm_bindgen]
pub struct PlanesHandle(Planes);

#[wasm_bindgen]
impl PlanesHandle {
    /// Finds them, and decodes none.
    #[wasm_bindgen(constructor)]
    pub fn open(file: &HostFile) -> Js<Self> {
        Planes::open(&file.to_input()).map(Self).map_err(thrown)
    }

    /// How many there are.
    pub fn count(&self) -> usize {
        self.0.count()
    }

    /// Decodes one.
    pub fn read(&mut self, index: usize) -> Js<LabelImageHandle> {
        self.0.read(index).map(LabelImageHandle::of).map_err(thrown)
    }
}

/// One image, with what is painted on it and what a model makes of it.
#[wasm_bindgen]
pub struct LabelImageHandle {
    plane: Plane,
    mask: Option<Painting>,
    painting: Painting,
    overlay: Option<Overlay>,
    /// The tiles that are yet to be labelled.
    waiting: Vec<Tile>,
}

impl LabelImageHandle {
    fn of(plane: Plane) -> Self {
        Self {
            painting: Painting::blank(plane.layout()),
            plane,
            mask: None,
            overlay: None,
            waiting: Vec::new(),
        }
    }
}

#[wasm_bindgen]
impl LabelImageHandle {
    /// For an image that the browser has decoded.
    #[wasm_bindgen(constructor)]
    pub fn new(image: &JsValue) -> Js<Self> {
        Ok(Self::of(to_image("image", image)?.into()))
    }

    /// Its width, its height and its count of bands.
    pub fn shape(&self) -> Vec<usize> {
        vec![self.plane.layout().width, self.plane.layout().height, band_count(&self.plane)]
    }

    /// Takes one of some masks to paint over. Throws if that has another size.
    #[wasm_bindgen(js_name = useMask)]
    pub fn use_mask(&mut self, masks: &MasksHandle, index: usize) -> Js<()> {
        let (name, mask) = &masks.paintings[index];
        let [own, wanted] =
            [mask.layout(), self.plane.layout()].map(|one| format!("{} × {}", one.width, one.height));
        if own != wanted {
            return Err(Error::refused(format!(
                "The mask {name} is {own} pixels, but its image is {wanted}."
            ))
            .into());
        }
        self.mask = Some(mask.clone());
        Ok(())
    }

    /// Takes away any mask.
    #[wasm_bindgen(js_name = forgetMask)]
    pub fn forget_mask(&mut self) {
        self.mask = None;
    }

    /// Replaces the strokes, and gives the labels that some pixel then has.
    pub fn paint(
        &mut self,
        #[wasm_bindgen(unchecked_param_type = "BrushStroke[]")] strokes: JsValue,
    ) -> Js<Vec<u8>> {
        self.painting = self.mask.clone().unwrap_or_else(|| Painting::blank(self.plane.layout()));
        from_js::<Vec<BrushStroke>>(strokes)?.iter().for_each(|stroke| self.painting.paint(stroke));
        Ok(self.painting.present())
    }

    /// Begins to label afresh, from the tile nearest to a point outwards. The old labels show meanwhile.
    #[wasm_bindgen(js_name = startLabelling)]
    pub fn start_labelling(&mut self, model: &SegmenterHandle, x: usize, y: usize) {
        self.waiting = model.0.tiles(&self.plane);
        let away = |span: &std::ops::Range<usize>, at: usize| {
            span.start.saturating_sub(at) + at.saturating_sub(span.end)
        };
        self.waiting.sort_by_key(|tile| std::cmp::Reverse(away(&tile.core[0], x) + away(&tile.core[1], y)));
    }

    /// Labels one tile, and gives how many are left.
    #[wasm_bindgen(js_name = labelTile)]
    pub fn label_tile(&mut self, model: &SegmenterHandle, cache: &CacheHandle) -> Js<usize> {
        let overlay = self.overlay.get_or_insert_with(|| Overlay::blank(self.plane.layout()));
        overlay.fill(&model.0, &self.plane, self.waiting.pop().as_slice(), Some(&cache.0))?;
        Ok(self.waiting.len())
    }

    /// Drops what any model made of it.
    #[wasm_bindgen(js_name = forgetLabels)]
    pub fn forget_labels(&mut self) {
        self.overlay = None;
    }

    /// How unsure a model is of it, from 0 to 1.
    pub fn doubt(&self, model: &SegmenterHandle) -> Js<f64> {
        let mut overlay = Overlay::blank(self.plane.layout());
        overlay.fill(&model.0, &self.plane, &model.0.tiles(&self.plane), None)?;
        Ok(overlay.doubt())
    }

    /// One layer of a part of it. There is none of the labels or the doubt before a tile is labelled.
    #[wasm_bindgen(unchecked_return_type = "ImageData | undefined")]
    pub fn picture(
        &self,
        #[wasm_bindgen(unchecked_param_type = r#""image" | "paint" | "labels" | "doubt""#)] layer: &str,
        #[wasm_bindgen(unchecked_param_type = "Viewed")] viewed: JsValue,
    ) -> Js {
        let (viewed, layout, first): (Viewed, _, _) =
            (from_js(viewed)?, self.plane.layout(), self.plane.first());
        let is_photograph = first.sample_type() == SampleType::Uint8 && band_count(first) == 3;
        let picture = match (layer, &self.overlay) {
            ("image", _) => viewed.image(&self.plane, is_photograph),
            ("paint", _) => viewed.labels(layout, &self.painting.labels),
            ("labels", Some(overlay)) => viewed.outlined_labels(layout, &overlay.labels),
            ("doubt", Some(overlay)) => overlay.doubt_picture(viewed),
            _ => return Ok(JsValue::UNDEFINED),
        };
        Ok(JsValue::from(&picture))
    }
}

/// The user's masks, which are read together so that a value has one label in all.
#[wasm_bindgen]
#[derive(Default)]
pub struct MasksHandle {
    files: Vec<(String, Plane)>,
    paintings: Vec<(String, Painting)>,
}

#[wasm_bindgen]
impl MasksHandle {
    /// With none.
    #[wasm_bindgen(constructor)]
    pub fn new() -> Self {
        Self::default()
    }

    /// Takes the next.
    pub fn add(&mut self, name: String, mask: &LabelImageHandle) {
        self.files.push((name, mask.plane.clone()));
    }

    /// Finds their labels, and gives one more than the highest.
    pub fn read(&mut self) -> Js<usize> {
        let files = std::mem::take(&mut self.files);
        let named = Vec::from_iter(files.iter().map(|(name, mask)| (name.clone(), mask as &dyn Raster)));
        self.paintings =
            named.iter().map(|(name, _)| name.clone()).zip(Painting::of_masks(&named)?).collect();
        let highest = self.paintings.iter().filter_map(|(_, painting)| painting.present().pop()).max();
        Ok(highest.map_or(0, |label| usize::from(label) + 1))
    }
}

/// The painted images that a model will be trained on.
#[wasm_bindgen]
#[derive(Default)]
pub struct PaintedHandle(Vec<(Plane, Painting)>);

#[wasm_bindgen]
impl PaintedHandle {
    /// With none.
    #[wasm_bindgen(constructor)]
    pub fn new() -> Self {
        Self::default()
    }

    /// Takes one, as it is now painted.
    pub fn add(&mut self, image: &LabelImageHandle) {
        self.0.push((image.plane.clone(), image.painting.clone()));
    }

    /// Begins to train, and frees this handle.
    pub fn train(self, seed: u32, cache: &CacheHandle) -> Js<TrainingHandle> {
        let images = self.0.iter().map(|(plane, _)| Box::new(plane.clone()) as _).collect();
        let labels = Vec::from_iter(self.0.iter().map(|(_, painting)| painting as _));
        Ok(TrainingHandle(Training::with_cache(images, &labels, seed.into(), cache.0.clone())?))
    }
}

/// A ZIP file of results, in the making. Masks are compressed already, so it only stores its files.
#[wasm_bindgen]
pub struct ArchiveHandle {
    zip: ZipWriter<Cursor<Vec<u8>>>,
    /// The masks of the file that is being labelled.
    labelled: LabelledFile,
    areas: Vec<(String, Vec<Areas>)>,
}

impl ArchiveHandle {
    fn put(&mut self, name: &str, bytes: &[u8]) -> Result<()> {
        self.zip
            .start_file(name, SimpleFileOptions::default().compression_method(zip::CompressionMethod::Stored))
            .map_err(Error::refused)?;
        self.zip.write_all(bytes).map_err(Error::refused)
    }
}

#[wasm_bindgen]
impl ArchiveHandle {
    /// An empty one.
    pub fn create() -> Self {
        Self { zip: ZipWriter::new(Cursor::default()), labelled: LabelledFile::default(), areas: Vec::new() }
    }

    /// Labels the next image of a file.
    pub fn label(&mut self, image: &LabelImageHandle, model: &SegmenterHandle) -> Js<()> {
        self.labelled.add(&image.plane, &model.0).map_err(thrown)
    }

    /// Ends the file called `name`, and adds its masks under `stem`. With no stem they are dropped.
    #[wasm_bindgen(js_name = endFile)]
    pub fn end_file(&mut self, name: String, stem: Option<String>) -> Js<()> {
        let (labelled, mut bytes) = (std::mem::take(&mut self.labelled), Vec::new());
        let Some(stem) = stem else { return Ok(()) };
        let format = labelled.write(&mut bytes).map_err(thrown)?;
        self.areas.push((name, labelled.areas));
        Ok(self.put(&format!("{stem}.{}", format.extension()), &bytes)?)
    }

    /// Adds what is painted on an image, as a mask.
    #[wasm_bindgen(js_name = addPaint)]
    pub fn add_paint(&mut self, stem: &str, image: &LabelImageHandle) -> Js<()> {
        let mut bytes = Vec::new();
        let format =
            mask_image(&image.painting.labels, &image.plane).and_then(|mask| write_image(&mask, &mut bytes));
        Ok(self.put(&format!("{stem}.{}", format.map_err(thrown)?.extension()), &bytes)?)
    }

    /// Adds any other file.
    pub fn add(&mut self, name: &str, bytes: &[u8]) -> Js<()> {
        Ok(self.put(name, bytes)?)
    }

    /// The areas of the files so far, as CSV.
    pub fn table(&self, model: &SegmenterHandle) -> Js<String> {
        area_table(&model.0, &self.areas).map_err(thrown)
    }

    /// Gives its bytes. It is empty afterwards.
    pub fn finish(&mut self) -> Js<Vec<u8>> {
        Ok(std::mem::replace(self, Self::create()).zip.finish().map_err(Error::refused)?.into_inner())
    }
}
