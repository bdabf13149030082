//! The state at an iteration is a pure function of the config, however it is reached.

use crate::support::{Json, config, json, merged, race, racers, value};
use descent_lab::optim::{KINDS, Status};
use descent_lab::race::Clock;
use descent_lab::{Race, catalogue};

const LENGTH: u64 = 150;

fn tiny_crf() -> Json {
    json!({ "kind": "crf", "width": 6, "height": 5, "imageCount": 7, "l2": 0.1 })
}

/// Every rule on every problem, loss and inference that takes it, each with and without changes.
fn configs() -> Vec<Json> {
    let mut problems = vec![
        json!({ "kind": "registration", "size": 32, "radius": 8, "fullSize": 64 }),
        json!({ "kind": "surface", "shape": "rosenbrock", "gradientNoise": 0.5 }),
    ];
    let losses = ["likelihood", "pseudo", "maxMargin", "contrastive", "persistent"]
        .map(|loss| json!({ "loss": loss }));
    let others =
        [json!({ "inference": "meanField" }), json!({ "inference": "gibbs" }), json!({ "project": true })];
    problems.extend(losses.into_iter().chain(others).map(|more| merged(&tiny_crf(), more)));

    let mut configs = Vec::new();
    for problem in &problems {
        let runs = |kind: &&str| Race::new(&value(&config(problem, racers(&[kind]))), &catalogue()).is_ok();
        let kinds: Vec<_> = KINDS.iter().map(|kind| kind.key).filter(runs).collect();
        assert!(kinds.len() >= 7);
        let mut edits = vec![
            (40, json!({ "batchSize": 3 })),
            (8, json!({ "schedule": { "kind": "inverse", "after": 5 } })),
            (40, json!({ "stepSize": 1e-3 })),
        ];
        edits.extend((problem["kind"] == "crf").then(|| (13, json!({ "loss": "pseudo" }))));
        let changes = (0..kinds.len()).flat_map(|racer| {
            edits
                .iter()
                .map(move |(iteration, set)| json!({ "racer": racer, "iteration": iteration, "set": set }))
        });
        let plain = config(problem, racers(&kinds));
        configs.extend([merged(&plain, json!({ "changes": changes.collect::<Json>() })), plain]);
    }
    configs
}

/// All that can be seen of a race. Debug output tells any two numbers apart, even 0 and −0.
fn state(race: &mut Race) -> String {
    let next: Vec<_> = (0..race.runs().len()).map(|racer| race.inspect(racer).unwrap()).collect();
    format!("{:?} {:?} {:?} {:?} {next:?}", race.runs(), race.solves(), race.measure(), race.trace())
}

fn state_after(config: &Json, iterations: u64) -> String {
    let mut race = race(config);
    race.step(iterations).unwrap();
    state(&mut race)
}

#[test]
fn single_steps_give_the_bits_of_one_call_whatever_is_looked_at_between() {
    for config in configs() {
        let (mut quiet, mut watched) = (race(&config), race(&config));
        for _ in 0..LENGTH {
            quiet.step(1).unwrap();
            watched.step(1).unwrap();
            watched.measure().unwrap();
            watched.inspect(0).unwrap();
            watched.next_cost().unwrap();
            watched.score_traces(1).unwrap();
        }
        let expected = state_after(&config, LENGTH);
        assert!(state(&mut quiet) == expected && state(&mut watched) == expected, "{config}");
    }
}

#[test]
fn a_seek_gives_the_bits_of_a_straight_run() {
    for config in configs() {
        let mut race = race(&config);
        for target in [LENGTH, 41, 0, 40, 13, LENGTH] {
            race.seek(Clock::Iteration, target).unwrap();
            assert!(state(&mut race) == state_after(&config, target), "at {target}: {config}");
        }
    }
}

#[test]
fn a_seek_by_cost_goes_as_far_as_it_can_and_no_further() {
    for config in configs() {
        let mut rewound = race(&config);
        for cost in [300, 33, 0, 130] {
            let mut straight = race(&config);
            straight.advance_to(cost).unwrap();
            rewound.seek(Clock::Cost, cost).unwrap();
            assert!(state(&mut rewound) == state(&mut straight), "at {cost}: {config}");
            let before = straight.runs();
            straight.step(1).unwrap();
            for (before, after) in before.iter().zip(straight.runs()) {
                assert!(before.cost <= cost && (after.cost > cost || before.status != Status::Running));
            }
        }
    }
}

#[test]
fn a_change_made_live_is_as_if_it_had_always_been_there() {
    for config in configs().iter().filter(|config| config["changes"].is_array()) {
        // The changes fall in the future, the present and the past.
        for now in [0, 40, 90] {
            let mut race = race(&merged(config, json!({ "changes": [] })));
            race.step(now).unwrap();
            state(&mut race);
            config["changes"]
                .as_array()
                .unwrap()
                .iter()
                .for_each(|change| race.change(&value(change)).unwrap());
            race.seek(Clock::Iteration, LENGTH).unwrap();
            assert!(state(&mut race) == state_after(config, LENGTH), "from {now}: {config}");
        }
    }
}

#[test]
fn the_full_and_the_lean_config_each_replay_the_race() {
    for config in configs() {
        let race = race(&config);
        for written in [race.config().full(), race.config().lean()] {
            assert!(state_after(&json!(written), 50) == state_after(&config, 50), "{config}");
        }
    }
}

#[test]
fn a_racer_is_not_affected_by_the_others() {
    let [mut alone, mut crowded] =
        [&["adam"][..], &["sgd", "lbfgs", "adam"]].map(|kinds| race(&config(&tiny_crf(), racers(kinds))));
    alone.step(50).unwrap();
    crowded.step(50).unwrap();
    assert_eq!(alone.runs()[0], crowded.runs()[2]);
}

#[test]
fn a_change_holds_from_its_iteration_and_a_refused_one_changes_nothing() {
    let bowl = json!({ "kind": "surface", "condition": 1, "start": [1, 0] });
    let mut race = race(&config(&bowl, json!([{ "kind": "sgd", "stepSize": 0.5 }])));
    race.step(4).unwrap();
    race.change(&value(&json!({ "racer": 0, "iteration": 3, "set": { "stepSize": 0.25 } }))).unwrap();
    assert!(race.change(&value(&json!({ "racer": 0, "iteration": 1, "set": { "stepSize": -1 } }))).is_err());
    race.step(1).unwrap();
    assert_eq!(race.runs()[0].params[0], 0.5 * 0.5 * 0.5 * 0.75 * 0.75);
}

#[test]
fn a_line_search_whose_loss_is_changed_finds_the_new_minimum() {
    let changes = json!([{ "racer": 0, "iteration": 8, "set": { "loss": "pseudo" } }]);
    let optimizers = json!([{ "kind": "lbfgs" }, { "kind": "lbfgs", "loss": "pseudo" }]);
    let mut race = race(&merged(&config(&tiny_crf(), optimizers), json!({ "changes": changes })));
    race.step(100).unwrap();
    crate::support::assert_close(&race.runs()[0].params, &race.runs()[1].params, 1e-5, "the weights");
}

#[test]
fn the_scores_at_a_past_time_are_those_of_a_race_that_stopped_there() {
    let problem = json!({ "kind": "crf", "width": 8, "height": 8, "imageCount": 10 });
    let given = config(&problem, json!([{ "kind": "sgd" }, { "kind": "lbfgs" }]));
    let mut long = race(&given);
    long.advance_to(300).unwrap();
    // A costly score is kept at only three points for each doubling of the cost, and these lie between them.
    for time in [0, 37, 100, 299] {
        let mut short = race(&given);
        short.advance_to(time).unwrap();
        assert_eq!(long.scores_at(time).unwrap(), short.measure().unwrap());
    }
}
