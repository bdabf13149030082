//! Why a file was not read or saved.

use std::fmt::Display;
use std::io::{self, ErrorKind};

/// Why a call failed.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// A file could not be read. `name` is quoted, or is "the file".
    #[error("Cannot read {name}: {cause}")]
    Unreadable {
        /// What the message calls the file.
        name: String,
        /// What is wrong with it.
        cause: String,
    },
    /// A file does not follow its format. [`ImageFile`](crate::ImageFile) reports this as [`Error::Unreadable`].
    #[error("it is incomplete or damaged")]
    Damaged,
    /// The request cannot be met. The text says why.
    #[error("{0}")]
    Refused(String),
    /// An image or an option is not allowed.
    #[error(transparent)]
    Imaging(#[from] descent_lab_imaging::Error),
    /// The system could not read or write.
    #[error(transparent)]
    Io(io::Error),
}

/// The result of a call that can fail.
pub type Result<T> = std::result::Result<T, Error>;

impl Error {
    /// An [`Error::Refused`].
    pub fn refused(reason: impl Display) -> Self {
        Self::Refused(reason.to_string())
    }

    /// An error that reads "`key` is `value`, but must be `allowed`".
    pub fn invalid(key: impl Display, value: impl Display, allowed: impl Display) -> Self {
        descent_lab_imaging::Error::invalid(key, value, allowed).into()
    }
}

impl From<io::Error> for Error {
    /// Decompressors report bad data as errors of input, and so does a read past the end.
    fn from(error: io::Error) -> Self {
        match error.kind() {
            ErrorKind::UnexpectedEof | ErrorKind::InvalidData | ErrorKind::InvalidInput => Self::Damaged,
            _ => Self::Io(error),
        }
    }
}

/// Takes a decoder's own error, or a part that is missing, to mean that the file is damaged.
pub(crate) trait OrDamaged<T> {
    fn or_damaged(self) -> Result<T>;
}

impl<T> OrDamaged<T> for Option<T> {
    fn or_damaged(self) -> Result<T> {
        self.ok_or(Error::Damaged)
    }
}

impl<T, E> OrDamaged<T> for std::result::Result<T, E> {
    fn or_damaged(self) -> Result<T> {
        self.or(Err(Error::Damaged))
    }
}
