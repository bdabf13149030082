//! Reading and writing images.

use super::convert::{Js, typed};
use super::host::{HostFile, Sink, thrown};
use super::raster::{from_image, to_image};
use descent_lab_files::{self as files, Colours, Format, ImageFile, Input, Scan};
use js_sys::{Array, Object};
use serde::Serialize;
use tsify::{Ts, Tsify};
use wasm_bindgen::prelude::*;

/// A kind of file.
#[derive(Serialize, Tsify)]
pub struct FileType {
    /// Such as "image/png".
    #[serde(rename = "type")]
    pub media_type: String,
    pub extension: String,
}

impl From<Format> for FileType {
    fn from(format: Format) -> Self {
        Self { media_type: format.media_type(), extension: format.extension() }
    }
}

/// An image file. Its calls may be made again after its host has thrown for want of bytes.
#[wasm_bindgen]
pub struct FileHandle {
    input: Input,
    scan: Scan,
    file: Option<ImageFile>,
}

#[wasm_bindgen]
impl FileHandle {
    /// Reads nothing yet.
    #[wasm_bindgen(constructor)]
    pub fn new(file: &HostFile) -> Self {
        Self { input: file.to_input(), scan: Scan::default(), file: None }
    }

    /// The name of its format, if only a browser can decode that. Throws if it then states too large a size.
    #[wasm_bindgen(js_name = browserFormat)]
    pub fn browser_format(&self) -> Js<Option<String>> {
        let format = self.input.format().filter(|format| format.needs_browser());
        format
            .map(|format| ImageFile::check_for_browser(&self.input).and(Ok(format.to_string())))
            .transpose()
            .map_err(thrown)
    }

    /// Whether it is a TIFF, the one format that is read in parts.
    #[wasm_bindgen(js_name = isTiff)]
    pub fn is_tiff(&self) -> bool {
        self.input.format() == Some(Format::Tiff)
    }

    /// Whether it counts as one of the images in a folder.
    #[wasm_bindgen(js_name = isFrame)]
    pub fn is_frame(&self) -> bool {
        files::is_frame(&self.input)
    }

    /// The count of its whole pages, and of those that are lost because it is cut short.
    #[wasm_bindgen(js_name = countPages)]
    pub fn count_pages(&mut self) -> Js<Vec<usize>> {
        let contents = self.open()?.contents();
        Ok(vec![contents.page_count(), contents.missing_pages])
    }

    /// Decodes a page.
    pub fn read(
        &mut self,
        page: usize,
        #[wasm_bindgen(unchecked_param_type = r#""grey" | "colour" | "stored""#)] colours: &str,
    ) -> Js<Object> {
        let colours = match colours {
            "grey" => Colours::Grey,
            "colour" => Colours::Colour,
            _ => Colours::Stored,
        };
        from_image(&self.open()?.read(page, colours).map_err(thrown)?, &JsValue::UNDEFINED)
    }

    fn open(&mut self) -> Js<&mut ImageFile> {
        let file = self.file.take().map_or_else(|| ImageFile::resume(&self.input, &mut self.scan), Ok);
        Ok(self.file.insert(file.map_err(thrown)?))
    }
}

/// The RGBA that a browser decoded, with only the channels that it uses, or else in grey.
#[wasm_bindgen(js_name = decodedImage)]
pub fn decoded_image(rgba: &JsValue, is_grey: bool) -> Js<Object> {
    let image = to_image("image", rgba)?.without_spare_channels();
    from_image(
        &if is_grey { image.and_then(files::Image::into_grey) } else { image }.map_err(thrown)?,
        &JsValue::UNDEFINED,
    )
}

/// Writes an image, or a list of them.
#[wasm_bindgen(js_name = writeImage)]
pub fn write_image(given: &JsValue, sink: &Sink) -> Js<Ts<FileType>> {
    let format = if let Some(list) = given.dyn_ref::<Array>() {
        let pages = list
            .iter()
            .enumerate()
            .map(|(index, page)| to_image(&format!("image[{index}]"), &page))
            .collect::<crate::Result<Vec<_>>>()?;
        sink.fill(|sink| files::write_images(&pages, sink).and(Ok(Format::Tiff)))?
    } else {
        let image = to_image("image", given)?;
        sink.fill(|sink| files::write_image(&image, sink))?
    };
    typed(&format.into())
}

/// The value that is opaque in an image's alpha channel: the greatest of its file's type, or 1 for floats.
#[wasm_bindgen(js_name = opaqueValue)]
pub fn opaque_value(image: &JsValue) -> Js<f64> {
    let of_file = to_image("image", image)?.file_type();
    Ok(if of_file.is_float() { 1.0 } else { of_file.range()[1] })
}
