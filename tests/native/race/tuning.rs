//! Tuning, against theory and an independent prototype.

use crate::support::{Json, SIX, config, json, merged, racers, study, value};
use descent_lab::catalogue;
use descent_lab::race::{Config, Spread, StepResult, Tuned, Tuning, TuningOutcome};

fn tune(config: &Json, options: Json) -> Vec<Tuned> {
    Tuning::run(&value(config), &value(&options), &catalogue()).unwrap()
}

#[test]
fn on_a_round_bowl_the_best_step_is_one() {
    let bowl = json!({ "kind": "surface", "condition": 1 });
    let tuned = tune(&config(&bowl, racers(&["sgd", "lbfgs"])), json!({ "realizations": 1 }));
    assert_eq!((tuned[0].step_size, tuned[0].at_edge), (1.0, false));
    assert!(tuned[1].steps.is_empty(), "a line search has no step to tune");
}

#[test]
fn the_grid_widens_for_all_alike_until_no_best_is_at_an_edge() {
    // From this far off, Adagrad needs steps of hundreds, and its default is 0.5.
    let far = json!({ "kind": "surface", "condition": 1, "start": [1000, 0] });
    let tuned = tune(&config(&far, racers(&["sgd", "adagrad"])), json!({ "realizations": 1 }));
    assert_eq!((tuned[1].step_size, tuned[1].at_edge), (1020.0, false));
    // A racer's present step is one more, if it is off the grid.
    assert!(tuned[0].steps.len().abs_diff(tuned[1].steps.len()) <= 1);
}

#[test]
fn on_the_paper_s_problem_it_finds_the_prototype_s_steps_or_as_good() {
    for (settings, steps) in [
        (json!({}), [22.6, 2.0, 2.0, 4.0, 0.25, 0.25]),
        (json!({ "snr": 2 }), [5.66, 0.707, 0.707, 5.66, 0.25, 0.25]),
        (json!({ "sampleSize": 20 }), [90.5, 11.3, 16.0, 5.66, 0.354, 1.0]),
    ] {
        let problem = merged(&json!({ "kind": "registration" }), settings);
        let found = tune(
            &config(&problem, racers(&SIX)),
            json!({ "realizations": 40, "rankBy": "converged", "heldOutSeeds": true }),
        );
        for ((kind, found), step) in SIX.iter().zip(found).zip(steps) {
            // The manual promises a step to a factor of two, which is two places on the grid. One that is
            // further off must be as good, to within twice the standard error of tuning's own 40 runs.
            if (2.0 * (found.step_size / step).log2()).round().abs() > 2.0 {
                let both = [found.step_size, step].map(|step| json!({ "kind": kind, "stepSize": step }));
                let racers = study(&config(&problem, json!(both)), json!({ "realizations": 100 })).racers;
                let time =
                    |racer: usize, run: usize| racers[racer].runs[run].iterations.unwrap_or(4000) as f64;
                let Spread { mean, sd, .. } =
                    Spread::of((0..100).map(|run| time(0, run) - time(1, run))).unwrap();
                assert!(
                    mean <= 2.0 * sd / 40_f64.sqrt(),
                    "{kind} on {problem}: {} is {mean} ± {sd} slower",
                    found.step_size
                );
            }
        }
    }
}

#[test]
fn on_a_crf_it_is_not_fooled_by_a_low_bethe_likelihood() {
    let problem = json!({ "kind": "crf", "width": 16, "height": 16, "imageCount": 10 });
    let tuned = &tune(&config(&problem, racers(&["sgd"])), json!({ "length": 200 }))[0];
    let best = tuned.steps.iter().find(|rung| rung.step_size == tuned.step_size).unwrap();
    let fewest_wrong = tuned.steps.iter().map(|rung| rung.scores[1]).fold(1.0, f64::min);
    assert!(!tuned.at_edge && best.scores[1] < 1.3 * fewest_wrong && best.scores[1] < 0.1, "{tuned:?}");
}

#[test]
fn a_search_that_is_cut_short_keeps_the_given_step_and_says_so() {
    let optimizers = json!([{ "kind": "sgd", "stepSize": 0.123 }, { "kind": "adam", "stepSize": 0.456 }, { "kind": "lbfgs" }]);
    let (given, catalogue) = (value(&config(&json!({ "kind": "surface" }), optimizers)), catalogue());
    let options = value(&json!({ "heldOutSeeds": true }));
    let mut tuning = Tuning::new(&Config::read(&given, &catalogue).unwrap(), &options).unwrap();
    let config = tuning.next_round()[0].config(&given, &catalogue).unwrap();
    assert!(config.seed >= 1 << 54, "no study reaches its seeds");
    tuning.record(0, tuning.plan().run(&config).unwrap()).unwrap();
    let found: Vec<_> = tuning.results().iter().map(|tuned| (tuned.outcome, tuned.step_size)).collect();
    let unfinished = TuningOutcome::Unfinished;
    assert_eq!(found, [(unfinished, 0.123), (unfinished, 0.456), (TuningOutcome::NoStepToTune, 1.0)]);
}

#[test]
fn a_present_step_that_beats_the_grid_is_kept() {
    // The grid has 1.41 and 2, and the second never arrives, since it flips the height across the valley.
    let valley = json!({ "kind": "surface", "condition": 50 });
    let given = config(&valley, json!([{ "kind": "sgd", "stepSize": 1.9 }]));
    assert_eq!(tune(&given, json!({ "realizations": 1, "length": 200 }))[0].step_size, 1.9);
}

#[test]
fn each_step_s_figure_is_that_of_its_study() {
    let options = json!({ "realizations": 9, "length": 400 });
    for problem in [json!({ "kind": "registration" }), json!({ "kind": "fit" })] {
        let tuned = &tune(&config(&problem, racers(&["sgd"])), options.clone())[0];
        let at_each = tuned.steps.iter().map(|step| json!({ "kind": "sgd", "stepSize": step.step_size }));
        let studied = study(&config(&problem, at_each.collect()), options.clone()).racers;
        for (step, racer) in tuned.steps.iter().zip(&studied) {
            assert_eq!(
                (step.time, step.scores[0]),
                (racer.median_reached, racer.final_score.unwrap().median)
            );
        }
        let best = tuned.steps.iter().find(|step| step.step_size == tuned.step_size).unwrap();
        let figure = |step: &StepResult| (step.time.unwrap_or(f64::INFINITY), step.scores[0]);
        // Only a step that is slower to stay at the goal may get there first.
        let is_rival = |step: &&StepResult| step.stable && step.time_to_converge <= best.time_to_converge;
        assert!(tuned.steps.iter().filter(is_rival).all(|step| figure(best) <= figure(step)), "{tuned:?}");
        assert!(best.time.is_none() || best.failed == 0, "{tuned:?}");
    }
}
