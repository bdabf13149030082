//! A surface as a problem to race on.

use super::{Shape, Terrain};
use crate::Result;
use crate::optim::{Answer, Batch, Family, Needs};
use crate::race::{About, Objective, Outcome, Problem, Score};
use crate::random::{Purpose, generator, normal};
use crate::settings::Form;
use std::rc::Rc;

/// A surface with a start, and Gaussian noise on its sampled gradients.
#[derive(Clone)]
pub struct SurfaceProblem {
    /// The function.
    pub terrain: Terrain,
    start: Vec<f64>,
    noise: f64,
    seed: u64,
}

pub(super) fn read(form: &mut Form, seed: u64) -> Result<Rc<dyn Problem>> {
    let shape = form.field("shape", "Shape", "The function to descend.").choice(Shape::Valley)?;
    let condition = form
        .field("condition", "Condition number κ", "How many times steeper the valley is across than along.")
        .when(shape == Shape::Valley)
        .log_slider(1.0, 1000.0)
        .number(1.0..=1e12, 20.0)?;
    let angle = form
        .field("angle", "Angle", "How far the valley is turned from the x axis, in degrees.")
        .when(shape == Shape::Valley)
        .slider(0.0, 90.0)
        .number(-360.0..=360.0, 0.0)?;
    let start = form.field("start", "Start", "Where every racer begins.").numbers(
        &["x", "y"],
        -1e6..=1e6,
        &shape.start(),
    )?;
    let noise = form
        .field(
            "gradientNoise",
            "Gradient noise",
            "The standard deviation of the noise on a sampled gradient. L-BFGS sees none.",
        )
        .slider(0.0, 2.0)
        .number(0.0..=1e6, 0.0)?;
    let terrain = Terrain { shape, condition, sin_cos: angle.to_radians().sin_cos() };
    Ok(Rc::new(SurfaceProblem { terrain, start, noise, seed }))
}

impl SurfaceProblem {
    /// The ranges of x and y that show the shape, enlarged if need be to hold the start.
    pub fn window(&self) -> [[f64; 2]; 2] {
        let window = self.terrain.shape.window();
        let reach = |([low, high], at): (&[f64; 2], &f64)| (2.0 * at - low - high).abs() / (high - low);
        let farthest = window.iter().zip(&self.start).map(reach).fold(0.0, f64::max);
        let zoom = if farthest > 1.0 { 1.15 * farthest } else { 1.0 };
        window.map(|[low, high]| [-1.0, 1.0].map(|side| (low + high + side * zoom * (high - low)) / 2.0))
    }
}

impl Problem for SurfaceProblem {
    fn about(&self) -> About {
        About {
            length: if self.terrain.shape == Shape::Rosenbrock { 3000 } else { 400 },
            goal: Some(0.01),
            ..About::new(vec!["x".into(), "y".into()], vec![Score::primary("value", "Height")])
        }
    }

    fn start(&self) -> Vec<f64> {
        self.start.clone()
    }

    fn score(&self, x: &[f64]) -> Result<Vec<f64>> {
        Ok(vec![self.terrain.evaluate(x[0], x[1]).0])
    }

    fn objective(self: Rc<Self>, _racer: &mut Form) -> Result<Box<dyn Objective>> {
        Ok(Box::new(Self::clone(&self)))
    }
}

impl Objective for SurfaceProblem {
    fn offers(&self) -> Needs {
        Needs { hessian: true, ..Needs::SMOOTH }
    }

    fn default_step(&self, family: Family, _batch_size: usize) -> f64 {
        let steep = self.terrain.shape == Shape::Rosenbrock;
        match family {
            Family::Accumulated => 0.5,
            Family::Normalized => {
                if steep {
                    0.01
                } else {
                    0.04
                }
            }
            Family::Momentum => {
                if steep {
                    0.0005
                } else {
                    0.06
                }
            }
            _ => {
                if steep {
                    0.0015
                } else {
                    0.3
                }
            }
        }
    }

    fn cost(&self, batch: Batch) -> u64 {
        if let Batch::Draw { size, .. } = batch { size as u64 } else { 1 }
    }

    fn evaluate(&mut self, point: &[f64], batch: Batch, answer: &mut Answer) -> Result<Outcome> {
        let (mut value, gradient) = self.terrain.evaluate(point[0], point[1]);
        answer.gradient.copy_from_slice(&gradient);
        if let Batch::Draw { number, size } = batch {
            // One sample is the surface with a random tilt, so its value and gradient agree.
            let mut random = generator(self.seed, Purpose::Batch, number);
            for (slope, x) in answer.gradient.iter_mut().zip(point) {
                let tilt = self.noise / (size as f64).sqrt() * normal(&mut random);
                *slope += tilt;
                value += tilt * x;
            }
        }
        answer.value = Some(value);
        Ok(Outcome::Answered)
    }
}
