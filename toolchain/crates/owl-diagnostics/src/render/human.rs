use std::ops::Range;

use annotate_snippets::{Annotation, AnnotationKind, Group, Level, Origin, Renderer, Snippet};

use crate::{Diagnostic, Severity, SourceMap, Span};

/// How much of a very long line is shown on either side of a mark.
const CONTEXT_BYTES: usize = 200;

/// The text for a terminal, without a final line end.
pub fn human(diagnostic: &Diagnostic, sources: &SourceMap, colour: bool) -> String {
    let level = match diagnostic.severity {
        Severity::Error => Level::ERROR,
        Severity::Undecided => Level::WARNING.with_name("undecided"),
        Severity::Warning => Level::WARNING,
    };
    let title =
        Group::with_title(level.primary_title(&diagnostic.message).id(diagnostic.code.name()));
    let mut groups = vec![show(title, diagnostic.span, diagnostic.case.as_deref(), sources)];
    for step in &diagnostic.steps {
        groups.push(show(
            Group::with_title(Level::NOTE.primary_title(&step.message)),
            step.span,
            None,
            sources,
        ));
    }
    let notes = diagnostic.notes.iter().map(|note| Level::NOTE.message(printable(note)));
    let help = diagnostic.help.as_ref().or(diagnostic.fix.as_ref().map(|fix| &fix.title));
    let footer = notes.chain(help.map(|help| Level::HELP.message(printable(help))));
    let last = groups.pop().map(|last| last.elements(footer));
    groups.extend(last);
    if colour { Renderer::styled() } else { Renderer::plain() }.render(&groups)
}

/// The library passes a footer's control characters on to the terminal.
fn printable(text: &str) -> String {
    text.replace(|c: char| c.is_control() && c != '\n', "\u{fffd}")
}

/// Adds the first line of `span`, underlined.
fn show<'a>(
    group: Group<'a>,
    span: Span,
    label: Option<&'a str>,
    sources: &'a SourceMap,
) -> Group<'a> {
    let (file, place) = (sources.file(span.file), sources.place(span));
    let line = file.line_range(place.line - 1);
    let clamp = |offset: usize| file.text.floor_char_boundary(offset.clamp(line.start, line.end));
    let start = clamp(span.start as usize);
    if file.text.is_empty() || start - line.start > 100 * CONTEXT_BYTES {
        let origin = Origin::path(&file.name).line(place.line).char_column(place.column);
        return group.element(origin).elements(label.map(|label| Level::NOTE.message(label)));
    }
    let end = clamp((span.end as usize).clamp(start, start + CONTEXT_BYTES));
    let marked: Range<usize> = start - line.start..end - line.start;
    let annotation: Annotation = AnnotationKind::Primary.span(marked).label(label);
    let shown = &file.text[line.start..clamp(end + CONTEXT_BYTES)];
    group.element(
        Snippet::source(shown).line_start(place.line).path(&file.name).annotation(annotation),
    )
}
