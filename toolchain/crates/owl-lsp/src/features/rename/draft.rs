//! An edit of several files while it is put together.

use std::collections::BTreeMap;
use std::ops::Range;
use std::path::{Path, PathBuf};

use owl_diagnostics::{SourceFile, Span};
use owl_resolve::Project;
use serde_json::{Value, json};
use toml_writer::{ToTomlKey, ToTomlValue, TomlKeyBuilder, TomlStringBuilder};

use crate::protocol;
use crate::workspace::Workspace;

/// What replaces the bytes from each start to its end.
type Replacements = BTreeMap<(u32, u32), String>;

#[derive(Default)]
pub struct Draft<'a> {
    edited: BTreeMap<&'a Path, (&'a SourceFile, Replacements)>,
    created: BTreeMap<PathBuf, String>,
}

impl<'a> Draft<'a> {
    /// Where two projects share a place, the first decides.
    pub fn replace(&mut self, project: &'a Project, span: Span, text: String) {
        let file = project.sources.file(span.file);
        let (_, replacements) =
            self.edited.entry(&file.path).or_insert((file, Replacements::new()));
        replacements.entry((span.start, span.end)).or_insert(text);
    }

    /// Gives a key or a string of `Owl.toml` another value, in the same quotes if they can hold it.
    pub fn set(&mut self, project: &'a Project, place: Range<usize>, old: &str, new: &str) {
        let span = project.manifest.span(place);
        let written = project.sources.text(span);
        let (key, string) = (TomlKeyBuilder::new(new), TomlStringBuilder::new(new));
        let in_same_style = match written {
            _ if written == old => key.as_unquoted().map(|key| key.to_toml_key()),
            _ if written.starts_with('\'') => string.as_literal().map(|text| text.to_toml_value()),
            _ => None,
        };
        let text = in_same_style.unwrap_or_else(|| string.as_basic().to_toml_value());
        self.replace(project, span, text);
    }

    pub fn create(&mut self, path: PathBuf, text: String) {
        self.created.insert(path, text);
    }

    /// The text that a file will have.
    pub fn text(&self, file: &SourceFile) -> String {
        let mut text = file.text.clone();
        for (&(start, end), new) in
            self.edited.get(&*file.path).into_iter().flat_map(|(_, all)| all).rev()
        {
            text.replace_range(start as usize..end as usize, new);
        }
        text
    }

    pub fn applied_to(&self, workspace: &Workspace) -> Workspace {
        let mut after = workspace.clone();
        after
            .texts
            .0
            .extend(self.edited.values().map(|(file, _)| (file.path.clone(), self.text(file))));
        after
    }

    /// As a `WorkspaceEdit`, in its simpler form unless a file is to be created.
    pub fn finish(self, workspace: &Workspace) -> Value {
        let edits = self.edited.values().map(|(file, replacements)| {
            let edit = |(&(start, end), text): (&(u32, u32), &String)| {
                let [start, end] = [start, end].map(|offset| protocol::position(file, offset));
                json!({"range": protocol::Range { start, end }, "newText": text})
            };
            (workspace.uri(&file.path), replacements.iter().map(edit).collect::<Value>())
        });
        if self.created.is_empty() || !workspace.client_creates_files {
            return json!({"changes": edits.collect::<Value>()});
        }
        let change =
            |(uri, edits)| json!({"textDocument": {"uri": uri, "version": null}, "edits": edits});
        let mut changes = Vec::from_iter(edits.map(change));
        for (path, text) in &self.created {
            changes.push(json!({"kind": "create", "uri": workspace.uri(path)}));
            changes.push(change((
                workspace.uri(path),
                json!([{"range": protocol::Range::default(), "newText": text}]),
            )));
        }
        json!({"documentChanges": changes})
    }
}
