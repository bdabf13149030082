//! The record behind a racer's curve.

use super::Problem;
use super::config::RacerConfig;
use super::state::RacerState;
use crate::Result;

/// The points of a curve for each doubling of the cost, if a score is costly. It is also the fewest.
const SPARSE: f64 = 3.0;
/// The same for a cheap score. It keeps every one of the first 2,000 iterations or so.
const DENSE: f64 = 1400.0;
/// With more parameters than this, the points are thinned in proportion, so that memory does not grow.
const MOST_DENSE_PARAMS: usize = 8;

/// A racer's curve, a column for each quantity.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Trace {
    /// The iteration of each point.
    pub iteration: Vec<f64>,
    /// The cost at each point.
    pub cost: Vec<f64>,
    /// The batch size at each point, or nothing unless the rule chooses its own.
    pub batch_size: Vec<f64>,
    /// A column for each parameter that was asked for.
    pub params: Vec<Vec<f64>>,
    /// A column for each of the problem's weights, if it has them and the trace is a whole one.
    pub weights: Vec<Vec<f64>>,
    /// A column for each of the problem's scores.
    pub scores: Vec<Vec<f64>>,
}

/// Notes where a racer was on a logarithmic grid of cost, so memory grows with the logarithm of a run.
/// Scores are worked out only when a curve is wanted: stepping never pays for them.
pub struct Log {
    /// The count of grid points for each doubling of the cost.
    density: f64,
    points: Vec<Point>,
    /// The cost from which the next point is due.
    due: u64,
    scored: usize,
}

pub struct Point {
    iteration: u64,
    cost: u64,
    batch_size: Option<usize>,
    x: Vec<f64>,
    pub scores: Vec<f64>,
}

impl Point {
    pub fn of(state: &RacerState) -> Self {
        let (iteration, cost) = (state.iteration, state.cost);
        Self { iteration, cost, batch_size: state.own_batch_size(), x: state.x.clone(), scores: Vec::new() }
    }

    pub fn is_at(&self, state: &RacerState) -> bool {
        self.iteration == state.iteration && self.x == state.x
    }

    pub fn scored(mut self, problem: &dyn Problem, racer: &RacerConfig) -> Result<Self> {
        self.scores = racer.score(problem, self.iteration, &self.x)?;
        Ok(self)
    }
}

impl Log {
    pub fn new(start: &RacerState, costly_score: bool) -> Self {
        let dense = DENSE * MOST_DENSE_PARAMS as f64 / start.x.len().max(MOST_DENSE_PARAMS) as f64;
        let density = if costly_score { SPARSE } else { dense.max(SPARSE) };
        Self { density, points: vec![Point::of(start)], due: 1, scored: 0 }
    }

    /// Notes the state if it has just reached the next grid point. A replay adds nothing.
    #[inline]
    pub fn note(&mut self, state: &RacerState) {
        if state.cost >= self.due {
            self.points.push(Point::of(state));
            self.due = self.grid_point_after(state.cost);
        }
    }

    pub fn forget_after(&mut self, iteration: u64) {
        self.points.truncate(self.count_until(iteration));
        self.scored = self.scored.min(self.points.len());
        self.due = self.grid_point_after(self.points[self.points.len() - 1].cost);
    }

    /// Scores at most `most` more of the points up to `iteration`, and says whether that was all of them.
    pub fn score(
        &mut self,
        problem: &dyn Problem,
        racer: &RacerConfig,
        iteration: u64,
        most: usize,
    ) -> Result<bool> {
        let wanted = self.count_until(iteration);
        for index in self.scored..wanted.min(self.scored.saturating_add(most)) {
            let same = index
                .checked_sub(1)
                .map(|last| &self.points[last])
                .filter(|last| last.x == self.points[index].x && racer.changes.is_empty());
            self.points[index].scores = match same {
                Some(last) => last.scores.clone(),
                None => racer.score(problem, self.points[index].iteration, &self.points[index].x)?,
            };
            self.scored += 1;
        }
        Ok(self.scored >= wanted)
    }

    /// The scored points up to `iteration`.
    pub fn scored_until(&self, iteration: u64) -> &[Point] {
        &self.points[..self.count_until(iteration).min(self.scored)]
    }

    fn count_until(&self, iteration: u64) -> usize {
        self.points.partition_point(|point| point.iteration <= iteration)
    }

    fn grid_point_after(&self, cost: u64) -> u64 {
        let index = ((cost as f64).log2() * self.density).floor() + 1.0;
        ((index / self.density).exp2().ceil() as u64).max(cost + 1)
    }
}

impl Trace {
    /// Fills in the weights. The trace must have every parameter.
    pub(super) fn with_weights(mut self, problem: &dyn Problem) -> Self {
        let at =
            |point: usize| problem.weights(&Vec::from_iter(self.params.iter().map(|column| column[point])));
        let rows: Vec<Vec<f64>> = (0..self.iteration.len()).map_while(at).collect();
        let count = rows.first().map_or(0, Vec::len);
        self.weights = (0..count).map(|index| rows.iter().map(|row| row[index]).collect()).collect();
        self
    }

    /// The columns of `points`, then of `last` unless they end on it already.
    pub(super) fn new(
        points: &[Point],
        last: Option<&Point>,
        params: &[usize],
        units: &[f64],
        scores: usize,
    ) -> Self {
        let last = last.filter(|last| points.last().is_none_or(|end| end.iteration < last.iteration));
        let column = |of: &dyn Fn(&Point) -> Option<f64>| points.iter().chain(last).filter_map(of).collect();
        Self {
            iteration: column(&|point| Some(point.iteration as f64)),
            cost: column(&|point| Some(point.cost as f64)),
            batch_size: column(&|point| point.batch_size.map(|size| size as f64)),
            params: params.iter().map(|&i| column(&|point| Some(point.x[i] / units[i]))).collect(),
            weights: Vec::new(),
            scores: (0..scores).map(|i| column(&|point| Some(point.scores[i]))).collect(),
        }
    }
}
