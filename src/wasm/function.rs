//! The problem whose objective is the caller's own JavaScript function.

use super::convert::{member, message_of, to_value};
use crate::optim::{Answer, Batch, Family, MOST_NEWTON_PARAMS, Needs};
use crate::race::{About, Clock, ItemSampler, Objective, Outcome, Problem, ProblemKind, Score};
use crate::settings::{Form, Value};
use crate::{Error, Result};
use js_sys::{Array, Float64Array, Function, Uint32Array};
use std::rc::Rc;
use wasm_bindgen::prelude::*;

pub const KIND: ProblemKind = ProblemKind { key: "function", label: "Your own function", read };

const MOST_PARAMETERS: usize = 10_000;
const MOST_ITEMS: usize = 1_000_000;

#[derive(Clone)]
struct FunctionProblem {
    evaluate: Function,
    start: Rc<[f64]>,
    items: usize,
    /// It is `None` for a function with no items.
    sampler: Option<Rc<ItemSampler>>,
}

fn read(form: &mut Form, seed: u64) -> Result<Rc<dyn Problem>> {
    let nothing = Value::Null;
    let given = form.given("start").unwrap_or(&nothing);
    let count =
        given.as_numbers().map(|start| start.len()).filter(|count| (1..=MOST_PARAMETERS).contains(count));
    let allowed = format!("a list of 1 to {MOST_PARAMETERS} numbers");
    let count = count.ok_or_else(|| Error::invalid(form.path("start"), given, allowed))?;
    let start = form.field("start", "Start", "Where every racer begins.").numbers(
        &names(count),
        -1e100..=1e100,
        &[],
    )?;

    let items = form
        .field(
            "items",
            "Items",
            "The function is a mean over this many items, and gets a batch's indices. 0 for none.",
        )
        .whole(0..=MOST_ITEMS, 0)?;
    let sampler = (items > 0).then(|| Rc::new(ItemSampler::new(seed, items)));

    let given = form
        .raw("evaluate", "(x: number[], items: number[]) => { value: number, gradient: ArrayLike<number> }");
    let evaluate = match given {
        Some(Value::Host(host)) => {
            host.downcast_ref::<JsValue>().and_then(|value| value.dyn_ref::<Function>())
        }
        _ => None,
    };
    let refusal = || Error::invalid(form.path("evaluate"), given.unwrap_or(&nothing), "a function");
    Ok(Rc::new(FunctionProblem {
        evaluate: evaluate.ok_or_else(refusal)?.clone(),
        start: start.into(),
        items,
        sampler,
    }))
}

fn names(count: usize) -> Vec<String> {
    (0..count).map(|index| format!("x{index}")).collect()
}

impl FunctionProblem {
    fn items_of(&self, batch: Batch) -> Vec<usize> {
        self.sampler.as_ref().map_or(Vec::new(), |sampler| sampler.items(batch))
    }

    fn call(&self, x: &[f64], items: &[usize]) -> Result<(f64, Vec<f64>)> {
        let x_in_js = Array::from(&Float64Array::from(x));
        let threw = |thrown| Error::refused(format!("problem.evaluate threw: {}", message_of(&thrown)));
        let result = match self.sampler {
            Some(_) => {
                let items = Uint32Array::from(&items.iter().map(|&item| item as u32).collect::<Vec<_>>()[..]);
                self.evaluate.call2(&JsValue::UNDEFINED, &x_in_js, &Array::from(&items))
            }
            None => self.evaluate.call1(&JsValue::UNDEFINED, &x_in_js),
        };
        let result = result.map_err(threw)?;
        let (value, gradient) =
            (to_value(&member(&result, "value"))?, to_value(&member(&result, "gradient"))?);
        let slopes = gradient.as_numbers().filter(|slopes| slopes.len() == x.len());
        let allowed = || format!("a list of {} numbers", x.len());
        Ok((
            value
                .as_number()
                .ok_or_else(|| Error::invalid("the value from problem.evaluate", &value, "a number"))?,
            slopes
                .ok_or_else(|| Error::invalid("the gradient from problem.evaluate", &gradient, allowed()))?
                .into_owned(),
        ))
    }
}

impl Problem for FunctionProblem {
    fn about(&self) -> About {
        let has_items = self.items > 0;
        About {
            cost_unit: if has_items { "items" } else { "calls" },
            items: self.items,
            pass_cost: has_items.then_some(self.items as u64),
            clock: if has_items { Clock::Cost } else { Clock::Iteration },
            length: (10 * self.items as u64).max(1000),
            // Only a few points of a curve are kept for a long vector, or where a score is a pass over the data.
            costly_score: has_items || self.start.len() > 100,
            bound: 1e100,
            ..About::new(names(self.start.len()), vec![Score::primary("value", "Value")])
        }
    }

    fn start(&self) -> Vec<f64> {
        self.start.to_vec()
    }

    fn score(&self, x: &[f64]) -> Result<Vec<f64>> {
        Ok(vec![self.call(x, &self.items_of(Batch::All))?.0])
    }

    fn objective(self: Rc<Self>, _racer: &mut Form) -> Result<Box<dyn Objective>> {
        Ok(Box::new(Self::clone(&self)))
    }
}

impl Objective for FunctionProblem {
    fn offers(&self) -> Needs {
        Needs { items: self.items > 0, hessian: self.start.len() <= MOST_NEWTON_PARAMS, ..Needs::SMOOTH }
    }

    fn default_step(&self, family: Family, _batch_size: usize) -> f64 {
        match family {
            Family::Accumulated => 0.1,
            Family::Normalized => 0.01,
            Family::Momentum => 0.0002,
            _ => 0.001,
        }
    }

    fn cost(&self, batch: Batch) -> u64 {
        self.sampler.as_ref().map_or(1, |sampler| sampler.cost(batch))
    }

    fn evaluate(&mut self, point: &[f64], batch: Batch, answer: &mut Answer) -> Result<Outcome> {
        answer.items = self.items_of(batch);
        let (value, gradient) = self.call(point, &answer.items)?;
        // Where the function is not defined, its slope means nothing.
        answer.gradient = if value.is_nan() { vec![f64::NAN; point.len()] } else { gradient };
        answer.value = Some(value);
        Ok(Outcome::Answered)
    }
}
