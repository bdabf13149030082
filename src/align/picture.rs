//! Makes an image ready for alignment: grey, of workable size, and free of what would mislead.

use super::geometry::Rect;
use crate::imaging::{Grey, Image, Level, Pyramid, Raster, blur, shrink};

/// A larger image is averaged down by a whole factor, which bounds time and memory.
const MOST_WORKING_PIXELS: f64 = 4.2e6;

/// One image, ready for alignment.
pub struct Picture {
    /// Its shades, most of them from 0 to 1.
    pub pyramid: Pyramid,
    /// The whole image, in its own pixels.
    pub whole: Rect,
    /// The part inside any frame.
    pub content: Rect,
}

impl Picture {
    /// Prepares the part of `source` where `mask`, which has the same size, is not 0. `None` if it is blank.
    pub fn new(source: &dyn Raster, mask: Option<&dyn Raster>) -> Option<Self> {
        let layout = source.layout();
        let step = ((layout.width * layout.height) as f64 / MOST_WORKING_PIXELS).sqrt().ceil();
        let (small, shades) = shrink(&Grey::new(source), step);
        let mut image = Image::new(small.width, small.height, shades).ok()?;
        if let Some(mask) = mask {
            for (shade, kept) in image.data_mut().iter_mut().zip(shrink(&Grey::new(mask), step).1) {
                *shade = if kept.abs() > 0.0 { *shade } else { f32::NAN };
            }
        }
        normalize(&mut image)?;
        tame_spikes(&mut image);
        fill_pinholes(&mut image);
        let inside = remove_frame(&mut image);
        let base = Level { image, step };
        let content = inside.mapped(&crate::registration::Matrix(base.to_original()));
        let whole = Rect { low: [0.0; 2], high: [layout.width as f64 - 1.0, layout.height as f64 - 1.0] };
        Some(Self { pyramid: Pyramid::new(base), whole, content })
    }

    /// The picture with its clouds painted out, if a good part of it is about as bright as it gets.
    ///
    /// The rims of scattered clouds are the strongest edges of a picture, and at a coarse level the only ones.
    pub fn without_clouds(&self) -> Option<Self> {
        const BRIGHT: f32 = 0.85;
        let Level { image, step } = &self.pyramid.levels[0];
        let bright = image.data().iter().filter(|&&shade| shade > BRIGHT).count();
        if !(0.1..0.7).contains(&(bright as f64 / image.data().len() as f64)) {
            return None;
        }
        let size = [image.width(), image.height()];
        let clouds = Image::from_fn(size[0], size[1], |x, y| f32::from(image.at(x, y) > BRIGHT));
        let (near_clouds, mut clear) = (blur(&clouds, 1.0), image.clone());
        for (shade, _) in
            clear.data_mut().iter_mut().zip(near_clouds.data()).filter(|(_, near)| **near > 0.03)
        {
            *shade = f32::NAN;
        }
        normalize(&mut clear)?;
        // Each pass fills one pixel further in, so that a tile which a cloud touches still counts.
        (0..12).for_each(|_| fill_pinholes(&mut clear));
        Some(Self { pyramid: Pyramid::new(Level { image: clear, step: *step }), ..*self })
    }

    /// The side of a pixel at the finest level.
    pub fn finest_step(&self) -> f64 {
        self.pyramid.levels[0].step
    }
}

/// Maps the bulk of the values onto 0 to 1, and infinities to NaN. `None` if all values are the same.
fn normalize(image: &mut Image) -> Option<()> {
    let sample = |keep: &dyn Fn(f32) -> bool, count: usize| {
        let kept = image
            .data()
            .iter()
            .step_by((count / 2000) | 1)
            .filter(|&&value| value.is_finite() && keep(value));
        kept.map(|&value| f64::from(value)).collect::<Vec<_>>()
    };
    let (low, high) = match bulk(sample(&|_| true, image.data().len())) {
        Some((low, high)) if low < high => (low, high),
        // Nearly all is background, or missing: take the range from what is left.
        flat => {
            let background = flat.map_or(f64::NAN, |(low, _)| low);
            let (low, high) = bulk(sample(&|value| f64::from(value) != background, 0))?;
            (low.min(background), high.max(background))
        }
    };
    let scale = (low < high).then(|| 1.0 / (high - low))?;
    for pixel in image.data_mut() {
        let shade = ((f64::from(*pixel) - low) * scale) as f32;
        *pixel = if pixel.is_finite() { shade.clamp(-1e4, 1e4) } else { f32::NAN };
    }
    Some(())
}

/// The range of the values, without the lowest and highest hundredth.
fn bulk(mut values: Vec<f64>) -> Option<(f64, f64)> {
    let last = values.len().checked_sub(1)?;
    values.sort_unstable_by(f64::total_cmp);
    Some((values[last / 100], values[last - last / 100]))
}

/// The values around a pixel that have data.
fn neighbours(image: &Image, index: usize) -> impl Iterator<Item = f32> {
    let (x, y) = (index % image.width(), index / image.width());
    let places =
        [0, 1, 2, 3, 5, 6, 7, 8].map(|near| ((x + near % 3).wrapping_sub(1), (y + near / 3).wrapping_sub(1)));
    let inside = places.into_iter().filter(|&(x, y)| x < image.width() && y < image.height());
    inside.map(|(x, y)| image.at(x, y)).filter(|value| !value.is_nan())
}

/// Cuts a hot or dead pixel down to the range of its neighbours. A star, which is wider, survives.
fn tame_spikes(image: &mut Image) {
    const USUAL: (f32, f32) = (-1.0, 2.0);
    for index in 0..image.data().len() {
        let value = image.data()[index];
        if value < USUAL.0 || value > USUAL.1 {
            let (low, high) =
                neighbours(image, index).fold(USUAL, |(low, high), near| (low.min(near), high.max(near)));
            image.data_mut()[index] = value.clamp(low, high);
        }
    }
}

/// Fills lone missing pixels and thin lines of them, each of which would spoil a whole tile.
fn fill_pinholes(image: &mut Image) {
    let holes = (0..image.data().len()).filter(|&index| image.data()[index].is_nan());
    let mean = |index: usize| {
        let (count, sum) =
            neighbours(image, index).fold((0.0, 0.0), |(count, sum), near| (count + 1.0, sum + near));
        (count >= 3.0).then_some((index, sum / count))
    };
    for (index, value) in holes.filter_map(mean).collect::<Vec<_>>() {
        image.data_mut()[index] = value;
    }
}

/// Turns plain bands along the sides into NaN, and returns the rectangle within them.
///
/// Two frames would match each other better than the pictures do. A band is a frame only if the picture
/// starts all along it, which the background of an object does not.
fn remove_frame(image: &mut Image) -> Rect {
    const TOLERANCE: f32 = 0.02;
    /// Pixels beside a frame that may be mixed with it.
    const FRINGE: usize = 2;
    let size = [image.width(), image.height()];
    let at = |axis: usize, line: usize, along: usize| {
        if axis == 0 { image.at(line, along) } else { image.at(along, line) }
    };
    let line_of =
        |axis: usize, side: usize, depth: usize| if side == 0 { depth } else { size[axis] - 1 - depth };
    let differs = |axis, side, depth, along| {
        (at(axis, line_of(axis, side, depth), along) - at(axis, line_of(axis, side, 0), 0)).abs() > TOLERANCE
    };
    let plain = [0, 1].map(|axis| {
        let is_plain = |side, depth| {
            (0..size[1 - axis]).filter(|&along| differs(axis, side, depth, along)).nth(1).is_none()
        };
        [0, 1].map(|side| (0..size[axis]).take_while(|&depth| is_plain(side, depth)).count())
    });
    let mut kept = size.map(|length| 0..length);
    if (0..2).all(|axis| plain[axis][0] + plain[axis][1] + 8 * FRINGE < size[axis]) {
        let span = |axis: usize| plain[axis][0] + FRINGE..size[axis] - plain[axis][1] - FRINGE;
        let changes = |axis: usize| {
            let middle = (span(1 - axis).start + span(1 - axis).end) / 2;
            span(axis).filter(|&line| at(axis, line, middle) != at(axis, line - 1, middle)).count()
        };
        // A plain rectangle on a plain ground has nothing but its outline.
        if changes(0) + changes(1) > 8 {
            kept = [0, 1].map(|axis| {
                let [before, after] = [0, 1].map(|side| {
                    let depth = plain[axis][side] + FRINGE;
                    let picture = span(1 - axis).filter(|&along| differs(axis, side, depth, along)).count();
                    if depth > FRINGE && 2 * picture > span(1 - axis).len() { depth } else { 0 }
                });
                before..size[axis] - after
            });
        }
    }
    for (y, row) in image.data_mut().chunks_exact_mut(size[0]).enumerate() {
        let columns = if kept[1].contains(&y) { kept[0].clone() } else { 0..0 };
        row[..columns.start].fill(f32::NAN);
        row[columns.end..].fill(f32::NAN);
    }
    Rect {
        low: [0, 1].map(|axis| kept[axis].start as f64),
        high: [0, 1].map(|axis| (kept[axis].end - 1) as f64),
    }
}
