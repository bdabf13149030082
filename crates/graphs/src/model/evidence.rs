//! The states that are known.

use super::Graph;
use super::spec::name_in;
use descent_lab_settings::{Error, Result, Value};

/// For each node, its state if that is known.
pub type Evidence = Vec<Option<usize>>;

impl Graph {
    /// Reads `{ node: state }`, which may be left out. Errors call it `path`.
    pub fn read_evidence(&self, path: &str, given: Option<&Value>) -> Result<Evidence> {
        let mut evidence = vec![None; self.nodes.len()];
        let members = match given {
            None | Some(Value::Null) => return Ok(evidence),
            Some(Value::Object(members)) => members,
            Some(other) => {
                return Err(Error::invalid(path, other, "an object that gives some nodes a state"));
            }
        };
        for (name, state) in members {
            let node = self.find(path, name)?;
            let state = name_in(state)
                .ok_or_else(|| Error::invalid(format!("{path}.{name}"), state, "a state's name"))?;
            evidence[node] = Some(self.find_state(path, node, &state)?);
        }
        Ok(evidence)
    }

    /// What [`Graph::read_evidence`] takes.
    pub fn evidence_to_value(&self, evidence: &[Option<usize>]) -> Value {
        let known = self.nodes.iter().zip(evidence).filter_map(|(node, &state)| Some((node, state?)));
        Value::object(known.map(|(node, state)| (&*node.name, node.states[state].as_str().into())))
    }

    /// Why no joint state has any probability. It names as few of the known nodes as `is_possible` allows.
    pub(crate) fn impossible(
        &self,
        evidence: &[Option<usize>],
        is_possible: impl Fn(&[Option<usize>]) -> bool,
    ) -> Error {
        /// Each node that is tried costs a whole search.
        const MOST_TRIED: usize = 24;
        let mut needed = evidence.to_vec();
        for node in (0..needed.len()).filter(|&node| evidence[node].is_some()).take(MOST_TRIED) {
            needed[node] = None;
            if is_possible(&needed) {
                needed[node] = evidence[node];
            }
        }
        let known = self
            .nodes
            .iter()
            .zip(needed)
            .filter_map(|(node, state)| Some((&node.name, &node.states[state?])));
        let parts: Vec<_> = known.map(|(name, state)| format!("{name} = {state}")).take(MOST_TRIED).collect();
        Error::refused(match parts.len() {
            0 => "the tables' zeros rule out every joint state".into(),
            1 => format!("the evidence is impossible: the tables rule out {}", parts[0]),
            _ => format!("the evidence is impossible: the tables rule out {} together", parts.join(" and ")),
        })
    }
}
