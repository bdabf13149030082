//! The objective over two parameters, with the others held where one racer has them.

use super::{Outcome, Race};
use crate::optim::{Answer, Batch};
use crate::{Error, Result};
use serde::{Deserialize, Serialize};

const MOST_ROWS: usize = 4096;
/// A point more than this many times the map's reach from the start is left out, as its racer is blowing up.
const FARTHEST: f64 = 4.0;
/// A window reaches this share of the paths' extent each way from their middle, which leaves a margin.
const HALF_EXTENT: f64 = 0.65;

/// A rectangle in the plane of two parameters, in the user's units.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
pub struct Window {
    /// The indices of the two parameters.
    pub axes: [usize; 2],
    /// The lowest and the highest value of each.
    pub ranges: [[f64; 2]; 2],
}

impl Race {
    /// A window that holds the scored paths of the racers that did not blow up, with a margin.
    pub fn window(&self, axes: [usize; 2]) -> Result<Window> {
        if axes[0] == axes[1] || axes.iter().any(|&axis| axis >= self.units.len()) {
            return Err(Error::refused("a landscape needs two different parameters"));
        }
        let (start, about) = (self.config.problem.start(), &self.config.about);
        let traces = self.scored_traces(&axes)?;
        let ranges = [0, 1].map(|side| {
            let axis = axes[side];
            let least = about.map_reach / self.units[axis];
            let centre = start[axis] / self.units[axis];
            let visited = traces.iter().flat_map(|trace| &trace.params[side]);
            let near = visited.filter(|&&value| (value - centre).abs() < FARTHEST * least);
            let (low, high) =
                near.fold((centre, centre), |(low, high), &value| (low.min(value), high.max(value)));
            let half = (HALF_EXTENT * (high - low)).max(least);
            [(low + high) / 2.0 - half, (low + high) / 2.0 + half]
        });
        Ok(Window { axes, ranges })
    }

    /// One of the `size` rows, from the lowest, of a racer's objective over `window`: on its next batch
    /// if `one_sample`, else in full. A place where the objective has no value is NaN.
    pub fn landscape_row(
        &self,
        racer: usize,
        window: Window,
        one_sample: bool,
        row: usize,
        size: usize,
    ) -> Result<Vec<f32>> {
        if !(2..=MOST_ROWS).contains(&size) {
            return Err(Error::invalid("size", size, format!("from 2 to {MOST_ROWS}")));
        }
        let (mut descent, mut state) =
            self.racer(racer)?.state.copy_of_descent(&self.config.racers[racer])?;
        let batch = if one_sample { descent.ask(&state).batch } else { Batch::All };
        let mut value_at = |column: usize| {
            for ((axis, [low, high]), place) in window.axes.into_iter().zip(window.ranges).zip([column, row])
            {
                let (x, unit) = state
                    .x
                    .get_mut(axis)
                    .zip(self.units.get(axis))
                    .ok_or(Error::refused("no such parameter"))?;
                *x = (low + (high - low) * place as f64 / (size - 1) as f64) * unit;
            }
            let mut answer = Answer::blank(state.x.len());
            let answered = descent.objective.evaluate(&state.x, batch, &mut answer)? == Outcome::Answered;
            Ok(answer.value.filter(|_| answered).unwrap_or(f64::NAN) as f32)
        };
        (0..size).map(&mut value_at).collect()
    }
}
