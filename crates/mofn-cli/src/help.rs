//! The order of the sections of `--help`.

use clap::{Arg, Command};

/// From the options that most people need to those that few do. Those with no heading come first.
const SECTIONS: [&str; 7] =
    ["Form and size", "Rare classes", "What you know", "Columns", "File", "Search", "With --exact"];

/// `command` with its sections in that order, whichever groups of options they come from.
pub fn arranged(command: Command) -> Command {
    let section = |arg: &Arg| SECTIONS.iter().position(|&s| arg.get_help_heading() == Some(s));
    let placed =
        command.get_arguments().filter_map(|arg| Some((section(arg)?, arg.get_id().clone())));
    let mut placed = Vec::from_iter(placed);
    placed.sort_by_key(|&(section, _)| section);
    // An argument that is changed goes to the end, and a section is where its first argument is.
    placed.into_iter().fold(command, |command, (_, id)| command.mut_arg(id, |arg| arg))
}
