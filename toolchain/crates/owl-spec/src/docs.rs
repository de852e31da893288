//! Owl comments as Rust documentation. A user's words stay words: no code block, link or markup
//! survives but `code spans`.

use owl_resolve::ir::MemberId;

use crate::Printer;
use crate::phrase::MARGIN;

/// One line of Markdown that shows `text`.
pub fn escaped(text: &str) -> String {
    // Rust refuses a comment that changes the direction of text.
    let is_shown = |c: char| {
        let is_mark = matches!(c, '\u{61c}' | '\u{200e}' | '\u{200f}');
        !(c.is_control()
            || is_mark
            || matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}'))
    };
    let text =
        text.split(|c: char| c.is_whitespace() || !is_shown(c)).filter(|word| !word.is_empty());
    let text = text.collect::<Vec<_>>().join(" ");
    let has_spans = text.matches('`').count() % 2 == 0 && !text.contains("``");
    let first_word = text.find(|c: char| !c.is_ascii_digit());
    let (mut line, mut in_span) = (String::new(), false);
    for (at, c) in text.char_indices() {
        if c == '`' && has_spans {
            in_span = !in_span;
        } else if !in_span
            && ("\\`*[]<>#~|&".contains(c) || (Some(at) == first_word && "-+=.):_".contains(c)))
        {
            line.push('\\');
        }
        line.push(c);
    }
    line
}

/// A paragraph as comment lines that start with `mark`. One ends only before a letter, where no
/// markup can start.
pub fn wrapped(mark: &str, text: &str, indent: usize) -> String {
    let (mut lines, mut line) = (String::new(), String::from(mark));
    let mut words = text.split(' ').peekable();
    while let Some(word) = words.next() {
        let mut piece = word.to_owned();
        while let Some(next) = words.next_if(|next| !next.starts_with(char::is_alphabetic)) {
            piece.extend([" ", next]);
        }
        if line != mark && indent + line.len() + 1 + piece.len() > MARGIN {
            lines += &(std::mem::replace(&mut line, mark.into()) + "\n");
        }
        line = format!("{line} {piece}");
    }
    lines + &line
}

impl Printer<'_> {
    /// The member's comment, then what the compiler has to say of it.
    pub fn docs(&mut self, member: MemberId, remarks: &[String]) {
        let comment = self.program.member(member).doc.split("\n\n").map(escaped);
        let paragraphs = comment
            .chain(remarks.iter().map(|remark| escaped(remark)))
            .filter(|text| !text.is_empty());
        let lines: Vec<_> =
            paragraphs.map(|text| wrapped("///", &text, self.out.indent())).collect();
        if !lines.is_empty() {
            self.out.line(lines.join("\n///\n"));
        }
    }
}

#[cfg(test)]
mod tests {
    use super::escaped;

    #[test]
    fn a_comment_cannot_open_a_code_block_or_leave_its_line() {
        assert_eq!(escaped("```\npanic!()\r```"), r"\`\`\` panic!() \`\`\`");
        assert_eq!(escaped("    indented\u{202e} <b>"), r"indented \<b\>");
        assert_eq!(escaped("1. keeps `k<i>` and [x]"), r"1\. keeps `k<i>` and \[x\]");
    }
}
