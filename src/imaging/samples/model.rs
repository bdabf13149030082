//! The lossless compression of the sample images, which makes them 30% smaller in the download than xz does.
//! `build.rs` compresses with this model, and `decode` expands with it.
//!
//! Each pixel is predicted from those before it. An arithmetic coder then records the answers to "is it the
//! nearest level?", "is it the next nearest?" and so on. Only +, −, × and ÷ are used, so every machine agrees.

/// An image in which each pixel is the index of a grey level.
pub struct Indexed {
    pub width: usize,
    pub height: usize,
    pub pixels: Vec<u8>,
}

impl Indexed {
    /// The pixel at a place, or the nearest one on the border.
    fn at(&self, x: isize, y: isize) -> f32 {
        let (x, y) = (x.clamp(0, self.width as isize - 1), y.clamp(0, self.height as isize - 1));
        f32::from(self.pixels[y as usize * self.width + x as usize])
    }
}

/// The range of an arithmetic coder. Each answer narrows it in proportion to the answer's probability.
pub struct Range {
    low: u32,
    high: u32,
}

impl Range {
    pub const WHOLE: Self = Self { low: 0, high: u32::MAX };

    /// The last number that stands for "yes".
    pub fn split(&self, probability: f32) -> u32 {
        self.low + (f64::from(self.high - self.low - 1) * f64::from(probability)) as u32
    }

    /// Keeps the part that stands for the answer, and hands over each leading byte that can no longer change.
    pub fn narrow(&mut self, split: u32, answer: bool, mut settled: impl FnMut(u8)) {
        (self.low, self.high) = if answer { (self.low, split) } else { (split + 1, self.high) };
        while self.low >> 24 == self.high >> 24 {
            settled((self.low >> 24) as u8);
            (self.low, self.high) = (self.low << 8, self.high << 8 | 0xff);
        }
    }
}

/// The earlier pixels that predict a pixel, as offsets across and down.
const NEIGHBOURS: [(isize, isize); 6] = [(-1, 0), (0, -1), (-1, -1), (1, -1), (-2, 0), (0, -2)];
/// The predictor's step size. These three constants change only the size, and were set by trying a few values.
const LEARNING_RATE: f32 = 0.02;
/// Probabilities are kept apart for this many degrees of roughness, each with a like count of levels to ask about.
const CLASSES: usize = 24;
/// A probability is the mean of at most this many of the latest answers.
const MEMORY: f32 = 255.0;

/// Fills in `image`, pixel by pixel. `is_level(pixel, level, probability)` writes or reads one answer.
/// The `guide` is an image of the same scene with the same centre, whose detail helps to predict this one's.
pub fn code(image: &mut Indexed, guide: Option<&Indexed>, mut is_level: impl FnMut(usize, i32, f32) -> bool) {
    let (width, height) = (image.width as isize, image.height as isize);
    let mut weights = [0.0; 2 * NEIGHBOURS.len()];
    // For each question, its probability of "yes" and how many answers that rests on.
    let mut odds = [[(0.5_f32, 1.0_f32); CLASSES]; 2 * CLASSES];
    let mut misses = Indexed { pixels: vec![0; image.pixels.len()], ..*image };
    for pixel in 0..image.pixels.len() {
        let (x, y) = (pixel as isize % width, pixel as isize / width);
        let base = 0.5 * (image.at(x - 1, y) + image.at(x, y - 1));
        let (mut inputs, mut roughness) = ([0.0; 2 * NEIGHBOURS.len()], 0.0);
        for (k, (across, down)) in NEIGHBOURS.into_iter().enumerate() {
            inputs[k] = image.at(x + across, y + down) - base;
            roughness += misses.at(x + across, y + down) * if k < 2 { 2.0 } else { 1.0 };
            if let Some(guide) = guide {
                let (u, v) =
                    (x + (guide.width as isize - width) / 2, y + (guide.height as isize - height) / 2);
                inputs[NEIGHBOURS.len() + k] = guide.at(u, v) - guide.at(u + across, v + down);
            }
        }
        let predicted = base + inputs.iter().zip(&weights).map(|(input, weight)| input * weight).sum::<f32>();
        let nearest = (predicted + 0.5) as i32;
        let (fraction, class) = (predicted - nearest as f32, (2.0 * roughness).sqrt() as usize);
        let odds = &mut odds[2 * class.min(CLASSES - 1) + usize::from(fraction.abs() > 0.25)];

        let mut rank = 0;
        let level = loop {
            let side = if (rank % 2 == 1) == (fraction > 0.0) { 1 } else { -1 };
            let level = nearest + side * ((rank + 1) / 2);
            let (probability, count) = &mut odds[(rank as usize).min(CLASSES - 1)];
            let answer = is_level(pixel, level, *probability);
            *count += f32::from(*count < MEMORY);
            *probability += (f32::from(answer) - *probability) / *count;
            if answer {
                break level;
            }
            rank += 1;
        };
        (image.pixels[pixel], misses.pixels[pixel]) = (level as u8, rank as u8);

        // This is the normalized least-mean-squares rule.
        let energy = 1.0 + inputs.iter().map(|input| input * input).sum::<f32>();
        let step = LEARNING_RATE * (level as f32 - predicted) / energy;
        weights.iter_mut().zip(inputs).for_each(|(weight, input)| *weight += step * input);
    }
}
