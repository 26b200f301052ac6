//! Where an export may be written.

use std::path::Path;

use anyhow::{Result, bail};
use taffrail_home::{Home, files::real_path};

/// An export must not replace a file of Taffrail's own.
pub(crate) fn check_output(home: &Home, output: &Path) -> Result<()> {
    if !output.is_absolute() || real_path(output).starts_with(real_path(home.root())) {
        bail!("{} must be an absolute path outside Taffrail's own folder", output.display());
    }
    Ok(())
}
