//! The optimizer that the manual of release 0.2.0 shows still compiles, and races.

use descent_lab::optim::{Answer, Family, Kind, Needs, Rule, Status, Turn};
use descent_lab::{Race, Value, catalogue};

#[path = "../fixtures/manual-0.2.0/sign.rs"]
mod sign;

#[test]
fn sign_descent_moves_each_parameter_by_the_step_size() {
    let mut catalogue = catalogue();
    catalogue.rules.push(sign::KIND);
    let config = r#"{
        "problem": { "kind": "surface", "start": [3, -2] },
        "optimizers": [{ "kind": "sign", "stepSize": 0.5 }]
    }"#;
    let mut race = Race::new(&Value::from_json(config).unwrap(), &catalogue).unwrap();
    race.step(1).unwrap();
    assert_eq!(race.runs()[0].params, [2.5, -1.5]);
}
