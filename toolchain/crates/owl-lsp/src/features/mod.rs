//! The requests about a document, one family to a file.

mod attack;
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

use lsp_server::{ErrorCode, ResponseError};
use owl_check::Options;
use owl_diagnostics::{Code, Diagnostic, FileId, SourceFile, Span};
use owl_json::to_value;
use owl_resolve::{Project, primitives};
use owl_syntax::Node;
use owl_syntax::primitives::Signature;
use serde_json::{Value, json};

use crate::progress::Progress;
use crate::protocol::{self, Answer, Params, refusal};
use crate::workspace::{Snapshot, Unit, file_in};

pub const COLOURS: &str = "textDocument/semanticTokens/full";
pub const ATTACK: &str = "owl/attack";
const HOVER: &str = "textDocument/hover";
const RENAME: &str = "textDocument/rename";
const CONTEXT: &str = "owl/context";
const TRIAL: &str = "owl/trial";
const REHEARSAL: &str = "owl/rehearsal";

/// What the server offers a client that has these capabilities.
pub fn capabilities(client: &Value) -> Value {
    const WHOLE_TEXT: u8 = 1;
    let prepares_renames = client["textDocument"]["rename"]["prepareSupport"] == true;
    let moved = [("**/*.{owl,owli}", "file"), ("**", "folder")];
    let moved = moved
        .map(|(glob, kind)| json!({"scheme": "file", "pattern": {"glob": glob, "matches": kind}}));
    json!({
        "textDocumentSync": {"openClose": true, "change": WHOLE_TEXT, "save": true},
        "hoverProvider": true,
        "definitionProvider": true,
        "referencesProvider": true,
        "renameProvider": match prepares_renames {
            true => json!({"prepareProvider": true}),
            false => json!(true),
        },
        "documentSymbolProvider": true,
        "documentFormattingProvider": true,
        "codeActionProvider": {"codeActionKinds": ["quickfix"]},
        "completionProvider": {"triggerCharacters": ["."]},
        "signatureHelpProvider": {"triggerCharacters": ["(", "[", ","]},
        "semanticTokensProvider": {"legend": colours::legend(), "full": true},
        "workspace": {"fileOperations": {"willRename": {"filters": moved}}},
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

pub fn answer(method: &str, snapshot: &Snapshot, params: &Params, progress: &Progress) -> Answer {
    if method == "workspace/willRenameFiles" {
        return Ok(rename::before_moves(&snapshot.workspace, &params.files));
    }
    let query = Query::new(snapshot, params);
    let answer = match method.strip_prefix("textDocument/").unwrap_or_default() {
        "definition" => query.map(navigation::definition),
        "references" => query.map(|query| {
            navigation::references(query, params.context["includeDeclaration"] != false)
        }),
        "prepareRename" => query.map(rename::prepare).transpose()?,
        "documentSymbol" => query.map(outline::outline),
        "completion" => query.map(completion::complete),
        "signatureHelp" => query.and_then(signature::help),
        "codeAction" => query.map(|query| edits::quick_fixes(query, params.range, progress)),
        "formatting" => query.map(edits::format).transpose()?,
        _ => {
            return Err(refusal(
                ErrorCode::MethodNotFound,
                format!("there is no method `{method}`"),
            ));
        }
    };
    Ok(answer.unwrap_or_default())
}

/// Whether the answer takes a check or a search, and so a thread of its own.
pub fn is_slow(method: &str) -> bool {
    [HOVER, CONTEXT, COLOURS, RENAME, TRIAL, REHEARSAL, ATTACK].contains(&method)
}

pub fn answer_slowly(
    method: &str,
    snapshot: &Snapshot,
    params: &Params,
    cancel: Arc<AtomicBool>,
) -> Answer {
    let options = Options { cancel, ..snapshot.options() };
    let query = Query::new(snapshot, params);
    let answer = match method {
        HOVER => query.and_then(|query| inspection::hover(query, options)),
        CONTEXT => query.and_then(|query| inspection::context(query, options)).map(to_value),
        RENAME => {
            query.map(|query| rename::rename(query, &params.new_name, &options)).transpose()?
        }
        TRIAL => trial::trial(snapshot, &params.declarations, options).map(to_value),
        REHEARSAL => trial::rehearsal(snapshot).map(to_value),
        ATTACK => Some(attack::search(snapshot, params.sessions, options.cancel)?),
        _ => query.and_then(|query| colours::tokens(query, options)),
    };
    Ok(answer.unwrap_or_default())
}

fn refused(message: impl Into<String>) -> ResponseError {
    refusal(ErrorCode::RequestFailed, message)
}

/// The refusal of an edit that this error stands in the way of.
fn mend_first(project: &Project, error: &Diagnostic) -> ResponseError {
    let kind = if error.code == Code::Syntax { "syntax error" } else { "error" };
    refused(format!("Mend the {kind} at {} first.", project.sources.place(error.span)))
}

fn primitive_signature(primitive: Signature) -> String {
    format!("{}({})", primitive.word, primitive.params.join(", "))
}

/// Source text on one line, cut short if it is long.
fn one_line(text: &str) -> String {
    const LONGEST: usize = 200;
    let words: Vec<_> = text[..text.floor_char_boundary(8 * LONGEST)].split_whitespace().collect();
    let line = words.join(" ");
    if line.len() <= LONGEST {
        line
    } else {
        format!("{}…", &line[..line.floor_char_boundary(LONGEST)])
    }
}
