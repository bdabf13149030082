//! What the page draws of a surface.

use super::SurfaceProblem;
use super::problem::read;
use crate::imaging::Image;
use crate::imaging::paint::{self, Picture};
use crate::lab::{Edit, Lab};
use crate::race::ProblemKind;
use crate::settings::{Form, Value};
use crate::{Race, Result};
use serde::Serialize;

/// A surface's map.
#[derive(Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
pub struct SurfaceScene {
    /// The contour map.
    pub map: Picture,
    /// The ranges of x and of y that it covers.
    pub ranges: [[f64; 2]; 2],
    /// Where the surface is lowest.
    pub minima: Vec<[f64; 2]>,
}

/// A surface needs no view, since the racers' paths are in their traces.
#[derive(Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
pub struct SurfaceView {}

impl Lab for SurfaceProblem {
    const KIND: ProblemKind = ProblemKind { key: "surface", label: "Surfaces", read };
    type Scene = SurfaceScene;
    type View = SurfaceView;

    /// The options `width` and `height` give the size of the map.
    fn scene(&self, options: &mut Form) -> Result<SurfaceScene> {
        let width = options.field("width", "", "").whole(2..=4096, 800)?;
        let height = options.field("height", "", "").whole(2..=4096, 600)?;
        let ranges = self.window();
        let place =
            |[low, high]: [f64; 2], at: usize, last: usize| low + (high - low) * at as f64 / last as f64;
        let (columns, rows) = (width / 2, height / 2);
        let heights = Image::from_fn(columns + 1, rows + 1, |x, y| {
            self.terrain.evaluate(place(ranges[0], x, columns), place(ranges[1], y, rows)).0 as f32
        });
        let minima = self.terrain.shape.minima().to_vec();
        Ok(SurfaceScene { map: paint::contours(&heights, width, height), ranges, minima })
    }

    fn view(&self, _race: &Race, _options: &mut Form) -> Result<SurfaceView> {
        Ok(SurfaceView {})
    }

    fn follow_edit(_problem: &Value, set: &Value) -> Vec<Edit> {
        Edit::reset(set, &["shape"], &["start"])
    }
}
