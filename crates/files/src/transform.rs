//! A motion as a file that other programs can apply.

use crate::samples::Allocator;
use crate::{Error, Image, ItkFrame, Motion, Result, SampleType, Sink, write_images};
use descent_lab_imaging::Layout;
use descent_lab_imaging::geometry::{Bend, DisplacementSpline, Matrix};
use descent_lab_settings::Choice;
use serde::{Deserialize, Serialize};

const CONVENTION: &str = "matrix times (x, y, 1), divided by its third entry, is the place in the moving image of the fixed \
    image's pixel (x, y). x runs right and y down, from the centre of the top-left pixel, after any EXIF orientation is applied.";
const OF_BEND: &str = " The pixel is first moved by bend, a cubic B-spline whose control point (i, j) stands at origin + spacing × (i, j).";
const OF_ORIGIN: &str =
    " Here the fixed image is the enlarged canvas, whose first pixel lies at origin in the file named fixed.";

/// A kind of transform file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TransformFormat {
    /// The matrix as OpenCV takes it, with any bend.
    Json,
    /// ITK's text, between the points at which it puts the pixels of the two files.
    Itk,
    /// A TIFF of two pages, with each pixel's x and y in the moving image, for OpenCV's `remap`.
    Map,
}

/// The label is what the file is called after the name of its image.
impl Choice for TransformFormat {
    const ALL: &[(Self, &str, &str)] =
        &[(Self::Json, "json", "matrix"), (Self::Itk, "itk", "transform"), (Self::Map, "map", "map")];
}

impl TransformFormat {
    /// The ending of its files, and their media type.
    pub fn extension_and_type(self) -> [&'static str; 2] {
        [["json", "application/json"], ["tfm", "text/plain"], ["tif", "image/tiff"]][self as usize]
    }

    /// The name of the file for an image with this stem.
    pub fn file_name(self, stem: &str) -> String {
        format!("{stem}-{}.{}", Self::ALL[self as usize].2, self.extension_and_type()[0])
    }
}

/// How a matrix file names an image.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct ImageName {
    /// The name of its file.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub name: Option<String>,
    /// The path by which that was given.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub path: Option<String>,
    /// In pixels.
    pub width: usize,
    /// In pixels.
    pub height: usize,
}

/// What a matrix file tells besides the motion.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Notes {
    /// The family of the motion.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub model: Option<String>,
    /// From 0 to 1.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub confidence: Option<f64>,
    /// Unless it is given, only its size is told.
    pub fixed: Option<ImageName>,
    /// The moving image.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub moving: Option<ImageName>,
    /// If the canvas was enlarged, the place of its first pixel in the fixed image.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub origin: Option<[f64; 2]>,
}

#[derive(Serialize)]
struct MatrixFile<'a> {
    matrix: Matrix,
    convention: String,
    opencv: String,
    #[serde(flatten)]
    notes: Notes,
    #[serde(skip_serializing_if = "Option::is_none")]
    bend: Option<&'a Bend>,
}

/// Writes a motion. A map is made in stores from `allocator`. Fails if ITK cannot hold the motion, or if a map is too large.
pub fn write_transform(
    motion: &Motion,
    format: TransformFormat,
    notes: &Notes,
    allocator: Allocator,
    sink: &mut dyn Sink,
) -> Result<()> {
    let text = match format {
        TransformFormat::Json => matrix_text(motion, notes.clone())?,
        TransformFormat::Itk => itk_text(motion)?,
        TransformFormat::Map => return write_images(&maps(motion, allocator)?, sink),
    };
    sink.write_all(text.as_bytes()).map_err(Error::Io)
}

fn matrix_text(motion: &Motion, mut notes: Notes) -> Result<String> {
    let ([width, height], bend) = (motion.size, motion.transform.bend.as_ref());
    notes.fixed.get_or_insert(ImageName { width, height, ..ImageName::default() });
    let convention =
        [CONVENTION, bend.map_or("", |_| OF_BEND), notes.origin.map_or("", |_| OF_ORIGIN)].concat();
    let opencv = match bend {
        Some(_) => "The matrix alone leaves out the bend. Save the map, and use cv2.remap.".into(),
        None => format!(
            "cv2.warpPerspective(moving, numpy.array(matrix), ({width}, {height}), flags=cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP)"
        ),
    };
    let file = MatrixFile { matrix: motion.transform.matrix, convention, opencv, notes, bend };
    Ok(serde_json::to_string_pretty(&file).map_err(Error::refused)? + "\n")
}

fn maps(motion: &Motion, allocator: Allocator) -> Result<[Image; 2]> {
    let [width, height] = motion.size;
    let blank = || {
        Image::zeros(Layout { width, height, channels: 1 }.check("result")?, SampleType::Float32, allocator)
    };
    let (mut maps, mut places) = ([blank()?, blank()?], vec![[0.0; 2]; width]);
    for y in 0..height {
        motion.transform.map_row([0.0, y as f64], &mut places);
        for (axis, map) in maps.iter_mut().enumerate() {
            map.samples.write(y * width, &Vec::from_iter(places.iter().map(|place| place[axis] as f32)));
        }
    }
    Ok(maps)
}

/// ITK's transforms also run from the fixed image to the moving one. It has no perspective in two dimensions, so that,
/// like a bend, is given as a B-spline.
fn itk_text(motion: &Motion) -> Result<String> {
    let text = |kind: &str, parameters: &[f64], fixed: &[f64]| {
        let [parameters, fixed] = [parameters, fixed]
            .map(|numbers| Vec::from_iter(numbers.iter().map(|one| (one + 0.0).to_string())).join(" "));
        format!(
            "#Insight Transform File V1.0\n#Transform 0\nTransform: {kind}_double_2_2\nParameters: {parameters}\nFixedParameters: {fixed}\n"
        )
    };
    let (transform, [fixed, moving]) = (&motion.transform, motion.itk_frames);
    let as_matrix = |ItkFrame([top, middle])| Matrix([top, middle, [0.0, 0.0, 1.0]]);
    let to_pixels =
        as_matrix(fixed).inverse().ok_or_else(|| Error::refused("the fixed image's pixels have no size"))?;
    if let (None, Matrix([[a, b, x], [c, d, y], [0.0, 0.0, divisor]])) =
        (&transform.bend, to_pixels.then(&transform.matrix).then(&as_matrix(moving)))
    {
        return Ok(text("AffineTransform", &[a, b, c, d, x, y].map(|entry| entry / divisor), &[0.0; 2]));
    }

    // A cubic B-spline holds a linear function exactly, so its coefficients change units as displacements do.
    let DisplacementSpline { origin, spacing, size: [columns, rows], mut coefficients } =
        DisplacementSpline::new(transform, motion.size)?;
    let (along_x, along_y) = coefficients.split_at_mut(columns * rows);
    for (index, (dx, dy)) in along_x.iter_mut().zip(along_y).enumerate() {
        let [x, y] = [index % columns, index / columns].map(|step| origin + step as f64 * spacing);
        let (from, to) = (fixed.apply([x, y]), moving.apply([x + *dx, y + *dy]));
        (*dx, *dy) = (to[0] - from[0], to[1] - from[1]);
    }
    let ItkFrame([[a, b, _], [c, d, _]]) = fixed;
    let ([across, down], [left, top]) = ([a.hypot(c), b.hypot(d)], fixed.apply([origin; 2]));
    let grid = [
        columns as f64,
        rows as f64,
        left,
        top,
        spacing * across,
        spacing * down,
        a / across,
        b / down,
        c / across,
        d / down,
    ];
    Ok(text("BSplineTransform", &coefficients, &grid))
}
