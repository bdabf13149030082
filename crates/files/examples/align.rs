//! Reads a movie, aligns its frames to the first, and saves it, a page at a time.
//!
//! ```sh
//! cargo run --release -p descent-lab-files --example align -- movie.tif aligned.tif
//! ```

use descent_lab_files::{Error, Input, Result, Sink, Stack, StackOptions};
use std::fs::File;

/// Gives the count of frames that were aligned.
fn align(movie: Input, aligned: &mut dyn Sink) -> Result<usize> {
    let mut stack = Stack::open(vec![movie])?;
    let reports = stack.find_motions(&StackOptions::default(), &mut |_, _| Ok(()))?;
    let plans: Vec<_> = reports.iter().map(|report| report.plan.clone()).collect();
    let interpolations = stack.interpolations(&plans, None);
    stack.save(&plans, &interpolations, aligned, &mut |_, error| error.map_or(Ok(()), Err))?;
    Ok(reports.iter().filter(|report| report.alignment.transform().is_some()).count())
}

fn main() -> Result<()> {
    let [_, movie, aligned] = &Vec::from_iter(std::env::args())[..] else {
        return Err(Error::refused("give the paths of a movie and of the result"));
    };
    println!("Aligned {} frames.", align(Input::path(movie), &mut File::create_new(aligned)?)?);
    Ok(())
}

/// The frames are cut from one picture at known places, so each aligned frame must equal the first.
#[test]
fn a_movie_on_a_disk_comes_back_still() -> Result<()> {
    use descent_lab_files::{Colours, Image, ImageFile, write_images};
    use descent_lab_imaging::Layout;

    let shade = |x: f64, y: f64| {
        (1..30).map(f64::from).map(|k| (0.02 * k * (x * k.cos() + y * k.sin()) + k * k).sin()).sum::<f64>()
    };
    let layout = Layout { width: 120, height: 100, channels: 1 };
    let frame = |k: f64| {
        let pixels = (0..120 * 100).map(|at| {
            (2000.0 + 100.0 * shade(f64::from(at % 120) - 1.3 * k, f64::from(at / 120) + 0.6 * k)) as u16
        });
        Image::new(layout, Vec::from_iter(pixels)[..].into())
    };
    let frames = [frame(0.0)?, frame(1.0)?, frame(2.0)?, frame(3.0)?];
    let path = std::env::temp_dir().join(format!("descent-lab-{}.tif", std::process::id()));
    write_images(&frames, &mut File::create(&path)?)?;
    let mut saved = Vec::new();
    let count = align(Input::path(&path), &mut saved);
    std::fs::remove_file(path)?;
    assert_eq!(count?, 4);

    let last = ImageFile::open(&Input::bytes("", saved))?.read(3, Colours::Colour)?;
    let [last, first] = [&last, &frames[0]].map(|image| image.samples.to_vec::<u16>());
    // Where the frames are, they differ by hundreds.
    assert!((50 * 120 + 10..50 * 120 + 110).all(|at| last[at].abs_diff(first[at]) < 10));
    Ok(())
}
