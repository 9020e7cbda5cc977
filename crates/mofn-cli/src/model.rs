//! Opens the model that a command is given.

use std::path::Path;

use anyhow::{Context, Result};
use mofn_core::Model;

/// The endings of the names that a model is saved under.
pub const FORMATS: &[&str] = &["json", "rules"];

/// The saved model or the file of rules at `path`.
pub fn load(path: &Path) -> Result<Model> {
    mofn_io::read_model(path).with_context(|| format!("cannot use {} as a model", path.display()))
}
