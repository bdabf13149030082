//! Images that stay in JavaScript's memory, in their own number type, and are read a run at a time.

use super::convert::{member, to_value};
use crate::imaging::{Layout, Raster};
use crate::{Error, Result};
use js_sys::{Array, ArrayBuffer, Float32Array, Reflect, Uint8ClampedArray};
use wasm_bindgen::prelude::*;

/// As many bands as a hyperspectral scene has. Alpha may be one more.
pub const MOST_BANDS: usize = 1024;
/// The most numbers in an image that is made here: 2 GiB of 32-bit floats.
const MOST_SAMPLES: usize = 1 << 29;

/// A user's image, checked.
pub struct JsRaster {
    layout: Layout,
    alpha: Option<usize>,
    /// The count of bands in `data`, and those that are shown, if that is not all of them.
    selection: Option<(usize, Vec<usize>)>,
    /// A typed array of any kind. JavaScript converts the numbers as it copies them.
    data: Float32Array,
}

impl JsRaster {
    /// Checks `image`, which errors will call `name`. Of many bands, it shows the first three, and alpha.
    pub fn new(name: &str, image: &JsValue) -> Result<Self> {
        let all = Self::all_bands(name, image)?;
        let bands = all.layout.channels;
        let mut shown: Vec<usize> = (0..bands).filter(|&band| Some(band) != all.alpha).collect();
        shown.truncate(if shown.len() < 3 { 1 } else { 3 });
        shown.extend(all.alpha);
        let layout = Layout { channels: shown.len(), ..all.layout };
        let selection = (!shown.iter().copied().eq(0..bands)).then_some((bands, shown));
        Ok(Self { layout, alpha: all.alpha.map(|_| layout.colours()), selection, ..all })
    }

    /// The same with every band, for code that asks [`Raster::alpha`] which is opacity.
    pub fn all_bands(name: &str, image: &JsValue) -> Result<Self> {
        let data = member(image, "data");
        if !image.is_object() || data.is_undefined() {
            let given = if image.is_object() {
                "an object with no data".into()
            } else {
                to_value(image)?.to_string()
            };
            return Err(Error::invalid(name, given, "an image: { width, height, data }"));
        }
        let count = |key: &str, most: f64, allowed: &str| match member(image, key).as_f64() {
            Some(count) if count.fract() == 0.0 && (1.0..=most).contains(&count) => Ok(count as usize),
            _ => Err(Error::invalid(format!("{name}.{key}"), to_value(&member(image, key))?, allowed)),
        };
        let [width, height] =
            ["width", "height"].map(|key| count(key, f64::MAX, "a whole number, 1 or more"));
        let mut layout = Layout { width: width?, height: height?, channels: 1 }.check(name)?;
        if !ArrayBuffer::is_view(&data)
            || member(&data, "BYTES_PER_ELEMENT").is_undefined()
            || member(&data, "0").is_bigint()
        {
            return Err(Error::invalid(
                format!("{name}.data"),
                to_value(&data)?,
                "a plain or typed array of numbers",
            ));
        }
        let data: Float32Array = data.unchecked_into();
        let (length, pixels) = (data.length() as usize, layout.width * layout.height);
        if !member(image, "channels").is_undefined() {
            layout.channels = count(
                "channels",
                (MOST_BANDS + 1) as f64,
                &format!("1 (grey), 2 (grey and alpha), 3 (RGB), 4 (RGBA), or up to {MOST_BANDS} bands"),
            )?;
        } else if data.is_instance_of::<Uint8ClampedArray>() && length == 4 * pixels {
            layout.channels = 4; // ImageData
        }
        if Some(length) != pixels.checked_mul(layout.channels) {
            let Layout { width, height, channels } = layout;
            let allowed = format!("width × height × channels = {width} × {height} × {channels} numbers");
            return Err(Error::invalid(format!("{name}.data"), format!("{length} numbers"), allowed));
        }
        let given = member(image, "alpha");
        let alpha = match given.as_f64() {
            None if given.is_undefined() => matches!(layout.channels, 2 | 4).then(|| layout.channels - 1),
            None if given.is_null() => None,
            Some(band) if band.fract() == 0.0 && (1.0..layout.channels as f64).contains(&band) => {
                Some(band as usize)
            }
            _ => {
                let allowed = "null, or the index of a channel after the first";
                return Err(Error::invalid(format!("{name}.alpha"), to_value(&given)?, allowed));
            }
        };
        Ok(Self { layout, alpha, selection: None, data })
    }

    /// A new image of zeros, in the number type of `like`, or else in 32-bit floats.
    pub fn blank(layout: Layout, like: Option<&Self>) -> std::result::Result<Self, JsValue> {
        let length = layout.row_length().checked_mul(layout.height).filter(|&length| length <= MOST_SAMPLES);
        let too_large = || Error::refused(format!("the result is over the limit of {MOST_SAMPLES} numbers"));
        let length = length.ok_or_else(too_large)? as u32;
        let data = match like {
            Some(like) => {
                // By name, since the constructor of Node's Buffer is deprecated.
                let constructor = member(&js_sys::global(), &like.type_name());
                Reflect::construct(
                    constructor.unchecked_ref::<js_sys::Function>(),
                    &Array::of1(&length.into()),
                )?
                .unchecked_into()
            }
            None => Float32Array::new_with_length(length),
        };
        Ok(Self { layout, alpha: layout.has_alpha().then(|| layout.colours()), selection: None, data })
    }

    /// Such as "Uint16Array".
    fn type_name(&self) -> String {
        let tag = Reflect::get(&self.data, &js_sys::Symbol::to_string_tag());
        tag.ok().and_then(|tag| tag.as_string()).unwrap_or_default()
    }

    /// The least and the greatest number of its type, if that holds whole numbers only.
    pub fn whole_range(&self) -> Option<[f32; 2]> {
        let name = self.type_name();
        if name.starts_with("Float") {
            return None;
        }
        let is_signed = name.starts_with("Int");
        let bits = 8 * member(&self.data, "BYTES_PER_ELEMENT").as_f64()? as u32 - u32::from(is_signed);
        // Rounded down, since 2³² − 1 is no f32.
        let most = ((1_u64 << bits) - (1 << bits.saturating_sub(24))) as f32;
        Some([if is_signed { -((1_u64 << bits) as f32) } else { 0.0 }, most])
    }

    /// Overwrites the numbers from index `start` on.
    pub fn write(&self, start: usize, samples: &[f32]) {
        self.data.subarray(start as u32, (start + samples.len()) as u32).copy_from(samples);
    }

    /// Its typed array, of whatever kind.
    pub fn into_data(self) -> Float32Array {
        self.data
    }
}

impl Raster for JsRaster {
    fn layout(&self) -> Layout {
        self.layout
    }

    fn alpha(&self) -> Option<usize> {
        self.alpha
    }

    fn read(&self, start: usize, samples: &mut [f32]) {
        let copy = |start: usize, to: &mut [f32]| {
            self.data.subarray(start as u32, (start + to.len()) as u32).copy_to(to)
        };
        let Some((bands, shown)) = &self.selection else { return copy(start, samples) };
        let mut pixels = vec![0.0; samples.len() / shown.len() * bands];
        copy(start / shown.len() * bands, &mut pixels);
        for (samples, pixel) in samples.chunks_exact_mut(shown.len()).zip(pixels.chunks_exact(*bands)) {
            samples.iter_mut().zip(shown).for_each(|(sample, &band)| *sample = pixel[band]);
        }
    }
}
