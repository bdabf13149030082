//! Where an image's pixels lie in the world.

use descent_lab_imaging::geometry::{Matrix, Transform};
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;

/// The resolutions, in pixels an inch, that programs write when they know of none.
const SCREEN_RESOLUTIONS: [f64; 2] = [72.0, 96.0];
const PIXEL_SCALE: &str = "33550";
const KEYS: &str = "34735";
const TIE_POINTS: &str = "33922";
const TRANSFORMATION: &str = "34264";
const RATIONAL_POLYNOMIALS: &str = "50844";
/// TIFF's number for the type of 64-bit floats.
const DOUBLE: u16 = 12;

/// Each unit of length: its millimetres, and its names, of which the first is OME's.
const UNITS: [(f64, &[&str]); 7] = [
    (1e-7, &["Å"]),
    (1e-6, &["nm", "nanometer"]),
    (1e-3, &["µm", "μm", "um", "micron", "microns", "micrometer"]),
    (1.0, &["mm"]),
    (10.0, &["cm"]),
    (25.4, &["in", "inch", "inches"]),
    (1e3, &["m", "meter"]),
];

/// A unit's length in millimetres, and OME's symbol for it.
pub(crate) fn known_unit(name: &str) -> Option<(f64, &'static str)> {
    UNITS.iter().find(|(_, names)| names.contains(&name)).map(|&(length, names)| (length, names[0]))
}

/// The size of an image's pixels, and their place on Earth.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Calibration {
    /// The pixels in one `unit`, across and down.
    pub resolution: Option<[f64; 2]>,
    /// Such as "inch", "cm" or "micron".
    pub unit: Option<String>,
    /// GeoTIFF's tags, by their number.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub geo_tags: BTreeMap<String, GeoTag>,
}

/// One of GeoTIFF's tags.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct GeoTag {
    /// TIFF's number for the type of the values.
    #[serde(rename = "type")]
    pub field_type: u16,
    /// The values. Those of a text are its bytes.
    pub values: Vec<f64>,
}

impl Calibration {
    /// So many pixels in a unit. There is none unless both numbers are positive.
    pub(crate) fn new(resolution: [f64; 2], unit: Option<&str>) -> Option<Self> {
        let is_sound = resolution.iter().all(|&pixels| pixels > 0.0 && pixels.is_finite());
        is_sound.then(|| Self { resolution: Some(resolution), unit: unit.map(Into::into), ..Self::default() })
    }

    /// The values of one of GeoTIFF's tags. There are none if it is missing.
    fn geo_values(&self, tag: &str) -> &[f64] {
        self.geo_tags.get(tag).map_or(&[], |tag| &tag.values)
    }

    /// The millimetres in its unit.
    pub(crate) fn unit_length(&self) -> Option<f64> {
        Some(known_unit(self.unit.as_deref()?)?.0)
    }

    /// The width and height of a pixel in millimetres.
    pub fn pixel_size(&self) -> Option<[f64; 2]> {
        let length = self.unit_length()?;
        Some(self.resolution?.map(|pixels| length / pixels))
    }

    /// Whether it gives a true size to the pixels. A resolution with no unit does not, and nor does a screen's.
    pub fn is_measured(&self) -> bool {
        let is_screen = |size: f64| SCREEN_RESOLUTIONS.iter().any(|dots| (25.4 / size - dots).abs() < 0.5);
        let is_for_print = matches!(self.unit.as_deref(), Some("inch" | "cm"));
        let is_nominal = is_for_print && self.pixel_size().is_some_and(|[across, _]| is_screen(across));
        self.resolution.is_some()
            && self.unit.as_deref().is_some_and(|unit| !unit.starts_with("pixel"))
            && !is_nominal
    }

    /// The area of one pixel and its unit, such as "µm²", if the file gives the pixels a true size.
    pub fn pixel_area(&self) -> Option<(f64, String)> {
        let on_map = match (self.geo_values(TRANSFORMATION), self.geo_values(PIXEL_SCALE)) {
            (&[a, b, _, _, c, d, ..], _) => Some((a * d - b * c).abs()),
            (_, &[across, down, ..]) => Some((across * down).abs()),
            _ => None,
        };
        if let Some(area) = on_map {
            // GeoTIFF's key 1024 is 2 for latitude and longitude, and its key 3076 has EPSG's code for a map's unit.
            let key = |id: f64| {
                self.geo_values(KEYS)
                    .as_chunks::<4>()
                    .0
                    .iter()
                    .find(|key| key[0] == id)
                    .map(|key| key[3] as u32)
            };
            let unit = match (key(1024.0), key(3076.0)) {
                (Some(2), _) => "degree",
                (_, Some(9001)) => "m",
                (_, Some(9002 | 9003)) => "ft",
                _ => "map unit",
            };
            return Some((area, format!("{unit}²")));
        }
        let ([across, down], unit) = (self.resolution.filter(|_| self.is_measured())?, self.unit.as_deref()?);
        Some((1.0 / (across * down), format!("{}²", known_unit(unit).map_or(unit, |(_, symbol)| symbol))))
    }

    /// The calibration of a moving image once it lies on a fixed one of this `size`.
    ///
    /// It is the fixed image's. If that does not give the pixels a size, the moving image's own follows the motion.
    pub(crate) fn after_motion(
        fixed: Option<&Self>,
        moving: Option<&Self>,
        transform: &Transform,
        size: [usize; 2],
    ) -> Option<Self> {
        let gives_size = |fixed: &Self| !fixed.geo_tags.is_empty() || fixed.is_measured();
        let is_better = |moving: &&Self| fixed.is_none_or(|fixed| !gives_size(fixed) && gives_size(moving));
        let Some(own) = moving.filter(is_better) else { return fixed.cloned() };
        let resolution = own.resolution.map(|resolution| scaled(resolution, transform, size));
        let geo_tags = own.geo_tags_after(transform).unwrap_or_default();
        Some(Self { resolution: resolution.flatten(), unit: own.unit.clone(), geo_tags })
            .filter(|one| *one != Self::default())
    }

    /// The place on Earth of the pixels that `transform` takes into this image. GeoTIFF can state it only if the motion is affine.
    fn geo_tags_after(&self, transform: &Transform) -> Option<BTreeMap<String, GeoTag>> {
        let Transform { matrix: matrix @ Matrix([_, _, [0.0, 0.0, 1.0]]), bend: None } = transform else {
            return None;
        };
        if let Some(shift) = matrix.as_shift() {
            return Some(self.clone().shifted(shift).geo_tags);
        }
        let to_map = match (
            self.geo_values(TRANSFORMATION),
            self.geo_values(PIXEL_SCALE),
            self.geo_values(TIE_POINTS),
        ) {
            (&[a, b, _, x, c, d, _, y, ..], ..) => [[a, b, x], [c, d, y]],
            (_, &[across, down, _], &[column, row, _, x, y, _]) => {
                [[across, 0.0, x - across * column], [0.0, -down, y + down * row]]
            }
            _ => return None,
        };
        // GeoTIFF counts from the corner of the first pixel, unless its key 1025 says that pixels are points.
        let half =
            if self.geo_values(KEYS).as_chunks().0.contains(&[1025.0, 0.0, 1.0, 2.0]) { 0.0 } else { 0.5 };
        let to_own = Matrix::translation([-half; 2]).then(matrix).then(&Matrix::translation([half; 2]));
        let Matrix([[a, b, x], [c, d, y], _]) = to_own.then(&Matrix([to_map[0], to_map[1], [0.0, 0.0, 1.0]]));
        let rows = [[a, b, 0.0, x], [c, d, 0.0, y], [0.0; 4], [0.0, 0.0, 0.0, 1.0]];
        let mut tags = self.geo_tags.clone();
        tags.retain(|tag, _| ![PIXEL_SCALE, TIE_POINTS, RATIONAL_POLYNOMIALS].contains(&tag.as_str()));
        tags.insert(TRANSFORMATION.into(), GeoTag { field_type: DOUBLE, values: rows.concat() });
        Some(tags)
    }

    /// That of a canvas whose first pixel is the pixel (`left`, `top`) of an image with this one.
    pub(crate) fn shifted(mut self, [left, top]: [f64; 2]) -> Self {
        for (tag, GeoTag { values, .. }) in &mut self.geo_tags {
            match (tag.as_str(), &mut values[..]) {
                // Each tie point is a column, a row and a height, and then the same point on the map.
                (TIE_POINTS, values) => {
                    for [column, row, ..] in values.as_chunks_mut::<6>().0 {
                        (*column, *row) = (*column - left, *row - top);
                    }
                }
                // Four rows of four take (column, row, height, 1) to the map.
                (TRANSFORMATION, values) => {
                    for [across, down, _, offset] in values.as_chunks_mut().0 {
                        *offset += *across * left + *down * top;
                    }
                }
                (RATIONAL_POLYNOMIALS, [_, _, row, column, ..]) => {
                    (*column, *row) = (*column - left, *row - top)
                }
                _ => {}
            }
        }
        self
    }
}

/// The resolution of a fixed image of this `size`, from that of the moving one, at its centre.
fn scaled([across, down]: [f64; 2], transform: &Transform, size: [usize; 2]) -> Option<[f64; 2]> {
    let [x, y] = size.map(|length| (length / 2) as f64);
    let centre = transform.matrix.apply([x, y]);
    let along = |next: [f64; 2], own: f64| {
        let [u, v] = transform.matrix.apply(next);
        let pixels = 1.0 / ((u - centre[0]) / across).hypot((v - centre[1]) / down);
        // A shift or a turn leaves the number exactly as it was.
        if (pixels / own - 1.0).abs() < 1e-9 { own } else { pixels }
    };
    Calibration::new([along([x + 1.0, y], across), along([x, y + 1.0], down)], None)?.resolution
}

/// Two rows of three, which take a pixel (x, y, 1) of an image to the point at which ITK puts it.
///
/// ITK spaces the pixels of a TIFF or a JPEG by its resolution in inches or centimetres, and does not turn it upright.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct ItkFrame(pub [[f64; 3]; 2]);

impl Default for ItkFrame {
    fn default() -> Self {
        Self([[1.0, 0.0, 0.0], [0.0, 1.0, 0.0]])
    }
}

impl ItkFrame {
    /// That of a TIFF or a JPEG with this resolution in its tags.
    pub(crate) fn of_tags(calibration: Option<&Calibration>) -> Option<Self> {
        let [across, down] =
            calibration.filter(|one| matches!(one.unit.as_deref(), Some("inch" | "cm")))?.pixel_size()?;
        Some(Self([[across, 0.0, 0.0], [0.0, down, 0.0]]))
    }

    /// The point of a pixel.
    pub fn apply(&self, [x, y]: [f64; 2]) -> [f64; 2] {
        self.0.map(|[across, down, offset]| across * x + down * y + offset)
    }
}
