//! How the program ends: 0 on success, 1 on bad data, 2 on bad usage.

use std::fmt::Display;
use std::io;
use std::process::ExitCode;

use crate::output;

/// A mistake on the command line that its parser cannot see.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
struct Usage(String);

/// An error that ends the program with the code for bad usage.
pub fn usage(problem: impl Display) -> anyhow::Error {
    Usage(problem.to_string()).into()
}

/// Prints the error, if there is one, and gives the exit code.
pub fn report(result: anyhow::Result<()>) -> ExitCode {
    let Err(error) = result else { return ExitCode::SUCCESS };
    // Whoever read the output has seen all that they want, as `head` does.
    if error.downcast_ref::<io::Error>().is_some_and(|e| e.kind() == io::ErrorKind::BrokenPipe) {
        return ExitCode::SUCCESS;
    }
    output::tell(format_args!("error: {error:#}"));
    let fault = error.downcast_ref::<mofn_io::Error>().map(mofn_io::Error::fault);
    let misused = error.is::<Usage>() || matches!(fault, Some(mofn_io::Fault::Options(_)));
    ExitCode::from(if misused { 2 } else { 1 })
}
