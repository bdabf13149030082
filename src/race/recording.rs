//! A race that is run once to its end, with every iteration kept. A [`Race`](super::Race) thins its curves instead,
//! so that it can run for as long as it likes.

use super::state::RacerState;
use super::{Catalogue, Config, MOST_ITERATIONS, Run, Scores};
use crate::optim::recorded::RecordedStep;
use crate::settings::{Form, Value};
use crate::threads::{Progress, run_jobs};
use crate::{Error, Result};

/// The most numbers that the paths of a recording may hold, which is 2 GiB.
const MOST_NUMBERS: usize = 1 << 28;
/// Progress is reported after this many iterations, or points scored.
const BETWEEN_REPORTS: usize = 16;

/// Where one racer was after each iteration that was kept. The first is its start, and the last its end.
#[derive(Clone, Debug, Default)]
pub struct Path {
    /// The iteration of each point.
    pub iteration: Vec<u64>,
    /// The cost at each point.
    pub cost: Vec<u64>,
    /// The batch size at each point, or nothing unless the rule chooses its own.
    pub batch_size: Vec<u64>,
    /// The coordinates, a point after another.
    points: Vec<f64>,
    /// For the caller's own rule, what another engine needs to replay it.
    steps: Vec<RecordedStep>,
}

/// The paths of all racers of a config.
pub struct Recording {
    /// The checked config.
    pub config: Config,
    /// The time on its clock at which the race ended.
    pub length: u64,
    /// Each racer's path.
    pub paths: Vec<Path>,
    /// Where each racer ended.
    pub runs: Vec<Run>,
    /// Each racer's scores there.
    pub scores: Vec<Scores>,
}

impl Recording {
    /// Runs a race, each racer on a thread. The options are `length`, on the config's clock, and `every`, which keeps
    /// only each iteration that is a multiple of it. Fails on a bad setting or option, or if the paths are too large.
    ///
    /// ```
    /// use descent_lab::race::{RaceSettings, Recording, Settings};
    ///
    /// let race = RaceSettings::new(Settings::of("surface").with("condition", 1).with("start", [4.0, 0.0]))
    ///     .racer(Settings::of("sgd").step_size(0.5));
    /// let options = Settings::new().with("length", 2).into();
    /// let recording = Recording::run(&race.into(), &options, &descent_lab::catalogue(), descent_lab::UNWATCHED)?;
    /// assert_eq!(recording.params(0), [4.0, 0.0, 2.0, 0.0, 1.0, 0.0]);
    /// # Ok::<(), descent_lab::Error>(())
    /// ```
    pub fn run(config: &Value, options: &Value, catalogue: &Catalogue, progress: Progress) -> Result<Self> {
        let config = Config::read(config, catalogue)?;
        let mut form = Form::new("options", options)?;
        let length = form
            .field("length", "", "")
            .big_whole(0..=MOST_ITERATIONS * config.draw_time(), config.usual_length())?;
        let every = form.field("every", "", "").big_whole(1..=MOST_ITERATIONS, 1)?;
        form.finish()?;
        let ends = run_jobs(config.racers.len(), config.threads, progress, |racer, progress| {
            let (path, end) = record(&config, racer, length, every, progress)?;
            let scores = config.racers[racer].score(&*config.problem, end.iteration, &end.x)?;
            Ok((
                path,
                (
                    Run::of(&end, &*config.problem, &config.problem.units()),
                    Scores::new(&config.about, scores),
                ),
            ))
        })?;
        let (paths, (runs, scores)) = ends.into_iter().unzip();
        Ok(Self { config, length, paths, runs, scores })
    }

    /// A racer's parameters in the user's units, a point after another. Panics if there is no such racer.
    pub fn params(&self, racer: usize) -> Vec<f64> {
        let units = self.config.problem.units();
        self.paths[racer].points.iter().zip(units.iter().cycle()).map(|(x, unit)| x / unit).collect()
    }

    /// The same as a fit's weights, in its table's own units. It is empty for any other problem.
    pub fn weights(&self, racer: usize) -> Vec<f64> {
        let (params, dimension) = (self.params(racer), self.config.about.params.len());
        params.chunks(dimension).filter_map(|params| self.config.problem.weights(params)).flatten().collect()
    }

    /// For each racer, a column for each of the problem's scores. A score may cost far more than a step, so they are
    /// worked out only here.
    pub fn curves(&self, progress: Progress) -> Result<Vec<Vec<Vec<f64>>>> {
        let Config { problem, racers, about, threads, .. } = &self.config;
        let dimension = about.params.len();
        let spans: Vec<_> = (self.paths.iter().enumerate())
            .flat_map(|(racer, path)| {
                (0..path.iteration.len()).step_by(BETWEEN_REPORTS).map(move |at| (racer, at))
            })
            .collect();
        let scored = run_jobs(spans.len(), *threads, progress, |span, _| {
            let (racer, first) = spans[span];
            let path = &self.paths[racer];
            let points =
                path.iteration.iter().zip(path.points.chunks(dimension)).skip(first).take(BETWEEN_REPORTS);
            points
                .map(|(&iteration, x)| racers[racer].score(&**problem, iteration, x))
                .collect::<Result<Vec<_>>>()
        })?;
        let mut curves = vec![vec![Vec::new(); about.scores.len()]; racers.len()];
        for (&(racer, _), points) in spans.iter().zip(scored) {
            for scores in points {
                curves[racer].iter_mut().zip(scores).for_each(|(column, score)| column.push(score));
            }
        }
        Ok(curves)
    }

    /// The `recording` setting with which the rule `recorded` replays a racer of the kind `custom`.
    /// Panics if there is no such racer.
    pub fn replay_of(&self, racer: usize) -> String {
        RecordedStep::write(&self.paths[racer].steps)
    }
}

impl Path {
    fn note(&mut self, state: &RacerState) {
        self.iteration.push(state.iteration);
        self.cost.push(state.cost);
        self.batch_size.extend(state.own_batch_size().map(|size| size as u64));
        self.points.extend(&state.x);
    }
}

fn record(
    config: &Config,
    racer: usize,
    length: u64,
    every: u64,
    progress: Progress,
) -> Result<(Path, RacerState)> {
    let racer_config = &config.racers[racer];
    let mut state = RacerState::new(racer_config, config.problem.start(), config.about.bound);
    let (mut path, is_own) = (Path::default(), racer_config.first.key == "custom" && state.descent().is_ok());
    path.note(&state);
    loop {
        let has_room = RecordedStep::fits(path.steps.len() + 1, state.x.len());
        let (spent, before) =
            (state.cost, (is_own && has_room).then(|| state.copy_of_descent(racer_config)).transpose()?);
        if !state.step_within(racer_config, config.clock, length)? {
            break;
        }
        if let Some(question) = before.map(|(mut descent, at)| descent.ask(&at)) {
            let further = (state.cost - spent) / question.cost.max(1) - 1;
            path.steps.push(RecordedStep::new(&state.descent()?.answer, &question.turn, further, &state.x));
        }
        if state.iteration.is_multiple_of(every) {
            path.note(&state);
        }
        if path.points.len() > MOST_NUMBERS / config.racers.len() {
            let limit = format!("the paths hold over the limit of {MOST_NUMBERS} numbers");
            return Err(Error::refused(format!("{limit}. Keep fewer iterations, with the option every")));
        }
        if config.about.costly_score || (state.iteration as usize).is_multiple_of(BETWEEN_REPORTS) {
            progress(state.time(config.clock) as f64 / length as f64)?;
        }
    }
    if path.iteration.last() != Some(&state.iteration) {
        path.note(&state);
    }
    Ok((path, state))
}
