//! Opens the model that a command is given.

use std::path::Path;

use anyhow::{Context, Result};
use mofn_core::Model;

/// The endings of the names that a model is saved under.
pub const FORMATS: &[&str] = &["json", "rules"];

/// The error for asking probabilities of the model at `path`, which has no statistics.
pub fn uncounted(path: &Path) -> anyhow::Error {
    let path = crate::output::shell_word(&path.to_string_lossy());
    anyhow::anyhow!(
        "{path} has no counts to give probabilities; add them with `mofn recount {path} DATA -o MODEL.json`"
    )
}

/// The saved model or the file of rules at `path`.
pub fn load(path: &Path) -> Result<Model> {
    mofn_io::read_model(path).with_context(|| format!("cannot use {} as a model", path.display()))
}
