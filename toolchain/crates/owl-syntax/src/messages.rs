//! The wording of syntax errors.

use owl_diagnostics::{Code, Diagnostic, Fix, closest};

use crate::ast::{LemmaTag, OperationTag, PrefixTag, Tag};
use crate::lexical::{self, is_line_end};
use crate::parser::{Expected, Failure, Parser};
use crate::primitives::PlainOperation;
use crate::recovery::rough_token;
use crate::{DECLARATION_WORDS, RESERVED_WORDS};

const LONGEST_QUOTE: usize = 40;

impl Parser<'_> {
    pub(crate) fn describe(&self, Failure { at, expected }: Failure) -> Diagnostic {
        let found = rough_token(&self.text[at.next..]);
        let before = &self.text[..at.previous_end];
        let wanted = match expected {
            Expected::Token(token) | Expected::Closer(token, _) => format!("`{token}`"),
            Expected::Identifier => "an identifier".into(),
            Expected::Declaration => "a declaration".into(),
            Expected::Expression => "an expression".into(),
            Expected::Value => "a value".into(),
            Expected::Other(what) => what.into(),
        };
        // What is missing from the end of a line belongs to that line, not to the next.
        let on_next_line = self.text[at.previous_end..at.next].contains(is_line_end);
        let ends_line = on_next_line
            && expected != Expected::Declaration
            && !matches!(expected, Expected::Closer("}", _));
        let span = match before.chars().next_back() {
            Some(last) if found.is_empty() || ends_line && is_left_over(expected, found) => {
                self.span(at.previous_end - last.len_utf8(), at.previous_end)
            }
            _ => self.span(at.next, at.next + found.len()),
        };
        let mut diagnostic = Diagnostic::error(
            Code::Syntax,
            span,
            format!("expected {wanted}, found {}", quote(found)),
        );
        diagnostic.help = help(expected, found, before);
        if let Expected::Closer(_, opened) = expected {
            diagnostic = diagnostic.with_step(self.span(opened, opened + 1), "opened here");
        }
        if let Expected::Token(word @ ("in" | "then")) = expected
            && on_next_line
        {
            let span = self.span(at.previous_end, at.previous_end);
            diagnostic.fix =
                Some(Fix { title: format!("Insert `{word}`"), span, text: format!(" {word}") });
        }
        diagnostic
    }

    pub(crate) fn unclosed_comment(&self) -> Option<Diagnostic> {
        let start = lexical::comments(self.text, self.cursor.previous_end)
            .find(|comment| !comment.closed)?
            .range
            .start;
        let diagnostic = Diagnostic::error(
            Code::Syntax,
            self.span(start, start + 2),
            "this comment is never closed",
        );
        Some(diagnostic.with_help("comments nest, so each `/*` inside it needs a `*/` of its own"))
    }
}

/// Whether `found` more likely starts the next thing than is a mistake itself.
fn is_left_over(expected: Expected, found: &str) -> bool {
    matches!(expected, Expected::Token(_) | Expected::Closer(..))
        || found == "}"
        || DECLARATION_WORDS.contains(&found)
}

fn quote(found: &str) -> String {
    match found.chars().next() {
        None => "the end of the file".into(),
        Some(first) if !first.is_ascii_graphic() && !first.is_alphanumeric() => {
            format!("the character U+{:04X}", u32::from(first))
        }
        Some(_) if found.chars().count() > LONGEST_QUOTE => {
            format!("`{}…`", found.chars().take(LONGEST_QUOTE).collect::<String>())
        }
        Some(_) => format!("`{found}`"),
    }
}

fn help(expected: Expected, found: &str, before: &str) -> Option<String> {
    use Expected::{Closer, Declaration, Expression, Identifier, Token, Value};
    let is_operation = PlainOperation::all().any(|plain| plain.description().word == found)
        || OperationTag::KEYWORDS.contains(&found)
        || LemmaTag::KEYWORDS.contains(&found);
    let has_effect = is_operation || matches!(found, "call" | "lookup" | "if" | "let");
    let starts_step = has_effect
        || PrefixTag::KEYWORDS.contains(&found)
        || matches!(found, "output" | "assert" | "case" | "parse");
    let text = match (expected, found) {
        (Value, _) if has_effect => {
            return Some(format!(
                "`{found}` cannot stand inside another expression: bind it first, with `let x = \
                 {found} … in`"
            ));
        }
        (Value, "!") => "`!` is the loosest operator, so an operand needs parentheses: `a && (!b)`",
        (Expression, _) if before.ends_with(';') => {
            "`;` goes between two steps, not after the last"
        }
        (Expression, "return") => "the value of a def is its last expression: leave out `return`",
        (Expression, "}") if before.ends_with('{') => "a block that does nothing is `{ () }`",
        (Expression | Value, "True" | "False") => {
            "`True` and `False` are propositions; the values are `true` and `false`"
        }
        (Expression | Value, ")") if before.ends_with('(') => {
            "the unit value is `()`, with no space in it"
        }
        (Identifier | Value, "}" | ")") if before.ends_with(',') => {
            "a list has no comma after its last item"
        }
        (Identifier, _)
            if RESERVED_WORDS.contains(&found) && !DECLARATION_WORDS.contains(&found)
                || found == "name" =>
        {
            return Some(format!(
                "`{found}` is a reserved word; choose another spelling, such as `{found}_`"
            ));
        }
        (_, "==" | "!=") => {
            "`==` and `!=` form propositions; running code compares with `eq(a, b)`"
        }
        (Token(">") | Closer(">", _), "@") => {
            "only a name, a def or a goal has an `@` among its indices; write `corr<s, a>`"
        }
        (Token("in"), ";") => "a binding ends in `in`, not in `;`",
        (Token("in"), _) => "this statement governs what follows it, so it ends in `in`",
        (Token("else"), _) => "every `if` has an `else`; `else ()` does nothing",
        (Token("otherwise"), _) => {
            "`case … as T` ends with `otherwise => …`, for bytes that are not a `T`"
        }
        (Closer("}", _), "otherwise") => "only `case … as T` has an `otherwise` arm",
        (Token("=>"), "(") => "an arm binds its variable without parentheses: `| Some x => …`",
        (Token("|"), _) => "each variant and each arm starts with `|`, the first one too",
        (Token("@"), _) => "say which locality it belongs to, as in `@ alice`",
        (Token("{"), _) => {
            "a refinement is written `x : T { P }`; fields, variants and arms stand between braces"
        }
        (Declaration | Closer("}" | ")", _), _) if starts_step => {
            "if this continues the step before, put `;` between them"
        }
        (Declaration, ";") => "declarations are not separated by `;`",
        (Declaration, _) => {
            return closest(found, DECLARATION_WORDS.iter().copied())
                .map(|word| format!("did you mean `{word}`?"));
        }
        _ => return None,
    };
    Some(text.into())
}
