//! Graphs in files: BIF, UAI, and the JSON that a config holds. Any of them may be compressed by gzip.

mod bif;
mod tokens;
mod uai;

use crate::Graph;
use descent_lab_settings::{Error, Result, Value};
use std::io::Read;
use tokens::Tokens;

/// The most bytes of a file, once it is unpacked.
pub const MOST_FILE_BYTES: usize = 128 << 20;
const GZIP_MARK: [u8; 2] = [0x1f, 0x8b];

impl Graph {
    /// Reads a file. The error names the line or the node at fault.
    pub fn from_file(bytes: &[u8]) -> Result<Self> {
        let mut unpacked = Vec::new();
        if bytes.starts_with(&GZIP_MARK) {
            let mut reader = flate2::read::MultiGzDecoder::new(bytes).take(MOST_FILE_BYTES as u64 + 1);
            reader
                .read_to_end(&mut unpacked)
                .map_err(|error| Error::refused(format!("the gzip file is damaged: {error}")))?;
        }
        let bytes = if bytes.starts_with(&GZIP_MARK) { &unpacked } else { bytes };
        if bytes.len() > MOST_FILE_BYTES {
            return Err(Error::refused(format!(
                "the file is over the limit of {} MB",
                MOST_FILE_BYTES >> 20
            )));
        }
        let (text, _, is_malformed) = encoding_rs::UTF_8.decode(bytes);
        if is_malformed {
            return Err(Error::refused("the file is not text in UTF-8"));
        }
        let tokens = Tokens::new(&text);
        match tokens.peek().map(str::to_ascii_lowercase).as_deref() {
            Some("network" | "variable") => bif::read(tokens),
            Some("markov" | "bayes") => uai::read(tokens),
            Some("{") => Self::read("graph", &Value::from_json(&text)?),
            Some(_) => Err(tokens.unexpected(
                "\"network\", as a BIF file begins, or \"MARKOV\" or \"BAYES\", as a UAI file does",
            )),
            None => Err(Error::refused("the file is empty")),
        }
    }
}
