//! Which releases the picker models.

use crate::nccl::{InvalidVersion, Version};

/// The last release of each minor version whose picker was read.
const LAST_READ: [Version; 4] =
    [Version::new(2, 27, 7), Version::new(2, 28, 9), Version::new(2, 29, 7), NEWEST];

/// The newest release that is modelled.
pub const NEWEST: Version = Version::new(2, 30, 7);
pub(super) const FIRST: Version = Version::new(2, 27, 0);

/// Reads `2.29.3`, or `2.29` as the last release of that minor version.
///
/// ```
/// # use profsift_model::nccl::symmetric::release_named;
/// assert_eq!(release_named("2.29").unwrap().to_string(), "2.29.7");
/// assert_eq!(release_named("v2.29.3-1").unwrap().to_string(), "2.29.3");
/// ```
pub fn release_named(text: &str) -> Result<Version, InvalidVersion> {
    let text = text.trim().trim_start_matches('v').split(['-', '+']).next().unwrap_or_default();
    text.parse().or_else(|_| {
        let first: Version = format!("{text}.0").parse()?;
        Ok(last_read(first).unwrap_or(first))
    })
}

/// The release whose rules stand in for `version`, if that is newer than any that was read.
pub fn approximated_by(version: Version) -> Option<Version> {
    Some(last_read(version).unwrap_or(NEWEST)).filter(|read| *read < version)
}

fn last_read(version: Version) -> Option<Version> {
    LAST_READ.into_iter().find(|last| (last.major, last.minor) == (version.major, version.minor))
}
