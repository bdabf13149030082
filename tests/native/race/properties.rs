//! Any config gives a finite result or an error that names a setting.
//!
//! The configs are drawn from what the engine declares, so a new setting is covered with no change here.

use crate::support::{Json, json, value};
use descent_lab::optim::KINDS;
use descent_lab::race::{Clock, Study};
use descent_lab::random::{Generator, Purpose, generator};
use descent_lab::settings::{Allowed, Entry, Sheet};
use descent_lab::{Error, Race, Result, catalogue};
use rand::RngExt;
use rand::seq::IndexedRandom;

/// Settings that cost time in proportion, and the most that a quick test can give them.
const SIZES: [(&str, f64); 13] = [
    ("rows", 8.0),
    ("hidden", 3.0),
    ("layers", 2.0),
    ("size", 24.0),
    ("sampleSize", 40.0),
    ("fullSize", 64.0),
    ("batchSize", 5.0),
    ("imageCount", 3.0),
    ("heldOut", 2.0),
    ("width", 3.0),
    ("height", 2.0),
    ("gibbsSweeps", 5.0),
    ("maxSweeps", 30.0),
];

/// An end of the range, or any magnitude within it.
fn number(random: &mut Generator, min: f64, max: f64) -> f64 {
    let magnitude = 10_f64.powf(random.random_range(-4.0..4.0));
    [min, max, 0.0, 1.0, magnitude, magnitude, -magnitude].choose(random).unwrap().clamp(min, max)
}

fn setting(random: &mut Generator, entry: &Entry) -> Json {
    if random.random_ratio(1, 60) {
        let junk =
            [json!(null), json!(-1), json!(1e300), json!("?"), json!([1]), json!({ "a": 1 }), json!(true)];
        return junk.choose(random).unwrap().clone();
    }
    match &entry.allowed {
        Allowed::Data { .. } => serde_json::to_value(&entry.default).unwrap(),
        Allowed::Number { min, max, whole } => {
            let most = SIZES.iter().find(|size| size.0 == entry.key).map_or(*max, |size| size.1.min(*max));
            let number = number(random, *min, most);
            json!(if *whole { number.round() } else { number })
        }
        Allowed::Numbers { min, max, .. } => {
            let usual = entry.default.as_numbers().unwrap();
            usual
                .iter()
                .map(|&x| if random.random_ratio(1, 3) { number(random, *min, *max) } else { x })
                .collect()
        }
        Allowed::Flag => json!(random.random::<bool>()),
        Allowed::Text { .. } => json!("<é>"),
        Allowed::Choice { options } => json!(options.choose(random).map(|option| option.key)),
        Allowed::Group { entries } => varied(random, json!({}), entries),
    }
}

/// `object`, with a few of its settings drawn anew.
fn varied(random: &mut Generator, mut object: Json, sheet: &Sheet) -> Json {
    for entry in &sheet.0 {
        let is_fixed = object.get(entry.key).is_some_and(|given| entry.key == "kind" || given.is_object());
        if !is_fixed && random.random_ratio(1, 4) {
            object[entry.key] = setting(random, entry);
        }
    }
    object
}

/// Pixels that may be constant, tiny, too large for single precision, or a mixture.
fn pixels(random: &mut Generator, count: usize) -> Vec<f64> {
    let sizes = [0.0, 1e-40, 1.0, 1.0, 3e38, 1e90];
    let [some, others, offset] = [0; 3].map(|_| *sizes.choose(random).unwrap());
    (0..count)
        .map(|k| offset + random.random_range(-1.0..1.0) * if k % 7 == 0 { some } else { others })
        .collect()
}

fn image(random: &mut Generator) -> Json {
    let [width, height, channels] = [2..12, 2..12, 1..5].map(|range| random.random_range::<usize, _>(range));
    json!({ "width": width, "height": height, "channels": channels, "data": pixels(random, width * height * channels) })
}

fn problem(random: &mut Generator) -> Json {
    match random.random_range(0..8) {
        0 => json!({ "kind": "surface" }),
        6 => json!({ "kind": "fit", "rows": 6, "hidden": 2 }),
        7 => {
            json!({ "kind": "fit", "hidden": 2, "data": { "features": Vec::from_iter(pixels(random, 8).chunks(2)), "targets": pixels(random, 4) } })
        }
        1 | 2 => json!({ "kind": "registration", "size": 16, "fullSize": 32 }),
        3 => {
            json!({ "kind": "registration", "fullSize": 32, "images": { "fixed": image(random), "moving": image(random) } })
        }
        4 => json!({ "kind": "crf", "width": 2, "height": 2, "imageCount": 3 }),
        _ => json!({ "kind": "crf", "data": { "width": 2, "height": 2,
            "observed": [pixels(random, 4), pixels(random, 4)], "labels": [[0, 0, 0, 0], [0, 2, 2, 0]] } }),
    }
}

/// Draws a config a part at a time, since what a part may hold depends on those before it, and runs it.
fn exercise(random: &mut Generator, config: &mut Json) -> Result<()> {
    let build = |config: &Json| Race::new(&value(config), &catalogue());
    config["problem"] = varied(random, config["problem"].clone(), &build(config)?.config().problem_sheet);
    config["optimizers"] = json!([{ "kind": KINDS.choose(random).unwrap().key }]);
    let sheet = build(config)?.config().racer_sheets(&[])[0].clone();
    config["optimizers"][0] = varied(random, config["optimizers"][0].clone(), &sheet);
    config["clock"] = json!(["iteration", "cost"].choose(random));

    let mut race = build(config)?;
    race.step(60)?;
    let set = varied(random, json!({}), &Sheet(sheet.0[1..].to_vec()));
    config["changes"] = json!([{ "racer": 0, "iteration": random.random_range(0..70), "set": set }]);
    if let Err(error) = race.change(&value(&config["changes"][0])) {
        assert_named(&error, config);
    }
    race.step(20)?;
    race.seek(Clock::Cost, race.runs()[0].cost * 3 / 4)?;
    let mut study = Study::new(race.config(), &value(&json!({ "realizations": 1, "length": 10 })))?;
    study.record(0, study.plan.run(race.config())?)?;
    let shown =
        format!("{:?}", (race.runs(), race.trace()?, race.diagnose(), study.summary(), race.inspect(0)?));
    if let Some(at) = shown.find("NaN").or(shown.find("inf")) {
        panic!("{config} shows {}", &shown[shown[..at].rfind('{').unwrap_or(0)..at + 3]);
    }
    assert_eq!(race.landscape_row(0, race.window([0, 1])?, true, 1, 3)?.len(), 3);
    Ok(())
}

fn assert_named(error: &Error, config: &Json) {
    let message = error.to_string();
    let starts = ["problem.", "optimizers[0].", "change.set.", "data.labels"];
    assert!(
        starts.iter().any(|start| message.starts_with(start)) || message.contains("exact"),
        "{message}: {config}"
    );
}

#[test]
fn any_config_runs_or_is_refused_by_name() {
    const CASES: u64 = 3000;
    let mut ran = 0;
    for seed in 0..CASES {
        let random = &mut generator(seed, Purpose::Rule, 0);
        let mut config =
            json!({ "seed": seed, "problem": problem(random), "optimizers": [{ "kind": "sgd" }] });
        match exercise(random, &mut config) {
            Ok(()) => ran += 1,
            Err(error) => assert_named(&error, &config),
        }
    }
    assert!((CASES / 3..CASES * 9 / 10).contains(&ran), "both outcomes are common, but {ran} ran");
}
