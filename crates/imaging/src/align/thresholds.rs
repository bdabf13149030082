//! The numbers on which a verdict rests. Those that tune only one stage stand where that stage reads them.
//!
//! *Evidence* is the log of the likelihood ratio of a motion against unrelated images. *Agreement* is the mean
//! correlation of the blocks, as a share of the most that it could be. The values are empirical: they were set with
//! the benchmark's pairs in view, so run `bench/register.js` before and after changing one.

/// Fitting alone finds this much evidence between any two images.
pub const NOISE_EVIDENCE: f64 = 8.0;
/// The corner evidence from which a match is more than chance. A whole search between unrelated images finds up to
/// about 35.
pub const SIGNIFICANT_EVIDENCE: f64 = 40.0;
/// The same for one motion that the edges had no part in finding. Unrelated images give that up to about 4.
pub const SINGLE_MOTION_EVIDENCE: f64 = 12.0;
/// A match that passes the test of chance by this factor is sure enough to end the search.
pub const DECISIVE_MARGIN: f64 = 2.0;
/// Under this much corner evidence, a match may be owed to a fine lattice that both images have.
pub const LATTICE_EVIDENCE: f64 = 3.0 * SIGNIFICANT_EVIDENCE;
/// With this much corner evidence, there is no need to gather more from other levels.
pub const CONCLUSIVE_EVIDENCE: f64 = 5.0 * SIGNIFICANT_EVIDENCE;
/// The difference in evidence by which one motion is clearly better than another: odds of 150 to 1.
pub const CLEAR_DIFFERENCE: f64 = 5.0;

/// The agreement that counts as most of the detail. It is over a half, so no other motion can match as much.
pub const MAJORITY_AGREEMENT: f64 = 0.6;
/// Clean images of one scene agree by more than this, and images that only look alike seldom do.
pub const OBVIOUS_AGREEMENT: f64 = 0.745;
/// The agreement that counts as all of the detail, given that resampling blurs a little.
pub const FULL_AGREEMENT: f64 = 0.85;
/// An image that is too small or too plain to give significant evidence matches if it disagrees by less than this.
pub const SLIGHT_DISAGREEMENT: f64 = 0.17;

/// Lenses and depth move things by a share of the image, so the tolerance is this share of its diagonal.
pub const TOLERANCE_SHARE: f64 = 0.004;
/// The least tolerance in pixels, for small images.
pub const LEAST_TOLERANCE: f64 = 2.0;
/// The share of the measured places that must lie within the tolerance. The rest may be a subject or a nearer object.
pub const RESIDUAL_QUANTILE: f64 = 0.75;
/// A residual over this share of the tolerance is plain to see, so a bend is worth trying.
pub const VISIBLE_RESIDUAL: f64 = 0.6;
/// Where the parts that match fit well, a bend must divide the residual by this. One that reaches the far side of a fold
/// does that easily. Between faint images of flat ground, a bend that only follows chance divides it by up to 2.2.
pub const FOLD_GAIN: f64 = 3.0;
/// A faint match must leave under this many tolerances, once the parts that do not match are counted.
pub const FAR_RESIDUAL: f64 = 2.0;

/// A rival that does this well, as a share of the best motion, leaves the choice open.
pub const CLOSE_RIVAL: f64 = 0.75;
/// A user can choose among this many rivals, and the best motion.
pub const MOST_RIVALS: usize = 3;
/// Motions that are within this many pixels of each other on average are one choice.
pub const SAME_MOTION: f64 = 2.0;
/// A mirrored motion is ranked by this share of its evidence, since a symmetric scene matches both ways.
pub const MIRROR_HANDICAP: f64 = 0.9;

/// A motion under this many pixels cannot be told apart from a pattern that is fixed to the sensor.
pub const UNMOVED: f64 = 0.75;
