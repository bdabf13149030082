//! The fast network and field against the plain ones, and tiles against one pass over the whole image.

use super::*;
use crate::crf::{Budget, Graph, Inference, Potentials};
use crate::fit::network::{self as plain, Activation};
use crate::imaging::{Layout, RasterBuffer};
use crate::random::{Purpose, generator, normal};

fn numbers(seed: u64, count: usize) -> Vec<f32> {
    let mut random = generator(seed, Purpose::Noise, 0);
    (0..count).map(|_| normal(&mut random) as f32).collect()
}

fn grey(width: usize, height: usize, value: impl Fn(usize, usize) -> f32) -> RasterBuffer {
    let samples = (0..width * height).map(|at| value(at % width, at / width)).collect();
    RasterBuffer { layout: Layout { width, height, channels: 1 }, samples }
}

#[test]
fn the_network_and_its_gradient_are_those_of_the_plain_one() {
    const PIXELS: usize = 2 * LANES;
    let (sizes, plain) = (vec![7, 6, 5, 3], plain::Network::new(&[7, 6, 5, 3], Activation::Relu));
    let fast = Network { sizes, parameters: numbers(1, plain.dimension()) };
    let parameters = Vec::from_iter(fast.parameters.iter().map(|&one| f64::from(one)));
    let (inputs, slopes, mut pass) = (numbers(2, 7 * PIXELS), numbers(3, 3 * PIXELS), fast.new_pass(PIXELS));
    bytemuck::cast_slice_mut(&mut pass.values[0]).copy_from_slice(&inputs);
    bytemuck::cast_slice_mut(&mut pass.slopes[2]).copy_from_slice(&slopes);
    let outputs: Vec<f32> = bytemuck::cast_slice(fast.forward(&mut pass)).to_vec();
    let [mut found, mut expected] = [0; 2].map(|_| vec![0.0; parameters.len()]);
    fast.backward(&mut pass, &mut found);
    let is_close = |one: &[f64], other: &[f64]| one.iter().zip(other).all(|(a, b)| (a - b).abs() < 1e-3);
    for pixel in 0..PIXELS {
        let column =
            |rows: &[f32]| Vec::from_iter(rows[pixel..].iter().step_by(PIXELS).map(|&one| f64::from(one)));
        let mut pass = plain.new_pass();
        (pass.values[0], pass.slopes[3]) = (column(&inputs), column(&slopes));
        plain.forward(&parameters, &mut pass);
        assert!(is_close(&pass.values[3], &column(&outputs)));
        plain.backward(&parameters, &mut pass, &mut expected);
    }
    assert!(is_close(&found, &expected));
}

#[test]
fn the_field_comes_to_rest_where_the_general_mean_field_does() -> Result<()> {
    let (width, height, k) = (LANES, 5, 3);
    let field = Field { own_weight: 0.8, coupling: 0.1, like_coupling: 0.3, usual_difference: 0.02 };
    let (features, scores) =
        (Features::new(vec![numbers(1, width * height)], width), numbers(2, width * height * k));
    let place = |at: usize| (at / k / width * k + at % k) * width + at / k % width;
    let graph = Graph::grid(width, height);
    let table = |[i, j]: [usize; 2]| {
        let gain = field.coupling
            + field.like_coupling * likeness(features.difference(i, j), field.usual_difference);
        (0..k * k).map(move |pair| if pair / k == pair % k { f64::from(gain) } else { 0.0 })
    };
    let node = (0..scores.len()).map(|at| f64::from(field.own_weight * scores[place(at)])).collect();
    let potentials = Potentials::new(&graph, k, node, graph.edges().flat_map(table).collect())?;
    let expected =
        Inference::MeanField.run(&potentials, Budget::PRECISE, &mut generator(1, Purpose::Chain, 0))?;
    let lanes = Vec::from_iter(scores.as_chunks::<LANES>().0.iter().map(|&row| Lanes::from(row)));
    let found: Vec<f32> = bytemuck::cast_slice(&field.marginals(&lanes, &features, 0..height, 60)).to_vec();
    assert!(
        expected
            .marginals
            .node
            .iter()
            .enumerate()
            .all(|(at, share)| (share - f64::from(found[place(at)])).abs() < 1e-4)
    );
    Ok(())
}

#[test]
fn tiles_give_exactly_what_one_pass_gives() -> Result<()> {
    let (noise, is_bright) = (numbers(1, 2500 * 21), |at: usize| at % 90 < 30);
    let small = grey(200, 21, |x, y| f32::from(is_bright(x)) + noise[y * 200 + x]);
    let model = train_segmenter(
        &[&small],
        &[&grey(200, 21, |x, y| if y == 9 { is_bright(x).into() } else { 255.0 })],
        1,
    )?;
    for [width, height] in [[2500, 21], [21, 2500]] {
        let image = grey(width, height, |x, y| f32::from(is_bright(x + y)) + noise[y * width + x]);
        let (whole, mut expected) =
            (Tile { core: [0..width, 0..height], window: [0..width, 0..height] }, Vec::new());
        model.predict_tiles(&image, &[whole], &mut |run| expected.extend_from_slice(run.marginals))?;
        assert!(tiles(width, height).len() == 3 && model.predict(&image, true)?.marginals == expected);
    }
    Ok(())
}

#[test]
fn a_brush_covers_the_pixels_within_its_radius() {
    let mut painting = Painting::blank(Layout { width: 9, height: 9, channels: 1 });
    // Gauss's circle problem: 13 points of the lattice lie within 2 of the origin.
    painting.paint(&BrushStroke { label: 3, radius: 2.0, points: vec![4.5, 4.5] });
    assert_eq!(painting.labels.iter().filter(|&&label| label == 3).count(), 13);
    painting.paint(&BrushStroke { label: UNLABELLED, radius: 3.0, points: vec![-20.0, 4.5, 30.0, 4.5] });
    assert!(painting.present().is_empty());
}

#[test]
fn masks_keep_their_numbers_and_shades_are_numbered() -> Result<()> {
    let read = |values: [f32; 3]| Painting::of_masks(&[("mask".into(), &grey(3, 1, |x, _| values[x]))]);
    assert_eq!(read([0.0, 12.0, 255.0])?[0].labels, [0, 12, UNLABELLED]);
    assert_eq!(read([0.0, 255.0, 128.0])?[0].labels, [0, 2, 1]);
    assert_eq!(read([0.0, 255.0, 0.0])?[0].labels, [0, 1, 0]);
    Ok(())
}
