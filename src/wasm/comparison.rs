//! What "Align my images" draws: any window on two large images, at the size of the screen.

use super::align::to_matrix;
use super::convert::{Js, object, to_js, to_value};
use super::raster::JsRaster;
use crate::Result;
use crate::align::Pose;
use crate::imaging::paint::{self, Overlay, Picture};
use crate::imaging::{Grey, Image, Layout, Raster, Warp, shrink};
use crate::registration::{Matrix, Motion};
use js_sys::Float32Array;
use wasm_bindgen::prelude::*;

/// The longest side of the small copy, which is drawn from until the reader zooms in.
const OVERVIEW: f64 = 1280.0;
/// The longest side of the fixed image in a race.
const RACED: f64 = 256.0;
/// A race starts this far from the alignment: a shift, degrees, and a change of scale.
const NUDGE: [f64; 4] = [5.0, -4.0, 3.0, 0.02];

/// One of the user's images, ready to be drawn.
#[wasm_bindgen]
pub struct Shown {
    full: JsRaster,
    small: JsRaster,
    /// How many pixels of the image make one of the small copy.
    step: f64,
    /// The range of most of its greys.
    range: [f32; 2],
}

#[wasm_bindgen]
impl Shown {
    /// Keeps `image` where it is, and makes the small copy.
    #[wasm_bindgen(constructor)]
    pub fn new(image: &JsValue) -> Js<Self> {
        let full = JsRaster::new("image", image)?;
        let step = step_for(&full, OVERVIEW);
        let (layout, samples) = shrink(&full, step);
        let small = JsRaster::blank(layout, None)?;
        small.write(0, &samples);
        let range = paint::display_range(&in_grey(&small, 1.0)?);
        Ok(Self { full, small, step, range })
    }

    /// The whole image, with no side over `longest`.
    pub fn thumbnail(&self, longest: f64) -> JsValue {
        let (layout, samples) = shrink(&self.small, step_for(&self.small, longest));
        self.picture(layout, &samples).into()
    }

    /// This image, `moving` as `matrix` lays it on this one, and their difference. The window's `step` is
    /// how many pixels of this image make one of the pictures, and (`x`, `y`) is the pixel at its centre.
    pub fn compare(
        &self,
        moving: &Self,
        matrix: &JsValue,
        window: &[f64],
        width: usize,
        height: usize,
    ) -> Js {
        let &[x, y, step] = window else { return Err("a window is x, y and step".into()) };
        let screen = Layout { width, height, channels: 1 };
        let view = Motion::new([0.0, 0.0, 0.0, step]).between(screen.centre(), [x, y]);
        let onward = view.then(&to_matrix("matrix", &to_value(matrix)?)?);
        let (first, first_grey) = self.seen_through(&view, screen)?;
        let (second, second_grey) = moving.seen_through(&onward, screen)?;
        let difference =
            paint::overlay(&first_grey, &second_grey, [self.range, moving.range], Overlay::Difference);
        Ok(object([("fixed", first.into()), ("moving", second.into()), ("difference", difference.into())]))
    }

    /// The matrix for `moving` placed by hand on this image: shifted from its centre, turned and scaled.
    pub fn placed(&self, moving: &Self, placement: Vec<f64>) -> Js {
        let laid = Motion::new(placement).between(moving.full.layout().centre(), self.full.layout().centre());
        Ok(to_js(&laid.inverse().unwrap_or(Matrix::IDENTITY))?)
    }

    /// Small grey copies of both images for a race, the motion `found` between them, and a `start` near it.
    #[wasm_bindgen(js_name = forRace)]
    pub fn for_race(&self, moving: &Self, matrix: &JsValue) -> Js {
        let matrix = to_matrix("matrix", &to_value(matrix)?)?;
        let step = step_for(&self.full, RACED);
        let alike = step * Pose::of(&matrix, self.full.layout().centre()).scale;
        let moving_step =
            alike.clamp(step_for(&moving.full, 4.0 * RACED), step_for(&moving.full, RACED / 8.0));
        let (first, second) = (in_grey(&self.full, step)?, in_grey(&moving.full, moving_step)?);
        let between = zoom(step).then(&matrix).then(&zoom(moving_step.recip()));
        let Pose { to, degrees, scale, .. } = Pose::of(&between, first.centre());
        let found = [to[0] - second.centre()[0], to[1] - second.centre()[1], degrees, scale];
        let start: Vec<_> = found.iter().zip(NUDGE).map(|(param, nudge)| param + nudge).collect();
        let plain = |image: &Image| {
            let data = Float32Array::from(image.data());
            object([
                ("width", image.width().into()),
                ("height", image.height().into()),
                ("data", data.into()),
            ])
        };
        Ok(object([
            ("images", object([("fixed", plain(&first)), ("moving", plain(&second))])),
            ("found", to_js(&found.as_slice())?),
            ("start", to_js(&start)?),
        ]))
    }
}

impl Shown {
    /// Colours of 8 bits are shown as they are. Any other range is stretched.
    fn picture(&self, layout: Layout, samples: &[f32]) -> Picture {
        let is_photograph = layout.colours() == 3 && self.full.whole_range() == Some([0.0, 255.0]);
        paint::colour(layout, samples, if is_photograph { [0.0, 255.0] } else { self.range })
    }

    /// The image in colour and in grey, where `view` takes a pixel of the screen to one of the image.
    fn seen_through(&self, view: &Matrix, screen: Layout) -> Js<(Picture, Image)> {
        let is_distant = Pose::of(view, screen.centre()).scale > 0.7 * self.step;
        let (source, Matrix(matrix)) =
            if is_distant { (&self.small, view.then(&zoom(self.step.recip()))) } else { (&self.full, *view) };
        let size = [screen.width, screen.height];
        let warp = Warp::new(source, &matrix, size);
        let layout = warp.layout().check("the view")?;
        let samples = warp.samples();
        let seen = JsRaster::blank(layout, None)?;
        seen.write(0, &samples);
        Ok((self.picture(layout, &samples), in_grey(&seen, 1.0)?))
    }
}

fn step_for(image: &JsRaster, longest: f64) -> f64 {
    let Layout { width, height, .. } = image.layout();
    (width.max(height) as f64 / longest).max(1.0)
}

fn in_grey(image: &JsRaster, step: f64) -> Result<Image> {
    let (layout, pixels) = shrink(&Grey::new(image), step);
    Image::new(layout.width, layout.height, pixels)
}

/// Takes a pixel to its place in the same picture with `factor` times as many pixels a side.
fn zoom(factor: f64) -> Matrix {
    Motion::new([0.0, 0.0, 0.0, factor]).between([-0.5; 2], [-0.5; 2])
}
