//! Checks on raw tokens, which see every attribute wherever a parser might put it, and comparison
//! with fixed forms.

use proc_macro2::{Delimiter, Group, Span, TokenStream, TokenTree};

use crate::fault::{Checked, refuse, require};

/// At the compiler's limits, 56 nested branches of 255 arms come to 44,000.
pub const HIGHEST: usize = 60_000;
/// A parser takes more stack for a pair of brackets, `<` and `>` too, than for an operator.
const INSIDE_BRACKETS: usize = 3;

const FORBIDDEN_WORDS: &[&str] = &["unsafe", "extern", "assume", "admit", "axiom", "uninterp"];

const ATTRIBUTES: &[&str] = &[
    "derive(Debug)",
    "forbid(unsafe_code)",
    "inline",
    "must_use",
    "recursion_limit=\"65536\"",
    "verifier::spinoff_prover",
];

/// Bounds the height of the syntax tree before a parser recurses into it. Operators and keywords
/// nest without brackets, so their levels add up until the statement or item ends.
pub fn height(stream: TokenStream, depth: usize) -> Checked<usize> {
    let (mut highest, mut in_a_row, mut below) = (0, 0, 0);
    let mut tokens = stream.into_iter().peekable();
    while let Some(token) = tokens.next() {
        if is_punct(&token, ';') || matches!(&token, TokenTree::Ident(word) if word == "pub") {
            (in_a_row, below) = (0, 0);
        }
        in_a_row += usize::from(is_a_level(&token, tokens.peek()));
        in_a_row += if is_punct(&token, '<') { INSIDE_BRACKETS } else { 0 };
        let at =
            if let TokenTree::Group(group) = &token { group.span_open() } else { token.span() };
        require(depth + in_a_row + below < HIGHEST, at, "this is nested too deeply")?;
        if let TokenTree::Group(group) = token {
            below = below
                .max(INSIDE_BRACKETS + height(group.stream(), depth + in_a_row + INSIDE_BRACKETS)?);
        }
        highest = highest.max(in_a_row + below);
    }
    Ok(highest)
}

/// False of a token that cannot nest, or that leaves the counting to the one after it.
fn is_a_level(token: &TokenTree, next: Option<&TokenTree>) -> bool {
    let is_before = |character| next.is_some_and(|next| is_punct(next, character));
    match token {
        TokenTree::Group(_) => true,
        TokenTree::Literal(_) => false,
        TokenTree::Punct(punct) if punct.as_char() == '=' => !is_before('>'),
        TokenTree::Punct(punct) => !",:;".contains(punct.as_char()),
        TokenTree::Ident(word) => {
            !(word == "else" || is_before(':') || matches!(next, Some(TokenTree::Group(_))))
        }
    }
}

pub fn screen(stream: TokenStream) -> Checked {
    let mut tokens = stream.into_iter().peekable();
    while let Some(token) = tokens.next() {
        match token {
            TokenTree::Punct(hash) if hash.as_char() == '#' => {
                tokens.next_if(|next| is_punct(next, '!'));
                let Some(TokenTree::Group(attribute)) = tokens.next() else {
                    return refuse(hash.span(), "a stray `#`");
                };
                require(
                    is_harmless(&attribute),
                    attribute.span(),
                    "this attribute is not allowed",
                )?;
            }
            // The `verus!` macro would read these two tokens as one.
            TokenTree::Punct(not) if not.as_char() == '!' => {
                let is_joined = matches!(
                    tokens.peek(),
                    Some(TokenTree::Ident(word)) if word == "is" || word == "has"
                );
                require(!is_joined, not.span(), "`!is` and `!has` are not allowed")?;
            }
            TokenTree::Ident(ident) => {
                let word = ident.to_string();
                // Rust takes some different spellings of these for one name.
                require(
                    word.is_ascii() && !word.starts_with("r#"),
                    ident.span(),
                    "names must be plain ASCII",
                )?;
                if FORBIDDEN_WORDS.contains(&word.as_str()) {
                    return refuse(ident.span(), format!("`{word}` is not allowed"));
                }
            }
            TokenTree::Group(group) => screen(group.stream())?,
            TokenTree::Punct(_) | TokenTree::Literal(_) => {}
        }
    }
    Ok(())
}

fn is_harmless(attribute: &Group) -> bool {
    let text = Words::of(attribute.stream()).joined("");
    let list = |name: &str| text.strip_prefix(name)?.strip_prefix('(')?.strip_suffix(')');
    let is_doc = matches!(&Vec::from_iter(attribute.stream())[..],
        [TokenTree::Ident(name), equals, TokenTree::Literal(_)]
        if name == "doc" && is_punct(equals, '='));
    let is_lint = |lint: &str| {
        ["unused_", "clippy::", "rustdoc::"].iter().any(|family| lint.starts_with(family))
            || ["dead_code", "missing_docs", "non_shorthand_field_patterns"].contains(&lint)
    };
    attribute.delimiter() == Delimiter::Bracket
        && (is_doc
            || ATTRIBUTES.contains(&text.as_str())
            || list("allow").is_some_and(|lints| lints.split(',').all(is_lint))
            || list("verifier::rlimit").is_some_and(|limit| limit.parse::<u16>().is_ok()))
}

pub fn is_punct(token: &TokenTree, character: char) -> bool {
    matches!(token, TokenTree::Punct(punct) if punct.as_char() == character)
}

/// Tokens in a row, without attributes and trailing commas.
#[derive(Default)]
pub struct Words(Vec<(String, Span)>);

impl Words {
    pub fn of(tokens: impl IntoIterator<Item = TokenTree>) -> Self {
        let mut words = Self::default();
        words.extend(tokens);
        words
    }

    fn extend(&mut self, tokens: impl IntoIterator<Item = TokenTree>) {
        let mut tokens = tokens.into_iter().peekable();
        while let Some(token) = tokens.next() {
            if is_punct(&token, '#') {
                tokens.next_if(|next| is_punct(next, '!'));
                tokens.next();
            } else if let TokenTree::Group(group) = token {
                let [open, close] = match group.delimiter() {
                    Delimiter::Parenthesis | Delimiter::None => ["(", ")"],
                    Delimiter::Brace => ["{", "}"],
                    Delimiter::Bracket => ["[", "]"],
                };
                self.0.push((open.into(), group.span_open()));
                self.extend(group.stream());
                self.0.push((close.into(), group.span_close()));
            } else {
                let ends_list =
                    |next: &TokenTree| matches!(next, TokenTree::Ident(word) if word == "ensures");
                if !(is_punct(&token, ',') && tokens.peek().is_none_or(ends_list)) {
                    self.0.push((token.to_string(), token.span()));
                }
            }
        }
    }

    pub fn joined(&self, separator: &str) -> String {
        self.iter().collect::<Vec<_>>().join(separator)
    }

    pub fn iter(&self) -> impl Iterator<Item = &str> {
        self.0.iter().map(|(word, _)| word.as_str())
    }

    /// Refuses at the first word that departs from `form`.
    pub fn must_be(&self, form: &str, what: &str) -> Checked {
        let expected = Self::of(form.parse::<TokenStream>().map_err(verus_syn::Error::from)?);
        if self.iter().eq(expected.iter()) {
            return Ok(());
        }
        let agreed =
            self.iter().zip(expected.iter()).take_while(|(own, other)| own == other).count();
        let at =
            self.0.get(agreed).or(self.0.last()).map_or_else(Span::call_site, |(_, span)| *span);
        refuse(at, format!("{what} must be `{form}`"))
    }
}
