//! JavaScript's files, as Rust reads and writes them.

use super::convert::{Js, member, message_of};
use super::raster::{allocate, bytes_of};
use descent_lab_files::{self as files, Input, Samples};
use js_sys::Uint8Array;
use std::io::{self, ErrorKind, Read, Seek, SeekFrom, Write};
use std::sync::Arc;
use wasm_bindgen::prelude::*;

#[wasm_bindgen(typescript_custom_section)]
const TYPES: &str = r#"
/** A file that the engine opens when it needs to. */
export interface HostFile { name: string; open(): OpenFile }
/** `read` gives some of the bytes from `start` on: at least one, and at most `length`. */
export interface OpenFile { size: number; read(start: number, length: number): Uint8Array; close?(): void }
/** Takes a file's bytes in pieces, which it may keep but must not change. */
export interface Sink { write(bytes: Uint8Array<ArrayBuffer>): void; close?(): void }
"#;

#[wasm_bindgen]
extern "C" {
    #[derive(Clone)]
    #[wasm_bindgen(typescript_type = "HostFile")]
    pub type HostFile;
    #[wasm_bindgen(method, catch)]
    fn open(file: &HostFile) -> Js<OpenFile>;

    type OpenFile;
    #[wasm_bindgen(method, catch)]
    fn read(file: &OpenFile, start: f64, length: usize) -> Js<Uint8Array>;

    #[derive(Clone)]
    #[wasm_bindgen(typescript_type = "Sink")]
    pub type Sink;
    #[wasm_bindgen(method, catch, js_name = write)]
    fn put(sink: &Sink, bytes: Uint8Array) -> Js<()>;
}

/// What JavaScript threw. Node tells the kind in `code`.
pub fn io_error(thrown: JsValue) -> io::Error {
    let kind = match member(&thrown, "code").as_string().as_deref() {
        Some("ENOENT") => ErrorKind::NotFound,
        Some("EACCES" | "EPERM") => ErrorKind::PermissionDenied,
        _ => ErrorKind::Other,
    };
    io::Error::new(kind, message_of(&thrown))
}

/// An error of files, as JavaScript is to throw it.
pub fn thrown(error: files::Error) -> JsValue {
    match error {
        files::Error::Imaging(error) => error.into(),
        other => crate::Error::refused(other).into(),
    }
}

fn close(file: &JsValue) {
    if let Ok(close) = member(file, "close").dyn_into::<js_sys::Function>() {
        let _ = close.call0(file);
    }
}

impl HostFile {
    pub fn to_input(&self) -> Input {
        let (file, name) = (self.clone(), member(self, "name").as_string().unwrap_or_default());
        let open = move || {
            let file = file.open().map_err(io_error)?;
            let size = member(&file, "size").as_f64().unwrap_or(0.0) as u64;
            Ok(Box::new(Reading { file, size, position: 0 }) as _)
        };
        Input { name, open: Arc::new(open), allocator: allocate }
    }
}

struct Reading {
    file: OpenFile,
    size: u64,
    position: u64,
}

impl Read for Reading {
    fn read(&mut self, bytes: &mut [u8]) -> io::Result<usize> {
        let length = self.size.saturating_sub(self.position).min(bytes.len() as u64) as usize;
        if length == 0 {
            return Ok(0);
        }
        let piece = self.file.read(self.position as f64, length).map_err(io_error)?;
        piece.copy_to(&mut bytes[..piece.length() as usize]);
        self.position += u64::from(piece.length());
        Ok(piece.length() as usize)
    }
}

impl Seek for Reading {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        let position = match to {
            SeekFrom::Start(position) => Some(position),
            SeekFrom::End(step) => self.size.checked_add_signed(step),
            SeekFrom::Current(step) => self.position.checked_add_signed(step),
        };
        self.position = position.ok_or(ErrorKind::InvalidInput)?;
        Ok(self.position)
    }
}

impl Drop for Reading {
    fn drop(&mut self) {
        close(&self.file);
    }
}

/// Closes its sink when it is dropped.
pub struct Writing(pub Sink);

impl Write for Writing {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.put(bytes.into()).map_err(io_error).and(Ok(bytes.len()))
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

impl files::Sink for Writing {
    fn write_samples(&mut self, samples: &Samples) -> io::Result<()> {
        self.0.put(bytes_of(samples).map_err(io::Error::other)?.clone()).map_err(io_error)
    }
}

impl Drop for Writing {
    fn drop(&mut self) {
        close(&self.0);
    }
}

impl Sink {
    /// Has `write` make a file.
    pub fn fill<T>(&self, write: impl FnOnce(&mut dyn files::Sink) -> files::Result<T>) -> Js<T> {
        write(&mut Writing(self.clone())).map_err(thrown)
    }
}
