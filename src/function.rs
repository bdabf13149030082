//! The problem whose objective is the caller's own function.

use crate::optim::{Answer, Batch, Family, MOST_NEWTON_PARAMS, Needs};
use crate::race::{About, Clock, ItemSampler, Objective, Outcome, Problem, Score};
use crate::settings::{Form, Value};
use crate::{Error, Result};
use std::sync::Arc;

/// Gives the value at a point, and a slope for each of its numbers. A mean over items is also told the batch's.
pub type Evaluate = Arc<dyn Fn(&[f64], Option<&[usize]>) -> Result<(f64, Vec<f64>)> + Send + Sync>;

const MOST_PARAMETERS: usize = 10_000;
const MOST_ITEMS: usize = 1_000_000;

#[derive(Clone)]
struct FunctionProblem {
    evaluate: Evaluate,
    start: Arc<[f64]>,
    items: usize,
    /// It is `None` for a function with no items.
    sampler: Option<Arc<ItemSampler>>,
}

/// Reads the settings `start` and `items`, and then takes the function from `evaluate_in`.
pub fn read(
    form: &mut Form,
    seed: u64,
    evaluate_in: fn(&mut Form) -> Result<Evaluate>,
) -> Result<Arc<dyn Problem>> {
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
    let sampler = (items > 0).then(|| Arc::new(ItemSampler::new(seed, items)));

    Ok(Arc::new(FunctionProblem { evaluate: evaluate_in(form)?, start: start.into(), items, sampler }))
}

fn names(count: usize) -> Vec<String> {
    (0..count).map(|index| format!("x{index}")).collect()
}

impl FunctionProblem {
    fn items_of(&self, batch: Batch) -> Vec<usize> {
        self.sampler.as_ref().map_or(Vec::new(), |sampler| sampler.items(batch))
    }

    fn call(&self, x: &[f64], items: &[usize]) -> Result<(f64, Vec<f64>)> {
        (self.evaluate)(x, self.sampler.is_some().then_some(items))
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

    fn objective(self: Arc<Self>, _racer: &mut Form) -> Result<Box<dyn Objective>> {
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

#[cfg(test)]
mod tests {
    use super::*;
    use crate::race::{ProblemKind, RaceSettings, Settings};

    /// The mean of (x − item)² over the items 0 to 4 is least at their mean, 2.
    #[test]
    fn a_mean_over_items_is_raced_to_its_minimum() {
        fn squares(_: &mut Form) -> Result<Evaluate> {
            Ok(Arc::new(|x, items| {
                let gaps: Vec<f64> = items.unwrap().iter().map(|&item| x[0] - item as f64).collect();
                let mean = |term: fn(&f64) -> f64| gaps.iter().map(term).sum::<f64>() / gaps.len() as f64;
                Ok((mean(|gap| gap * gap), vec![mean(|gap| 2.0 * gap)]))
            }))
        }
        let mut catalogue = crate::catalogue();
        catalogue.problems.push(ProblemKind {
            key: "own",
            label: "",
            read: |form, seed| read(form, seed, squares),
        });
        let problem = Settings::of("own").with("start", [9.0]).with("items", 5);
        let config = RaceSettings::new(problem).racer(Settings::of("lbfgs")).into();
        let mut race = crate::Race::new(&config, &catalogue).unwrap();
        race.step(20).unwrap();
        assert!((race.measure().unwrap()[0]["value"] - 2.0).abs() < 1e-9, "the variance of the items is 2");
    }
}
