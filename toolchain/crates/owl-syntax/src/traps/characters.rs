//! Characters that do not mean what they show.

use super::Finder;
use crate::Node;
use crate::ast::Quoted;
use crate::lexical::comments;

/// Some editors start a new line at one of these, but a line comment goes on.
fn seems_to_end_line(c: char) -> bool {
    matches!(c, '\u{b}' | '\u{c}' | '\u{85}' | '\u{2028}' | '\u{2029}')
}

/// One of these can show the code after a comment as if it were inside it, or the other way round.
fn reorders_text(c: char) -> bool {
    matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

/// The bytes that a string would stand for if it had C's escapes. `None` if a backslash starts none
/// of them.
fn unescaped(string: &str) -> Option<Vec<u8>> {
    let (mut bytes, mut rest) = (Vec::new(), string.bytes());
    while let Some(byte) = rest.next() {
        bytes.push(match byte {
            b'\\' => match rest.next()? {
                b'n' => b'\n',
                b'r' => b'\r',
                b't' => b'\t',
                b'0' => 0,
                b'\\' => b'\\',
                b'x' => {
                    (char::from(rest.next()?).to_digit(16)? * 16
                        + char::from(rest.next()?).to_digit(16)?) as u8
                }
                _ => return None,
            },
            _ => byte,
        });
    }
    Some(bytes)
}

impl Finder<'_> {
    pub(super) fn hidden_characters(&mut self, root: &Node) {
        let text = self.text;
        if !text.contains(|c| seems_to_end_line(c) || reorders_text(c)) {
            return;
        }
        let gaps = std::iter::once(0).chain(root.leaves().map(|leaf| leaf.end as usize));
        for comment in gaps.flat_map(|from| comments(text, from)) {
            let content = text[comment.range.clone()].trim_end();
            let is_hidden = |&(_, c): &(_, char)| {
                reorders_text(c) || seems_to_end_line(c) && content.starts_with("//")
            };
            let Some((at, found)) =
                content.char_indices().find(is_hidden).filter(|_| self.has_room())
            else {
                continue;
            };
            let (effect, title, replacement) = match reorders_text(found) {
                true => ("changes the order in which text is shown", "Delete it", ""),
                false => (
                    "looks like the end of the line, but the comment goes on",
                    "Replace it with a line end",
                    "\n",
                ),
            };
            let start = (comment.range.start + at) as u32;
            let fix = self.fix(title, &[(start, start + found.len_utf8() as u32, replacement)]);
            let message =
                format!("the character U+{:04X} in this comment {effect}", u32::from(found));
            self.report(fix.span, &message, fix, "replace it with a space");
        }
    }

    /// `"\n"` is two bytes.
    pub(super) fn escape(&mut self, string: Quoted) {
        let content = string.text(self.text).trim_matches('"');
        let Some(bytes) = content.contains('\\').then(|| unescaped(content)).flatten() else {
            return;
        };
        let hex: String = bytes.iter().map(|byte| format!("{byte:02x}")).collect();
        // The parentheses keep a word that follows at once from being read as more digits.
        let is_followed = self.text[string.end as usize..].starts_with(char::is_alphanumeric);
        let literal = if is_followed { format!("(0x{hex})") } else { format!("0x{hex}") };
        let fix =
            self.fix("Write the bytes in hexadecimal", &[(string.start, string.end, &literal)]);
        let message = "a string has no escapes: this backslash stands for itself";
        self.report(string.span(self.file), message, fix, "write each backslash as `++ 0x5c ++`");
    }
}
