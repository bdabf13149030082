//! Trains on each set of labelled images in a folder, and prints the overlap on its test images.
//!
//! `cargo run --release --example score_labelling FOLDER [SEED]`. Each set is a folder with `train-N.png` and
//! `test-N.png`, for N from 0. Each of those has a `-mask.png`, and each training image a `-strokes.png` too.

use descent_lab::files::{Colours, Image, ImageFile, Input};
use descent_lab::imaging::Raster;
use descent_lab::labelling::{Field, MOST_LABELS, Segmenter, train_segmenter};
use std::error::Error;
use std::path::{Path, PathBuf};
use std::time::Instant;

type Result<T> = std::result::Result<T, Box<dyn Error>>;

fn read(set: &Path, part: &str, ending: &str) -> Result<Vec<Image>> {
    let paths = (0..).map(|number| set.join(format!("{part}-{number}{ending}.png")));
    let read = |path: PathBuf| Ok(ImageFile::open(&Input::path(&path))?.read(0, Colours::Colour)?);
    paths.take_while(|path| path.exists()).map(read).collect()
}

fn rasters(images: &[Image]) -> Vec<&dyn Raster> {
    images.iter().map(|image| image as _).collect()
}

/// The mean over the labels of the intersection over union.
fn overlap(model: &Segmenter, images: &[Image], masks: &[Image]) -> Result<f64> {
    let mut counts = [[0.0; 3]; MOST_LABELS];
    for (image, mask) in images.iter().zip(masks) {
        for (found, truth) in model.predict(image, false)?.labels.into_iter().zip(mask.samples.to_vec::<u8>())
        {
            counts[usize::from(truth)][0] += 1.0;
            counts[usize::from(found)][1] += 1.0;
            counts[usize::from(truth)][2] += f64::from(found == truth);
        }
    }
    let present = Vec::from_iter(counts.iter().filter(|[truth, ..]| *truth > 0.0));
    Ok(present.iter().map(|[truth, found, both]| both / (truth + found - both)).sum::<f64>()
        / present.len() as f64)
}

fn main() -> Result<()> {
    let mut arguments = std::env::args().skip(1);
    let folder = arguments.next().ok_or("Name the folder of the sets.")?;
    let seed = arguments.next().map_or(Ok(1), |seed| seed.parse())?;
    let mut sets = std::fs::read_dir(folder)?.map(|entry| Ok(entry?.path())).collect::<Result<Vec<_>>>()?;
    sets.retain(|set| set.is_dir());
    sets.sort();
    println!("set\tfrom\toverlap\twithout couplings\tseconds");
    for set in &sets {
        let (images, tests, truths) =
            (read(set, "train", "")?, read(set, "test", "")?, read(set, "test", "-mask")?);
        for kind in ["mask", "strokes"] {
            let (labels, start) = (read(set, "train", &format!("-{kind}"))?, Instant::now());
            let model = train_segmenter(&rasters(&images), &rasters(&labels), seed)?;
            let (coupled, seconds) = (overlap(&model, &tests, &truths)?, start.elapsed().as_secs_f64());
            let alone = overlap(&Segmenter { field: Field::UNCOUPLED, ..model }, &tests, &truths)?;
            let name = set.file_name().unwrap_or_default().display();
            println!("{name}\t{kind}\t{coupled:.3}\t{alone:.3}\t{seconds:.2}");
        }
    }
    Ok(())
}
