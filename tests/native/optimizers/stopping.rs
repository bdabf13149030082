//! `converged` means at a minimum, whatever the start and the scale.

use super::dual::{Dual, descend};
use super::more_garbow_hillstrom::sum_of_squares;
use crate::support::{Json, assert_close};
use descent_lab::optim::Status;

const SEARCHES: [&str; 5] = ["lbfgs", "newton", "conjugateGradient", "backtracking", "coordinate"];
const BUDGET: u64 = 3000;

#[test]
fn lbfgs_does_as_well_as_scipy_from_near_and_far_and_at_any_scale() {
    let file: Json = serde_json::from_str(include_str!("../../fixtures/more-garbow-hillstrom.json")).unwrap();
    for (case, scale) in
        file["cases"].as_array().unwrap().iter().flat_map(|case| [1e-20, 1.0, 1e20].map(|s| (case, s)))
    {
        let [start, minima] =
            ["start", "minima"].map(|key| serde_json::from_value::<Vec<f64>>(case[key].clone()).unwrap());
        let (name, scipy) = (case["name"].as_str().unwrap().to_owned(), case["scipy"].as_f64().unwrap());
        let (run, value) = descend("lbfgs", move |x| scale * sum_of_squares(&name, x), &start, BUDGET);
        // The paper gives its minima to six digits.
        let is_minimum =
            |value: f64| minima.iter().any(|least| (value - least).abs() <= 1e-5 * least + 1e-20);
        if is_minimum(scipy) {
            assert!(
                is_minimum(value / scale) && run.status == Status::Converged,
                "{case} × {scale:e}: {value}, {run:?}"
            );
        } else {
            // From these five starts SciPy stops short, on the all but level floor that a dying exponential leaves.
            assert!(value / scale < 1.001 * scipy, "{case} × {scale:e}: {value}");
        }
    }
}

#[test]
fn no_line_search_says_converged_away_from_the_minimum() {
    type Case = (fn(&[Dual]) -> Dual, &'static [f64], &'static [f64]);
    fn banana(x: Dual, y: Dual) -> Dual {
        sum_of_squares("rosenbrock", &[x, y])
    }
    // Each has one minimum, which can be read off its formula.
    let cases: [Case; 11] = [
        (|x| x[0].exp() - x[0] + (x[1] - 1.0).powf(2.0), &[40.0, 3.0], &[0.0, 1.0]),
        (|x| banana(x[0], x[1]), &[-120.0, 100.0], &[1.0, 1.0]),
        (|x| 1e10 * x[0] * x[0] + (x[1] - 5.0).powf(2.0), &[1.0, 1.0], &[0.0, 5.0]),
        (|x| 1e20 * (x[0] - 0.3).powf(2.0) + (x[1] - 5.0).powf(2.0), &[1.0, 1.0], &[0.3, 5.0]),
        (|x| 1e12 * (x[0] + x[1] - 1.0).powf(2.0) + (x[1] - x[0] - 5.0).powf(2.0), &[1.0, 1.0], &[-2.0, 3.0]),
        (|x| x[0].exp() + (0.0 - x[0]).exp(), &[30.0], &[0.0]),
        (|x| x[0].exp() + (0.0 - x[0]).exp(), &[300.0], &[0.0]),
        (|x| x[0].powf(4.0), &[3.0], &[0.0]),
        (|x| banana(1e-9 * x[0], 1e-9 * x[1]), &[-1.2e9, 1e9], &[1e9, 1e9]),
        (|x| banana(1e-4 * x[0], 1e4 * x[1]), &[-1.2e4, 1e-4], &[1e4, 1e-4]),
        (|x| banana(x[0], x[1]), &[1.000_000_000_001, 1.0], &[1.0, 1.0]),
    ];
    for (function, start, minimum) in cases {
        for kind in SEARCHES {
            let (run, _) = descend(kind, function, start, BUDGET);
            if run.status == Status::Converged {
                assert_close(&run.params, minimum, 1e-6, &format!("{kind} from {start:?}"));
            } else {
                assert!(!["lbfgs", "newton"].contains(&kind), "{kind} from {start:?}: {run:?}");
            }
        }
    }
}

#[test]
fn a_crease_or_an_endless_slope_is_not_called_a_minimum() {
    for kind in SEARCHES {
        let crease = |x: &[Dual]| 10.0 * (x[0] - x[1]).powf(2.0).powf(0.5) + 0.01 * (x[0] + x[1]).powf(2.0);
        let (run, value) = descend(kind, crease, &[30.0, 7.0], BUDGET);
        assert!(run.status != Status::Converged || value < 1e-9, "{kind}: {run:?}");
        assert_ne!(
            descend(kind, |x| x[0] + x[1] * x[1], &[30.0, 7.0], BUDGET).0.status,
            Status::Converged,
            "{kind}"
        );
    }
}
