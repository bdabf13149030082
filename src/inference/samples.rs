//! Samples as users give them, and learning from them in one call.

use crate::graphs::{Graph, Likelihood, Samples};
use crate::settings::{Form, Value};
use crate::table::{self, Options};
use crate::{Error, Progress, Result};

/// EM that has not settled after this many rounds is creeping along a ridge, on which the likelihood hardly changes.
pub(super) const MOST_ROUNDS: usize = 2000;

/// Reads samples: the text of a CSV file, or a list of objects that give nodes their states. Errors call them `path`.
pub fn read_samples(graph: &Graph, path: &str, given: &Value) -> Result<Samples> {
    match given {
        Value::Text(text) => {
            let options = Options { header: Some(true), skip: Some(Vec::new()), ..Options::default() };
            // Cells are taken as they were written, so a doubt about their numbers does not matter.
            let table = table::read_with_doubts(text.as_bytes(), &options)
                .map_err(|error| Error::refused(format!("{path}: {error}")))?;
            let columns = 0..table.columns().len();
            let header: Vec<_> = columns
                .clone()
                .map(|column| if table.is_named(column) { &*table.columns()[column] } else { "" })
                .collect();
            let row = |row| {
                (
                    format!("line {}", table.line(row)),
                    columns.clone().map(|column| table.written(row, column)).collect(),
                )
            };
            Samples::from_cells(graph, &header, (0..table.row_count()).map(row))
        }
        Value::List(rows) if !rows.is_empty() => {
            let read =
                |(index, row): (usize, &Value)| graph.read_evidence(&format!("{path}[{index}]"), Some(row));
            Ok(Samples(rows.iter().enumerate().map(read).collect::<Result<_>>()?))
        }
        _ => Err(Error::invalid(path, given, "the text of a CSV file, or a list of samples")),
    }
}

pub(super) fn read_tied(form: &mut Form, default: bool) -> Result<bool> {
    form.field("tied", "Tie the tables", "Tables whose nodes have the same states share their weights.")
        .flag(default)
}

pub(super) fn read_pseudo_count(form: &mut Form) -> Result<f64> {
    let help =
        "How many samples counting first puts in each entry, so that what was never seen is not ruled out.";
    form.field("pseudoCount", "Pseudo-count", help).slider(0.0, 5.0).number(0.0..=1e9, 0.0)
}

/// The graph with the tables that make some samples most likely. The options are `tied`, `pseudoCount`, and the `seed`
/// of the start where states are unknown. Fails on a bad sample or option.
pub fn learn(graph: &Graph, samples: &Value, options: &Value, progress: Progress) -> Result<Graph> {
    let mut form = Form::new("options", options)?;
    let (tied, pseudo_count) = (read_tied(&mut form, false)?, read_pseudo_count(&mut form)?);
    let seed = form.field("seed", "", "").big_whole(0..=(1 << 53) - 1, 0)?;
    form.finish()?;
    let likelihood = Likelihood::new(graph, read_samples(graph, "samples", samples)?, tied)?;
    graph.with_tables(likelihood.tables(&likelihood.count(pseudo_count, seed, MOST_ROUNDS, progress)?))
}
