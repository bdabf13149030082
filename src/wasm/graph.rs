//! A graphical model, for JavaScript.

use super::convert::{Js, from_js, object, to_js, to_value};
use crate::graphs::{Answer, Best, Edit, Example, Graph};
use crate::settings::{Form, Value};
use crate::{UNWATCHED, inference};
use tsify::Ts;
use wasm_bindgen::prelude::*;

#[wasm_bindgen(typescript_custom_section)]
const TYPES: &str = r##"
/** A state for some or all nodes, by their names. */
export type States = Record<string, string>;

export interface Inferred {
    /** The log of the sum of the products of the tables, over the joint states that agree with the evidence. */
    logZ: number;
    /** The probability of each state of each node. */
    marginals: Record<string, number[]>;
    /** For a method that iterates to a fixed point, whether it got there. */
    converged?: boolean;
    /** For weighted samples, how many of equal weight they are worth. */
    effectiveSamples?: number;
}

export interface Decoded {
    states: States;
    /** The log of the product of the tables there. */
    score: number;
    /** A score that no joint state passes, if the method proves one. */
    bound?: number;
}
"##;

/// A [`Graph`]. Each method does what the graph's own of that name does, and throws where that fails.
#[wasm_bindgen]
pub struct GraphHandle(Graph);

/// An object with those of these members that have a value.
fn given_members<const N: usize>(members: [(&str, Option<JsValue>); N]) -> JsValue {
    object(members.into_iter().filter_map(|(key, value)| Some((key, value?))))
}

/// A value as plain objects. Unlike [`to_js`], it keeps a member of any name, such as `__proto__`.
fn named(value: &Value) -> crate::Result<JsValue> {
    let Value::Object(members) = value else { return to_js(value) };
    Ok(object(
        members
            .iter()
            .map(|(key, member)| Ok((&**key, named(member)?)))
            .collect::<crate::Result<Vec<_>>>()?,
    ))
}

#[allow(missing_docs, reason = "the methods of Graph have the docs")]
#[wasm_bindgen]
impl GraphHandle {
    #[wasm_bindgen(constructor)]
    pub fn new(spec: &JsValue) -> Js<Self> {
        Ok(Self(Graph::read("graph", &to_value(spec)?)?))
    }

    #[wasm_bindgen(unchecked_return_type = "Inferred")]
    pub fn infer(&self, options: &JsValue) -> Js {
        let Answer { log_z, marginals, converged, effective_samples } =
            self.0.infer(&to_value(options)?, UNWATCHED)?;
        let names = self.0.nodes().iter().map(|node| &*node.name);
        Ok(given_members([
            ("logZ", Some(log_z.into())),
            ("marginals", Some(named(&Value::object(names.zip(marginals.into_iter().map(Value::from))))?)),
            ("converged", converged.map(JsValue::from)),
            ("effectiveSamples", effective_samples.map(JsValue::from)),
        ]))
    }

    #[wasm_bindgen(unchecked_return_type = "Decoded")]
    pub fn decode(&self, options: &JsValue) -> Js {
        let Best { states, score, bound } = self.0.decode(&to_value(options)?, UNWATCHED)?;
        Ok(given_members([
            ("states", Some(self.states(&states))),
            ("score", Some(score.into())),
            ("bound", bound.map(JsValue::from)),
        ]))
    }

    #[wasm_bindgen(unchecked_return_type = "States[]")]
    pub fn sample(&self, options: &JsValue) -> Js<Vec<JsValue>> {
        Ok(self.0.sample(&to_value(options)?, UNWATCHED)?.iter().map(|states| self.states(states)).collect())
    }

    #[wasm_bindgen(unchecked_return_type = "GraphSpec")]
    pub fn learn(&self, samples: &JsValue, options: &JsValue) -> Js {
        Ok(to_js(
            &inference::learn(&self.0, &to_value(samples)?, &to_value(options)?, UNWATCHED)?.to_value(),
        )?)
    }

    fn states(&self, states: &[usize]) -> JsValue {
        object(
            self.0
                .nodes()
                .iter()
                .zip(states)
                .map(|(node, &state)| (&*node.name, node.states[state].as_str().into())),
        )
    }
}

/// Reads a BIF, UAI or JSON file. With `is_drawn`, each node is given a place.
#[wasm_bindgen(js_name = readGraphFile, unchecked_return_type = "GraphSpec")]
pub fn read_graph_file(bytes: &[u8], is_drawn: bool) -> Js {
    let graph = Graph::from_file(bytes)?;
    Ok(to_js(&if is_drawn { graph.laid_out() } else { graph }.to_value())?)
}

/// The settings `graph` and `evidence` of a problem, after an edit.
#[wasm_bindgen(js_name = editGraph, unchecked_return_type = "{ graph: GraphSpec, evidence: States }")]
pub fn edit_graph(problem: &JsValue, edit: Ts<Edit>) -> Js {
    let problem = to_value(problem)?;
    let graph = inference::read_graph(&mut Form::new("problem", &problem)?, Example::Late)?;
    let evidence = graph.read_evidence("the evidence", problem.get("evidence"))?;
    let (graph, evidence) = graph.edited(&evidence, from_js(edit.into())?)?;
    Ok(named(&Value::object([
        ("graph", graph.to_value()),
        ("evidence", graph.evidence_to_value(&evidence)),
    ]))?)
}

/// The text of a file of samples.
#[wasm_bindgen(js_name = samplesText)]
pub fn samples_text(bytes: &[u8]) -> Js<String> {
    Ok(crate::table::text(bytes)?)
}
