//! What the page shows of a graph, and of the methods at work on it.

use super::problem::{Decoding, GraphProblem, Inferring, Task, Truth};
use super::source::Drawing;
use crate::graphs::{Clique, Counting, Estimate, Propagation};
use crate::lab::{Edit, Lab};
use crate::race::ProblemKind;
use crate::settings::{Form, Value};
use crate::{Race, Result};
use serde::Serialize;
use std::any::Any;
use std::sync::Arc;

/// A message with more entries is not written out.
const MOST_SHOWN_ENTRIES: f64 = 256.0;

/// A graph, and the exact answer.
#[derive(Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[serde(rename_all = "camelCase")]
pub struct GraphScene {
    /// The graph, unless it is too large to draw.
    pub drawing: Option<Drawing>,
    /// The known state of each node.
    pub evidence: Vec<Option<usize>>,
    /// The exact answer, unless the graph is too wide.
    pub exact: Option<GraphAnswer>,
    /// The width of the elimination that found it.
    pub width: Option<usize>,
    /// Why there is none.
    pub refusal: Option<String>,
}

/// One answer to the task.
#[derive(Default, Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[serde(rename_all = "camelCase")]
pub struct GraphAnswer {
    /// Each node's marginals, if those were asked for.
    pub marginals: Vec<Vec<f64>>,
    /// A decoder's answer, or a sampler's latest draw.
    pub states: Vec<usize>,
    /// The estimate of log Z, or the score of a decoder's answer.
    pub total: f64,
    /// For weighted samples, how many of equal weight they are worth.
    pub effective_samples: Option<f64>,
    /// For an exact method, its cliques.
    pub cliques: Option<Cliques>,
}

/// An exact method at work.
#[derive(Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[serde(rename_all = "camelCase")]
pub struct Cliques {
    /// The cliques, in the order of the upward pass.
    pub all: Vec<Clique>,
    /// The count of entries in each one's table.
    pub cells: Vec<f64>,
    /// How many have sent their message up, and how many of the last have sent theirs down.
    pub progress: [usize; 2],
    /// The clique of the latest step.
    pub latest: Option<usize>,
    /// The message that it sent up or, on the way down, the one that it had from above. It is scaled to a sum of 1.
    pub message: Option<Vec<f64>>,
}

/// Each method's present answer.
#[derive(Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
pub struct GraphView {
    /// One for each racer, or none if the graph is too large to draw.
    pub answers: Vec<GraphAnswer>,
}

impl Cliques {
    fn of(method: &Propagation) -> Self {
        let (tree, [up, down]) = (method.tree(), method.progress());
        let latest = if down > 0 { Some(up - down) } else { up.checked_sub(1) };
        let message = latest.and_then(|clique| {
            let [sent, had] = method.messages(clique);
            if down > 0 { had } else { sent }
        });
        Self {
            all: tree.cliques().to_vec(),
            cells: tree.cliques().iter().map(|clique| tree.cells(clique)).collect(),
            progress: [up, down],
            latest,
            message: message.filter(|message| message.len() as f64 <= MOST_SHOWN_ENTRIES),
        }
    }
}

impl GraphProblem {
    fn estimated(&self, Estimate { log_z, marginals }: Estimate) -> GraphAnswer {
        GraphAnswer {
            marginals: self.question.field.full_marginals(marginals),
            total: log_z,
            ..GraphAnswer::default()
        }
    }

    fn inferred(&self, Inferring { estimator, .. }: &Inferring) -> GraphAnswer {
        let method = &**estimator as &dyn Any;
        let counting = method.downcast_ref::<Counting>();
        GraphAnswer {
            states: counting
                .and_then(Counting::latest)
                .map(|states| self.question.field.full_states(states))
                .unwrap_or_default(),
            effective_samples: counting.and_then(Counting::effective_count),
            cliques: method.downcast_ref().map(Cliques::of),
            ..self.estimated(estimator.estimate())
        }
    }

    fn decoded(&self, Decoding { decoder, .. }: &Decoding) -> GraphAnswer {
        let (field, states) = (&self.question.field, decoder.states());
        GraphAnswer {
            states: field.full_states(states),
            total: field.score(states),
            ..GraphAnswer::default()
        }
    }
}

impl Lab for GraphProblem {
    const KIND: ProblemKind = ProblemKind {
        key: "graph",
        label: "A graphical model",
        read: |form, seed| Ok(Arc::new(Self::read(form, seed)?)),
    };
    type Scene = GraphScene;
    type View = GraphView;

    fn scene(&self, _options: &mut Form) -> Result<GraphScene> {
        let answer = |(truth, _): &(Truth, usize)| match truth {
            Truth::Marginals(estimate) => self.estimated(estimate.clone()),
            Truth::Best(states, score) => {
                GraphAnswer { states: states.clone(), total: *score, ..GraphAnswer::default() }
            }
        };
        Ok(GraphScene {
            drawing: Drawing::of(&self.question.graph),
            evidence: self.question.evidence.clone(),
            exact: self.exact.as_ref().ok().map(answer),
            width: self.exact.as_ref().ok().map(|&(_, width)| width),
            refusal: self.exact.as_ref().err().map(ToString::to_string),
        })
    }

    fn view(&self, race: &Race, _options: &mut Form) -> Result<GraphView> {
        let answers = match self.task {
            _ if !Drawing::is_possible(&self.question.graph) => Vec::new(),
            Task::Infer => race.methods()?.into_iter().map(|method| self.inferred(method)).collect(),
            Task::Decode => race.methods()?.into_iter().map(|method| self.decoded(method)).collect(),
        };
        Ok(GraphView { answers })
    }

    fn follow_edit(_problem: &Value, set: &Value) -> Vec<Edit> {
        Edit::reset(set, &["graph"], &["evidence"])
    }
}
