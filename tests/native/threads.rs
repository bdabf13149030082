//! The engine's values can go to other threads, and give the same results there.

use descent_lab::align::{Alignment, Options, register};
use descent_lab::crf::GridCrf;
use descent_lab::imaging::{Image, Pyramid, samples};
use descent_lab::race::{Config, Objective, Problem, RaceSettings, Settings, Study, Tuning};
use descent_lab::stack::StackAligner;
use descent_lab::{Error, Race, Value};
use std::sync::Arc;
use std::thread;

/// These fail to compile if a type is not fit for threads.
const _: () = {
    const fn can_be_shared<T: Send + Sync>() {}
    can_be_shared::<(Race, Study, Tuning, Box<dyn Objective>)>();
    can_be_shared::<(Arc<dyn Problem>, Config, Value, Error, GridCrf)>();
    can_be_shared::<(Image, Pyramid, Alignment, StackAligner)>();
};

#[test]
fn a_race_that_moves_between_threads_runs_as_it_does_on_one() {
    for problem in ["surface", "fit", "registration", "crf"] {
        let new =
            || RaceSettings::new(Settings::of(problem)).racer(Settings::of("adam")).seed(1).build().unwrap();
        let (mut here, mut there) = (new(), new());
        for _ in 0..2 {
            here.step(5).unwrap();
            thread::scope(|scope| scope.spawn(|| there.step(5).unwrap()).join().unwrap());
        }
        assert_eq!(here.runs(), there.runs(), "{problem}");
    }
}

#[test]
fn two_threads_align_the_same_images_at_once() {
    let brain = samples::brain();
    let align = || register(&brain.first, &brain.second, None, &Options::default(), &mut |_| {});
    let answers =
        thread::scope(|scope| [scope.spawn(align), scope.spawn(align)].map(|job| job.join().unwrap()));
    assert_eq!(answers, [align(), align()]);
    assert_eq!(answers[0].reason, None);
}
