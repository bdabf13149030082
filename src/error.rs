//! The crate's one error type.

use std::fmt::Display;

/// Why a call was refused.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum Error {
    /// A setting or an input has a value that is not allowed.
    #[error("{key} is {value}, but must be {allowed}")]
    Invalid {
        /// Where the value stands, such as `optimizers[1].stepSize`.
        key: String,
        /// The value, as text.
        value: String,
        /// What may stand there.
        allowed: String,
    },
    /// Each value is allowed, but the request as a whole cannot be met. The text says why.
    #[error("{0}")]
    Refused(String),
}

impl Error {
    /// An [`Error::Invalid`], which reads "`key` is `value`, but must be `allowed`".
    pub fn invalid(key: impl Display, value: impl Display, allowed: impl Display) -> Self {
        Self::Invalid { key: key.to_string(), value: value.to_string(), allowed: allowed.to_string() }
    }

    /// An [`Error::Refused`].
    pub fn refused(reason: impl Display) -> Self {
        Self::Refused(reason.to_string())
    }
}

/// The result of a call that can be refused.
pub type Result<T> = std::result::Result<T, Error>;
