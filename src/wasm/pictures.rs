//! What the page draws of each problem. Every picture is `{ width, height, data }`, as `ImageData` takes it.

use super::RaceHandle;
use super::convert::{Js, object, to_js, to_value};
use crate::imaging::paint::{self, Overlay, Picture};
use crate::imaging::{Image, autocorrelation};
use crate::race::Problem;
use crate::registration::{Motion, Pair, RegistrationProblem};
use crate::settings::Form;
use crate::surface::SurfaceProblem;
use crate::{Error, Result};
use js_sys::Uint8ClampedArray;
use std::any::Any;
use std::rc::Rc;
use wasm_bindgen::prelude::*;

impl From<Picture> for JsValue {
    fn from(Picture { width, height, pixels }: Picture) -> Self {
        let data = Uint8ClampedArray::from(pixels.as_flattened());
        object([("width", width.into()), ("height", height.into()), ("data", data.into())])
    }
}

impl RaceHandle {
    /// The race's problem, if it is a `P`.
    pub(super) fn problem<P: Problem>(&self) -> Result<Rc<P>> {
        let problem: Rc<dyn Any> = self.0.config().problem.clone();
        problem.downcast().map_err(|_| Error::refused("this picture is of another kind of problem"))
    }
}

#[wasm_bindgen]
impl RaceHandle {
    /// The two images, the true frame, and for waves the correlation against distance: measured, and in theory.
    #[wasm_bindgen(js_name = registrationScene)]
    pub fn registration_scene(&self) -> Js {
        let problem = self.problem::<RegistrationProblem>()?;
        let Pair { fixed, moving, truth, radius, snr, .. } = &problem.pair;
        let correlations = radius.map(|radius| {
            let lags = (0..=24).map(|k| (f64::from(k) * (radius / 10.0).max(1.0)).round() as usize);
            // Noise is independent between pixels, so it takes its share away from every lag but 0.
            let share = |lag: usize| snr.filter(|_| lag > 0).map_or(1.0, |snr| snr / (snr + 1.0));
            let theory = |lag: usize| share(lag) * (-(lag as f64 / radius).powi(2)).exp();
            lags.filter(|&lag| 2 * lag < fixed.width())
                .map(|lag| (lag, autocorrelation(fixed, lag), theory(lag)))
                .collect::<Vec<_>>()
        });
        Ok(object([
            ("fixed", paint::grey(fixed).into()),
            ("moving", paint::grey(moving).into()),
            ("truth", to_js(&truth.map(|truth| problem.frame(&truth)))?),
            ("correlations", to_js(&correlations)?),
        ]))
    }

    /// Each racer's frame, and one racer's overlay. With `sampled`, also the pixels of its next step.
    #[wasm_bindgen(js_name = registrationView)]
    pub fn registration_view(&self, racer: usize, options: &JsValue) -> Js {
        let (problem, options) = (self.problem::<RegistrationProblem>()?, to_value(options)?);
        let mut form = Form::new("view", &options)?;
        let overlay = form.field("overlay", "", "").choice(Overlay::Blend)?;
        let step = if form.field("sampled", "", "").flag(false)? { self.0.inspect(racer)? } else { None };
        let motions: Vec<_> = self.0.runs().into_iter().map(|run| Motion::new(run.params)).collect();
        let Pair { fixed, moving, .. } = &problem.pair;
        let warped = problem.warped(motions.get(racer).unwrap_or(&motions[0]));
        Ok(object([
            (
                "overlay",
                paint::overlay(fixed, &warped, [fixed, moving].map(paint::display_range), overlay).into(),
            ),
            ("frames", to_js(&motions.iter().map(|motion| problem.frame(motion)).collect::<Vec<_>>())?),
            ("sampled", to_js(&step.map(|step| problem.sampled_pixels(&step.point, step.batch)))?),
        ]))
    }

    /// A surface's contour map, with the ranges that it covers and its minima.
    #[wasm_bindgen(js_name = surfaceScene)]
    pub fn surface_scene(&self, width: usize, height: usize) -> Js {
        let problem = self.problem::<SurfaceProblem>()?;
        let ranges = problem.window();
        let place =
            |[low, high]: [f64; 2], at: usize, last: usize| low + (high - low) * at as f64 / last as f64;
        let (columns, rows) = (width / 2, height / 2);
        let heights = Image::from_fn(columns + 1, rows + 1, |x, y| {
            problem.terrain.evaluate(place(ranges[0], x, columns), place(ranges[1], y, rows)).0 as f32
        });
        Ok(object([
            ("map", paint::contours(&heights, width, height).into()),
            ("ranges", to_js(&ranges)?),
            ("minima", to_js(&problem.terrain.shape.minima())?),
        ]))
    }
}

/// The contour map of a square grid of heights, whose first row is the lowest.
#[wasm_bindgen(js_name = contourMap)]
pub fn contour_map(heights: Vec<f32>, size: usize, width: usize, height: usize) -> Js {
    Ok(paint::contours(&Image::new(size, size, heights)?, width, height).into())
}
