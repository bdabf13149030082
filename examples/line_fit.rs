//! Adds a problem of its own, fitting a line to noisy points, and races the built-in rules on it.
//!
//! Run it with `cargo run --example line_fit`.

use descent_lab::optim::{Answer, Batch, Family, KINDS, Kind, Needs};
use descent_lab::race::{About, Clock, ItemSampler, Objective, Outcome, Problem, ProblemKind, Score};
use descent_lab::random::{Purpose, generator, normal};
use descent_lab::settings::Form;
use descent_lab::{Race, Result, Value, catalogue};
use std::sync::Arc;

/// The parameters are a line's slope and intercept. Each point's loss is half its squared residual.
#[derive(Clone)]
struct LineFit {
    points: Arc<[[f64; 2]]>,
    sampler: Arc<ItemSampler>,
}

/// Declares the settings, which gives them their checks and error messages, and makes the points.
fn read(form: &mut Form, seed: u64) -> Result<Arc<dyn Problem>> {
    let count = form.field("points", "Points", "How many there are.").whole(2..=100_000, 200)?;
    let noise = form.field("noise", "Noise", "How far they lie from y = 2x − 1.").number(0.0..=100.0, 0.5)?;
    let mut random = generator(seed, Purpose::Scene, 0);
    let point = |_| {
        let x = normal(&mut random);
        [x, 2.0 * x - 1.0 + noise * normal(&mut random)]
    };
    Ok(Arc::new(LineFit {
        points: (0..count).map(point).collect(),
        sampler: ItemSampler::new(seed, count).into(),
    }))
}

impl LineFit {
    fn residual(&self, line: &[f64], item: usize) -> f64 {
        let [x, y] = self.points[item];
        line[0] * x + line[1] - y
    }
}

/// What the race needs: the facts, a start, and a score for its curves.
impl Problem for LineFit {
    fn about(&self) -> About {
        About {
            cost_unit: "points",
            pass_cost: Some(self.points.len() as u64),
            items: self.points.len(),
            clock: Clock::Cost,
            length: 2000,
            costly_score: true,
            ..About::new(
                vec!["slope".into(), "intercept".into()],
                vec![Score::primary("rms", "RMS residual")],
            )
        }
    }

    fn start(&self) -> Vec<f64> {
        vec![0.0, 0.0]
    }

    fn score(&self, line: &[f64]) -> Result<Vec<f64>> {
        let squares: f64 = (0..self.points.len()).map(|item| self.residual(line, item).powi(2)).sum();
        Ok(vec![(squares / self.points.len() as f64).sqrt()])
    }

    fn objective(self: Arc<Self>, _racer: &mut Form) -> Result<Box<dyn Objective>> {
        Ok(Box::new(Self::clone(&self)))
    }
}

/// What a racer needs: the mean value and gradient of a batch.
impl Objective for LineFit {
    fn offers(&self) -> Needs {
        Needs { items: true, hessian: true, ..Needs::SMOOTH }
    }

    fn default_step(&self, family: Family, _batch_size: usize) -> f64 {
        match family {
            Family::Momentum => 0.0005,
            Family::Accumulated => 0.2,
            _ => 0.005,
        }
    }

    fn cost(&self, batch: Batch) -> u64 {
        self.sampler.cost(batch)
    }

    fn evaluate(&mut self, line: &[f64], batch: Batch, answer: &mut Answer) -> Result<Outcome> {
        answer.items = self.sampler.items(batch);
        let (share, mut value) = (1.0 / answer.items.len() as f64, 0.0);
        for &item in &answer.items {
            let residual = self.residual(line, item);
            value += share * residual * residual / 2.0;
            answer.gradient[0] += share * residual * self.points[item][0];
            answer.gradient[1] += share * residual;
        }
        answer.value = Some(value);
        Ok(Outcome::Answered)
    }
}

/// Every rule but those for constraints and kinks, which this problem does not have.
fn rules() -> impl Iterator<Item = &'static Kind> {
    KINDS.iter().filter(|kind| !kind.needs.split)
}

/// Gives every rule twenty passes over 200 points.
fn run() -> Result<Race> {
    let mut catalogue = catalogue();
    catalogue.problems.push(ProblemKind { key: "lineFit", label: "A line", read });
    let racers = rules().map(|kind| Value::object([("kind", kind.key.into())]));
    let config = Value::from_json(r#"{ "seed": 1, "problem": { "kind": "lineFit", "noise": 0.3 } }"#)?;
    let mut race = Race::new(&config.with("optimizers", Value::List(racers.collect())), &catalogue)?;
    race.advance_to(20 * 200)?;
    Ok(race)
}

fn main() -> Result<()> {
    let mut race = run()?;
    for ((kind, run), scores) in rules().zip(race.runs()).zip(race.measure()?) {
        let (slope, intercept) = (run.params[0], run.params[1]);
        println!(
            "{:12} y = {slope:.3}x {intercept:+.3}   residual {:.4}   {:?}",
            kind.label, scores[0], run.status
        );
    }
    Ok(())
}

#[test]
fn every_rule_finds_the_line_that_made_the_points() {
    for run in run().unwrap().runs() {
        assert!((run.params[0] - 2.0).abs() < 0.1 && (run.params[1] + 1.0).abs() < 0.1, "{run:?}");
    }
}
