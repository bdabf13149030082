//! Compresses the grey sample images of `assets` for `imaging::samples`, which describes the format.

#[path = "src/imaging/samples/model.rs"]
mod model;

use model::{Indexed, Range};
use std::{collections::BTreeSet, env, error::Error, fs, path::Path};

/// The images of each sample. The larger comes first, since it guides the other.
const SAMPLES: [(&str, &[&str]); 4] = [
    ("bands", &["landsat7-band7", "landsat7-band5"]),
    ("dates", &["landsat5-2000", "landsat5-2010"]),
    ("brain", &["brain-pd", "brain-t1"]),
    ("portrait", &["portrait"]),
];

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed=assets");
    for (sample, names) in SAMPLES {
        let (mut packed, mut guide) = (Vec::new(), None);
        for name in names {
            guide = Some(append(&fs::read(format!("assets/{name}.pgm"))?, guide.as_ref(), &mut packed)?);
        }
        fs::write(Path::new(&env::var("OUT_DIR")?).join(sample), packed)?;
    }
    Ok(())
}

/// Compresses a binary PGM file onto the end of `packed`, and returns its pixels.
fn append(file: &[u8], guide: Option<&Indexed>, packed: &mut Vec<u8>) -> Result<Indexed, Box<dyn Error>> {
    let header = String::from_utf8_lossy(file);
    let size: Vec<u16> =
        header.split_whitespace().skip(1).take(2).map(str::parse).collect::<Result<_, _>>()?;
    let (width, height) = (usize::from(size[0]), usize::from(size[1]));
    let greys = &file[file.len() - width * height..];
    let levels = Vec::from_iter(BTreeSet::from_iter(greys.iter().copied()));
    packed.extend(size.iter().flat_map(|side| side.to_be_bytes()));
    packed.push(u8::try_from(levels.len())?);
    packed.extend(&levels);

    let (mut image, mut range) = (Indexed { width, height, pixels: vec![0; greys.len()] }, Range::WHOLE);
    model::code(&mut image, guide, |pixel, level, probability| {
        let answer = levels.get(level as usize) == Some(&greys[pixel]);
        range.narrow(range.split(probability), answer, |byte| packed.push(byte));
        answer
    });
    packed.extend(range.split(0.0).to_be_bytes());
    Ok(image)
}
