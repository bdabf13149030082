//! What the tests share.

use descent_lab::optim::{Answer, Batch};
use descent_lab::race::{Objective, Outcome, Study, Summary};
use descent_lab::settings::Form;
use descent_lab::{Race, Value, catalogue};
pub use serde_json::{Value as Json, json};

/// The six rules of the registration paper.
pub const SIX: [&str; 6] = ["sgd", "momentum", "nesterov", "adagrad", "rmsprop", "adam"];

pub fn value(json: &Json) -> Value {
    Value::from_json(&json.to_string()).unwrap()
}

/// `base` with the members of `more` put in.
pub fn merged(base: &Json, more: Json) -> Json {
    let mut all = base.clone();
    all.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
    all
}

/// A racer of each kind, with its defaults.
pub fn racers(kinds: &[&str]) -> Json {
    kinds.iter().map(|kind| json!({ "kind": kind })).collect()
}

/// A config with seed 1.
pub fn config(problem: &Json, optimizers: Json) -> Json {
    json!({ "seed": 1, "problem": problem, "optimizers": optimizers })
}

#[track_caller]
pub fn race(config: &Json) -> Race {
    Race::new(&value(config), &catalogue()).unwrap()
}

/// The message with which a config is refused.
#[track_caller]
pub fn refusal(config: &Json) -> String {
    Race::new(&value(config), &catalogue()).err().expect("it should be refused").to_string()
}

/// A whole study, on this thread.
pub fn study(config: &Json, options: Json) -> Summary {
    Study::run(&value(config), &value(&options), &catalogue()).unwrap()
}

/// What a racer with no settings of its own descends.
pub fn objective(race: &Race) -> Box<dyn Objective> {
    race.config().problem.clone().objective(&mut Form::new("", &Value::object([])).unwrap()).unwrap()
}

#[track_caller]
pub fn answer(objective: &mut dyn Objective, x: &[f64], batch: Batch) -> Answer {
    let mut answer = Answer { gradient: vec![0.0; x.len()], ..Answer::default() };
    assert_eq!(objective.evaluate(x, batch, &mut answer).unwrap(), Outcome::Answered);
    answer
}

/// The gradient of `function` at `x`, by central differences.
pub fn differences(x: &[f64], reach: f64, mut function: impl FnMut(&[f64]) -> f64) -> Vec<f64> {
    let mut moved = |i: usize, by: f64| {
        let mut x = x.to_vec();
        x[i] += by;
        function(&x)
    };
    (0..x.len()).map(|i| (moved(i, reach) - moved(i, -reach)) / (2.0 * reach)).collect()
}

/// Each number must be within `tolerance · (1 + |expected|)`.
#[track_caller]
pub fn assert_close(found: &[f64], expected: &[f64], tolerance: f64, what: &str) {
    assert_eq!(found.len(), expected.len(), "{what}");
    for (at, (a, b)) in found.iter().zip(expected).enumerate() {
        assert!((a - b).abs() <= tolerance * (1.0 + b.abs()), "{what}: entry {at} is {a}, not {b}");
    }
}

/// The message must hold each of the parts.
#[track_caller]
pub fn assert_says(message: &str, parts: &[&str]) {
    assert!(parts.iter().all(|part| message.contains(part)), "{message:?} should hold {parts:?}");
}
