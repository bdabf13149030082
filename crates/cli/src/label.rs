//! `descent-lab label MODEL IMAGES...`

use crate::arguments::Options;
use crate::output::{OutputFolder, stems};
use crate::reporter::{LABELLED, Reporter};
use crate::{Stop, System, images_in};
use descent_lab_files::{Error, Format, Input, Result};
use descent_lab_labelling::{Areas, LabelledFile, Planes, Segmenter, area_table};
use serde_json::json;
use std::io::Read;

const TABLE: &str = "areas.csv";

/// `paths` has the model, and then the images and the folders.
pub fn run(
    paths: &[String],
    options: &Options,
    system: &dyn System,
    reporter: &mut Reporter,
) -> std::result::Result<(), Stop> {
    let model = read_model(&system.input(&paths[0]))?;
    let mut files = Vec::new();
    for path in &paths[1..] {
        match images_in(path, system) {
            Ok(found) => files.extend(found.unwrap_or(vec![path.clone()])),
            Err(error) => reporter.fail(path, error),
        }
    }
    let out = OutputFolder::open(system, options, &[&paths[..1], &files].concat())?;
    if let Err(error) = out.check(TABLE) {
        reporter.fail(&options.out, error);
        return Ok(());
    }
    let (stems, mut rows) = (stems(&Vec::from_iter(files.iter().map(|path| system.parts(path)))), Vec::new());
    for (index, (path, stem)) in files.iter().zip(stems).enumerate() {
        reporter.progress("Labelling", index as f64 / files.len() as f64);
        match label(&system.input(path), &stem, &model, &out) {
            Ok((areas, outputs)) => {
                let pixels = Vec::from_iter(areas.iter().map(|areas| &areas.pixels[..model.label_count()]));
                reporter.add(path, "Labelled.", &outputs, json!({ "status": LABELLED, "pixels": pixels }));
                rows.push((path.clone(), areas));
            }
            Err(error) => reporter.fail(path, error),
        }
    }
    if !rows.is_empty() {
        // The mark at its start tells a spreadsheet that the text is UTF-8, as units such as µm² need.
        out.keep([(out.draft_text(&format!("\u{feff}{}", area_table(&model, &rows)?))?, TABLE.into())])?;
    }
    Ok(())
}

fn read_model(input: &Input) -> Result<Segmenter> {
    let mut bytes = Vec::new();
    // One byte over the limit is enough to have a large file refused.
    (input.open)()
        .and_then(|file| file.take(Segmenter::MOST_BYTES as u64 + 1).read_to_end(&mut bytes))
        .map_err(Error::Io)?;
    Ok(Segmenter::load(&bytes)?)
}

/// Saves the masks of one file, and gives their areas and the path.
fn label(
    input: &Input,
    stem: &str,
    model: &Segmenter,
    out: &OutputFolder,
) -> Result<(Vec<Areas>, Vec<String>)> {
    let labelled = LabelledFile::of(&mut Planes::open(input)?, model)?;
    let (draft, format): (_, Format) = out.draft(|sink| labelled.write(sink))?;
    Ok((labelled.areas, out.keep([(draft, format!("{stem}-labels.{}", format.extension()))])?))
}
