//! A race that the caller steps.

use crate::convert::{to_python, to_value};
use crate::race::catalogue;
use crate::supervise::Supervision;
use descent_lab::race::Clock;
use descent_lab::{Progress, Result};
use pyo3::prelude::*;
use std::ops::Range;
use std::time::{Duration, Instant};

type Any<'py> = Bound<'py, PyAny>;

/// Each method does what the engine's own of that name does, on the caller's thread, and raises where that fails.
#[pyclass]
pub struct Race(descent_lab::Race);

#[pymethods]
impl Race {
    #[new]
    fn new(config: &Any) -> PyResult<Self> {
        let (py, config) = (config.py(), to_value("config", config)?);
        Supervision::PLAIN.run_here(py, |_| descent_lab::Race::new(&config, &catalogue())).map(Self)
    }

    fn step(&mut self, py: Python, count: u64) -> PyResult<()> {
        Supervision::PLAIN
            .run_here(py, |progress| in_parts(0..count, progress, |part| self.0.step(part.end - part.start)))
    }

    fn advance_to(&mut self, py: Python, cost: u64) -> PyResult<()> {
        Supervision::PLAIN
            .run_here(py, |progress| in_parts(0..cost, progress, |part| self.0.advance_to(part.end)))
    }

    fn seek(&mut self, py: Python, target: u64, by_cost: bool) -> PyResult<()> {
        let clock = if by_cost { Clock::Cost } else { Clock::Iteration };
        let now = self.0.runs().iter().map(|run| if by_cost { run.cost } else { run.iteration }).max();
        let way = now.unwrap_or(0).min(target)..target;
        Supervision::PLAIN
            .run_here(py, |progress| in_parts(way, progress, |part| self.0.seek(clock, part.end)))
    }

    fn change(&mut self, change: &Any) -> PyResult<()> {
        let (py, change) = (change.py(), to_value("change", change)?);
        Supervision::PLAIN.run_here(py, |_| self.0.change(&change))
    }

    fn config<'py>(&self, py: Python<'py>) -> PyResult<Any<'py>> {
        to_python(py, &self.0.config().full())
    }

    fn runs<'py>(&self, py: Python<'py>) -> PyResult<Any<'py>> {
        to_python(py, &self.0.runs())
    }

    fn measure<'py>(&mut self, py: Python<'py>) -> PyResult<Any<'py>> {
        let scores = Supervision::PLAIN.run_here(py, |_| self.0.measure())?;
        to_python(py, &Vec::from_iter(scores.iter().map(|scores| Vec::from_iter(scores.named()))))
    }

    /// For each racer: its columns by name, and a column for each parameter.
    fn trace<'py>(&mut self, py: Python<'py>) -> PyResult<Any<'py>> {
        let traces = Supervision::PLAIN.run_here(py, |_| self.0.trace())?;
        let keys = ["iteration", "cost"]
            .into_iter()
            .chain(self.0.config().about.scores.iter().map(|score| score.key));
        let named = traces.iter().map(|trace| {
            let columns = [&trace.iteration, &trace.cost].into_iter().chain(&trace.scores);
            (Vec::from_iter(keys.clone().zip(columns)), &trace.params)
        });
        to_python(py, &Vec::from_iter(named))
    }

    fn inspect<'py>(&self, py: Python<'py>, racer: usize) -> PyResult<Any<'py>> {
        to_python(py, &Supervision::PLAIN.run_here(py, |_| self.0.inspect(racer))?)
    }
}

/// Covers the `way` in at least one part, and looks for Ctrl-C after each. The parts grow for as long as they are brief.
fn in_parts(
    mut way: Range<u64>,
    progress: Progress,
    mut cover: impl FnMut(Range<u64>) -> Result<()>,
) -> Result<()> {
    const BRIEF: Duration = Duration::from_millis(20);
    let mut length = 1_u64;
    loop {
        let (end, begun) = (way.start.saturating_add(length).min(way.end), Instant::now());
        cover(way.start..end)?;
        way.start = end;
        if way.is_empty() {
            return Ok(());
        }
        progress(0.0)?;
        if begun.elapsed() < BRIEF {
            length = length.saturating_mul(2);
        }
    }
}
