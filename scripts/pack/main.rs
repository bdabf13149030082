//! `pack FROM TO` compresses a file as xz, which Node cannot write.

use lzma_rust2::{CheckType, XzOptions, XzWriter};
use std::fs::File;
use std::{env, io};

fn main() -> io::Result<()> {
    let [_, from, to] = &env::args().collect::<Vec<_>>()[..] else {
        return Err(io::Error::other("usage: pack FROM TO"));
    };
    let mut options = XzOptions::with_preset(9);
    // A checksum would take a tenth of the time to unpack, and the bytes travel inside a script.
    options.set_check_sum_type(CheckType::None);
    // The decoder allocates the dictionary, so it is no larger than the engine. WebAssembly is not aligned.
    options.lzma_options.dict_size = 1 << 21;
    options.lzma_options.pb = 0;
    options.lzma_options.nice_len = 273;
    let mut writer = XzWriter::new(File::create(to)?, options)?;
    io::copy(&mut File::open(from)?, &mut writer)?;
    writer.finish().map(drop)
}
