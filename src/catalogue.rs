//! The problems and rules that come with the crate.

use crate::race::Catalogue;
use crate::{crf, optim, registration, surface};

/// Every built-in problem and rule. Push your own onto its lists to race them too.
pub fn catalogue() -> Catalogue {
    Catalogue { problems: vec![registration::KIND, crf::KIND, surface::KIND], rules: optim::KINDS.to_vec() }
}
