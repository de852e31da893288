//! The little language of scenarios and stand-ins: `keys = initiate(dhpk(server), "hello",
//! state.key)`.

use std::ops::Range;

const DEEPEST: usize = 32;

#[derive(Debug, PartialEq)]
pub enum Expr {
    Bytes(Vec<u8>),
    /// A path, a number, or a variable with its fields.
    Word(String),
    /// `()` has no name.
    Call(String, Vec<Expr>),
}

/// The variable that a step binds, if any, and its call.
pub fn step(text: &str) -> Result<(Option<&str>, Expr), String> {
    let (variable, call) = binding(text);
    Ok((variable, expression(call)?))
}

/// As [`step`], with the call left as text.
pub fn binding(text: &str) -> (Option<&str>, &str) {
    let split =
        text.split_once('=').filter(|(variable, _)| variable.trim().chars().all(is_in_word));
    split.map_or((None, text), |(variable, call)| (Some(variable.trim()), call))
}

pub struct Word<'a> {
    pub range: Range<usize>,
    pub is_call: bool,
    /// The innermost call around it.
    pub argument_of: Option<&'a str>,
}

/// The words outside strings, in order. The text need not parse.
pub fn words(text: &str) -> Vec<Word<'_>> {
    let (mut words, mut calls, mut latest, mut rest) = (Vec::new(), Vec::new(), "", text);
    while let Some(first) = rest.chars().next() {
        let (start, length) =
            (text.len() - rest.len(), rest.find(|c| !is_in_word(c)).unwrap_or(rest.len()));
        let word;
        (word, rest) = rest.split_at(length.max(first.len_utf8()));
        match first {
            '"' => rest = rest.split_once('"').map_or("", |(_, after)| after),
            '(' => calls.push(std::mem::take(&mut latest)),
            ')' => drop(calls.pop()),
            _ if length == 0 => {}
            _ => {
                let is_call = rest.trim_start().starts_with('(');
                words.push(Word {
                    range: start..start + length,
                    is_call,
                    argument_of: calls.last().copied(),
                });
                latest = if is_call { word } else { "" };
            }
        }
    }
    words
}

pub fn expression(mut text: &str) -> Result<Expr, String> {
    let parsed = operand(&mut text, 0)?;
    if text.trim().is_empty() { Ok(parsed) } else { Err(format!("`{}` is left over", text.trim())) }
}

fn is_in_word(c: char) -> bool {
    c.is_alphanumeric() || "_'.".contains(c)
}

fn eat(text: &mut &str, mark: char) -> bool {
    text.trim_start().strip_prefix(mark).map(|rest| *text = rest).is_some()
}

fn operand(text: &mut &str, depth: usize) -> Result<Expr, String> {
    if depth > DEEPEST {
        return Err(format!("brackets are nested more than {DEEPEST} deep"));
    }
    if eat(text, '"') {
        let (content, rest) = text.split_once('"').ok_or("a string is not closed")?;
        *text = rest;
        return Ok(Expr::Bytes(content.into()));
    }
    let start = text.trim_start();
    let word;
    (word, *text) = start.split_at(start.find(|c| !is_in_word(c)).unwrap_or(start.len()));
    if let Some(digits) = word.strip_prefix("0x") {
        let byte = |at: usize| u8::from_str_radix(digits.get(at..at + 2)?, 16).ok();
        let bytes: Option<_> = (0..digits.len()).step_by(2).map(byte).collect();
        return bytes.map(Expr::Bytes).ok_or(format!("`{word}` is not whole bytes in hexadecimal"));
    }
    if !eat(text, '(') {
        return if word.is_empty() {
            Err("a value is missing".into())
        } else {
            Ok(Expr::Word(word.into()))
        };
    }
    let mut operands = Vec::new();
    while !eat(text, ')') {
        if !operands.is_empty() && !eat(text, ',') {
            return Err(format!("a `,` or `)` is missing after an argument of `{word}`"));
        }
        operands.push(operand(text, depth + 1)?);
    }
    Ok(Expr::Call(word.into(), operands))
}
