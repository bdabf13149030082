//! The two images of a registration problem: where they come from, and the motion between them.

use super::{Matrix, Model, Motion};
use crate::imaging::samples::{self, Sample};
use crate::imaging::{Grey, Image, Layout, Raster, Waves, add_noise, bilinear, standardize};
use crate::random::{Purpose, generator};
use crate::settings::{Choice, Form, Value};
use crate::{Error, Result};

/// The most pixels that one of the user's own images may have in a race.
const MOST_PIXELS: usize = 4096 * 4096;
/// The most correlation radii that a wave image may span, which bounds the count of its waves.
const MOST_RADII: f64 = 512.0;
/// The side of the frames that are cut from the sample images.
const FRAME: usize = 256;

/// Where the images come from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Source {
    /// The wave model.
    Wave,
    /// Two bands of one Landsat scene.
    Satellite,
    /// One place, ten years apart.
    TwoDates,
    /// The inside of a head in two kinds of MRI.
    Brain,
    /// A photograph, which lies in its place at no motion.
    Portrait,
    /// The user's own.
    Own,
}

impl Choice for Source {
    const ALL: &[(Self, &str, &str)] = &[
        (Self::Wave, "wave", "Wave model"),
        (Self::Satellite, "satellite", "Landsat: two bands"),
        (Self::TwoDates, "twoDates", "Landsat: 2000 and 2010"),
        (Self::Brain, "brain", "Brain: two kinds of MRI"),
        (Self::Portrait, "portrait", "A photograph"),
    ];
}

/// Two images, each with a mean of about 0 and a signal variance of about 1.
pub struct Pair {
    /// Where they come from.
    pub source: Source,
    /// The image that is sampled at whole pixels.
    pub fixed: Image,
    /// The image that is moved onto it.
    pub moving: Image,
    /// The motion from the fixed image to the moving one, if it is known.
    pub truth: Option<Motion>,
    /// The correlation radius, if the images are waves.
    pub radius: Option<f64>,
    /// The signal's variance divided by the noise's, if noise was added.
    pub snr: Option<f64>,
}

impl Source {
    /// Reads `images`.
    pub(super) fn read(form: &mut Form) -> Result<Self> {
        let field = form.field("images", "Images", "The pair to align.");
        let source = field.or_own("{ fixed: Image, moving: Image }").choice(Self::Wave)?;
        Ok(if matches!(form.given("images"), Some(Value::Object(_))) { Self::Own } else { source })
    }
}

impl Pair {
    /// Reads the settings of the images, and makes them. With no `model`, no matrix moves them apart.
    ///
    /// `bend` may replace the fixed image, before any noise is added.
    pub(super) fn read(
        form: &mut Form,
        source: Source,
        model: Option<Model>,
        seed: u64,
        bend: impl FnOnce(&Image) -> Option<Image>,
    ) -> Result<Self> {
        let is_wave = source == Source::Wave;
        let size = form
            .field("size", "Image size N", "The side of the wave images, in pixels.")
            .when(is_wave)
            .slider(64.0, 512.0)
            .whole(16..=1024, FRAME)?;
        let radius = form
            .field("radius", "Correlation radius R", "The size of the blobs in the wave images, in pixels.")
            .when(is_wave)
            .log_slider(4.0, 96.0)
            .number(2.0..=1024.0, 32.0)?;
        let snr = form
            .field(
                "snr",
                "Signal to noise q",
                "The signal's variance divided by that of the noise added to both images.",
            )
            .log_slider(0.5, 200.0)
            .number_or_null(1e-3..=1e12, is_wave.then_some(50.0), "no noise")?;
        let size = if is_wave { size } else { FRAME };
        let truth = read_truth(form, source, model, size)?;

        let centre = [(size - 1) as f64 / 2.0; 2];
        // Takes a pixel of the moving image to its place in the scene, whose origin is the fixed image's centre.
        let unmoved = Matrix::translation(centre.map(|c| -c));
        let back = truth.and_then(|truth| truth.between([0.0; 2], centre).inverse()).unwrap_or(unmoved);
        let views = [unmoved, back];
        let least_radius = widest_side(&back, size) / MOST_RADII;
        if is_wave && radius < least_radius {
            let allowed = format!("at least {} at this size and true motion", least_radius.ceil());
            return Err(Error::invalid(form.path("radius"), radius, allowed));
        }
        let mut images = match source {
            Source::Wave => views.map(|view| wave_view(Waves { seed, radius }, size, &view)),
            Source::Satellite => sample_views(&samples::landsat_bands(), 1.0, views),
            Source::TwoDates => sample_views(&samples::landsat_dates(), 3.0, views),
            // The outline of the head is alike in both, and alone would let correlation align them.
            Source::Brain => sample_views(&samples::brain(), 2.0, views),
            Source::Portrait => sample_views(&samples::portrait(), 2.0, views),
            Source::Own => own_images(form)?,
        };
        if let Some(bent) = bend(&images[0]) {
            images[0] = bent;
        }
        for (number, image) in images.iter_mut().enumerate() {
            if !is_wave {
                standardize(image);
            }
            if let Some(snr) = snr {
                add_noise(image, snr.recip().sqrt(), &mut generator(seed, Purpose::Noise, number as u64));
            }
        }
        let [fixed, moving] = images;
        Ok(Self { source, fixed, moving, truth, radius: is_wave.then_some(radius), snr })
    }
}

fn read_truth(form: &mut Form, source: Source, model: Option<Model>, size: usize) -> Result<Option<Motion>> {
    let Some(model) = model else {
        return match form.raw("truth", "number[] | null") {
            None | Some(Value::Null) => Ok(None),
            Some(given) => Err(Error::invalid(form.path("truth"), given, "left out for a spline")),
        };
    };
    if source == Source::Own && matches!(form.given("truth"), None | Some(Value::Null)) {
        form.raw("truth", "number[] | null");
        return Ok(None);
    }
    // The paper's motion, in proportion to the image.
    let zoom = size as f64 / FRAME as f64;
    let usual = [20.0 * zoom, -15.0 * zoom, 17.0, 0.9, 0.04, -0.03, 2e-4 / zoom, -1e-4 / zoom];
    let usual = if source == Source::Portrait { Motion::IDENTITY } else { usual };
    let names = model.names();
    let params = form.field("truth", "True motion", "The motion that the racers must find.").numbers(
        names,
        -1e6..=1e6,
        &usual[..names.len()],
    )?;
    let truth = Motion::new(params.iter().copied());
    if source != Source::Own && !can_render(&truth, size) {
        let allowed = "a motion that keeps the image in sight, between a quarter and four times its size";
        return Err(Error::invalid(form.path("truth"), Value::Numbers(params.into()), allowed));
    }
    Ok(Some(truth))
}

/// Whether the moving image shows a part of the scene that is near, and of about its own size.
fn can_render(truth: &Motion, size: usize) -> bool {
    let Some(back) = truth.centred.inverse() else { return false };
    let (side, half) = (size as f64, size as f64 / 2.0);
    let corners =
        [[-half, -half], [half, -half], [half, half], [-half, half]].map(|corner| back.apply(corner));
    (0..4).all(|k| {
        let ([x, y], [u, v]) = (corners[k], corners[(k + 1) % 4]);
        (0.2499..=4.001).contains(&((x - u).hypot(y - v) / side)) && x.hypot(y) < 8.0 * side
    })
}

/// The length in the scene of the longer of a view's top and left sides.
fn widest_side(view: &Matrix, size: usize) -> f64 {
    let side = size as f64;
    let [[x, y], ends @ ..] = [[0.0, 0.0], [side, 0.0], [0.0, side]].map(|corner| view.apply(corner));
    ends.iter().map(|[u, v]| (u - x).hypot(v - y)).fold(0.0, f64::max)
}

fn wave_view(waves: Waves, size: usize, view: &Matrix) -> Image {
    let [[a, minus_b, x], [b, also_a, y], [tilt_x, tilt_y, w]] = view.0;
    match a == also_a && b == -minus_b && tilt_x == 0.0 && tilt_y == 0.0 {
        true => waves.render_similar(size, [x / w, y / w], [a / w, b / w]),
        false => waves.render(size, |x, y| view.apply([x, y])),
    }
}

/// Cuts a frame from each image of a sample, enlarged `zoom` times.
fn sample_views(sample: &Sample, zoom: f64, [first, second]: [Matrix; 2]) -> [Image; 2] {
    [(&sample.first, first), (&sample.second, second)].map(|(image, view)| {
        Image::from_fn(FRAME, FRAME, |x, y| {
            let ([u, v], [cx, cy]) = (view.apply([x as f64, y as f64]), image.centre());
            bilinear(image, [cx + u / zoom, cy + v / zoom]).map_or(f32::NAN, |[value, ..]| value as f32)
        })
    })
}

fn own_images(form: &Form) -> Result<[Image; 2]> {
    let nothing = Value::Null;
    let mut pair = Form::new(form.path("images"), form.given("images").unwrap_or(&nothing))?;
    let mut read = |key| own_image(&pair.path(key), pair.raw(key, "").unwrap_or(&nothing));
    let images = [read("fixed")?, read("moving")?];
    pair.finish()?;
    Ok(images)
}

/// Reads `{ width, height, data, channels }`, and makes it grey as automatic alignment does.
fn own_image(path: &str, given: &Value) -> Result<Image> {
    let mut form = Form::new(path, given)?;
    let width = form.field("width", "", "").whole(2..=MOST_PIXELS / 2, 0)?;
    let height = form.field("height", "", "").whole(2..=MOST_PIXELS / width, 0)?;
    let channels = form.field("channels", "", "").whole(1..=4, 1)?;
    let data = given.get("data").unwrap_or(&Value::Null);
    let count = width * height * channels;
    let numbers = data.as_numbers().filter(|numbers| numbers.len() == count);
    let numbers = numbers
        .ok_or_else(|| Error::invalid(form.path("data"), data, format!("a list of {count} numbers")))?;
    let raster = OwnImage { layout: Layout { width, height, channels }, numbers: &numbers };
    let mut pixels = vec![0.0; width * height];
    let grey = Grey::new(&raster);
    pixels.chunks_mut(width).enumerate().for_each(|(y, row)| grey.read(y * width, row));
    Image::new(width, height, pixels)
}

/// An image as it stands in a config.
struct OwnImage<'a> {
    layout: Layout,
    numbers: &'a [f64],
}

impl Raster for OwnImage<'_> {
    fn layout(&self) -> Layout {
        self.layout
    }

    fn read(&self, start: usize, samples: &mut [f32]) {
        samples.iter_mut().zip(&self.numbers[start..]).for_each(|(sample, &number)| *sample = number as f32);
    }
}
