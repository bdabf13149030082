//! What "Align my images" draws.

use super::align::{to_result, to_transform};
use super::convert::{Js, member, typed};
use super::raster::JsRaster;
use crate::Result;
use crate::align::{Alignment, AlignmentReport};
use crate::compare::{self, BeforeAndAfter, Comparison, MovieView, Preview, RaceSetup};
use crate::imaging::paint::Picture;
use crate::imaging::{Image, Layout};
use crate::lab::Float32Array;
use crate::settings::Choice;
use serde::Serialize;
use tsify::{Ts, Tsify};
use wasm_bindgen::prelude::*;

/// The longest side of an image's small copy.
const OVERVIEW: f64 = 1280.0;

/// One of the user's images, ready to be drawn. Its pixels stay in JavaScript's memory.
#[wasm_bindgen]
pub struct PreviewHandle(Preview<JsRaster>);

#[derive(Serialize, Tsify)]
pub struct Thumbnail {
    picture: Picture,
}

#[derive(Serialize, Tsify)]
pub struct MatrixRows([[f64; 3]; 3]);

#[derive(Serialize, Tsify)]
pub struct HandPlacement {
    x: f64,
    y: f64,
    degrees: f64,
    scale: f64,
}

#[derive(Serialize, Tsify)]
pub struct RaceImage {
    width: usize,
    height: usize,
    data: Float32Array,
}

#[derive(Serialize, Tsify)]
pub struct RaceSetupParts {
    fixed: RaceImage,
    moving: RaceImage,
    #[tsify(type = r#""similarity" | "affine" | "projective""#)]
    model: &'static str,
    found: Vec<f64>,
    start: Vec<f64>,
}

#[wasm_bindgen]
impl PreviewHandle {
    /// Makes the small copy of `image`.
    #[wasm_bindgen(constructor)]
    pub fn new(image: &JsValue) -> Js<Self> {
        let (full, bytes) = read(image)?;
        Ok(Self(Preview::new(full, OVERVIEW, bytes)))
    }

    /// The whole image, with no side over `longest`.
    pub fn thumbnail(&self, longest: f64) -> Js<Ts<Thumbnail>> {
        typed(&Thumbnail { picture: self.0.thumbnail(longest) })
    }

    /// This image and `moving`, under a result or a matrix. The `window` is the x and y of the pixel at its
    /// centre, how many pixels make one of the screen's, and the screen's width and height.
    pub fn compare(&self, moving: &Self, motion: &JsValue, window: &[f64]) -> Js<Ts<Comparison>> {
        let &[x, y, step, width, height] = window else { return Err("a window is five numbers".into()) };
        let screen =
            Layout { width: width as usize, height: height as usize, channels: 1 }.check("the view")?;
        typed(&self.0.compare(&moving.0, &to_transform("matrix", motion)?, [x, y], step, screen))
    }

    /// The matrix for `moving` placed by hand on this image: shifted from its centre, turned and scaled.
    pub fn placed(&self, moving: &Self, x: f64, y: f64, degrees: f64, scale: f64) -> Js<Ts<MatrixRows>> {
        typed(&MatrixRows(self.0.placed(&moving.0, [x, y, degrees, scale]).0))
    }

    /// The four numbers of [`Self::placed`] that come nearest to `matrix`.
    #[wasm_bindgen(js_name = placementOf)]
    pub fn placement_of(&self, moving: &Self, matrix: &JsValue) -> Js<Vec<f64>> {
        Ok(self.0.placement_of(&moving.0, &to_transform("matrix", matrix)?.matrix).to_vec())
    }

    /// Small grey copies of both images for a race, the motion `found` between them, and a `start` near it.
    #[wasm_bindgen(js_name = forRace)]
    pub fn for_race(&self, moving: &Self, motion: &JsValue) -> Js<Ts<RaceSetupParts>> {
        let RaceSetup { images, model, found, start } =
            RaceSetup::new(&self.0, &moving.0, &to_transform("matrix", motion)?.matrix);
        let plain = |image: Image| RaceImage {
            width: image.width(),
            height: image.height(),
            data: Float32Array(image.data().to_vec()),
        };
        let [fixed, moving] = images.map(plain);
        typed(&RaceSetupParts { fixed, moving, model: model.key(), found, start })
    }
}

/// The placement by hand that lays the two images the same way, once they have changed roles.
#[wasm_bindgen(js_name = swappedPlacement)]
pub fn swapped_placement(x: f64, y: f64, degrees: f64, scale: f64) -> Js<Ts<HandPlacement>> {
    let [x, y, degrees, scale] = compare::swapped_placement([x, y, degrees, scale]);
    typed(&HandPlacement { x, y, degrees, scale })
}

/// The matrix back from the moving image to the fixed one.
#[wasm_bindgen(js_name = inverseMatrix)]
pub fn inverse_matrix(given: &JsValue) -> Js<Ts<MatrixRows>> {
    let matrix = to_transform("matrix", given)?.matrix;
    typed(&MatrixRows(matrix.inverse().unwrap_or(matrix).0))
}

/// A matrix that nothing has checked, as a result of `register` for a fixed image of this size.
#[wasm_bindgen(js_name = resultOfMatrix)]
pub fn result_of_matrix(matrix: &JsValue, width: usize, height: usize) -> Js<Ts<AlignmentReport>> {
    let best = Some(to_transform("matrix", matrix)?);
    to_result(&Alignment { reason: None, best, ..Alignment::BLANK }, [width, height])
}

/// Draws the frames of a stack, and their means.
#[wasm_bindgen]
pub struct MovieHandle(MovieView);

#[wasm_bindgen]
impl MovieHandle {
    /// For a stack whose reference has this size.
    #[wasm_bindgen(constructor)]
    pub fn new(width: usize, height: usize) -> Self {
        Self(MovieView::new(Layout { width, height, channels: 1 }))
    }

    /// Draws a frame under its matrix, which is null if it has none.
    pub fn draw(&self, frame: &JsValue, matrix: &JsValue) -> Js<Ts<BeforeAndAfter>> {
        let transform = (!matrix.is_null()).then(|| to_transform("matrix", matrix)).transpose()?;
        let (frame, bytes) = read(frame)?;
        typed(&self.0.draw(frame, bytes, transform.as_ref()))
    }

    /// Adds an aligned frame to the means.
    pub fn add(&mut self, frame: &JsValue, matrix: &JsValue) -> Js<()> {
        self.0.add(&read(frame)?.0, &to_transform("matrix", matrix)?);
        Ok(())
    }

    /// The means so far.
    pub fn means(&self) -> Js<Ts<BeforeAndAfter>> {
        typed(&self.0.means())
    }
}

/// An image, and whether its samples are bytes.
fn read(image: &JsValue) -> Result<(JsRaster, bool)> {
    let raster = JsRaster::new("image", image)?;
    // Samples of 2 or 4 bits keep their stored values, which would show as black.
    let has_few_bits =
        member(&member(image, "metadata"), "storedBits").as_f64().is_some_and(|bits| bits > 1.0);
    let bytes = raster.sample_type == descent_lab_files::SampleType::Uint8 && !has_few_bits;
    Ok((raster, bytes))
}
