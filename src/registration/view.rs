//! What the page draws of a registration.

use super::objective::SampledMeasure;
use super::problem::{SPLINE, read};
use super::spline::Spline;
use super::{MeasureView, Model, Motion, Pair, RegistrationProblem};
use crate::imaging::autocorrelation;
use crate::imaging::geometry::Bend;
use crate::imaging::paint::{self, Overlay, Picture};
use crate::lab::{Edit, Lab};
use crate::race::ProblemKind;
use crate::settings::{Choice, Form, Value};
use crate::{Race, Result};
use serde::Serialize;

/// More sampled pixels than this would cover the picture.
const MOST_DOTS: usize = 2048;

/// The two images, and what is known of them.
#[derive(Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[serde(rename_all = "camelCase")]
pub struct RegistrationScene {
    /// The fixed image.
    pub fixed: Picture,
    /// The moving image.
    pub moving: Picture,
    /// The corners of the frame under the true motion, if that is known.
    pub truth: Option<[[f64; 2]; 4]>,
    /// For a spline, the lines of its grid in the fixed image.
    pub grid: Option<Vec<Vec<[f64; 2]>>>,
    /// Where the true bend puts them in the moving image, if that is known.
    pub true_grid: Option<Vec<Vec<[f64; 2]>>>,
    /// For wave images, how correlation falls with distance.
    pub correlations: Option<Vec<Correlation>>,
}

/// The correlation between pixels of the fixed image that lie some distance apart.
#[derive(Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
pub struct Correlation {
    /// The distance, in pixels.
    pub lag: usize,
    /// The correlation in the image.
    pub measured: f64,
    /// The correlation that the wave model predicts.
    pub theory: f64,
}

/// Where the racers have put the moving image. A race between splines has only the `grids`.
#[derive(Default, Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
pub struct RegistrationView {
    /// The two images in one, under the chosen racer's motion. With a pane for each racer there is none.
    pub overlay: Option<Picture>,
    /// The corners of each racer's frame, unless one of them has no place.
    pub frames: Vec<Option<[[f64; 2]; 4]>>,
    /// Each racer's motion between the images' centres, less any tilt, in the order that a canvas takes it.
    pub poses: Vec<[f64; 6]>,
    /// For a spline, where each racer puts the lines of its grid in the moving image.
    pub grids: Vec<Vec<Vec<[f64; 2]>>>,
    /// The pixels of each racer's next step, if they were asked for and it is running.
    pub samples: Vec<Vec<[f64; 2]>>,
    /// What the measure sees, if that was asked for.
    pub measure: Option<MeasureView>,
}

impl RegistrationProblem {
    /// Where `bend` puts the lines of the grid in the moving image.
    fn grid_under(&self, spline: &Spline, bend: &Bend) -> Vec<Vec<[f64; 2]>> {
        let (from, to) = (self.pair.fixed.centre(), self.pair.moving.centre());
        spline.lines(|point| {
            let shift = bend.at(point);
            [0, 1].map(|axis| point[axis] + shift[axis] + to[axis] - from[axis])
        })
    }
}

impl Lab for RegistrationProblem {
    const KIND: ProblemKind = ProblemKind { key: "registration", label: "Registration", read };
    type Scene = RegistrationScene;
    type View = RegistrationView;

    fn scene(&self, _options: &mut Form) -> Result<RegistrationScene> {
        let Pair { fixed, moving, truth, radius, snr, .. } = &self.pair;
        let correlations = radius.map(|radius| {
            let lags = (0..=24).map(|k| (f64::from(k) * (radius / 10.0).max(1.0)).round() as usize);
            // Noise is independent between pixels, so it takes its share away from every lag but 0.
            let share = |lag: usize| snr.filter(|_| lag > 0).map_or(1.0, |snr| snr / (snr + 1.0));
            let theory = |lag: usize| share(lag) * (-(lag as f64 / radius).powi(2)).exp();
            lags.filter(|&lag| 2 * lag < fixed.width())
                .map(|lag| Correlation { lag, measured: autocorrelation(fixed, lag), theory: theory(lag) })
                .collect()
        });
        let truth = truth.and_then(|truth| self.frame(&truth));
        let spline = self.spline.as_ref();
        Ok(RegistrationScene {
            fixed: paint::grey(fixed),
            moving: paint::grey(moving),
            truth,
            grid: spline.map(|spline| spline.lines(|point| point)),
            true_grid: spline.and_then(|spline| Some(self.grid_under(spline, spline.truth.as_ref()?))),
            correlations,
        })
    }

    /// The options are `racer`, `overlay`, `panes`, `sampled` and `measure`.
    fn view(&self, race: &Race, options: &mut Form) -> Result<RegistrationView> {
        let runs = race.runs();
        if let Some(spline) = &self.spline {
            let grids = runs.iter().map(|run| self.grid_under(spline, &spline.bend(&run.params))).collect();
            return Ok(RegistrationView { grids, ..RegistrationView::default() });
        }
        let motions: Vec<_> = runs.into_iter().map(|run| Motion::new(run.params)).collect();
        let racer = options.field("racer", "", "").whole(0..=motions.len() - 1, 0)?;
        let overlay = options.field("overlay", "", "").choice(Overlay::Blend)?;
        let has_panes = options.field("panes", "", "").flag(false)?;
        let is_sampled = options.field("sampled", "", "").flag(false)?;
        let is_measured = options.field("measure", "", "").flag(false)?;
        let sample = |racer| {
            let next = if is_sampled { race.next_batch(racer)? } else { None };
            let mut pixels =
                next.map_or(Vec::new(), |next| SampledMeasure::pixels(self, &next.point, next.batch));
            pixels.truncate(MOST_DOTS);
            Ok(pixels)
        };
        let pose = |Motion { centred, .. }: &Motion| {
            let [[a, c, e], [b, d, f], _] = centred.0;
            [a, b, c, d, e, f]
        };
        let Pair { fixed, moving, .. } = &self.pair;
        let overlaid = || {
            let ranges = *self.display_ranges.get_or_init(|| [fixed, moving].map(paint::display_range));
            paint::overlay(fixed, &self.warped(&motions[racer]), ranges, overlay)
        };
        Ok(RegistrationView {
            overlay: (!has_panes).then(overlaid),
            grids: Vec::new(),
            frames: motions.iter().map(|motion| self.frame(motion)).collect(),
            poses: motions.iter().map(pose).collect(),
            samples: (0..motions.len()).map(sample).collect::<Result<_>>()?,
            measure: is_measured.then(|| self.measure_view(race, racer)).transpose()?,
        })
    }

    fn follow_edit(problem: &Value, set: &Value) -> Vec<Edit> {
        // A spline has no start, and its stiffness is another thing than a matrix's.
        if [problem, set].iter().any(|settings| settings.get("model") == Some(&SPLINE.into())) {
            return Edit::reset(set, &["model"], &["start", "truth", "stiffness", "sampleSize"]);
        }
        if !matches!(problem.get("images"), Some(Value::Object(_))) {
            return Edit::reset(set, &["model"], &["start", "truth"]);
        }
        let model = Model::ALL.iter().find(|model| set.get("model") == Some(&model.1.into()));
        match (model, problem.get("start").and_then(Value::as_numbers), set.get("images")) {
            // The user's own images may lie far apart, so their start is kept under any motion.
            (Some((model, ..)), Some(start), None) => {
                let kept =
                    |index: usize| start.get(index).or(Motion::IDENTITY.get(index)).copied().unwrap_or(0.0);
                let start = Value::Numbers((0..model.names().len()).map(kept).collect());
                vec![Edit { key: "start", value: Some(start) }, Edit { key: "truth", value: None }]
            }
            _ => Edit::reset(set, &["model", "images"], &["start", "truth"]),
        }
    }
}
