//! Words and layout. There is no lexer: Owl has no longest-match rule, so the grammar asks for each
//! token in place.

use std::ops::Range;

use crate::ast::{DeclTag, Tag};

/// The words that are never identifiers. A new word cannot join them, since programs may use it.
/// No form uses `return`: it is here so that an error can say to leave it out.
#[rustfmt::skip]
pub const RESERVED_WORDS: &[&str] = &[
    "Const", "DH", "Data", "False", "Ghost", "Lemma", "Name", "Option", "PubName", "SecName",
    "True", "Unit", "aad", "adec", "admit", "adv", "aenc", "assert", "assume", "bv", "call",
    "choose_bv", "choose_idx", "corr", "corr_case", "crh_lemma", "debug", "def", "else", "enum",
    "exists", "false", "false_elim", "forall", "get", "ghost", "gkdf", "idx", "if", "include",
    "is_constant_lemma", "let", "lookup", "mac", "mac_vrfy", "mackey", "module", "name", "nonce",
    "pack", "pcase", "pkdec", "pkekey", "pkenc", "proof", "return", "sec", "sign", "sigkey",
    "st_aead", "st_aead_dec", "st_aead_enc", "static", "strict", "table", "then", "to", "true",
    "type", "unpack", "vrfy", "write",
];

/// The words of primitives that are not reserved, but that keep their meaning whatever a program
/// declares. This list cannot grow either.
#[rustfmt::skip]
const CLAIMED_WORDS: &[&str] = &[
    "None", "None?", "Some", "Some?", "andb", "checknonce", "cipherlen", "concat", "crh",
    "dh_combine", "dhpk", "enc_pk", "eq", "honest_pk_enc", "is_group_elem", "length", "mult",
    "pk_cipherlen", "plus", "vk", "xor", "zero",
];

/// Whether a program may give this word of a primitive a meaning of its own, which then hides the
/// primitive. A new word should yield, so that no program breaks when the language grows.
pub fn yields(word: &str) -> bool {
    !CLAIMED_WORDS.contains(&word) && !RESERVED_WORDS.contains(&word)
}

/// The keywords that start a declaration. Not all of them are reserved.
pub const DECLARATION_WORDS: &[&str] = DeclTag::KEYWORDS;

pub(crate) const BYTE_ORDER_MARK: char = '\u{feff}';

/// Whether an identifier may go on with `c`.
pub fn is_identifier_char(c: char) -> bool {
    c.is_alphanumeric() || matches!(c, '_' | '\'' | '?')
}

/// Whether all of `text` is one identifier.
pub fn is_identifier(text: &str) -> bool {
    !text.is_empty() && word(text) == text && !RESERVED_WORDS.contains(&text)
}

/// The identifier or reserved word that `text` starts with, or "".
pub(crate) fn word(text: &str) -> &str {
    if text.starts_with(|c: char| c.is_alphabetic() || c == '_') {
        prefix(text, is_identifier_char)
    } else {
        ""
    }
}

pub(crate) fn prefix(text: &str, accept: impl Fn(char) -> bool) -> &str {
    &text[..text.find(|c| !accept(c)).unwrap_or(text.len())]
}

pub(crate) fn is_line_end(c: char) -> bool {
    matches!(c, '\n' | '\r')
}

/// Unicode's other line separators are left out: editors disagree on whether they end a line.
fn is_space(c: char) -> bool {
    c.is_whitespace() && !matches!(c, '\u{85}' | '\u{2028}' | '\u{2029}')
}

/// A line comment or a block comment. The tree holds none: they lie between its leaves.
#[derive(Clone, Debug)]
pub struct Comment {
    /// Its bytes, with the comment marks and without a line's end.
    pub range: Range<usize>,
    /// False for a block comment that the file ends in.
    pub closed: bool,
}

fn comment_at(text: &str, start: usize) -> Option<Comment> {
    let rest = &text[start..];
    if rest.starts_with("//") {
        return Some(Comment {
            range: start..start + prefix(rest, |c| !is_line_end(c)).len(),
            closed: true,
        });
    }
    if !rest.starts_with("/*") {
        return None;
    }
    let (mut depth, mut length) = (1, 2);
    while depth > 0 && length < rest.len() {
        (depth, length) = match rest.as_bytes()[length..] {
            [b'/', b'*', ..] => (depth + 1, length + 2),
            [b'*', b'/', ..] => (depth - 1, length + 2),
            _ => (depth, length + 1),
        };
    }
    Some(Comment { range: start..start + length, closed: depth == 0 })
}

/// The comments in the layout that starts at `from`.
pub fn comments(text: &str, from: usize) -> impl Iterator<Item = Comment> {
    let next = move |from| comment_at(text, skip_spaces(text, from));
    std::iter::successors(next(from), move |comment| next(comment.range.end))
}

fn skip_spaces(text: &str, from: usize) -> usize {
    let from = if from == 0 && text.starts_with(BYTE_ORDER_MARK) {
        BYTE_ORDER_MARK.len_utf8()
    } else {
        from
    };
    from + prefix(&text[from..], is_space).len()
}

/// Where the next token starts.
pub(crate) fn skip_layout(text: &str, from: usize) -> usize {
    skip_spaces(text, comments(text, from).last().map_or(from, |comment| comment.range.end))
}
