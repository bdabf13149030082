//! Images across the boundary. Their numbers stay in JavaScript's memory, in their own type.

use super::convert::{Js, member, object, to_value};
use crate::imaging::{Layout, Raster};
use crate::{Error, Result};
use descent_lab_files::{
    self as files, Image, MOST_BANDS, Metadata, SampleType, Samples, Shown, Store, usual_alpha,
};
use js_sys::{Array, ArrayBuffer, Float32Array, Function, Object, Reflect, Uint8Array, Uint8ClampedArray};
use serde::Serialize;
use serde::de::DeserializeOwned;
use std::any::Any;
use std::cell::RefCell;
use std::sync::Arc;
use wasm_bindgen::prelude::*;

/// The bytes of a typed array.
struct JsStore(Uint8Array);

impl Store for JsStore {
    fn read(&self, start: usize, bytes: &mut [u8]) {
        self.0.subarray(start as u32, (start + bytes.len()) as u32).copy_to(bytes);
    }

    fn write(&mut self, start: usize, bytes: &[u8]) {
        self.0.subarray(start as u32, (start + bytes.len()) as u32).copy_from(bytes);
    }
}

/// The [`files::Allocator`] whose stores are in JavaScript's memory.
pub fn allocate(bytes: usize) -> files::Result<Arc<dyn Store>> {
    let array = construct("Uint8Array", &Array::of1(&bytes.into()));
    Ok(Arc::new(JsStore(
        array.or(Err(files::Error::refused("there is not enough memory for it")))?.unchecked_into(),
    )))
}

/// The bytes of numbers that are in JavaScript's memory, as all that cross the boundary are.
pub fn bytes_of(samples: &Samples) -> Result<&Uint8Array> {
    let store: &dyn Any = samples.store();
    store
        .downcast_ref()
        .map(|JsStore(bytes)| bytes)
        .ok_or_else(|| Error::refused("the image is not in JavaScript's memory"))
}

/// By name, since the constructor of Node's Buffer is deprecated.
fn construct(class: &str, arguments: &Array) -> Js {
    Reflect::construct(member(&js_sys::global(), class).unchecked_ref::<Function>(), arguments)
}

/// Such as "Uint16Array".
fn class_of(array: &JsValue) -> String {
    Reflect::get(array, &js_sys::Symbol::to_string_tag())
        .ok()
        .and_then(|tag| tag.as_string())
        .unwrap_or_default()
}

/// A user's image as it is shown and matched.
pub struct JsRaster {
    shown: Shown,
    class: String,
    /// The type of its numbers.
    pub sample_type: SampleType,
}

impl JsRaster {
    /// Checks `image`, which errors will call `name`. Of many bands, it shows the first three, and alpha.
    pub fn new(name: &str, image: &JsValue) -> Result<Self> {
        let pixels = to_pixels(name, image)?;
        Ok(Self {
            shown: pixels.shown(),
            class: class_of(&member(image, "data")),
            sample_type: pixels.sample_type(),
        })
    }

    /// Numbers as a typed array of this image's kind.
    pub fn array_like(&self, numbers: &[f32]) -> Js<Float32Array> {
        Ok(construct(&self.class, &Array::of1(&Float32Array::from(numbers)))?.unchecked_into())
    }
}

impl Raster for JsRaster {
    fn layout(&self) -> Layout {
        self.shown.layout()
    }

    fn read(&self, start: usize, samples: &mut [f32]) {
        self.shown.read(start, samples);
    }
}

/// Checks a user's image, which errors will call `name`, and reads its metadata.
pub fn to_image(name: &str, given: &JsValue) -> Result<Image> {
    let mut image = to_pixels(name, given)?;
    image.bit_depth = member(given, "bitDepth").as_f64().map_or(image.bit_depth, |bits| bits as u32);
    let metadata = member(given, "metadata");
    if metadata.is_object() {
        let others = merged(&[&metadata, &object([("ome", JsValue::UNDEFINED)])]);
        image.metadata = Metadata {
            ome: xml_from_js(&member(&metadata, "ome")),
            ..read(&format!("{name}.metadata"), &others)?
        };
    }
    Ok(image)
}

fn to_pixels(name: &str, image: &JsValue) -> Result<Image> {
    let data = member(image, "data");
    if !image.is_object() || data.is_undefined() {
        let given =
            if image.is_object() { "an object with no data".into() } else { to_value(image)?.to_string() };
        return Err(Error::invalid(name, given, "an image: { width, height, data }"));
    }
    let count = |key: &str, most: f64, allowed: &str| match member(image, key).as_f64() {
        Some(count) if count.fract() == 0.0 && (1.0..=most).contains(&count) => Ok(count as usize),
        _ => Err(Error::invalid(format!("{name}.{key}"), to_value(&member(image, key))?, allowed)),
    };
    let [width, height] = ["width", "height"].map(|key| count(key, f64::MAX, "a whole number, 1 or more"));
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
    let (length, pixels) =
        (data.unchecked_ref::<Float32Array>().length() as usize, layout.width * layout.height);
    if !member(image, "channels").is_undefined() {
        let allowed = format!("1 (grey), 2 (grey and alpha), 3 (RGB), 4 (RGBA), or up to {MOST_BANDS} bands");
        layout.channels = count("channels", (MOST_BANDS + 1) as f64, &allowed)?;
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
        None if given.is_undefined() => usual_alpha(layout.channels),
        None if given.is_null() => None,
        Some(band) if band.fract() == 0.0 && (1.0..layout.channels as f64).contains(&band) => {
            Some(band as usize)
        }
        _ => {
            let allowed = "null, or the index of a channel after the first";
            return Err(Error::invalid(format!("{name}.alpha"), to_value(&given)?, allowed));
        }
    };
    Ok(Image { alpha, ..Image::new(layout, to_samples(data)).map_err(Error::refused)? })
}

fn to_samples(data: JsValue) -> Samples {
    let (sample_type, array): (_, Float32Array) =
        match read("", &class_of(&data).replace("Clamped", "").replace("Array", "").into()) {
            Ok(sample_type) => (sample_type, data.unchecked_into()),
            // A Float16Array.
            Err(_) => (SampleType::Float32, Float32Array::new(&data)),
        };
    let bytes = Uint8Array::new_with_byte_offset_and_length(
        &array.buffer(),
        array.byte_offset(),
        array.byte_length(),
    );
    Samples::in_store(sample_type, array.length() as usize, Arc::new(JsStore(bytes)), allocate)
}

/// An image that was made in JavaScript's memory. What `source`, from which it was made, has in its metadata besides
/// ours is passed on, and bytes are clamped if its are.
pub fn from_image(image: &Image, source: &JsValue) -> Js<Object> {
    let bytes = bytes_of(&image.samples)?;
    let is_clamped = image.sample_type() == SampleType::Uint8
        && member(source, "data").is_instance_of::<Uint8ClampedArray>();
    let class =
        if is_clamped { "Uint8ClampedArray".into() } else { format!("{:?}Array", image.sample_type()) };
    let length = bytes.length() as usize / image.sample_type().size();
    let data = construct(&class, &Array::of3(&bytes.buffer(), &bytes.byte_offset().into(), &length.into()))?;

    let ours = plain(&Metadata { ome: None, ..image.metadata.clone() })?;
    let shared = object([("ome", image.metadata.ome.as_ref().map_or(JsValue::UNDEFINED, xml_to_js))]);
    let metadata = merged(&[&member(source, "metadata"), &ours, &shared]);
    without_undefined(&member(&metadata, "placement"));
    let is_empty = Object::keys(without_undefined(&metadata).unchecked_ref::<Object>()).length() == 0;
    let Layout { width, height, channels } = image.layout;
    let alpha = if image.alpha == usual_alpha(channels) {
        JsValue::UNDEFINED
    } else {
        image.alpha.map_or(JsValue::NULL, Into::into)
    };
    let members = object([
        ("width", width.into()),
        ("height", height.into()),
        ("channels", channels.into()),
        ("bitDepth", image.bit_depth.into()),
        ("data", data),
        ("alpha", alpha),
        ("metadata", if is_empty { JsValue::UNDEFINED } else { metadata.into() }),
    ]);
    Ok(without_undefined(&members).clone().unchecked_into())
}

/// Plain objects and arrays, with bytes as a `Uint8Array` and `None` as `undefined`.
pub fn plain(value: &impl Serialize) -> Result<JsValue> {
    value
        .serialize(&serde_wasm_bindgen::Serializer::new().serialize_maps_as_objects(true))
        .map_err(Error::refused)
}

/// Reads what [`plain`] wrote, which has since been in a user's hands. Errors will call it `key`.
pub fn read<T: DeserializeOwned>(key: &str, given: &JsValue) -> Result<T> {
    let allowed = |cause| format!("in the form in which it was given out ({cause})");
    serde_wasm_bindgen::from_value(given.clone())
        .map_err(|cause| Error::invalid(key, "malformed", allowed(cause)))
}

/// A new object with the members of all these, of which the last holds.
pub fn merged(objects: &[&JsValue]) -> Object {
    objects.iter().fold(Object::new(), |all, one| Object::assign(&all, one.unchecked_ref()))
}

/// Removes the members of an object that are `undefined`. Anything else is left as it is.
pub fn without_undefined(value: &JsValue) -> &JsValue {
    let members = value.is_object().then(|| value.unchecked_ref::<Object>());
    for (members, key) in members
        .into_iter()
        .flat_map(|members| Object::keys(members).into_iter().map(move |key| (members, key)))
    {
        if Reflect::get(members, &key).is_ok_and(|one| one.is_undefined()) {
            let _ = Reflect::delete_property(members, &key);
        }
    }
    value
}

thread_local! {
    /// The last OME-XML that crossed the boundary, in both forms. Thousands of pages can share a megabyte of it.
    static LAST_XML: RefCell<Option<(Arc<str>, JsValue)>> = const { RefCell::new(None) };
}

fn xml_to_js(xml: &Arc<str>) -> JsValue {
    LAST_XML.with_borrow_mut(|last| {
        last.take_if(|(known, _)| !Arc::ptr_eq(known, xml));
        last.get_or_insert_with(|| (xml.clone(), JsValue::from_str(xml))).1.clone()
    })
}

fn xml_from_js(xml: &JsValue) -> Option<Arc<str>> {
    LAST_XML.with_borrow_mut(|last| {
        if last.as_ref().is_none_or(|(_, known)| known != xml) {
            *last = Some((xml.as_string()?.into(), xml.clone()));
        }
        last.as_ref().map(|(text, _)| text.clone())
    })
}
