//! The fast network against the plain one, and tiles against one pass over the whole image.

use super::*;
use crate::fit::network::{self as plain, Activation};
use crate::imaging::{Layout, Raster, RasterBuffer};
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
fn tiles_give_exactly_what_one_pass_gives() -> Result<()> {
    let (noise, is_bright) = (numbers(1, 2500 * 21), |at: usize| at % 90 < 30);
    let small = grey(200, 21, |x, y| f32::from(is_bright(x)) + noise[y * 200 + x]);
    // Strokes train one network, and a whole mask two, which see further.
    let train = |rows: usize| {
        train_segmenter(
            &[&small],
            &[&grey(200, 21, |x, y| if y < rows { is_bright(x).into() } else { 255.0 })],
            1,
        )
    };
    let models = [train(1)?, train(21)?];
    assert!(models[0].context.is_none() && models[1].context.is_some());
    for (model, [width, height]) in models.iter().flat_map(|one| [(one, [2500, 21]), (one, [21, 2500])]) {
        let image = grey(width, height, |x, y| f32::from(is_bright(x + y)) + noise[y * width + x]);
        let (whole, mut expected) =
            (Tile { core: [0..width, 0..height], window: [0..width, 0..height] }, Vec::new());
        model.predict_tiles(&image, &[whole], None, &mut |run| expected.extend_from_slice(run.marginals))?;
        assert!(model.tiles(&image).len() == 3 && model.predict(&image, true)?.marginals == expected);
    }
    Ok(())
}

#[test]
fn the_couplings_mend_a_third_of_what_noise_spoils() -> Result<()> {
    const SIDE: usize = 128;
    let scene = |seed: u64| {
        let noise = numbers(seed, SIDE * SIDE);
        grey(SIDE, SIDE, |x, y| 0.5 * f32::from(x >= SIDE / 2) + noise[y * SIDE + x])
    };
    let strokes = grey(SIDE, SIDE, |x, y| if y % 32 == 9 { (x >= SIDE / 2).into() } else { 255.0 });
    let model = train_segmenter(&[&scene(1)], &[&strokes], 1)?;
    let wrong = |model: &Segmenter| {
        let labels = model.predict(&scene(2), false)?.labels.into_iter().enumerate();
        Ok::<_, Error>(labels.filter(|&(at, label)| label != u8::from(at % SIDE >= SIDE / 2)).count())
    };
    let (coupled, alone) = (wrong(&model)?, wrong(&Segmenter { field: None, ..model })?);
    assert!(3 * coupled < 2 * alone, "{coupled} pixels are wrong with the couplings, and {alone} without");
    Ok(())
}

#[test]
fn a_cache_from_other_strokes_and_images_changes_no_model() -> Result<()> {
    let scene = |seed: u64| {
        let noise = numbers(seed, 40 * 40);
        grey(40, 40, |x, y| 3.0 * f32::from(x >= 20) + noise[y * 40 + x])
    };
    let cache = std::sync::Arc::<FeatureCache>::default();
    // The first training has a second network, which adds to the features that it was given.
    for (image, rows) in [(scene(1), 40), (scene(1), 2), (scene(2), 2)] {
        let strokes = grey(40, 40, |x, y| if y < rows { (x >= 20).into() } else { 255.0 });
        let mut training = Training::with_cache(vec![&image as &dyn Raster], &[&strokes], 1, cache.clone())?;
        while training.advance()?.is_some() {}
        assert!(training.model() == train_segmenter(&[&image], &[&strokes], 1)?);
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
