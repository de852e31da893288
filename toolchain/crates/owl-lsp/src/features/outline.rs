//! The declarations of a document, as a tree.

use owl_syntax::{Kind, Node};
use serde_json::{Value, json};

use super::{Query, one_line};

/// Deeper than this, modules are shown without their members: clients read JSON recursively.
const DEEPEST: usize = 16;

pub fn outline(query: Query) -> Value {
    members(query, query.tree, 0)
}

fn members(query: Query, holder: &Node, depth: usize) -> Value {
    holder.children.iter().filter(|_| depth < DEEPEST).filter_map(|node| symbol(query, node, depth)).collect()
}

fn symbol(query: Query, node: &Node, depth: usize) -> Option<Value> {
    let (kind, detail) = match node.kind {
        Kind::Decl => (symbol_kind(node.lead()), node.lead().to_owned()),
        Kind::Field => (8, one_line(node.last_part().text(&query.source.text))),
        Kind::Variant => (22, String::new()),
        _ => return None,
    };
    let ident = node.child(Kind::Ident).or(node.child(Kind::Binder))?;
    let mut holder = node;
    while let Some(inner) = holder.parts().next_back().filter(|inner| inner.kind == Kind::Module) {
        holder = inner;
    }
    Some(json!({
        "name": ident.text(&query.source.text),
        "detail": detail,
        "kind": kind,
        "range": query.range(node),
        "selectionRange": query.range(ident),
        "children": members(query, holder, depth + 1),
    }))
}

/// The protocol's nearest `SymbolKind`.
fn symbol_kind(keyword: &str) -> u8 {
    match keyword {
        "module" => 2,
        "locality" => 3,
        "type" | "nametype" => 5,
        "def" => 6,
        "enum" => 10,
        "func" | "predicate" => 12,
        "counter" | "table" => 13,
        "struct" => 23,
        _ => 20,
    }
}
