//! What "Align my images" draws: any window on two large images, and the frames of a stack before and after.

mod movie;
mod race;

pub use movie::{BeforeAndAfter, MovieView};
pub use race::RaceSetup;

use crate::align::Transform;
use crate::imaging::paint::{self, Overlay, Picture};
use crate::imaging::{Grey, Layout, Mapping, Raster, RasterBuffer, Warp, shrink, shrink_grey};
use crate::registration::{Matrix, Motion};

/// One image, ready to be drawn at any size.
pub struct Preview<R> {
    full: R,
    /// A small copy, which is drawn from until the reader zooms in.
    small: RasterBuffer,
    /// How many pixels of the image make one of the small copy.
    step: f64,
    /// The greys that most pixels lie between.
    range: [f32; 2],
    /// The values that are drawn as black and as white.
    shown: [f32; 2],
    /// For a drawing on a transparent ground, the shade to put behind it, and the alpha that is opaque.
    backdrop: Option<[f32; 2]>,
}

/// Two images on the same pixels of the screen.
#[derive(serde::Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
pub struct Comparison {
    fixed: Picture,
    moving: Picture,
    difference: Picture,
}

impl<R: Raster> Preview<R> {
    /// Makes a small copy with no side over `longest`. Colours are drawn as they are if they are `bytes`, and
    /// anything else is stretched to fill the screen's range.
    pub fn new(full: R, longest: f64, bytes: bool) -> Self {
        let step = full.layout().step_to_fit(longest);
        let (layout, samples) = shrink(&full, step);
        let backdrop = Grey::new(&full).backdrop();
        let mut preview = Self {
            full,
            small: RasterBuffer { layout, samples },
            step,
            range: [0.0; 2],
            shown: [0.0; 2],
            backdrop,
        };
        preview.range = paint::display_range(&shrink_grey(
            &preview.flattened(layout, preview.small.samples.clone()),
            1.0,
        ));
        preview.shown = if bytes && layout.colours() == 3 { [0.0, 255.0] } else { preview.range };
        preview
    }

    /// The whole image, with no side over `longest`.
    pub fn thumbnail(&self, longest: f64) -> Picture {
        let (layout, samples) = shrink(&self.small, self.small.layout.step_to_fit(longest));
        self.picture(&self.flattened(layout, samples))
    }

    /// This image, `moving` as `transform` lays it on this one, and their difference. The pixel `centre` of this
    /// image is at the middle of the screen, and `step` of its pixels make one of the screen's.
    pub fn compare(
        &self,
        moving: &Self,
        transform: &Transform,
        centre: [f64; 2],
        step: f64,
        screen: Layout,
    ) -> Comparison {
        let view = Motion::new([0.0, 0.0, 0.0, step]).between(screen.centre(), centre);
        let (first, second) =
            (self.seen(&view, &Matrix::IDENTITY.into(), screen), moving.seen(&view, transform, screen));
        let ranges = [self.range, moving.range];
        let difference = paint::overlay(
            &shrink_grey(&first, 1.0),
            &shrink_grey(&second, 1.0),
            ranges,
            Overlay::Difference,
        );
        Comparison { fixed: self.picture(&first), moving: moving.picture(&second), difference }
    }

    /// The matrix for `moving` placed by hand on this image: shifted from its centre, turned and scaled.
    pub fn placed(&self, moving: &Self, placement: [f64; 4]) -> Matrix {
        let laid = Motion::new(placement).between(moving.full.layout().centre(), self.full.layout().centre());
        laid.inverse().unwrap_or(Matrix::IDENTITY)
    }

    /// The placement for [`Self::placed`] that agrees with `matrix` at the centre of `moving`.
    pub fn placement_of(&self, moving: &Self, matrix: &Matrix) -> [f64; 4] {
        let (Layout { width, height, .. }, [x, y]) = (moving.full.layout(), self.full.layout().centre());
        let laid =
            crate::align::MotionSummary::of(&matrix.inverse().unwrap_or(*matrix).into(), [width, height]);
        [laid.from[0] + laid.shift_x - x, laid.from[1] + laid.shift_y - y, laid.degrees_clockwise, laid.scale]
    }

    /// The image on the screen. `view` takes the screen to the fixed image, and `transform` that to this one.
    fn seen(&self, view: &Matrix, transform: &Transform, screen: Layout) -> RasterBuffer {
        /// The small copy serves until one of its pixels would cover this many of the screen's.
        const MOST_ENLARGED: f64 = 1.4;
        let mut mapping = ScreenMapping { view, transform, step: 1.0 };
        let is_distant = MOST_ENLARGED * mapping.stretch(screen.centre())[0] > self.step;
        mapping.step = if is_distant { self.step } else { 1.0 };
        let source: &dyn Raster = if is_distant { &self.small } else { &self.full };
        let warp = Warp::new(source, &mapping, [screen.width, screen.height]);
        self.flattened(warp.layout(), warp.samples())
    }

    /// Without alpha: a drawing is put on its backdrop, and the transparent pixels of a photograph have no data.
    fn flattened(&self, layout: Layout, samples: Vec<f32>) -> RasterBuffer {
        if !layout.has_alpha() {
            return RasterBuffer { layout, samples };
        }
        let mut flat = Vec::with_capacity(samples.len());
        for pixel in samples.chunks_exact(layout.channels) {
            let (colours, alpha) = (&pixel[..layout.colours()], pixel[layout.colours()]);
            flat.extend(colours.iter().map(|&value| match self.backdrop {
                Some([shade, opaque]) => shade + (value - shade) * alpha / opaque,
                None if alpha > 0.0 => value,
                None => f32::NAN,
            }));
        }
        RasterBuffer { layout: Layout { channels: layout.colours(), ..layout }, samples: flat }
    }

    fn picture(&self, RasterBuffer { layout, samples }: &RasterBuffer) -> Picture {
        paint::colour(*layout, samples, self.shown)
    }
}

/// The placement by hand that lays the two images as `placement` does, once they have changed roles.
pub fn swapped_placement([x, y, degrees, scale]: [f64; 4]) -> [f64; 4] {
    let [x, y] = Motion::new([0.0, 0.0, -degrees, scale.recip()]).centred.apply([-x, -y]);
    [x, y, -degrees, scale.recip()]
}

/// From the screen to an image, or to a copy that is `step` times smaller.
struct ScreenMapping<'a> {
    view: &'a Matrix,
    transform: &'a Transform,
    step: f64,
}

impl Mapping for ScreenMapping<'_> {
    fn map_row(&self, first: [f64; 2], places: &mut [[f64; 2]]) {
        self.view.0.map_row(first, places);
        for place in places {
            *place = self.transform.map(*place).map(|at| (at + 0.5) / self.step - 0.5);
        }
    }
}
