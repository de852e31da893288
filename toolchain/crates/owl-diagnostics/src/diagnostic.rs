use crate::{Code, SourceMap, Span};

/// How a diagnostic bears on the verdict, from the gravest down.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Severity {
    /// The program is at fault.
    Error,
    /// No answer could be had: a budget ran out, a tool is missing, or a construct is not
    /// supported.
    Undecided,
    /// It does not stand in the way of an acceptance.
    Warning,
}

/// What a command concludes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Verdict {
    /// There is nothing graver than a warning.
    Accepted,
    /// The input is at fault.
    Rejected,
    /// There is no error, but something could not be decided.
    Undecided,
}

impl Verdict {
    /// That of the gravest diagnostic.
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
    /// Where it is.
    pub span: Span,
    /// What happens there.
    pub message: String,
}

/// An edit that an editor can offer: `text` replaces `span`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Fix {
    /// What the editor calls it.
    pub title: String,
    /// The text to replace. It is empty for an insertion.
    pub span: Span,
    /// What to put there.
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

/// One thing that the toolchain has to say about a place. [`crate::render`] writes it down.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Diagnostic {
    /// What kind of problem it is.
    pub code: Code,
    /// How it bears on the verdict.
    pub severity: Severity,
    /// One line, in the program's own names.
    pub message: String,
    /// What is underlined.
    pub span: Span,
    /// The corruption case in which it arose, as in "when `k` is corrupt".
    pub case: Option<String>,
    /// Related places, in the order in which to read them.
    pub steps: Vec<Step>,
    /// Further facts, each shown on a line of its own.
    pub notes: Vec<String>,
    /// What to do about it.
    pub help: Option<String>,
    /// An edit that does so.
    pub fix: Option<Fix>,
}

impl Diagnostic {
    /// One with no case, steps, notes, help or fix.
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

    /// One that rejects the program.
    pub fn error(code: Code, span: Span, message: impl Into<String>) -> Self {
        Self::new(Severity::Error, code, span, message)
    }

    /// One that leaves the verdict undecided.
    pub fn undecided(code: Code, span: Span, message: impl Into<String>) -> Self {
        Self::new(Severity::Undecided, code, span, message)
    }

    /// One that leaves the verdict alone.
    pub fn warning(code: Code, span: Span, message: impl Into<String>) -> Self {
        Self::new(Severity::Warning, code, span, message)
    }

    /// Adds a related place.
    pub fn with_step(mut self, span: Span, message: impl Into<String>) -> Self {
        self.steps.push(Step { span, message: message.into() });
        self
    }

    /// Adds a note.
    pub fn with_note(mut self, note: impl Into<String>) -> Self {
        self.notes.push(note.into());
        self
    }

    /// Sets the advice.
    pub fn with_help(mut self, help: impl Into<String>) -> Self {
        self.help = Some(help.into());
        self
    }
}
