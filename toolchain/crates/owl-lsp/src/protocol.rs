//! Between the protocol's positions and byte offsets. Its columns count UTF-16 units.

use lsp_server::{ErrorCode, ResponseError};
use owl_diagnostics::{SourceFile, Span};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

pub use crate::uri::{path_of, uri_of};

pub type Answer = Result<Value, ResponseError>;

pub fn refusal(code: ErrorCode, message: impl Into<String>) -> ResponseError {
    ResponseError { code: code as i32, message: message.into(), data: None }
}

#[derive(Clone, Copy, Debug, Default, Deserialize, Serialize)]
pub struct Position {
    pub line: usize,
    pub character: usize,
}

#[derive(Clone, Copy, Debug, Default, Deserialize, Serialize)]
pub struct Range {
    pub start: Position,
    pub end: Position,
}

/// The fields that we read, of any message about a document.
#[derive(Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Params {
    pub text_document: DocumentParams,
    pub content_changes: Vec<DocumentParams>,
    pub position: Position,
    pub range: Range,
    pub new_name: String,
    pub declarations: String,
    pub sessions: Option<u32>,
    pub context: Value,
    pub files: Vec<FileRename>,
}

#[derive(Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct FileRename {
    pub old_uri: String,
    pub new_uri: String,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default)]
pub struct DocumentParams {
    pub uri: String,
    pub version: i64,
    pub text: String,
}

/// A position past the end of its line, or of the file, stands for that end.
pub fn offset(file: &SourceFile, position: Position) -> u32 {
    let line = file.line_range(position.line.min(file.line_count()));
    let mut units = 0;
    let before = file.text[line.clone()].chars().take_while(|c| {
        units += c.len_utf16();
        units <= position.character
    });
    (line.start + before.map(char::len_utf8).sum::<usize>()) as u32
}

pub fn position(file: &SourceFile, offset: u32) -> Position {
    let (line, before) = file.locate(offset);
    Position { line, character: before.encode_utf16().count() }
}

pub fn range(file: &SourceFile, span: Span) -> Range {
    Range { start: position(file, span.start), end: position(file, span.end) }
}

pub fn markdown(text: &str) -> Value {
    json!({"kind": "markdown", "value": text})
}
