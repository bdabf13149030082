//! The best labelling of a binary, submodular field, as a minimum cut.

use crate::crf::Potentials;
use crate::{Error, Result};
use descent_lab_graphs::pairwise::{Network, coupling, is_submodular};

/// Fails, with the reason, unless the field is binary and submodular.
pub fn best(potentials: &Potentials) -> Result<Vec<u8>> {
    let (graph, scores) = (potentials.graph, &potentials.scores);
    if scores.label_count != 2 {
        return Err(Error::refused(format!(
            "graph cut needs a binary model, with 2 labels, but this one has {}",
            scores.label_count
        )));
    }
    let mut network = Network::new(graph, scores.node.chunks(2).map(|score| score[0] - score[1]).collect());
    for ([i, j], &table) in graph.edges().zip(scores.edge.as_chunks().0) {
        if !is_submodular(table) {
            return Err(Error::refused(format!(
                "graph cut needs a submodular model, in which neighbours prefer to agree, but nodes \
                 {i} and {j} prefer to differ (their coupling is {:.4})",
                coupling(table)
            )));
        }
        network.add_edge([i, j], table);
    }
    Ok(network.cut())
}
