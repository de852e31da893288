//! Where `Owl.toml` names members of the program, so that a rename can follow.

use std::ops::Range;

use owl_resolve::SymbolKind::{self, Def, Field, Function, Name, Struct, Table, Variant};
use owl_resolve::manifest::{Manifest, Text};

use super::recipes::public_key_spelled;
use super::syntax;

/// Whether this function of the little language has names for arguments.
fn takes_names(function: &str) -> bool {
    matches!(function, "get" | "dh") || public_key_spelled(function).is_some()
}

/// A word in `Owl.toml` that may name a member of the program.
pub struct Mention {
    /// In the value of its string or key.
    pub range: Range<usize>,
    /// What may stand there. A field or a variant is written without its module, and all else by
    /// its whole path.
    pub kinds: &'static [SymbolKind],
}

/// Each key and string that may name members, with the words in it that do.
pub fn mentions(manifest: &Manifest) -> Vec<(&Text, Vec<Mention>)> {
    let whole = |key: &Text, kinds| vec![Mention { range: 0..key.get_ref().len(), kinds }];
    let mut found =
        Vec::from_iter(manifest.host.keys().map(|key| (key, whole(key, &[Def, Function]))));
    found.extend(manifest.tables.keys().map(|key| (key, whole(key, &[Table]))));
    let entries = manifest.tables.values().flat_map(|rows| rows.get_ref()).flatten();
    found.extend(
        manifest
            .host
            .values()
            .chain(entries)
            .map(|value| (value, in_text(value.get_ref(), false, &[]))),
    );
    for scenario in &manifest.scenario {
        let mut variables = Vec::new();
        for step in &scenario.steps {
            found.push((step, in_text(step.get_ref(), true, &variables)));
            variables.extend(syntax::binding(step.get_ref()).0);
        }
    }
    found
}

fn in_text(text: &str, is_step: bool, variables: &[&str]) -> Vec<Mention> {
    let mut found = Vec::new();
    for word in syntax::words(text) {
        let (range, mut segments) = (word.range.clone(), text[word.range].split('.'));
        let first = segments.next().unwrap_or_default();
        match word.argument_of {
            None if is_step => {
                found.extend(word.is_call.then_some(Mention { range, kinds: &[Def] }))
            }
            Some(function) if takes_names(function) && !word.is_call => {
                found.push(Mention { range, kinds: &[Name] });
            }
            _ if variables.contains(&first) && !word.is_call => {
                let mut end = range.start + first.len();
                for segment in segments {
                    let start = end + ".".len();
                    end = start + segment.len();
                    found.push(Mention { range: start..end, kinds: &[Field, Variant] });
                }
            }
            _ => found.push(Mention { range, kinds: &[Struct, Variant] }),
        }
    }
    found
}
