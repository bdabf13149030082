//! `register` and `align`.

use crate::scenes::{draw, error, error_of, hills, motion, moved, noisy, uniform};
use descent_lab_imaging::Image;
use descent_lab_imaging::align::{Alignment, Options, Reason, align, register};
use descent_lab_imaging::geometry::{Matrix, Model, Point};

fn register_with(fixed: &Image, moving: &Image, options: Options) -> Alignment {
    register(fixed, moving, None, &options, &mut |_| {})
}

fn by_default(fixed: &Image, moving: &Image) -> Alignment {
    register_with(fixed, moving, Options::default())
}

fn with_model(model: Model) -> Options {
    Options { model: Some(model), ..Options::default() }
}

#[test]
fn each_motion_is_found_and_gets_its_own_model() {
    let params = [6.3, -4.1, 131.0, 1.2, 0.05, -0.04, 4e-4, -3e-4];
    for model in [Model::Translation, Model::Rigid, Model::Similarity, Model::Affine, Model::Projective] {
        let truth = motion(&params[..model.names().len()]);
        let found = by_default(&draw(hills(1)), &noisy(&moved(hills(1), &truth), 0.05, 0));
        assert_eq!(found.model, Some(model));
        assert!(error_of(&found, &truth) < 0.05 && found.confidence >= 0.5, "{found:?}");
    }
}

#[test]
fn a_mirror_under_inverted_contrast_is_found_but_is_no_similarity() {
    let truth = Matrix([[-1.0, 0.0, 203.5], [0.0, 1.0, -2.25], [0.0, 0.0, 1.0]]);
    let (fixed, moving) = (draw(hills(2)), moved(|point| 90.0 - 30.0 * hills(2)(point), &truth));
    assert!(error_of(&by_default(&fixed, &moving), &truth) < 0.05);
    assert_eq!(register_with(&fixed, &moving, with_model(Model::Similarity)).reason, Some(Reason::Model));
}

#[test]
fn a_match_under_heavy_noise_is_the_same_from_either_side() {
    let truth = motion(&[-9.0, 3.5, 12.0]);
    let (fixed, moving) = (noisy(&draw(hills(3)), 0.8, 1), noisy(&moved(hills(3), &truth), 0.8, 2));
    let (forth, back) = (by_default(&fixed, &moving), by_default(&moving, &fixed));
    assert!(error_of(&forth, &truth) < 0.5);
    assert!(error_of(&back, &forth.transform().unwrap().matrix.inverse().unwrap()) < 1e-9);
    assert_eq!(forth.confidence, back.confidence);
}

#[test]
fn blank_and_unrelated_images_are_refused() {
    let scene = draw(hills(4));
    for (other, reason) in [
        (draw(|_| 7.0), Reason::Blank),
        (draw(|_| f64::NAN), Reason::Blank),
        (draw(hills(5)), Reason::Unrelated),
    ] {
        let found = align(&scene, &other, None, &Options::default(), &mut |_| {});
        assert_eq!(found.reason, Some(reason));
        assert!(found.confidence < 0.5 && found.transform().is_none());
    }
}

#[test]
fn a_model_that_is_too_simple_is_refused() {
    let moving = moved(hills(6), &motion(&[2.0, 1.0, 0.0, 1.08]));
    assert_eq!(register_with(&draw(hills(6)), &moving, with_model(Model::Rigid)).reason, Some(Reason::Model));
}

#[test]
fn a_repeating_scene_is_ambiguous_until_a_start_chooses() {
    let scene = |[x, y]: Point| hills(7)([x.rem_euclid(50.0), y]);
    let (fixed, moving) = (draw(scene), moved(scene, &motion(&[17.0, 5.0])));
    let found = by_default(&fixed, &moving);
    assert_eq!((found.reason, found.candidates.len() > 1), (Some(Reason::Ambiguous), true));
    for shift in [17.0, -33.0] {
        let options = Options { start: Some(motion(&[shift + 2.0, 3.0])), ..Options::default() };
        assert!(error_of(&register_with(&fixed, &moving, options), &motion(&[shift, 5.0])) < 0.05);
    }
}

#[test]
fn stripes_cannot_settle_a_shift_along_themselves() {
    let scene = |[x, _]: Point| hills(8)([x, 0.0]);
    let found = by_default(&draw(scene), &moved(scene, &motion(&[6.0, 0.0])));
    assert_eq!(found.reason, Some(Reason::Ambiguous));
}

#[test]
fn a_mask_chooses_between_two_parts_that_move_differently() {
    let shifts = [[5.0, 3.0], [-8.0, -6.0]];
    let side = |x: f64| usize::from(x >= 100.0);
    let moving = draw(|[x, y]| hills(9)([x - shifts[side(x)][0], y - shifts[side(x)][1]]));
    for (chosen, shift) in shifts.iter().enumerate() {
        let mask = draw(|[x, _]| f64::from(side(x) == chosen));
        let found = register(&draw(hills(9)), &moving, Some(&mask), &Options::default(), &mut |_| {});
        assert!(error_of(&found, &motion(shift)) < 0.3);
    }
}

#[test]
fn the_scene_is_followed_behind_a_fixed_pattern() {
    let truth = motion(&[7.4, -5.2]);
    // One seed gives both images the same noise.
    let [fixed, moving] = [draw(hills(10)), moved(hills(10), &truth)].map(|image| noisy(&image, 0.6, 3));
    assert!(error_of(&by_default(&fixed, &moving), &truth) < 0.1);
}

#[test]
fn a_subject_that_moves_leaves_a_still_scene_unmoved() {
    let frame = |left: f64, seed: u64| {
        let is_subject = |[x, y]: Point| (x - left).hypot(y - 80.0) < 28.0;
        let shade = |[x, y]: Point| {
            if is_subject([x, y]) { 2.0 * hills(12)([x - left, y]) } else { hills(11)([x, y]) }
        };
        noisy(&draw(shade), 0.02, seed)
    };
    assert!(error_of(&by_default(&frame(70.0, 4), &frame(85.0, 5)), &Matrix::IDENTITY) < 0.05);
}

#[test]
fn stars_that_all_look_alike_are_matched_by_their_places() {
    let sky = |[x, y]: Point| {
        let star = |k| {
            let (u, v) = (100.0 + 75.0 * uniform(13, [k, 0]), 80.0 + 65.0 * uniform(13, [k, 1]));
            (-((x - u).powi(2) + (y - v).powi(2)) / 4.0).exp()
        };
        (0..14).map(star).sum()
    };
    let truth = motion(&[4.0, -3.0, 57.0]);
    assert!(error_of(&by_default(&draw(sky), &moved(sky, &truth)), &truth) < 0.2);
}

#[test]
fn align_bends_only_where_no_matrix_fits() {
    let truth = |[x, y]: Point| [x + 3.0 + 4.0 * (y / 22.0).sin(), y - 2.0 + 4.0 * (x / 27.0).cos()];
    let (fixed, moving) = (draw(|point| hills(14)(truth(point))), draw(hills(14)));
    let straight = by_default(&fixed, &moving);
    assert_eq!((straight.reason, straight.bendable), (Some(Reason::Model), true));

    let mut progress = Vec::new();
    let bent = align(&fixed, &moving, None, &Options::default(), &mut |done| progress.push(done));
    let transform = bent.transform().unwrap();
    assert!(error(|point| transform.map(point), truth) < 0.15);
    assert!(transform.bend.as_ref().unwrap().cannot_fold());
    assert!(progress.is_sorted() && progress.last() == Some(&1.0), "{progress:?}");

    assert_eq!(
        align(&fixed, &moving, None, &with_model(Model::Affine), &mut |_| {}).reason,
        Some(Reason::Model)
    );
    let turned = moved(hills(14), &motion(&[1.0, 2.0, 30.0]));
    assert_eq!(align(&moving, &turned, None, &Options::default(), &mut |_| {}), by_default(&moving, &turned));
}

#[test]
fn a_clean_scene_that_has_moved_by_under_a_pixel_is_not_taken_for_two_layers() {
    // Each case has a seed, the fineness and the sharpness of the hills, the noise, and the length of the shift.
    let fine = (1..).zip([0.03, 0.1, 0.25, 0.45, 0.7]).map(|(seed, length)| (seed, 2.0, 3.0, 0.0, length));
    for (seed, fineness, sharpness, noise, length) in
        fine.chain([(2, 0.5, 3.0, 0.03, 0.7), (5, 1.0, 1.0, 0.0, 0.7)])
    {
        let scene = move |point: Point| (sharpness * hills(seed)(point.map(|at| fineness * at))).tanh();
        let truth = Matrix::translation([0.8 * length, -0.6 * length]);
        let found = by_default(&noisy(&draw(scene), noise, 1), &noisy(&moved(scene, &truth), noise, 2));
        assert!(error_of(&found, &truth) < 0.1 && found.best.unwrap().bend.is_none(), "{seed}, {length}");
    }
}
