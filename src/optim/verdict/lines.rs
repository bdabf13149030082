//! What the objective does along one line through the examined point.

use super::{Examination, LAST_SHARE, SAME_POINT};
use crate::optim::EvaluatedPoint;
use crate::optim::vector::dot;

/// A line is followed in steps that grow by this factor, out to this many times the parameters' size.
const GROWTH: f64 = 4.0;
const FURTHEST: f64 = 1e4;
/// A fall is followed this far, for as long as it shows.
const FURTHEST_FALL: f64 = 1e30;
/// The value is level near the point if it does not change within this distance.
const NEARBY: f64 = 1e-2;
/// Beside a minimum the rise dwindles with the distance, even at a cusp such as that of √|x|. Beside a pole or a jump
/// over half of it is left at a distance that is this many times shorter.
const CLOSER: f64 = 1e3;
/// A slope that begins with a jump of under this share of the value or its descent was lost to rounding before.
/// It is compared with the slope this far on.
const LOST_SLOPE: f64 = 1e-9;
/// This many halvings of an interval reach the last digit of its ends.
const HALVINGS: u32 = 60;

/// What the objective does on one side of the point.
pub enum Side {
    /// It first rises visibly at this distance, or ends.
    Rises(f64),
    /// It never changes visibly.
    Level,
    /// It never changes visibly, but its slope shows that it falls for ever, as 1 + e⁻ˣ does.
    Fades {
        /// Whether the slope shrinks at every step. One that has only a few digits left does not.
        is_steady: bool,
    },
    Falls(Fall),
    /// It is not defined or jumps, right beside the point.
    Breaks,
}

pub struct Fall {
    /// The distance at which it is first clearly lower.
    distance: f64,
    /// The lowest point before it rises again.
    pub lowest: EvaluatedPoint,
    /// See [`Examination::is_concave_towards`].
    pub is_concave: bool,
    /// Whether it never rises again.
    pub is_endless: bool,
}

impl Side {
    pub fn fall(&self) -> Option<&Fall> {
        if let Self::Falls(fall) = self { Some(fall) } else { None }
    }

    pub fn is_level_nearby(&self) -> bool {
        match self {
            Self::Rises(distance) | Self::Falls(Fall { distance, .. }) => *distance > NEARBY,
            Self::Level | Self::Fades { .. } => true,
            Self::Breaks => false,
        }
    }
}

/// What the slopes say of a side on which the value is level. Rounding alone leaves slopes on a level line too, but
/// they do not keep shrinking.
fn by_slopes(slopes: &[f64]) -> Side {
    /// A slope has faded once it is this share of the first. From there on it may be rounding.
    const FADED: f64 = 1e-3;
    /// It must take at least this many steps to do so.
    const LEAST_STEPS: usize = 6;
    let is_left = |slope: &f64| slope.abs() > FADED * slopes[0].abs();
    let (shrinking, rest) = slopes.split_at(slopes.iter().take_while(|slope| is_left(slope)).count());
    let fades = shrinking.len() >= LEAST_STEPS
        && shrinking.iter().all(|slope| *slope < 0.0)
        && !rest.is_empty()
        && !rest.iter().any(is_left);
    if fades { Side::Fades { is_steady: shrinking.is_sorted_by(|a, b| a < b) } } else { Side::Level }
}

impl Examination<'_> {
    /// Follows a direction of length 1 outwards, until the value rises.
    pub(super) fn follow(&mut self, direction: &[f64]) -> Side {
        let (mut fall, mut slopes): (Option<Fall>, _) = (None, vec![dot(&self.here.gradient, direction)]);
        let (mut distance, mut is_falling) = (2.0 * SAME_POINT, false);
        while distance < if is_falling { FURTHEST_FALL } else { FURTHEST } {
            let floor = fall.as_ref().map_or(self.here.value, |fall| fall.lowest.value);
            let is_first = slopes.len() == 1;
            let point = match self.at(distance, direction) {
                Some(point) if point.value <= floor + self.resolution() => point,
                None if is_first => return Side::Breaks,
                Some(point) if is_first && self.jumps(point.value, distance, direction) => {
                    return Side::Breaks;
                }
                _ => return fall.map_or(Side::Rises(distance), Side::Falls),
            };
            slopes.push(dot(&point.gradient, direction));
            if let Some(fall) = &mut fall {
                is_falling = floor - point.value > self.resolution();
                fall.lowest = point;
            } else if self.is_clearly_lower(&point) {
                let is_concave = self.is_concave_towards(&point);
                fall = Some(Fall { distance, lowest: point, is_concave, is_endless: false });
                is_falling = true;
            }
            distance *= GROWTH;
        }
        fall.map_or_else(|| by_slopes(&slopes), |fall| Side::Falls(Fall { is_endless: true, ..fall }))
    }

    /// Whether a rise to `value` within a very short `distance` is a jump.
    fn jumps(&mut self, value: f64, distance: f64, direction: &[f64]) -> bool {
        let rise = value - self.here.value;
        let is_large = self.descent > 0.0 && rise > LAST_SHARE * self.descent.max(self.here.value.abs());
        is_large
            && self
                .at(CLOSER * distance, direction)
                .is_some_and(|far| (0.0..2.0 * rise).contains(&(far.value - self.here.value)))
    }

    /// Whether the value falls for ever on one side, by less than rounding can show. `opposites` holds the opposite of
    /// each side's direction.
    pub(super) fn levels_off(&mut self, sides: &[Side; 2], opposites: [&[f64]; 2]) -> bool {
        let (mut sloping, uphill) = match sides {
            [Side::Fades { is_steady }, other] | [other, Side::Fades { is_steady }] => {
                return *is_steady || matches!(other, Side::Rises(distance) if *distance < GROWTH);
            }
            [Side::Level, Side::Rises(distance)] => (*distance, opposites[0]),
            [Side::Rises(distance), Side::Level] => (*distance, opposites[1]),
            _ => return false,
        };
        if dot(&self.here.gradient, uphill) != 0.0 {
            return false;
        }
        // Far out on a tail the slope rounds to zero, so it begins again with a tiny jump. At the edge of a bottom that
        // is truly flat it grows from zero, as that of relu(x)² does, or makes a large jump, as that of relu(x) does.
        let scale = self.descent.max(self.here.value.abs()).max(f64::MIN_POSITIVE.sqrt());
        let mut slope_at =
            |distance| self.at(distance, uphill).map_or(f64::INFINITY, |at| dot(&at.gradient, uphill).abs());
        let mut level = 0.0;
        for _ in 0..HALVINGS {
            let middle = 0.5 * (level + sloping);
            *(if slope_at(middle) == 0.0 { &mut level } else { &mut sloping }) = middle;
        }
        let first = slope_at(sloping);
        first < LOST_SLOPE * scale && slope_at(sloping + LOST_SLOPE) <= GROWTH * first
    }
}
