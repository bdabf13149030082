//! Every size has a limit, a refusal takes next to no memory, and a long run takes little.

use crate::support::{Json, assert_says, config, json, merged, race, racers, refusal, value};
use allocation_counter::measure;
use descent_lab::catalogue;
use descent_lab::race::{Clock, Config, MOST_ITERATIONS, Study, Tuning};

const MB: u64 = 1 << 20;

fn many(count: usize, racer: Json) -> Json {
    json!(vec![racer; count])
}

#[track_caller]
fn assert_refused(config: &Json, parts: &[&str], most_bytes: u64) {
    let used = measure(|| assert_says(&refusal(config), parts)).bytes_max;
    assert!(used < most_bytes, "{parts:?} took {used} bytes");
}

#[test]
fn a_problem_past_a_limit_is_refused_before_it_is_built() {
    let huge = json!({ "width": 5000, "height": 5000, "data": [] });
    for (problem, parts) in [
        (json!({ "kind": "registration", "size": 1025 }), ["problem.size", "1024"]),
        (json!({ "kind": "registration", "sampleSize": 100_001 }), ["problem.sampleSize", "100000"]),
        (json!({ "kind": "registration", "fullSize": 100_001 }), ["problem.fullSize", "100000"]),
        (
            json!({ "kind": "registration", "size": 1024, "radius": 2, "truth": [0, 0, 0, 0.25] }),
            ["problem.radius", "at least 8"],
        ),
        (json!({ "kind": "registration", "truth": [0, 0, 0, 0.01] }), ["problem.truth", "quarter"]),
        (
            json!({ "kind": "registration", "images": { "fixed": huge, "moving": huge } }),
            ["fixed.height", "3355"],
        ),
        (json!({ "kind": "crf", "imageCount": 100_001 }), ["problem.imageCount", "100000"]),
        (json!({ "kind": "crf", "imageCount": 100_000 }), ["imageCount × width × height", "16777216"]),
        (json!({ "kind": "crf", "heldOut": 100_000 }), ["imageCount × width × height", "16777216"]),
        (json!({ "kind": "crf", "width": 2_000_000, "height": 2_000_000 }), ["width × height", "2097152"]),
        (json!({ "kind": "crf", "width": 65_537, "height": 1 }), ["65537 × 1", "65536 a side"]),
        (json!({ "kind": "crf", "width": 400, "height": 400, "labelCount": 8 }), ["131072", "8 labels"]),
    ] {
        assert_refused(&config(&problem, racers(&["sgd"])), &parts, 2 * MB);
    }
}

#[test]
fn racers_past_a_limit_are_refused() {
    let (surface, sgd) = (json!({ "kind": "surface" }), json!({ "kind": "sgd" }));
    assert_refused(&config(&surface, many(65, sgd.clone())), &["optimizers", "1 to 64"], MB);
    let changes = many(1001, json!({ "racer": 0, "iteration": 1, "set": {} }));
    assert_refused(
        &merged(&config(&surface, json!([sgd])), json!({ "changes": changes })),
        &["1000"],
        2 * MB,
    );

    let dense = json!({ "kind": "registration", "sampleSize": 100_000 });
    assert_refused(
        &config(&dense, json!([{ "kind": "sgd", "batchSize": 101 }])),
        &["batchSize", "1 to 100"],
        4 * MB,
    );
    assert_refused(&config(&dense, many(64, sgd)), &["optimizers[18]", "128 MB"], 4 * MB);

    let crowd = json!({ "kind": "crf", "imageCount": 100_000, "width": 1, "height": 1, "labelCount": 8 });
    assert_refused(
        &config(&crowd, many(64, json!({ "kind": "sag" }))),
        &["optimizers[9]", "128 MB"],
        170 * MB,
    );
    let persistent = json!({ "kind": "sgd", "loss": "persistent" });
    assert_refused(&config(&crowd, many(64, persistent)), &["optimizers[20]", "128 MB"], 30 * MB);
}

#[test]
fn a_call_that_goes_too_far_is_refused_and_moves_nothing() {
    let mut race = race(&config(&json!({ "kind": "surface" }), racers(&["sgd"])));
    let far = MOST_ITERATIONS + 1;
    for refused in [
        race.step(far),
        race.advance_to(far),
        race.seek(Clock::Iteration, far),
        race.seek(Clock::Cost, u64::MAX),
    ] {
        assert_says(&refused.unwrap_err().to_string(), &["at most 10000000"]);
    }
    assert_eq!(race.runs()[0].iteration, 0);
}

#[test]
fn studies_and_tuning_limit_runs_times_racers() {
    let read = |count| {
        let config = config(&json!({ "kind": "surface" }), many(count, json!({ "kind": "sgd" })));
        Config::read(&value(&config), &catalogue()).unwrap()
    };
    let options = value(&json!({ "realizations": 10_001 }));
    for (racers, in_study, in_tuning) in [(1, "1 to 10000", "1 to 1000"), (64, "1 to 1562", "1 to 100")] {
        assert!(Study::new(&read(racers), &options).err().unwrap().to_string().ends_with(in_study));
        assert!(Tuning::new(&read(racers), &options).err().unwrap().to_string().ends_with(in_tuning));
    }
    let long = Study::new(&read(1), &value(&json!({ "length": 1e9 })));
    assert_says(&long.err().unwrap().to_string(), &["options.length", "10000000"]);
}

#[test]
fn memory_grows_with_the_logarithm_of_a_run() {
    let config = config(&json!({ "kind": "surface", "gradientNoise": 1 }), racers(&["adam"]));
    let [short, long] = [100_000, 2_000_000].map(|iterations| {
        let run = || {
            let mut race = race(&config);
            race.step(iterations).unwrap();
            race.trace().unwrap();
        };
        measure(run).bytes_max
    });
    assert!(long < 4 * MB && long < 2 * short, "{short} and {long} bytes");
}

#[test]
fn racers_with_a_large_state_keep_fewer_snapshots_and_still_rewind() {
    let crowd = json!({ "kind": "crf", "imageCount": 100_000, "width": 1, "height": 1, "labelCount": 8 });
    let run = || {
        let mut race = race(&config(&crowd, many(2, json!({ "kind": "sag" }))));
        race.step(33).unwrap();
        let early = race.runs();
        race.step(100).unwrap();
        race.seek(Clock::Iteration, 33).unwrap();
        assert_eq!(race.runs(), early);
    };
    // One state is 27 MB, so 32 snapshots would take 870 MB.
    assert!(measure(run).bytes_max < 360 * MB);
}
