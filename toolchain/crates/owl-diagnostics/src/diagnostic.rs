use crate::{Code, SourceMap, Span};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Severity {
    /// The program is at fault.
    Error,
    /// No answer could be had: a budget ran out, a tool is missing, or a construct is not
    /// supported.
    Undecided,
    Warning,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Verdict {
    Accepted,
    Rejected,
    Undecided,
}

impl Verdict {
    pub fn of(diagnostics: &[Diagnostic]) -> Self {
        match diagnostics.iter().map(|diagnostic| diagnostic.severity).min() {
            Some(Severity::Error) => Self::Rejected,
            Some(Severity::Undecided) => Self::Undecided,
            Some(Severity::Warning) | None => Self::Accepted,
        }
    }
}

/// A related place: one link in the chain of a leak, or an earlier declaration.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Step {
    pub span: Span,
    pub message: String,
}

/// An edit that an editor can offer: `text` replaces `span`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Fix {
    pub title: String,
    pub span: Span,
    pub text: String,
}

impl Fix {
    /// The text to write. Statements or arms that are inserted at the start of a line get lines of
    /// their own.
    pub fn laid_out(&self, sources: &SourceMap) -> String {
        let (_, before) = sources.file(self.span.file).locate(self.span.start);
        let (separator, line_break) = (format!(" {}", before.trim_start()), format!("\n{before}"));
        match self.text.strip_suffix(&separator).filter(|_| self.span.start == self.span.end) {
            Some(statement) if before.trim().is_empty() => format!("{statement}{line_break}"),
            Some(_) => self.text.replace(&separator, &line_break),
            None => self.text.clone(),
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Diagnostic {
    /// What kind of problem it is.
    pub code: Code,
    pub severity: Severity,
    pub message: String,
    pub span: Span,
    /// The corruption case in which it arose, as in "when `k` is corrupt".
    pub case: Option<String>,
    pub steps: Vec<Step>,
    pub notes: Vec<String>,
    pub help: Option<String>,
    pub fix: Option<Fix>,
}

impl Diagnostic {
    pub fn new(severity: Severity, code: Code, span: Span, message: impl Into<String>) -> Self {
        let message = message.into();
        Self {
            code,
            severity,
            message,
            span,
            case: None,
            steps: Vec::new(),
            notes: Vec::new(),
            help: None,
            fix: None,
        }
    }

    pub fn error(code: Code, span: Span, message: impl Into<String>) -> Self {
        Self::new(Severity::Error, code, span, message)
    }

    pub fn undecided(code: Code, span: Span, message: impl Into<String>) -> Self {
        Self::new(Severity::Undecided, code, span, message)
    }

    pub fn warning(code: Code, span: Span, message: impl Into<String>) -> Self {
        Self::new(Severity::Warning, code, span, message)
    }

    pub fn with_step(mut self, span: Span, message: impl Into<String>) -> Self {
        self.steps.push(Step { span, message: message.into() });
        self
    }

    pub fn with_note(mut self, note: impl Into<String>) -> Self {
        self.notes.push(note.into());
        self
    }

    pub fn with_help(mut self, help: impl Into<String>) -> Self {
        self.help = Some(help.into());
        self
    }
}
