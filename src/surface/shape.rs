//! Textbook functions of two variables. The lowest value of each is 0.

use crate::settings::Choice;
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
pub struct Terrain {
    /// Which function.
    pub shape: Shape,
    /// The valley's curvature across, divided by that along.
    pub condition: f64,
    /// The sine and cosine of the valley's angle from the x axis.
    pub sin_cos: (f64, f64),
}

impl Terrain {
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

impl Shape {
    /// The ranges of x and y that show the shape, in the proportion 4 : 3.
    pub fn window(self) -> [[f64; 2]; 2] {
        match self {
            Self::Valley | Self::Wells => [[-5.2, 5.2], [-3.9, 3.9]],
            Self::Rosenbrock => [[-2.0, 2.0], [-0.8, 2.2]],
            Self::Saddle => [[-2.4, 2.4], [-1.8, 1.8]],
        }
    }

    /// Where the value is 0.
    pub fn minima(self) -> &'static [[f64; 2]] {
        match self {
            Self::Valley | Self::Wells => &[[0.0, 0.0]],
            Self::Rosenbrock => &[[1.0, 1.0]],
            Self::Saddle => &[[0.0, 1.0], [0.0, -1.0]],
        }
    }

    /// A start that shows what the shape is about.
    pub fn start(self) -> [f64; 2] {
        match self {
            Self::Valley => [-4.0, 2.5],
            Self::Rosenbrock => [-1.2, 1.0],
            Self::Saddle => [-2.0, 0.001],
            Self::Wells => [-4.7, 2.75],
        }
    }
}
