//! A motion in words, as the page and the command tell it.

use super::MotionSummary;

/// A smaller amount, in pixels or degrees, would be written as nothing.
const LEAST_AMOUNT: f64 = 0.005;
/// So would a ratio that is nearer to 1 than this.
const LEAST_RATIO: f64 = 5e-4;

/// The size of a number, with at most so many decimals.
fn rounded(value: f64, decimals: i32) -> f64 {
    (value.abs() * 10_f64.powi(decimals)).round() / 10_f64.powi(decimals)
}

impl MotionSummary {
    /// All that the motion does, as phrases that follow "the scene is". It is empty if nothing moves.
    pub fn phrases(&self) -> String {
        let amount = |value: f64, unit: &str, ways: [&str; 2]| {
            (value.abs() >= LEAST_AMOUNT)
                .then(|| format!("{}{unit} {}", rounded(value, 2), ways[usize::from(value > 0.0)]))
        };
        let percent = |ratio: f64| (ratio - 1.0 >= LEAST_RATIO).then(|| rounded(100.0 * (ratio - 1.0), 2));
        let shifts =
            [amount(self.shift_x, " px", ["left", "right"]), amount(self.shift_y, " px", ["up", "down"])];
        let shift = Vec::from_iter(shifts.into_iter().flatten()).join(" and ");
        let is_sheared = self.shear_degrees.abs() >= 10.0 * LEAST_AMOUNT;
        let shear = if is_sheared {
            format!(" (sheared by {}°)", rounded(self.shear_degrees, 1))
        } else {
            String::new()
        };
        let phrases = [
            self.mirrored.then(|| "mirrored left to right".into()),
            amount(self.degrees_clockwise, "°", ["anticlockwise", "clockwise"])
                .map(|turn| format!("turned {turn}")),
            ((self.scale - 1.0).abs() >= LEAST_RATIO)
                .then(|| format!("{} times the size", rounded(self.scale, 3))),
            percent(self.stretch).map(|more| format!("stretched {more}% more one way than the other{shear}")),
            percent(self.perspective).map(|more| format!("in perspective ({more}% larger at the near side)")),
            (!shift.is_empty()).then(|| format!("shifted {shift}")),
            (self.bend >= LEAST_AMOUNT).then(|| format!("bent by up to {} px", rounded(self.bend, 1))),
        ];
        match &Vec::from_iter(phrases.into_iter().flatten())[..] {
            [first @ .., last] if first.len() > 1 => format!("{}, and {last}", first.join(", ")),
            few => few.join(" and "),
        }
    }

    /// The same as a sentence.
    pub fn in_words(&self) -> String {
        match self.phrases() {
            phrases if phrases.is_empty() => "They were aligned already.".into(),
            phrases => format!("In the moving image, the scene is {phrases}."),
        }
    }
}
