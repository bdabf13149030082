//! Images that stay in JavaScript's memory, in their own number type, and are read a run at a time.

use super::convert::{member, object, to_value};
use crate::imaging::{Layout, Raster};
use crate::{Error, Result};
use js_sys::{Array, ArrayBuffer, Float32Array, Reflect, Uint8ClampedArray};
use wasm_bindgen::prelude::*;

/// A user's image, checked.
pub struct JsRaster {
    layout: Layout,
    /// A typed array of any kind. JavaScript converts the numbers as it copies them.
    data: Float32Array,
}

impl JsRaster {
    /// Checks `image`, which errors will call `name`.
    pub fn new(name: &str, image: &JsValue) -> Result<Self> {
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
            layout.channels = count("channels", 4.0, "1 (grey), 2 (grey and alpha), 3 (RGB) or 4 (RGBA)")?;
        } else if data.is_instance_of::<Uint8ClampedArray>() && length == 4 * pixels {
            layout.channels = 4; // ImageData
        }
        if length != pixels * layout.channels {
            let Layout { width, height, channels } = layout;
            let allowed = format!("width × height × channels = {width} × {height} × {channels} numbers");
            return Err(Error::invalid(format!("{name}.data"), format!("{length} numbers"), allowed));
        }
        Ok(Self { layout, data })
    }

    /// A new image of zeros, in the number type of `like`, or else in 32-bit floats.
    pub fn blank(layout: Layout, like: Option<&Self>) -> std::result::Result<Self, JsValue> {
        let length = (layout.row_length() * layout.height) as u32;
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
        Ok(Self { layout, data })
    }

    /// Such as "Uint16Array".
    fn type_name(&self) -> String {
        let tag = Reflect::get(&self.data, &js_sys::Symbol::to_string_tag());
        tag.ok().and_then(|tag| tag.as_string()).unwrap_or_default()
    }

    /// The largest number of its type, if that holds whole numbers only.
    pub fn whole_maximum(&self) -> Option<f32> {
        let name = self.type_name();
        let bits =
            8 * member(&self.data, "BYTES_PER_ELEMENT").as_f64()? as u32 - u32::from(name.starts_with("Int"));
        // Rounded down, since 2³² − 1 is no f32.
        (!name.starts_with("Float")).then(|| ((1_u64 << bits) - (1 << bits.saturating_sub(24))) as f32)
    }

    /// Overwrites the numbers from index `start` on.
    pub fn write(&self, start: usize, samples: &[f32]) {
        self.data.subarray(start as u32, (start + samples.len()) as u32).copy_from(samples);
    }

    /// `{ width, height, channels, data }`.
    pub fn into_js(self) -> JsValue {
        let Layout { width, height, channels } = self.layout;
        object([
            ("width", width.into()),
            ("height", height.into()),
            ("channels", channels.into()),
            ("data", self.data.into()),
        ])
    }
}

impl Raster for JsRaster {
    fn layout(&self) -> Layout {
        self.layout
    }

    fn read(&self, start: usize, samples: &mut [f32]) {
        self.data.subarray(start as u32, (start + samples.len()) as u32).copy_to(samples);
    }
}
