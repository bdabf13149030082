//! Samples of a graph's nodes.

use crate::model::quoted;
use crate::{Evidence, Graph};
use descent_lab_settings::{Error, Result};

/// What a cell may hold to say that the state is not known, unless its node has a state of that name.
const UNKNOWN: [&str; 6] = ["", "?", "NA", "N/A", "NaN", "null"];

/// Joint states, in which some nodes may not be known.
#[derive(Clone, Debug)]
pub struct Samples(pub Vec<Evidence>);

impl Samples {
    /// Reads a table with a column for each node, by name. A node that has no column is hidden, and a column that names
    /// no node is passed over. Each row comes with the words that an error calls it by, such as "line 3".
    pub fn from_cells<C: AsRef<str>>(
        graph: &Graph,
        header: &[C],
        rows: impl IntoIterator<Item = (String, Vec<C>)>,
    ) -> Result<Self> {
        let columns = columns_of(graph, header)?;
        let read = |(place, cells): (String, Vec<C>)| {
            if cells.len() != columns.len() {
                return Err(Error::refused(format!(
                    "{place} has {} cells, but the header has {}",
                    cells.len(),
                    columns.len()
                )));
            }
            let mut sample = vec![None; graph.nodes().len()];
            for (&node, cell) in
                columns.iter().zip(&cells).filter_map(|(node, cell)| Some((node.as_ref()?, cell)))
            {
                sample[node] = state_in(graph, &place, node, cell.as_ref())?;
            }
            Ok(sample)
        };
        let samples: Vec<_> = rows.into_iter().map(read).collect::<Result<_>>()?;
        if samples.is_empty() { Err(Error::refused("there are no samples")) } else { Ok(Self(samples)) }
    }
}

/// The node of each column. A column that names none while a node has none may be a slip, and is refused.
fn columns_of(graph: &Graph, header: &[impl AsRef<str>]) -> Result<Vec<Option<usize>>> {
    let find = |name: &str| {
        graph.find("the samples' header", name).or_else(|_| graph.find("the samples' header", name.trim()))
    };
    let columns: Vec<_> = header.iter().map(|name| find(name.as_ref())).collect();
    let mut has_column = vec![false; graph.nodes().len()];
    for &node in columns.iter().flatten() {
        if std::mem::replace(&mut has_column[node], true) {
            return Err(Error::refused(format!(
                "the samples have two columns named {}",
                quoted(&graph.nodes()[node].name)
            )));
        }
    }
    // A column with no name holds the numbers of the rows, as pandas and R write them.
    let stray =
        columns.iter().zip(header).find(|(column, name)| column.is_err() && !name.as_ref().is_empty());
    match stray {
        Some((Err(error), _)) if has_column.contains(&false) => Err(error.clone()),
        _ => Ok(columns.into_iter().map(Result::ok).collect()),
    }
}

/// A spreadsheet may have written `true` as `TRUE`, and a data frame with gaps `1` as `1.0`.
fn state_in(graph: &Graph, place: &str, node: usize, cell: &str) -> Result<Option<usize>> {
    let (states, text) = (&graph.nodes()[node].states, cell.trim());
    if let Some(state) = states.iter().position(|state| state == cell) {
        return Ok(Some(state));
    }
    let is_alike = |state: &str| {
        state.eq_ignore_ascii_case(text)
            || text.parse::<f64>().is_ok_and(|number| state.parse() == Ok(number))
    };
    let mut alike = (0..states.len()).filter(|&state| is_alike(&states[state]));
    match (alike.next(), alike.next()) {
        (Some(state), None) => Ok(Some(state)),
        (None, _) if UNKNOWN.iter().any(|mark| mark.eq_ignore_ascii_case(text)) => Ok(None),
        _ => graph.find_state(place, node, text).map(Some),
    }
}
