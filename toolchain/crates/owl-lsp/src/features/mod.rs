//! The requests about a document, one family to a file.

mod colours;
mod completion;
mod edits;
mod inspection;
mod navigation;
mod outline;
mod rename;
mod signature;
mod trial;

use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use lsp_server::ErrorCode;
use owl_check::Options;
use owl_diagnostics::{FileId, SourceFile, Span};
use owl_resolve::{BUILTINS, OPERATIONS, Primitive, Project};
use owl_syntax::Node;
use serde_json::{Value, json};

use crate::progress::Progress;
use crate::protocol::{self, Answer, Params, refusal};
use crate::workspace::{Snapshot, Unit, file_in};

pub const COLOURS: &str = "textDocument/semanticTokens/full";
const HOVER: &str = "textDocument/hover";
const CONTEXT: &str = "owl/context";
const TRIAL: &str = "owl/trial";
const REHEARSAL: &str = "owl/rehearsal";

pub fn capabilities() -> Value {
    const WHOLE_TEXT: u8 = 1;
    json!({
        "textDocumentSync": {"openClose": true, "change": WHOLE_TEXT, "save": true},
        "hoverProvider": true,
        "definitionProvider": true,
        "referencesProvider": true,
        "renameProvider": true,
        "documentSymbolProvider": true,
        "documentFormattingProvider": true,
        "codeActionProvider": {"codeActionKinds": ["quickfix"]},
        "completionProvider": {"triggerCharacters": ["."]},
        "signatureHelpProvider": {"triggerCharacters": ["(", "[", ","]},
        "semanticTokensProvider": {"legend": colours::legend(), "full": true},
    })
}

/// The place that a request asks about.
#[derive(Clone, Copy)]
pub struct Query<'a> {
    snapshot: &'a Snapshot,
    /// Where `unit` is in the snapshot.
    position: usize,
    unit: &'a Unit,
    project: &'a Project,
    file: FileId,
    source: &'a SourceFile,
    tree: &'a Node,
    offset: u32,
}

impl<'a> Query<'a> {
    pub fn new(snapshot: &'a Snapshot, params: &Params) -> Option<Self> {
        let path = protocol::path_of(&params.text_document.uri);
        snapshot.units.iter().enumerate().find_map(|(position, unit)| {
            let project = &unit.project;
            let file = file_in(project, &path)?;
            let (source, tree) = (project.sources.file(file), project.tree(file)?);
            let offset = protocol::offset(source, params.position);
            Some(Self { snapshot, position, unit, project, file, source, tree, offset })
        })
    }

    fn touches(&self, span: Span) -> bool {
        span.file == self.file && (span.start..=span.end).contains(&self.offset)
    }

    fn range(&self, node: &Node) -> protocol::Range {
        protocol::range(self.source, node.span(self.file))
    }
}

pub fn answer(method: &str, query: Option<Query>, params: &Params, progress: &Progress) -> Answer {
    let answer = match method.strip_prefix("textDocument/").unwrap_or_default() {
        "definition" => query.map(navigation::definition),
        "references" => query.map(|query| navigation::references(query, params.context["includeDeclaration"] != false)),
        "rename" => query.map(|query| rename::rename(query, &params.new_name)).transpose()?,
        "documentSymbol" => query.map(outline::outline),
        "completion" => query.map(completion::complete),
        "signatureHelp" => query.and_then(signature::help),
        "codeAction" => query.map(|query| edits::quick_fixes(query, params.range, progress)),
        "formatting" => query.and_then(edits::format),
        _ => return Err(refusal(ErrorCode::MethodNotFound, format!("there is no method `{method}`"))),
    };
    Ok(answer.unwrap_or_default())
}

pub fn needs_checker(method: &str) -> bool {
    [HOVER, CONTEXT, COLOURS, TRIAL, REHEARSAL].contains(&method)
}

pub fn answer_with_checker(
    method: &str,
    snapshot: &Snapshot,
    params: &Params,
    cancel: Arc<AtomicBool>,
) -> Option<Value> {
    let options = Options { cancel, ..snapshot.options() };
    let query = Query::new(snapshot, params);
    match method {
        HOVER => inspection::hover(query?, options),
        CONTEXT => inspection::context(query?, options),
        TRIAL => trial::trial(snapshot, &params.declarations, options),
        REHEARSAL => trial::rehearsal(snapshot),
        _ => colours::tokens(query?, options),
    }
}

fn primitives() -> impl Iterator<Item = &'static Primitive> {
    BUILTINS.iter().map(|(primitive, _)| primitive).chain(OPERATIONS)
}

fn primitive_signature(primitive: &Primitive) -> String {
    format!("{}({})", primitive.word, primitive.params.join(", "))
}

/// Source text on one line, cut short if it is long.
fn one_line(text: &str) -> String {
    const LONGEST: usize = 200;
    let words: Vec<_> = text[..text.floor_char_boundary(8 * LONGEST)].split_whitespace().collect();
    let line = words.join(" ");
    if line.len() <= LONGEST { line } else { format!("{}…", &line[..line.floor_char_boundary(LONGEST)]) }
}
