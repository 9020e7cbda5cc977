//! Telling the user what was read.

use mofn_core::{Examples, Message};

use super::infer::Unused;
use crate::block::Field;
use crate::error::{counted, hinted, list, quote};

/// One line on `examples`, which came from `rows` rows of which some were `unlabelled`.
pub(super) fn line(examples: &Examples, rows: usize, unlabelled: usize) -> String {
    let attributes = examples.table().attributes();
    let of_kind = |kind: &str| {
        let count = attributes.iter().filter(|attribute| attribute.domain.kind() == kind).count();
        (count > 0).then(|| format!("{count} {kind}"))
    };
    let kinds: Vec<String> =
        ["numeric", "date", "time", "ordinal", "nominal"].into_iter().filter_map(of_kind).collect();
    let mut line = format!(
        "read {} and {}",
        counted(examples.len(), "row"),
        counted(attributes.len(), "column")
    );
    if !kinds.is_empty() {
        line += &format!(" ({})", kinds.join(", "));
    }
    let (target, classes) = (quote(&examples.target().name), examples.target().classes.len());
    line += &format!(
        "; the target {target} has {classes} {}",
        if classes == 1 { "class" } else { "classes" }
    );
    for (skipped, why) in
        [(unlabelled, "no label"), (rows - unlabelled - examples.len(), "a weight of 0")]
    {
        if skipped > 0 {
            line += &format!("; skipped {} with {why}", counted(skipped, "row"));
        }
    }
    line
}

/// A note for each reason that columns were left out. Bare delimiters at the edge get none.
pub(super) fn left_out(columns: &[(Unused, &Field)]) -> impl Iterator<Item = Message> {
    let reasons = [
        (Unused::Identifier, "identifiers or free text ({nominal} keeps a column)"),
        (Unused::RowNumber, "identifiers or row numbers ({numeric} keeps a column)"),
        (
            Unused::Compound,
            "several numbers in a cell, like 120/80 or 28:51 (give each number a column of its own to keep them)",
        ),
        (Unused::Nested, "lists, records or bytes"),
        (Unused::Constant, "constant"),
        (Unused::Empty, "empty"),
    ];
    reasons.into_iter().filter_map(|(reason, words)| {
        let told = columns
            .iter()
            .filter(|(why, field)| *why == reason && !(field.unnamed && reason == Unused::Empty));
        let names: Vec<&str> = told.map(|(_, field)| field.name.as_str()).collect();
        (!names.is_empty())
            .then(|| Message::from("left out as ") + hinted(words) + ": " + list(&names))
    })
}
