//! Where an image's pixels lie in the world.

use descent_lab_imaging::geometry::Transform;
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;

/// The resolutions, in pixels an inch, that programs write when they know of none.
const SCREEN_RESOLUTIONS: [f64; 2] = [72.0, 96.0];
const TIE_POINTS: &str = "33922";
const TRANSFORMATION: &str = "34264";
const RATIONAL_POLYNOMIALS: &str = "50844";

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

    /// The calibration of a moving image once it lies on a fixed one of this `size`.
    ///
    /// It is the fixed image's. If that does not give the pixels a size, the moving image's own is scaled by the motion.
    pub(crate) fn after_motion(
        fixed: Option<&Self>,
        moving: Option<&Self>,
        transform: &Transform,
        size: [usize; 2],
    ) -> Option<Self> {
        let gives_size = |fixed: &Self| !fixed.geo_tags.is_empty() || fixed.is_measured();
        let own =
            moving.filter(|moving| fixed.is_none_or(|fixed| !gives_size(fixed) && moving.is_measured()));
        let Some(Self { resolution, unit, .. }) = own else { return fixed.cloned() };
        let Some([across, down]) = *resolution else {
            return unit.clone().map(|unit| Self { unit: Some(unit), ..Self::default() });
        };
        let [x, y] = size.map(|length| (length / 2) as f64);
        let centre = transform.matrix.apply([x, y]);
        let scaled = |next: [f64; 2], own: f64| {
            let [u, v] = transform.matrix.apply(next);
            let pixels = 1.0 / ((u - centre[0]) / across).hypot((v - centre[1]) / down);
            // A shift or a turn leaves the number exactly as it was.
            if (pixels / own - 1.0).abs() < 1e-9 { own } else { pixels }
        };
        Self::new([scaled([x + 1.0, y], across), scaled([x, y + 1.0], down)], unit.as_deref())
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
