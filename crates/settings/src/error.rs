//! The one error type.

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
    /// A declared setting was refused, so the reason can also be given in the words of the page.
    #[error("{}", .0.message)]
    Setting(Box<SettingError>),
}

/// Why a declared setting was refused.
#[derive(Clone, Debug, PartialEq)]
pub struct SettingError {
    /// Where the setting stands, such as `optimizers[1].stepSize`.
    pub path: String,
    /// Its name on the page.
    pub label: &'static str,
    /// The reason for a programmer, with the keys of the config.
    pub message: String,
    /// The reason for a reader of the page, with its labels.
    pub plain_message: String,
}

impl Error {
    /// An [`Error::Invalid`], which reads "`key` is `value`, but must be `allowed`".
    #[cold]
    pub fn invalid(key: impl Display, value: impl Display, allowed: impl Display) -> Self {
        Self::Invalid { key: key.to_string(), value: value.to_string(), allowed: allowed.to_string() }
    }

    /// An [`Error::Refused`].
    #[cold]
    pub fn refused(reason: impl Display) -> Self {
        Self::Refused(reason.to_string())
    }
}

/// The result of a call that can be refused.
pub type Result<T> = std::result::Result<T, Error>;
