//! Between the protocol's URIs and positions, and paths and byte offsets. Its columns count UTF-16 units.

use std::path::{Path, PathBuf};

use lsp_server::{ErrorCode, ResponseError};
use owl_diagnostics::{SourceFile, Span};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

const NOT_IN_PATHS: &AsciiSet = &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_').remove(b'~');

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
    pub context: Value,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default)]
pub struct DocumentParams {
    pub uri: String,
    pub version: i64,
    pub text: String,
}

/// A document that was never saved has another scheme, and gets a path that is on no disk.
pub fn path_of(uri: &str) -> PathBuf {
    match uri.strip_prefix("file://") {
        Some(path) => percent_decode_str(path).decode_utf8_lossy().as_ref().into(),
        None => Path::new("/unsaved").join(utf8_percent_encode(uri, NON_ALPHANUMERIC).to_string()),
    }
}

pub fn uri_of(path: &Path) -> String {
    format!("file://{}", utf8_percent_encode(&path.to_string_lossy(), NOT_IN_PATHS))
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
