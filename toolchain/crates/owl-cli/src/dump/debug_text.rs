//! Lays out what a derived `Debug` writes, so that an intermediate form needs no printer of its
//! own.
//!
//! `{:#?}` gives each number a line, and indents each statement further than the last. This leaves
//! out spans and node ids, keeps short values on one line, and keeps a chain of statements at one
//! level.

use std::fmt::{self, Debug, Display};

use super::line;

/// A value that is longer has a line for each of its parts.
const LONGEST_INLINE: usize = 90;

/// Gives the name for an id, such as `Var(3)`, from its type and its number. For [`REMARK`], it
/// gives the words that go before the node with that number.
type Namer<'a> = &'a dyn Fn(&str, usize) -> Option<String>;
pub const REMARK: &str = "remark";

/// `field: Head { parts }`, of which the field, the head and the parts may each be empty.
pub struct Value {
    field: String,
    head: String,
    brackets: [&'static str; 2],
    parts: Vec<Value>,
    is_expr: bool,
    /// On one line.
    width: usize,
}

impl Value {
    pub fn of(value: &impl Debug, namer: Namer) -> Self {
        Self::read(&mut format!("{value:?}").as_str(), namer)
    }

    /// Takes one value from the front of `rest`.
    fn read(rest: &mut &str, namer: Namer) -> Self {
        let (label, after) = rest.split_at(label_length(rest));
        let field_length =
            label.find(": ").filter(|&end| !label[..end].contains('"')).map_or(0, |end| end + 2);
        let (field, head) = label.split_at(field_length);
        let brackets = [["(", ")"], ["[", "]"], ["{ ", "}"]]
            .into_iter()
            .find(|[open, _]| after.starts_with(open));
        let (brackets @ [open, close], mut parts) = (brackets.unwrap_or_default(), Vec::new());
        *rest = &after[open.len()..];
        while !rest.starts_with(close) {
            parts.push(Self::read(rest, namer));
            *rest = rest.trim_start_matches([',', ' ']);
        }
        *rest = &rest[close.len()..];
        Self::new(field, head.trim_end(), brackets, parts, namer)
    }

    fn new(
        field: &str,
        head: &str,
        brackets: [&'static str; 2],
        mut parts: Vec<Self>,
        namer: Namer,
    ) -> Self {
        let node = parts.iter().find(|part| part.head == "NodeId");
        let remark = node.and_then(|node| namer(REMARK, node.parts.first()?.head.parse().ok()?));
        parts.retain(|part| !matches!(part.head.as_str(), "Span" | "NodeId"));
        if matches!(&parts[..], [only] if only.field == "kind: ") {
            let kind = parts.remove(0);
            let field = format!("{field}{}", remark.unwrap_or_default());
            let width = kind.width + field.len() - kind.field.len();
            return Self { field, is_expr: head == "Expr", width, ..kind };
        }
        if let [number] = &parts[..]
            && let Some(name) = number.head.parse().ok().and_then(|number| namer(head, number))
        {
            return Self::new(field, &name, ["", ""], Vec::new(), namer);
        }
        let width = field.len()
            + head.len()
            + parts.iter().map(|part| part.width + ", ".len()).sum::<usize>();
        Self { field: field.into(), head: head.into(), brackets, parts, is_expr: false, width }
    }

    pub fn print(&self, level: usize) {
        let continuation = self
            .parts
            .last()
            .filter(|last| self.is_expr && last.is_expr && last.field.starts_with("body: "));
        if continuation.is_none() && self.width <= LONGEST_INLINE {
            return line(level, &self.to_string());
        }
        let head = if self.head.is_empty() { self.brackets.join("…") } else { self.head.clone() };
        line(level, &format!("{}{head}", self.field));
        let own = &self.parts[..self.parts.len() - usize::from(continuation.is_some())];
        own.iter().for_each(|part| part.print(level + 1));
        continuation.inspect(|rest| rest.print(level));
    }
}

impl Display for Value {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let [open, close] = if self.brackets[1] == "}" { [" { ", " }"] } else { self.brackets };
        let parts: Vec<_> = self.parts.iter().map(Self::to_string).collect();
        write!(out, "{}{}{open}{}{close}", self.field, self.head, parts.join(", "))
    }
}

/// How far it is to the first bracket or comma that is not in a string.
fn label_length(text: &str) -> usize {
    let (mut in_string, mut is_escaped) = (false, false);
    let ends_label = |c: char| {
        in_string ^= c == '"' && !is_escaped;
        is_escaped = c == '\\' && !is_escaped;
        !in_string && "()[]{},".contains(c)
    };
    text.find(ends_label).unwrap_or(text.len())
}
