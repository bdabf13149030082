//! The CRF, against UGM's figures, brute force and its own plain twin.

mod bad_input;
mod brute_force;
mod fields;
mod masks;
mod partial_labels;
mod photographs;
mod reference;
mod sweeps;
mod training;
mod tree_reweighted;
mod tuned;

use crate::support::assert_close;
use descent_lab::crf::{EdgeFeatures, Features, GridCrf, LabelledImage, NodeFeatures};
use descent_lab::random::{Generator, Purpose, generator, normal};
use descent_lab::settings::Value;
use rand::RngExt;

fn seeded(seed: u64) -> Generator {
    generator(seed, Purpose::Scene, 0)
}

fn normals(random: &mut Generator, count: usize, deviation: f64) -> Vec<f64> {
    (0..count).map(|_| deviation * normal(random)).collect()
}

/// Two images of random labels plus noise.
fn random_crf(
    random: &mut Generator,
    [width, height]: [usize; 2],
    labels: usize,
    features: EdgeFeatures,
) -> GridCrf {
    let pictures = [0, 1].map(|_| {
        let truth: Vec<_> =
            (0..width * height).map(|_| random.random_range(0..labels as u8).into()).collect();
        let observed: Vec<_> = truth.iter().map(|label| label + 0.5 * normal(random)).collect();
        LabelledImage::new([width, height, 1], &observed, &truth, ["observed", "labels"]).unwrap()
    });
    GridCrf::new(pictures.into(), 0, labels, Features { node: NodeFeatures::Pixel, edge: features }, 1)
        .unwrap()
}

/// A file of figures that UGM computed, with its data alone beside it.
fn fixture(name: &str) -> (Value, Value) {
    let path = format!("{}/tests/fixtures/crf/{name}", env!("CARGO_MANIFEST_DIR"));
    let file = Value::from_json(&std::fs::read_to_string(path).unwrap()).unwrap();
    let data = Value::object(
        ["width", "height", "observed", "labels"].map(|key| (key, file.get(key).unwrap().clone())),
    );
    (file, data)
}
