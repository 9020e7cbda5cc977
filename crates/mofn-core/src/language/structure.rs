//! The declarations of cycles, hierarchies and sets.

use super::error::{Fault, Outcome};
use super::literal::{label_text, quoted};
use super::syntax::{Cursor, Text};
use super::tokens::Kind;
use crate::{Attribute, Node, Structure};

/// The most levels of a declared hierarchy.
const LEVELS: usize = 16;

impl Cursor<'_> {
    /// The structure that a type declares. That of a hierarchy or a set follows it, and the type
    /// then becomes `nominal`.
    pub(super) fn structure(&mut self, kind: &mut Text) -> Outcome<Option<Structure>> {
        let listed = self.kind() == &Kind::Sign("(");
        let structure = match kind.text.as_str() {
            "cyclic" => return Ok(Some(Structure::Cycle)),
            "timeline" => return Ok(Some(Structure::Timeline)),
            "list" => Structure::List,
            "hierarchy by prefix" => Structure::Prefixes,
            "hierarchy" if listed => Structure::Tree(self.nodes(1)?),
            "hierarchy" => {
                return Err(kind.fault("write `hierarchy by prefix`, or `hierarchy (north (Oslo, Bergen), south (Rome))`"));
            }
            "set" => {
                let marks = if listed { self.list(|c| c.text("a separator"))? } else { Vec::new() };
                match &marks[..] {
                    [Text { text, .. }] if text == " " => Structure::Set(text.clone()),
                    [Text { text, .. }] if !text.trim().is_empty() => {
                        Structure::Set(text.trim().into())
                    }
                    _ => {
                        return Err(kind.fault("give what stands between the items: `set (\"|\")`"));
                    }
                }
            }
            _ => return Ok(None),
        };
        kind.text = "nominal".to_owned();
        Ok(Some(structure))
    }

    fn nodes(&mut self, level: usize) -> Outcome<Vec<Node>> {
        if level > LEVELS {
            return Err(Fault::new(self.at(), format!("a hierarchy has at most {LEVELS} levels")));
        }
        self.list(|cursor| {
            let label = cursor.text("a label or a group")?.text;
            let is_group = cursor.kind() == &Kind::Sign("(");
            Ok(Node {
                label,
                members: if is_group { cursor.nodes(level + 1)? } else { Vec::new() },
            })
        })
    }
}

/// The type of a column that has a structure: its word, and the items of its list if it has one.
pub(super) fn declared(column: &Attribute) -> Option<(&'static str, Vec<String>)> {
    fn text(Node { label, members }: &Node) -> String {
        let members: Vec<String> = members.iter().map(text).collect();
        let label = label_text(label);
        if members.is_empty() { label.into() } else { format!("{label} ({})", members.join(", ")) }
    }
    let labels = column.domain.labels().unwrap_or_default().iter();
    Some(match column.reading.structure.as_ref()? {
        Structure::Cycle => ("cyclic", labels.map(|label| label_text(label).into()).collect()),
        Structure::Timeline => ("timeline", Vec::new()),
        Structure::Prefixes => ("hierarchy by prefix", Vec::new()),
        Structure::List => ("list", Vec::new()),
        Structure::Set(separator) => ("set", vec![quoted(separator)]),
        Structure::Tree(top) => {
            let outside = column.outside_tree().into_iter().map(|label| label_text(label).into());
            ("hierarchy", top.iter().map(text).chain(outside).collect())
        }
    })
}
