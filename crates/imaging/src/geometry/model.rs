//! The families of motion, and their parameters.
//!
//! A motion acts about the centres of the two images: W(x) = (A·x + t) / (1 + p·x), with
//! A = scale · Rot(θ) + [[stretch, shear], [shear, −stretch]] and p the tilt. Each model uses the first
//! few of the same eight parameters, and leaves the rest at the identity.

use super::Matrix;
use descent_lab_settings::Choice;

/// A family of motions. Each holds all the earlier ones, and compares as greater than they do.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Model {
    /// A shift.
    Translation,
    /// A shift and a turn.
    Rigid,
    /// A shift, a turn and a change of scale.
    Similarity,
    /// Any mapping that keeps parallel lines parallel.
    Affine,
    /// Any mapping that keeps lines straight.
    Projective,
}

impl Choice for Model {
    const ALL: &[(Self, &str, &str)] = &[
        (Self::Translation, "translation", "Translation: shift"),
        (Self::Rigid, "rigid", "Rigid: shift and turn"),
        (Self::Similarity, "similarity", "Similarity: shift, turn and scale"),
        (Self::Affine, "affine", "Affine: also stretch and shear"),
        (Self::Projective, "projective", "Projective: also tilt"),
    ];
}

impl Model {
    /// All models, from the simplest to the most general.
    pub const NESTED: [Self; 5] =
        [Self::Translation, Self::Rigid, Self::Similarity, Self::Affine, Self::Projective];

    /// Its degrees of freedom.
    pub fn parameter_count(self) -> usize {
        self.names().len()
    }

    /// The names of its parameters.
    pub fn names(self) -> &'static [&'static str] {
        const NAMES: [&str; 8] =
            ["shift x", "shift y", "degrees", "scale", "stretch", "shear", "tilt x", "tilt y"];
        &NAMES[..match self {
            Self::Translation => 2,
            Self::Rigid => 3,
            Self::Similarity => 4,
            Self::Affine => 6,
            Self::Projective => 8,
        }]
    }
}

/// One motion, ready to map points that are measured from an image's centre.
#[derive(Clone, Copy, Debug)]
pub struct Motion {
    /// The mapping between centred points.
    pub centred: Matrix,
    scale: f64,
    sin_cos: (f64, f64),
}

impl Motion {
    /// The parameters of no motion.
    pub const IDENTITY: [f64; 8] = [0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 0.0];

    /// The motion with these first parameters.
    #[inline]
    pub fn new(params: impl IntoIterator<Item = f64>) -> Self {
        let mut all = Self::IDENTITY;
        all.iter_mut().zip(params).for_each(|(slot, param)| *slot = param);
        all[2] = all[2].to_radians();
        Self::with_radians(all)
    }

    /// The motion with these eight parameters, of which the turn is in radians.
    #[inline]
    pub(crate) fn with_radians(
        [shift_x, shift_y, turn, scale, stretch, shear, tilt_x, tilt_y]: [f64; 8],
    ) -> Self {
        let (sin, cos) = turn.sin_cos();
        let centred = Matrix([
            [scale * cos + stretch, shear - scale * sin, shift_x],
            [scale * sin + shear, scale * cos - stretch, shift_y],
            [tilt_x, tilt_y, 1.0],
        ]);
        Self { centred, scale, sin_cos: (sin, cos) }
    }

    /// The mapping from pixels of the fixed image to pixels of the moving one, given their centres.
    pub fn between(&self, fixed: [f64; 2], moving: [f64; 2]) -> Matrix {
        self.centred.about(fixed, moving)
    }

    /// The gradient in the eight parameters, from the gradient in the entries of [`Motion::centred`].
    #[inline]
    pub fn pull_back(&self, by_entry: &[[f64; 3]; 3]) -> [f64; 8] {
        let [[xx, xy, shift_x], [yx, yy, shift_y], [tilt_x, tilt_y, _]] = *by_entry;
        let ((sin, cos), along, across) = (self.sin_cos, xx + yy, yx - xy);
        let degrees = (self.scale * (cos * across - sin * along)).to_radians();
        [shift_x, shift_y, degrees, cos * along + sin * across, xx - yy, xy + yx, tilt_x, tilt_y]
    }

    /// The root mean square distance between where two motions send the pixels of an image.
    pub fn mismatch(&self, other: &Self, width: usize, height: usize) -> f64 {
        let (a, b) = (&self.centred, &other.centred);
        let variance = |count: usize| (count as f64 * count as f64 - 1.0) / 12.0;
        if a.0[2] == [0.0, 0.0, 1.0] && b.0[2] == a.0[2] {
            let column = |j: usize| (a.0[0][j] - b.0[0][j]).powi(2) + (a.0[1][j] - b.0[1][j]).powi(2);
            return (variance(width) * column(0) + variance(height) * column(1) + column(2)).sqrt();
        }
        // A tilt has no closed form: use a coarse grid with the variance of the pixels.
        const GRID: usize = 12;
        /// How far off a pixel counts as, at most. One behind the horizon has no place at all.
        const FARTHEST: f64 = 1e9;
        let place = |k: usize, count| {
            (k as f64 - (GRID - 1) as f64 / 2.0) * (variance(count) / variance(GRID)).sqrt()
        };
        let squares = (0..GRID * GRID).map(|k| {
            let point = [place(k % GRID, width), place(k / GRID, height)];
            let (p, q) = (a.apply(point), b.apply(point));
            ((p[0] - q[0]).powi(2) + (p[1] - q[1]).powi(2)).min(FARTHEST * FARTHEST)
        });
        (squares.sum::<f64>() / (GRID * GRID) as f64).sqrt()
    }
}
