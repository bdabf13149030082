//! Faint scenes, in noise or behind a sensor's pattern. Each is drawn, so its motion is known.

use crate::scenes::{SIZE, draw, error, error_of, hills, moved, noisy, uniform};
use descent_lab_imaging::Image;
use descent_lab_imaging::align::{Alignment, Options, Reason, align};
use descent_lab_imaging::geometry::{Matrix, Point, Transform};

fn aligned(fixed: &Image, moving: &Image) -> Alignment {
    align(fixed, moving, None, &Options::default(), &mut |_| {})
}

/// Two frames with noise of 1, under a pattern of 5 that has stripes if `has_columns`.
fn behind_pattern(scene: impl Fn(Point) -> f64 + Copy, truth: &Matrix, has_columns: bool) -> [Image; 2] {
    let column = |x: usize| if has_columns { 7.0 * uniform(5, [x as i64, 0]) as f32 } else { 0.0 };
    [(1, draw(scene)), (2, moved(scene, truth))].map(|(seed, image)| {
        let frame = noisy(&noisy(&image, 5.0, 99), 1.0, seed);
        Image::from_fn(SIZE[0], SIZE[1], |x, y| frame.at(x, y) + column(x))
    })
}

#[test]
fn a_scene_behind_a_pattern_is_measured_or_refused_however_faint_it_is() {
    for (seed, contrast) in (1..).zip([0.0, 0.2, 0.5, 1.0, 2.0, 4.0]) {
        for (breadth, shift, has_columns) in [
            (1.0, [10.0, -6.0], false),
            (4.0, [-3.0, 2.5], false),
            (4.0, [5.0, 11.0], true),
            (1.0, [3.0, 3.0], true),
        ] {
            let scene = move |point: Point| contrast * hills(seed)(point.map(|at| at / breadth));
            let truth = Matrix::translation(shift);
            let [fixed, moving] = behind_pattern(scene, &truth, has_columns);
            let found = aligned(&fixed, &moving);
            assert!(
                found.reason.is_some() || error_of(&found, &truth) < 2.5,
                "{contrast}, {shift:?}: {found:?}"
            );
        }
    }
}

#[test]
fn no_motion_behind_a_pattern_needs_a_scene_that_is_still_or_identical_frames() {
    let [fixed, moving] = behind_pattern(|point| 4.0 * hills(1)(point), &Matrix::IDENTITY, false);
    assert!(error_of(&aligned(&fixed, &moving), &Matrix::IDENTITY) < 0.05);
    let [fixed, moving] = behind_pattern(|_| 0.0, &Matrix::IDENTITY, false);
    assert_eq!(aligned(&fixed, &moving).reason, Some(Reason::Ambiguous));
    assert!(error_of(&aligned(&fixed, &fixed), &Matrix::IDENTITY) < 0.05);
}

/// Two frames with noise of 1, behind soft specks of dust that are 20 deep.
fn behind_dust(scene: impl Fn(Point) -> f64 + Copy, truth: &Matrix) -> [Image; 2] {
    let dust = draw(|[x, y]| {
        let depth = |speck| {
            let [u, v] =
                [0, 1].map(|axis| (1.0 + uniform(7, [speck, axis as i64])) * SIZE[axis] as f64 / 2.0);
            20.0 * (-((x - u).powi(2) + (y - v).powi(2)) / 4.5).exp()
        };
        (0..100).map(depth).sum()
    });
    [(1, draw(scene)), (2, moved(scene, truth))].map(|(seed, image)| {
        noisy(&Image::from_fn(SIZE[0], SIZE[1], |x, y| image.at(x, y) - dust.at(x, y)), 1.0, seed)
    })
}

#[test]
fn dust_does_not_pass_for_a_smooth_scene_that_has_moved_and_still_dark_objects_stay_aligned() {
    for seed in 1..5 {
        let scene = move |point: Point| 1.2 * hills(seed)(point.map(|at| at / 4.0));
        let truth = Matrix::translation([-3.0, 2.5]);
        let [fixed, moving] = behind_dust(scene, &truth);
        let found = aligned(&fixed, &moving);
        assert!(found.reason.is_some() || error_of(&found, &truth) < 1.0, "{seed}: {found:?}");
        let [fixed, moving] = behind_dust(scene, &Matrix::IDENTITY);
        assert!(error_of(&aligned(&fixed, &moving), &Matrix::IDENTITY) < 0.05);
    }
}

#[test]
fn dust_is_no_part_of_the_residual() {
    let truth = Matrix::translation([10.0, -6.0]);
    let [fixed, moving] = behind_dust(|point| 4.0 * hills(1)(point), &truth);
    let found = aligned(&fixed, &moving);
    assert!(error_of(&found, &truth) < 0.5 && found.residual < Some(2.0), "{found:?}");
}

#[test]
fn a_noisy_scene_that_bends_is_not_aligned_by_a_matrix_that_fits_one_part() {
    for seed in (3..48).step_by(4) {
        let phase = seed as f64;
        let truth =
            |[x, y]: Point| [x + 6.0 * (y / 28.0 + phase).sin(), y + 6.0 * (x / 33.0 + 2.0 * phase).cos()];
        let fixed = noisy(&draw(|point| hills(seed)(truth(point))), 1.2, 1);
        let found = aligned(&fixed, &noisy(&draw(hills(seed)), 1.2, 2));
        let is_near = |found: &Transform| error(|point| found.map(point), truth) < 3.0;
        assert!(found.transform().is_none_or(is_near), "{seed}: {found:?}");
    }
}
