//! What a racer that has stopped is said to be at. Each expected verdict can be read off its formula.

use crate::support::{Json, assert_close, assert_says, config, json, race, racers};
use descent_lab::optim::{Status, StopReason};
use descent_lab::race::{Run, Trouble};

const SEARCHES: [&str; 5] = ["lbfgs", "newton", "conjugateGradient", "backtracking", "coordinate"];
/// Pairs of a scale and an offset. The offsets leave a function at least seven digits.
const DISGUISES: [(f64, f64); 7] =
    [(1.0, 0.0), (1.0, 1e3), (1.0, -1e6), (1e-12, 0.0), (1e12, 0.0), (1e-6, 1.0), (1e6, 1e9)];

fn run(problem: &Json, kind: &str) -> Run {
    let mut race = race(&config(problem, racers(&[kind])));
    race.step(3000).unwrap();
    race.runs().remove(0)
}

/// Every line search's run on a formula, under every scale and offset, with a name for it.
fn runs(formula: &str, start: &[f64]) -> Vec<(String, Run)> {
    let disguised = DISGUISES.map(|(scale, offset)| format!("{scale:e} * ({formula}) + {offset:e}"));
    let on = |text: &String| {
        let problem = json!({ "kind": "surface", "formula": text, "start": start });
        SEARCHES.map(|kind| (format!("{kind} on {text}"), run(&problem, kind)))
    };
    disguised.iter().flat_map(on).collect()
}

/// Fails with all the runs that are not as wanted.
#[track_caller]
fn assert_all(all: Vec<(String, Run)>, is_right: impl Fn(&Run) -> bool) {
    let wrong: Vec<_> =
        all.iter().filter(|(_, run)| !is_right(run)).map(|case| format!("{case:?}")).collect();
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

fn is_at(run: &Run, point: &[f64]) -> bool {
    run.params.iter().zip(point).all(|(found, wanted)| (found - wanted).abs() < 0.02)
}

#[test]
fn a_minimum_is_converged_whatever_its_shape_scale_and_offset() {
    let cases: [(&str, &[f64]); 9] = [
        ("(x - 1)^2 + 3(y + 2)^2", &[4.0, 1.0]),
        ("x^2 - 2x + 1", &[5.0]),
        ("x^4", &[3.0]),
        ("(x - y)^2", &[3.0, 1.0]),
        ("(x - 2)^2 + 0y", &[3.0, 1.0]),
        ("cos x + cos y", &[1.0, 2.0]),
        ("relu(x)^2", &[2.0]),
        ("x ln x", &[2.0]),
        ("x^2 + y^2", &[0.0, 0.0]),
    ];
    let all = cases.into_iter().flat_map(|(formula, start)| runs(formula, start));
    assert_all(all.collect(), |run| matches!(run.status, Status::Converged | Status::Running));
}

#[test]
fn in_a_crease_only_the_minimum_is_converged() {
    for (formula, start, minimum) in [
        ("|x - y| + 0.1(x + y - 4)^2", [1.0, 0.0], [2.0, 2.0]),
        ("|x| + |y - 1|", [2.0, 3.0], [0.0, 1.0]),
        ("max(x^2 + y^2, (x - 2)^2 + (y - 1)^2)", [3.0, -4.0], [1.0, 0.5]),
        ("10|y - x^2| + (1 - x)^2", [-1.2, 1.0], [1.0, 1.0]),
    ] {
        assert_all(runs(formula, &start), |run| match run.status {
            Status::Converged => is_at(run, &minimum),
            Status::Stalled => {
                run.reason == Some(StopReason::Stuck)
                    && run.params.iter().zip(minimum).any(|(found, wanted)| (found - wanted).abs() > 1e-7)
            }
            status => status == Status::Running,
        });
    }
}

#[test]
fn a_stationary_point_that_is_no_minimum_is_named() {
    let cases: [(&str, &[f64], StopReason); 8] = [
        ("cos x + cos y", &[0.0, 0.0], StopReason::Maximum),
        ("-x^4", &[0.0], StopReason::Maximum),
        ("x^2 - y^2 + y^4", &[0.0, 0.0], StopReason::Saddle),
        ("xy + x^4 + y^4", &[0.0, 0.0], StopReason::Saddle),
        ("x^3", &[0.0], StopReason::Saddle),
        ("x^3 - 3xy^2", &[0.0, 0.0], StopReason::Saddle),
        ("x^2 - y^4", &[0.0, 0.0], StopReason::Saddle),
        ("(y - x^2)(y - 3x^2)", &[0.0, 0.0], StopReason::Saddle),
    ];
    let mut all = Vec::new();
    for (formula, start, reason) in cases {
        // Newton's method leaves by the negative curvature, where there is any.
        let mut stayed = runs(formula, start);
        stayed.retain(|(_, run)| {
            run.params == start && (run.status, run.reason) != (Status::Stalled, Some(reason))
        });
        all.extend(stayed);
    }
    assert_all(all, |_| false);
    let newton = run(&json!({ "kind": "surface", "formula": "x^3", "start": [1] }), "newton");
    assert_eq!((newton.status, newton.reason), (Status::Stalled, Some(StopReason::Saddle)));
    let blank = run(&json!({ "kind": "fit", "data": "moons", "startScale": 0 }), "lbfgs");
    assert_eq!((blank.status, blank.reason), (Status::Stalled, Some(StopReason::Saddle)));
}

#[test]
fn a_function_with_no_minimum_is_never_converged() {
    let cases: [(&str, &[f64]); 11] = [
        ("tanh x", &[0.0]),
        ("x exp(-x)", &[2.0]),
        ("1/x", &[1.0]),
        ("exp(-x)", &[1.0]),
        ("ln(1 + exp(x))", &[1.0]),
        ("x^2 + exp(y)", &[1.0, 1.0]),
        ("(x - y)^2 + exp(-x - y)", &[1.0, 0.0]),
        ("arctan x", &[1.0]),
        ("ln|x|", &[1.3]),
        ("-1/(x^2 + y^2)", &[1.0, 0.6]),
        ("x^3", &[1.0]),
    ];
    let all = cases.into_iter().flat_map(|(formula, start)| runs(formula, start));
    assert_all(all.collect(), |run| run.status != Status::Converged);
}

#[test]
fn an_endless_fall_a_plateau_and_the_bound_have_their_own_words() {
    for (formula, start, kind, status, reason, words) in [
        ("1/x", 1.0, "newton", Status::Stalled, StopReason::NoMinimum, "at most 1e9"),
        ("1 + exp(-x)", 1.0, "lbfgs", Status::Stalled, StopReason::NoMinimum, "keeps falling"),
        ("-x^2", 1.0, "sgd", Status::Diverged, StopReason::NoMinimum, "keeps falling"),
        ("(x - 1e10)^2", 1.0, "newton", Status::Stalled, StopReason::Limit, "at most 1e9"),
        ("-exp(-x^2)", 40.0, "lbfgs", Status::Stalled, StopReason::Plateau, "plateau"),
    ] {
        let problem = json!({ "kind": "surface", "formula": formula, "start": [start] });
        let mut race = race(&config(&problem, racers(&[kind])));
        race.step(3000).unwrap();
        race.trace().unwrap();
        let run = race.runs().remove(0);
        assert_eq!((run.status, run.reason), (status, Some(reason)), "{formula}");
        assert_says(&run.error.unwrap(), &[words]);
        assert_eq!(race.diagnose()[0].as_ref().unwrap().trouble, Trouble::NotAMinimum);
    }
}

fn fit(model: &str, rows: impl Iterator<Item = (Vec<f64>, Json)>, standardize: bool) -> Json {
    let (features, targets): (Vec<_>, Vec<_>) = rows.unzip();
    let data = json!({ "features": features, "targets": targets });
    json!({ "kind": "fit", "model": model, "data": data, "standardize": standardize })
}

#[test]
fn a_badly_scaled_fit_is_converged_only_at_its_exact_solution() {
    let times = (0..200).map(f64::from).map(|i| (vec![1.7e9 + i], json!(2.0 * i + 5.0)));
    let cubic = (0..200)
        .map(|i| f64::from(i) / 2.0 - 300.0)
        .map(|t| (vec![t, t * t, t * t * t], json!(-200.0 - 2.0 * t - 0.008 * t * t - 1e-5 * t * t * t)));
    for (problem, slope) in [(fit("linear", times, false), 2.0), (fit("linear", cubic, false), -2.0)] {
        let all = SEARCHES.map(|kind| (kind.to_owned(), run(&problem, kind)));
        assert_all(all.into(), |run| match run.status {
            Status::Converged => (run.params[0] - slope).abs() < 1e-3,
            Status::Stalled => run.error.as_ref().is_some_and(|error| error.contains("standardize")),
            status => status == Status::Running,
        });
    }
}

#[test]
fn separable_classes_have_no_minimum_and_overlapping_ones_do() {
    let by =
        |class: fn(u32) -> u32| (0..90).map(move |i| (vec![f64::from(i), f64::from(i % 7)], json!(class(i))));
    let separable: [fn(u32) -> u32; 4] = [
        |i| u32::from(i >= 45),
        |i| i / 30,
        // The first class lies apart, and the others overlap.
        |i| if i < 30 { 0 } else { 1 + i % 2 },
        // Only rows whose second feature is 0 are of both classes.
        |i| u32::from(i % 7 > 0 || i % 2 == 0),
    ];
    for kind in ["newton", "lbfgs", "conjugateGradient", "hybrid"] {
        let all = separable.map(|class| (kind.to_owned(), run(&fit("logistic", by(class), true), kind)));
        assert_all(all.into(), |run| {
            run.status == Status::Running
                || (run.reason == Some(StopReason::NoMinimum)
                    && run.error.as_ref().unwrap().contains("separated"))
        });
        let overlapping: [fn(u32) -> u32; 2] = [|i| u32::from(i + 3 * (i * i % 5) >= 50), |i| i * i % 11 % 3];
        let all = overlapping.map(|class| (kind.to_owned(), run(&fit("logistic", by(class), true), kind)));
        assert_all(all.into(), |run| run.status == Status::Converged);
    }
}

#[test]
fn a_constant_column_gets_no_weight() {
    for constant in [100.0, 14.62, 0.1, 9.81, 37.2, 1e-7, 0.0] {
        // Every third value differs in its last digit, as a computed one may.
        for last_digit in [0.0, f64::EPSILON] {
            let cell = |i: u32| constant * (1.0 + last_digit * f64::from(i.is_multiple_of(3)));
            let rows = (0..200).map(|i| (vec![f64::from(i), cell(i)], json!(2 * i + 5)));
            let run = run(&fit("linear", rows, true), "newton");
            // The standard deviation of 0 to 199 is √((200² − 1) / 12), and the mean target is 204.
            assert_close(
                &run.params,
                &[2.0 * (39_999.0_f64 / 12.0).sqrt(), 0.0, 204.0],
                1e-10,
                "the weights",
            );
            assert_eq!(run.status, Status::Converged);
        }
    }
}
