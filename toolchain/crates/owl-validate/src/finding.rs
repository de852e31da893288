//! A verifier's complaint, and how it becomes a diagnostic that points at both the Rust and the
//! Owl.

use std::collections::BTreeMap;
use std::ops::Range;

use owl_diagnostics::{Code, Diagnostic, FileId, SourceFile, SourceMap, Span, Verdict};
use owl_json::{LineMap, LineMapEntry};

use crate::fault::{Fault, FaultKind};
use crate::files::{CODE, Files, LIBRARY, SPEC};

#[derive(Clone, Debug)]
pub struct Finding {
    pub kind: FaultKind,
    pub message: String,
    pub file: String,
    pub range: Range<usize>,
    /// Where the specification stood.
    pub in_spec: Option<Range<usize>>,
}

impl Finding {
    pub fn of(fault: Fault, file: &str) -> Self {
        let (range, in_spec) = (fault.at.byte_range(), fault.in_spec.map(|span| span.byte_range()));
        Self { kind: fault.kind, message: fault.message, file: file.into(), range, in_spec }
    }

    pub fn verdict(&self) -> Verdict {
        if self.kind == FaultKind::Undecided { Verdict::Undecided } else { Verdict::Rejected }
    }

    pub fn undecided(message: impl Into<String>) -> Self {
        Self { kind: FaultKind::Undecided, ..Self::form(LIBRARY, 0..0, message) }
    }

    pub fn form(file: &str, range: Range<usize>, message: impl Into<String>) -> Self {
        Self {
            kind: FaultKind::Form,
            message: message.into(),
            file: file.into(),
            range,
            in_spec: None,
        }
    }
}

pub struct Locator<'a> {
    files: &'a Files,
    pub sources: SourceMap,
    ids: BTreeMap<String, FileId>,
}

impl<'a> Locator<'a> {
    pub fn new(files: &'a Files) -> Self {
        Self { files, sources: SourceMap::default(), ids: BTreeMap::new() }
    }

    pub fn diagnostic(&mut self, finding: &Finding) -> Diagnostic {
        let span = self.span(&finding.file, finding.range.clone());
        let mut diagnostic = match finding.kind {
            FaultKind::Form => Diagnostic::error(Code::CrateForm, span, &finding.message),
            FaultKind::Mismatch => Diagnostic::error(Code::CrateMismatch, span, &finding.message),
            FaultKind::Undecided => {
                Diagnostic::undecided(Code::CrateUndecided, span, &finding.message)
            }
        };
        let in_spec = finding.in_spec.clone().map(|range| self.span(SPEC, range));
        if let Some(span) = in_spec {
            diagnostic = diagnostic.with_step(span, "the specification is here");
        }
        // An edit of the code shifts its lines, so the specification's line is the better guide.
        if let Some((file, line)) =
            in_spec.into_iter().chain([span]).find_map(|span| self.owl_line(span))
        {
            let shipped = format!("owl/{file}");
            let Some(text) = self.files.text(&shipped) else {
                return diagnostic.with_note(format!("compiled from {file}:{line}"));
            };
            let id = self.id(&shipped, &file, text);
            let range = self.sources.file(id).line_range(line.saturating_sub(1));
            let start = range.end - text[range.clone()].trim_start().len();
            diagnostic = diagnostic.with_step(
                Span { file: id, start: start as u32, end: range.end as u32 },
                "compiled from here",
            );
        }
        diagnostic
    }

    fn id(&mut self, path: &str, name: &str, text: &str) -> FileId {
        let add = || self.sources.add(SourceFile::new(name.into(), name.into(), text.into()));
        *self.ids.entry(path.into()).or_insert_with(add)
    }

    fn span(&mut self, path: &str, range: Range<usize>) -> Span {
        let text = self.files.text(path).unwrap_or_default();
        let [start, end] =
            [range.start, range.end].map(|offset| text.floor_char_boundary(offset) as u32);
        Span { file: self.id(path, path, text), start, end: end.max(start) }
    }

    /// The Owl line of the nearest mapped line at or above `span`.
    fn owl_line(&self, span: Span) -> Option<(String, usize)> {
        let place = self.sources.place(span);
        let map: LineMap = serde_json::from_str(self.files.text("owl-map.json")?).ok()?;
        let nearest = |entry: &LineMapEntry| {
            let lines = [(SPEC, &entry.spec), (CODE, &entry.rust)]
                .into_iter()
                .find(|(file, _)| *file == place.file)?
                .1;
            lines.iter().copied().filter(|line| *line <= place.line).max()
        };
        let (_, entry) = map
            .entries
            .iter()
            .filter_map(|entry| Some((nearest(entry)?, entry)))
            .max_by_key(|it| it.0)?;
        Some((entry.file.clone(), entry.line))
    }
}
