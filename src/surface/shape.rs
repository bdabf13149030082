//! Textbook functions of two variables. The lowest value of each is 0.

use crate::settings::{Choice, Value};
use std::f64::consts::PI;

/// Which function.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shape {
    /// ½(u² / κ + v²), with u along the valley and v across it.
    Valley,
    /// (1 − x)² + 100(y − x²)².
    Rosenbrock,
    /// ½x² + ¼(y² − 1)²: a saddle at the origin, between two minima.
    Saddle,
    /// A bowl with a ripple, which has a well near each point of even coordinates. The origin's is the lowest.
    Wells,
}

impl Choice for Shape {
    const ALL: &[(Self, &str, &str)] = &[
        (Self::Valley, "valley", "A valley"),
        (Self::Rosenbrock, "rosenbrock", "Rosenbrock's banana"),
        (Self::Saddle, "saddle", "A saddle"),
        (Self::Wells, "wells", "Several wells"),
    ];
}

/// A shape, with the settings of the valley.
#[derive(Clone, Copy, Debug)]
pub struct BuiltIn {
    /// Which function.
    pub shape: Shape,
    /// The valley's curvature across, divided by that along.
    pub condition: f64,
    /// The valley's angle from the x axis, in degrees.
    angle: f64,
    sin_cos: (f64, f64),
}

impl BuiltIn {
    /// A shape. Only the valley has a condition number and an angle, which is in degrees.
    pub fn new(shape: Shape, condition: f64, angle: f64) -> Self {
        Self { shape, condition, angle, sin_cos: angle.to_radians().sin_cos() }
    }

    /// The function as a user would type it.
    pub fn formula(&self) -> String {
        let [condition, angle] = [self.condition, self.angle].map(Value::from);
        match self.shape {
            Shape::Valley if self.angle == 0.0 => format!("1/2 (x^2/{condition} + y^2)"),
            Shape::Valley => format!(
                "1/2 ((x cos({angle}°) + y sin({angle}°))^2/{condition} + (y cos({angle}°) - x sin({angle}°))^2)"
            ),
            Shape::Rosenbrock => "(1 - x)^2 + 100(y - x^2)^2".into(),
            Shape::Saddle => "x^2/2 + (y^2 - 1)^2/4".into(),
            Shape::Wells => "0.05(x^2 + y^2) + 0.5(sin^2(pi x/2) + sin^2(pi y/2))".into(),
        }
    }

    /// The value and the gradient at a point.
    pub fn evaluate(&self, x: f64, y: f64) -> (f64, [f64; 2]) {
        match self.shape {
            Shape::Valley => {
                let (sin, cos) = self.sin_cos;
                let (u, v) = (cos * x + sin * y, cos * y - sin * x);
                let du = u / self.condition;
                (0.5 * (u * du + v * v), [cos * du - sin * v, sin * du + cos * v])
            }
            Shape::Rosenbrock => {
                let (along, across) = (1.0 - x, y - x * x);
                (along * along + 100.0 * across * across, [-2.0 * along - 400.0 * x * across, 200.0 * across])
            }
            Shape::Saddle => {
                let well = y * y - 1.0;
                (0.5 * x * x + 0.25 * well * well, [x, y * well])
            }
            Shape::Wells => {
                let value = |t: f64| 0.05 * t * t + 0.5 * (0.5 * PI * t).sin().powi(2);
                let slope = |t: f64| 0.1 * t + 0.25 * PI * (PI * t).sin();
                (value(x) + value(y), [slope(x), slope(y)])
            }
        }
    }
}
