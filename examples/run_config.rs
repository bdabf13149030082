//! Runs a race from its config, and prints where each racer ends. Both are in JSON.
//!
//! `cargo run --example run_config -- '{"problem": {"kind": "surface"}, "optimizers": [{"kind": "adam"}]}' 100`

use descent_lab::race::{Recording, Settings};
use descent_lab::{UNWATCHED, Value, catalogue};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let [_, config, length] = &std::env::args().collect::<Vec<_>>()[..] else {
        return Err("give a config, and the length of the run".into());
    };
    let options = Settings::new().with("length", length.parse::<f64>()?).into();
    let recording = Recording::run(&Value::from_json(config)?, &options, &catalogue(), UNWATCHED)?;
    println!("{}", serde_json::to_string(&recording.runs)?);
    Ok(())
}
