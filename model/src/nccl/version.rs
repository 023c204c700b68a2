use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

/// A release of NCCL or RCCL, such as 2.20.5.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[allow(missing_docs)]
#[non_exhaustive]
pub struct Version {
    pub major: u16,
    pub minor: u16,
    pub patch: u16,
}

/// Text that is not three numbers with dots between them.
#[derive(Debug, thiserror::Error)]
#[error("expected a version such as 2.27.5")]
#[non_exhaustive]
pub struct InvalidVersion;

impl Version {
    /// The release `major.minor.patch`.
    pub const fn new(major: u16, minor: u16, patch: u16) -> Self {
        Self { major, minor, patch }
    }
}

impl FromStr for Version {
    type Err = InvalidVersion;

    fn from_str(text: &str) -> Result<Self, InvalidVersion> {
        let mut parts = text.splitn(3, '.');
        let mut number = || parts.next().and_then(|part| part.parse().ok()).ok_or(InvalidVersion);
        Ok(Self::new(number()?, number()?, number()?))
    }
}

impl fmt::Display for Version {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}.{}.{}", self.major, self.minor, self.patch)
    }
}
