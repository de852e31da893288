//! The parameters of the call that the cursor is in. It reads tokens, since a call being typed does not parse.

use owl_diagnostics::Span;
use owl_resolve::SymbolKind;
use owl_syntax::{Kind, Node};
use serde_json::{Value, json};

use super::navigation::symbol_at;
use super::{Query, one_line, primitives};

/// The callee's token, and which argument the cursor is in.
fn open_call<'a>(query: Query<'a>) -> Option<(&'a Node, usize)> {
    let declaration = query.tree.children.iter().rfind(|node| node.start < query.offset)?;
    let before: Vec<_> = declaration.leaves().take_while(|leaf| leaf.end <= query.offset).collect();
    let mut backwards = before.into_iter().rev().map(|leaf| (leaf, leaf.text(&query.source.text)));
    let (mut depth, mut commas) = (0, 0);
    loop {
        match backwards.next()?.1 {
            ")" | "]" | ">" | "}" => depth += 1,
            "(" | "[" if depth == 0 => break,
            "{" | "<" | "in" | ";" if depth == 0 => return None,
            "(" | "[" | "<" | "{" => depth -= 1,
            "," if depth == 0 => commas += 1,
            _ => {}
        }
    }
    let callee = backwards.find(|(_, text)| {
        let is_outside = depth == 0 && *text != ">";
        depth += i32::from(*text == ">") - i32::from(*text == "<");
        is_outside
    })?;
    Some((callee.0, commas))
}

/// The parameters as they are written in the declaration of `ident`.
fn declared_params(query: Query, ident: Span) -> Option<Vec<String>> {
    let text = &query.project.sources.file(ident.file).text;
    let around = query.project.tree(ident.file)?.around(ident.start);
    let node = around.filter(|node| matches!(node.kind, Kind::Decl | Kind::Variant | Kind::Field)).last()?;
    let params: Vec<_> = match (node.kind, node.child(Kind::Binders)) {
        (Kind::Field, _) => return Some(vec!["value".into()]),
        (Kind::Variant, _) => node.parts().skip(1).collect(),
        (_, Some(binders)) => binders.parts().collect(),
        _ if node.has("arity") => {
            let arity: u8 = node.last_part().text(text).parse().ok()?;
            return Some((1..=arity).map(|position| format!("x{position}")).collect());
        }
        _ => node.child(Kind::Signature).unwrap_or(node).all(Kind::Field).collect(),
    };
    Some(params.into_iter().map(|param| one_line(param.text(text))).collect())
}

pub fn help(query: Query) -> Option<Value> {
    let (callee, argument) = open_call(query)?;
    let word = callee.text(&query.source.text);
    let (params, doc, brackets) = match primitives().find(|primitive| primitive.word == word) {
        Some(primitive) => {
            (primitive.params.iter().map(|&param| param.into()).collect(), primitive.summary, ["(", ")"])
        }
        None => {
            use SymbolKind::{Def, Field, Function, NameType, Predicate, Struct, Variant};
            let resolved = symbol_at(Query { offset: callee.start, ..query }).map(|(_, targets)| targets[0]);
            let (&ident, symbol) = query.project.symbols.definitions.iter().rfind(|(span, symbol)| {
                matches!(symbol.kind, Def | Field | Function | NameType | Predicate | Struct | Variant)
                    && resolved.map_or(query.project.sources.text(**span) == word, |resolved| resolved == **span)
            })?;
            (
                declared_params(query, ident)?,
                &*symbol.doc,
                if symbol.kind == Predicate { ["[", "]"] } else { ["(", ")"] },
            )
        }
    };
    let width = |text: &str| text.encode_utf16().count();
    let mut start = width(word) + 1;
    let parameters = params.iter().map(|param| {
        let label = [start, start + width(param)];
        start = label[1] + ", ".len();
        json!({"label": label})
    });
    let signature = json!({
        "label": format!("{word}{}{}{}", brackets[0], params.join(", "), brackets[1]),
        "documentation": doc,
        "parameters": parameters.collect::<Value>(),
    });
    Some(json!({"signatures": [signature], "activeSignature": 0, "activeParameter": argument}))
}
