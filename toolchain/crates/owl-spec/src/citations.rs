//! The Owl text behind a step, as a comment. A user's text stays text: it is in `//` comments, and
//! a character that could end a line, hide or turn the text is shown by its number.

use owl_diagnostics::{FileId, Span};

use crate::Printer;
use crate::phrase::MARGIN;

/// Of a longer line, only this many bytes from the step on are quoted.
const LONGEST_LINE: usize = 400;
const MOST_LINES_OF_A_STEP: usize = 12;
const CONTINUED: &str = "//    ";

/// Where the latest comment started in the source.
pub type Cited = Option<(FileId, usize)>;

fn visible(word: &str) -> String {
    let shown = |c: char| {
        // After a letter, since `escape_debug` would escape an accent that comes first.
        let is_printable = format!("a{c}").escape_debug().count() == 2 || "\\'\"".contains(c);
        if is_printable { c.to_string() } else { c.escape_unicode().to_string() }
    };
    word.chars().map(shown).collect()
}

impl Printer<'_> {
    /// Quotes the line that `span` starts on, and those that an open `(` leads on to. Later lines
    /// of the listing come from `span`.
    pub fn cite(&mut self, span: Span) {
        let mut open = 0;
        self.quote(span, MOST_LINES_OF_A_STEP, |line| {
            open += line.matches('(').count() as isize - line.matches(')').count() as isize;
            open > 0
        });
    }

    /// Quotes every line of `span`.
    pub fn cite_whole(&mut self, span: Span) {
        self.quote(span, usize::MAX, |_| true);
    }

    fn quote(&mut self, span: Span, most: usize, mut goes_on: impl FnMut(&str) -> bool) {
        self.out.origin = Some(span);
        let file = self.sources.file(span.file);
        let first = file.line_of(span.start);
        for line in (first..=file.line_of(span.end)).take(most) {
            let (whole, mut mark) = (file.line_range(line), "");
            let mut range = whole.clone();
            if whole.len() > LONGEST_LINE {
                range.start = (span.start as usize).clamp(whole.start, whole.end);
                range.end =
                    file.text.floor_char_boundary(whole.end.min(range.start + LONGEST_LINE));
                mark = if range.end < whole.end { "…" } else { "" };
            }
            let start = Some((span.file, range.start));
            if line == first && std::mem::replace(&mut self.cited, start) == start {
                return;
            }
            let text = &file.text[range];
            let lead = match line == first {
                true => format!("// {}:{} ", visible(&file.name), line + 1),
                false => CONTINUED.into(),
            };
            self.comment(lead, &format!("{text}{mark}"));
            if !goes_on(text) {
                return;
            }
        }
    }

    fn comment(&mut self, mut line: String, text: &str) {
        for (at, word) in text.split_ascii_whitespace().map(visible).enumerate() {
            if at > 0 && self.out.indent() + line.len() + 1 + word.len() > MARGIN {
                self.out.line(std::mem::replace(&mut line, CONTINUED.into()));
            }
            line = format!("{line} {word}");
        }
        self.out.line(line.trim_end());
    }
}

#[cfg(test)]
mod tests {
    use super::visible;

    #[test]
    fn only_what_a_reader_can_see_is_left_as_it_is() {
        assert_eq!(visible(r#"k'/\"é∀e\u{301}"*/"#), r#"k'/\"é∀e\u{301}"*/"#);
        assert_eq!(visible("e\u{301}"), "e\u{301}");
        for hidden in
            "\n\r\0\u{b}\u{1b}\u{85}\u{61c}\u{200b}\u{200f}\u{2028}\u{202e}\u{2066}".chars()
        {
            assert_eq!(visible(&hidden.to_string()), hidden.escape_unicode().to_string());
        }
    }
}
