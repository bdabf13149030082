//! The two steps of writing a large PNG that are too slow in JavaScript.

use crate::imaging::png;
use std::cell::RefCell;
use std::io::{self, Write};
use std::rc::Rc;
use wasm_bindgen::prelude::*;

/// [`png::filter_rows`].
#[wasm_bindgen(js_name = filterPngRows)]
pub fn filter_png_rows(above: Vec<u8>, rows: Vec<u8>, channels: usize, size: usize) -> Vec<u8> {
    png::filter_rows(above, rows, channels, size)
}

/// A zlib stream with one fixed Huffman code, which suits the filtered rows of a photograph.
#[wasm_bindgen]
pub struct FastDeflate {
    compressor: fdeflate::Compressor<SharedBytes>,
    written: SharedBytes,
}

#[derive(Clone, Default)]
struct SharedBytes(Rc<RefCell<Vec<u8>>>);

impl Write for SharedBytes {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.borrow_mut().write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

#[wasm_bindgen]
impl FastDeflate {
    /// Starts a stream.
    #[wasm_bindgen(constructor)]
    pub fn new() -> Result<Self, JsError> {
        let written = SharedBytes::default();
        Ok(Self { compressor: fdeflate::Compressor::new(written.clone())?, written })
    }

    /// Takes more bytes, and gives the stream's next part.
    pub fn push(&mut self, bytes: &[u8]) -> Result<Vec<u8>, JsError> {
        self.compressor.write_data(bytes)?;
        Ok(self.written.0.take())
    }

    /// Gives the stream's last part, and frees it.
    pub fn finish(self) -> Result<Vec<u8>, JsError> {
        Ok(self.compressor.finish()?.0.take())
    }
}
