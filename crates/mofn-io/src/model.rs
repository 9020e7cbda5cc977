//! A model's two kinds of file: JSON, and rules as text.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use mofn_core::language::SyntaxError;
use mofn_core::{Declarations, Model};

/// The largest model file. One with a million labels takes a tenth of it.
const BYTES: u64 = 1 << 28;

/// Why a file is not a model.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum ModelError {
    /// It cannot be read.
    #[error(transparent)]
    Io(#[from] io::Error),
    /// It is too large.
    #[error("it is larger than a model may be, which is {} MB", BYTES >> 20)]
    Large,
    /// It is not Unicode text.
    #[error("it is not UTF-8 text")]
    Encoding,
    /// It is JSON, but not a sound model.
    #[error(transparent)]
    Json(#[from] mofn_core::Error),
    /// It is not JSON, and not sound rules.
    #[error(transparent)]
    Rules(#[from] SyntaxError),
}

/// Reads a saved model or a file of rules, whatever its name. `-` is standard input.
pub fn read_model(path: &Path) -> Result<Model, ModelError> {
    match read_text(path)? {
        text if text.trim_start().starts_with('{') => Ok(Model::from_json(&text)?),
        text => Ok(Model::from_rules(&text)?),
    }
}

/// Reads a file of declarations.
pub fn read_declarations(path: &Path) -> Result<Declarations, ModelError> {
    Ok(Declarations::from_text(&read_text(path)?)?)
}

fn read_text(path: &Path) -> Result<String, ModelError> {
    let file: Box<dyn Read> =
        if path == Path::new("-") { Box::new(io::stdin()) } else { Box::new(File::open(path)?) };
    let mut bytes = Vec::new();
    if file.take(BYTES + 1).read_to_end(&mut bytes)? as u64 > BYTES {
        return Err(ModelError::Large);
    }
    // This follows a byte-order mark, since redirection in PowerShell writes UTF-16.
    let (text, _, malformed) = encoding_rs::UTF_8.decode(&bytes);
    if malformed { Err(ModelError::Encoding) } else { Ok(text.into_owned()) }
}

/// What to save at `path`: the rules as text if its name ends in `.rules`, and otherwise JSON.
pub fn model_text(model: &Model, path: &Path) -> String {
    let as_rules = path.extension().is_some_and(|end| end.eq_ignore_ascii_case("rules"));
    if as_rules { model.to_string() } else { model.to_json() }
}
