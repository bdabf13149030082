//! The labels and the marginals of a photograph, at its working size.

use super::model::StrokeModel;
use crate::crf::decoding::expansion::{Pairwise, expand, expand_to_rest};
use crate::crf::potentials::{best_label, clamp, highest, softmax};
use crate::crf::{Graph, UNLABELLED};

/// Later rounds of alpha-expansion move only a few pixels.
const MOST_ROUNDS: usize = 2;
/// A region that holds no stroke keeps its label only if it looks nearly as typical of it as the strokes do.
/// So a second orange is found, and a patch of orange wall is not.
const TYPICAL_SHARE: f64 = 0.85;

/// The field that some weights give.
pub struct Labelling<'m> {
    model: &'m StrokeModel,
    /// Indexed by `pixel * label_count + label`.
    node: Vec<f64>,
    pub labels: Vec<u8>,
}

impl Pairwise for Labelling<'_> {
    fn graph(&self) -> &Graph {
        &self.model.graph
    }

    fn label_count(&self) -> usize {
        self.model.label_count()
    }

    fn node_score(&self, node: usize, label: u8) -> f64 {
        self.node[node * self.label_count() + usize::from(label)]
    }

    fn edge_score(&self, edge: usize, first: u8, second: u8) -> f64 {
        if first == second { self.model.priors.coupling * f64::from(self.model.likeness[edge]) } else { 0.0 }
    }
}

impl<'m> Labelling<'m> {
    pub fn new(model: &'m StrokeModel, weights: &[f64]) -> Self {
        let (k, pixels) = (model.label_count(), model.painted.len());
        let appearance: Vec<_> =
            (0..pixels).flat_map(|pixel| model.appearance(weights, pixel).into_iter().take(k)).collect();
        let score =
            |(learned, &remoteness): (&f64, &f32)| learned - model.priors.nearness * f64::from(remoteness);
        let mut node: Vec<_> = appearance.iter().zip(&model.remoteness).map(score).collect();
        clamp(&mut node, &model.painted);
        let (field, mut labels) = (Self { model, node, labels: Vec::new() }, vec![0; pixels]);
        if k == 2 {
            // From label 0 everywhere, one move can reach any labelling.
            expand(&field, &mut labels, 1);
        } else {
            labels = expand_to_rest(&field, field.node.chunks(k).map(best_label).collect(), MOST_ROUNDS);
        }
        drop_stray_regions(model, &appearance, &mut labels);
        model.corrected.iter().for_each(|&(pixel, label)| labels[pixel] = label);
        Self { labels, ..field }
    }

    /// The probability of each label of each pixel, given the labels of its neighbours.
    pub fn marginals(&self) -> Vec<f32> {
        let (k, mut scores) = (self.label_count(), self.node.clone());
        for (edge, [i, j]) in self.graph().edges().enumerate() {
            scores[i * k + usize::from(self.labels[j])] += self.edge_score(edge, 0, 0);
            scores[j * k + usize::from(self.labels[i])] += self.edge_score(edge, 0, 0);
        }
        for (scores, &label) in scores.chunks_mut(k).zip(&self.labels) {
            // A pixel of a dropped region may still prefer its old label, which is now ruled out.
            let own = scores[usize::from(label)];
            scores.iter_mut().filter(|score| **score > own).for_each(|score| *score = f64::NEG_INFINITY);
            softmax(scores);
        }
        scores.iter().map(|&probability| probability as f32).collect()
    }
}

/// Gives the regions that hold no stroke and do not look typical to the labels around them.
fn drop_stray_regions(model: &StrokeModel, appearance: &[f64], labels: &mut [u8]) {
    let (k, graph) = (model.label_count(), &model.graph);
    // How far a label's appearance is ahead of the next best, at the median of some pixels.
    let usual_lead = |pixels: &[usize], label: u8| {
        let lead = |&pixel: &usize| {
            let (before, from) = appearance[pixel * k..][..k].split_at(label.into());
            from[0] - highest(before).max(highest(&from[1..]))
        };
        let mut leads: Vec<_> = pixels.iter().map(lead).collect();
        leads.sort_unstable_by(f64::total_cmp);
        leads[leads.len() / 2]
    };
    let strokes_of =
        |label: u8| (0..labels.len()).filter(|&pixel| model.painted[pixel] == label).collect::<Vec<_>>();
    let typical: Vec<_> = (0..k as u8).map(|label| usual_lead(&strokes_of(label), label)).collect();
    let (mut seen, mut kept) = (vec![false; labels.len()], Vec::new());
    for start in 0..labels.len() {
        if std::mem::replace(&mut seen[start], true) {
            continue;
        }
        let label = labels[start];
        let region =
            flood(graph, vec![start], |_, to| labels[to] == label && !std::mem::replace(&mut seen[to], true));
        let has_stroke = region.iter().any(|&pixel| model.painted[pixel] == label);
        if has_stroke || usual_lead(&region, label) > TYPICAL_SHARE * typical[usize::from(label)] {
            kept.extend(region);
        } else {
            region.iter().for_each(|&pixel| labels[pixel] = UNLABELLED);
        }
    }
    flood(graph, kept, |from, to| {
        let is_free = labels[to] == UNLABELLED;
        if is_free {
            labels[to] = labels[from];
        }
        is_free
    });
}

/// Spreads from some pixels, breadth first, to each neighbour that `enters(from, to)` accepts. Returns them all.
pub fn flood(
    graph: &Graph,
    mut reached: Vec<usize>,
    mut enters: impl FnMut(usize, usize) -> bool,
) -> Vec<usize> {
    let mut next = 0;
    while let Some(&from) = reached.get(next) {
        reached.extend(graph.links(from).iter().map(|link| link.neighbour()).filter(|&to| enters(from, to)));
        next += 1;
    }
    reached
}
