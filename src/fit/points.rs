//! The built-in data sets.

use super::table::{Column, Table};
use crate::random::{Purpose, generator, normal};
use crate::settings::Choice;
use rand::RngExt;
use std::f64::consts::{PI, TAU};

/// A built-in data set.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DataSet {
    /// y = 2x − 1 for x from 0 to 10, stored in the order of x.
    Line,
    /// y = sin 2x for x from −3 to 3.
    Wave,
    /// Two round clusters, which a straight line nearly separates.
    Blobs,
    /// A disc inside a ring.
    Circles,
    /// Four clusters, of which opposite ones share a class.
    Xor,
    /// Two interlocking half circles.
    Moons,
    /// Two spirals that wind round each other one and a half times.
    Spirals,
    /// Twenty correlated features, of which the target depends on the first four.
    Sparse,
}

impl Choice for DataSet {
    const ALL: &[(Self, &str, &str)] = &[
        (Self::Line, "line", "A line"),
        (Self::Wave, "wave", "A wave"),
        (Self::Blobs, "blobs", "Two clusters"),
        (Self::Circles, "circles", "A disc in a ring"),
        (Self::Xor, "xor", "Four clusters"),
        (Self::Moons, "moons", "Two moons"),
        (Self::Spirals, "spirals", "Two spirals"),
        (Self::Sparse, "sparse", "Twenty features, four of use"),
    ];
}

/// Each feature is correlated by 0.6 with the one before it.
fn sparse(count: usize, noise: f64, random: &mut crate::random::Generator) -> Table {
    const WEIGHTS: [f64; 4] = [3.0, -2.0, 1.5, 1.0];
    const FEATURES: usize = 20;
    let names = Vec::from_iter((1..=FEATURES).map(|index| format!("x{index}")));
    let columns =
        names.iter().map(|name| Column { name: name.clone(), categories: Default::default() }).collect();
    let mut table = Table { names, columns, target_name: "y".into(), ..Table::default() };
    for _ in 0..count {
        let mut last = normal(random);
        let row: [f64; FEATURES] = std::array::from_fn(|_| {
            last = 0.6 * last + 0.8 * normal(random);
            last
        });
        table.targets.push(crate::optim::vector::dot(&WEIGHTS, &row) + noise * normal(random));
        table.features.extend(row);
    }
    table
}

impl DataSet {
    /// Whether its targets are classes.
    pub fn has_classes(self) -> bool {
        !matches!(self, Self::Line | Self::Wave | Self::Sparse)
    }

    /// Draws `count` rows. `noise` multiplies the set's usual scatter.
    pub(super) fn draw(self, count: usize, noise: f64, seed: u64) -> Table {
        let mut random = generator(seed, Purpose::Scene, 0);
        let (mut features, mut targets) = (Vec::new(), Vec::new());
        for row in 0..count {
            let (along, class) = ((row as f64 + random.random::<f64>()) / count as f64, row % 2);
            let polar = |radius: f64, angle: f64| [radius * angle.cos(), radius * angle.sin()];
            let side = if class == 0 { -1.0 } else { 1.0 };
            let ([x, y], scatter) = match self {
                Self::Sparse => return sparse(count, noise, &mut random),
                Self::Line => ([10.0 * along, 20.0 * along - 1.0], 2.0),
                Self::Wave => ([6.0 * along - 3.0, (12.0 * along - 6.0).sin()], 0.2),
                Self::Blobs => ([1.2 * side, 0.8 * side], 0.9),
                Self::Circles => (polar(1.7 + 0.9 * side, TAU * along), 0.3),
                Self::Xor => (polar(2.0, PI / 4.0 + (row % 4) as f64 * PI / 2.0), 0.6),
                Self::Moons => {
                    ([side * (1.0 - 2.0 * (PI * along).cos()), side * (0.5 - 2.0 * (PI * along).sin())], 0.3)
                }
                Self::Spirals => (polar(side * (0.3 + 2.7 * along), 3.0 * PI * along), 0.1),
            };
            let mut scattered = |value: f64| value + noise * scatter * normal(&mut random);
            if self.has_classes() {
                features.extend([scattered(x), scattered(y)]);
                targets.push(class as f64);
            } else {
                features.push(x);
                targets.push(scattered(y));
            }
        }
        let (names, target_name) =
            if self.has_classes() { (&["x", "y"][..], "class") } else { (&["x"][..], "y") };
        let columns =
            names.iter().map(|&name| Column { name: name.into(), categories: Default::default() }).collect();
        let names = names.iter().map(|&name| name.into()).collect();
        Table { features, targets, names, columns, target_name: target_name.into(), ..Table::default() }
    }
}
