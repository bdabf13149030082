//! Faint scenes behind a sensor's pattern. Each is drawn, so its motion is known.

use crate::scenes::{SIZE, draw, error_of, hills, moved, noisy, uniform};
use descent_lab_imaging::Image;
use descent_lab_imaging::align::{Alignment, Options, Reason, align};
use descent_lab_imaging::geometry::{Matrix, Point};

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
