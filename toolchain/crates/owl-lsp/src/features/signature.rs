//! The parameters of the call that the cursor is in. It reads tokens, since a call being typed does
//! not parse.

use owl_diagnostics::Span;
use owl_resolve::SymbolKind;
use owl_syntax::ast::{Decl, DeclForm, Field, List, Variant, View};
use owl_syntax::{Node, Token};
use serde_json::{Value, json};

use super::navigation::symbol_at;
use super::{Query, one_line, primitives};

/// The callee's token, and which argument the cursor is in.
fn open_call<'a>(query: Query<'a>) -> Option<(&'a Node, usize)> {
    let declaration = query.tree.children.iter().rfind(|node| node.start < query.offset)?;
    let before: Vec<_> = declaration.leaves().take_while(|leaf| leaf.end <= query.offset).collect();
    // What recovery skipped has no kind of its own, so each leaf goes by its spelling.
    let mut backwards =
        before.into_iter().rev().map(|leaf| (leaf, Token::of(leaf.text(&query.source.text))));
    let (mut depth, mut commas) = (0, 0);
    loop {
        let (_, token) = backwards.next()?;
        if depth == 0 && matches!(token, Token::OpenParen | Token::OpenSquare) {
            break;
        }
        if depth == 0 && (token.is_opener() || matches!(token, Token::In | Token::Semicolon)) {
            return None;
        }
        commas += usize::from(depth == 0 && token == Token::Comma);
        depth += i32::from(token.is_closer()) - i32::from(token.is_opener());
    }
    let callee = backwards.find(|&(_, token)| {
        let is_outside = depth == 0 && token != Token::CloseAngle;
        depth += i32::from(token == Token::CloseAngle) - i32::from(token == Token::OpenAngle);
        is_outside
    })?;
    Some((callee.0, commas))
}

fn written<'t>(params: List<'t, impl View<'t>>, text: &str) -> Vec<String> {
    params.iter().map(|param| one_line(param.node().text(text))).collect()
}

/// The parameters as they are written in the declaration of `ident`.
fn declared_params(query: Query, ident: Span) -> Option<Vec<String>> {
    use DeclForm::*;
    let text = &query.project.sources.file(ident.file).text;
    let around = query.project.tree(ident.file)?.around(ident.start);
    let node = around
        .filter(|node| Decl::fits(node.kind) || Variant::fits(node.kind) || Field::fits(node.kind))
        .last()?;
    if Field::fits(node.kind) {
        return Some(vec!["value".into()]);
    }
    if let Some(variant) = Variant::cast(node) {
        return Some(variant.payload.iter().map(|ty| one_line(ty.text(text))).collect());
    }
    Some(match Decl::cast(node)?.form() {
        Func { params, .. } | Predicate { params, .. } => written(params.list, text),
        NameType { params, .. } | NameAbbreviation { params, .. } => {
            params.map_or_else(Vec::new, |params| written(params.list, text))
        }
        UninterpretedFunc { arity, .. } => (1..=arity.text(text).parse::<u8>().ok()?)
            .map(|position| format!("x{position}"))
            .collect(),
        Def { signature, .. } => written(signature.params, text),
        Struct { fields, .. } => written(fields, text),
        DefHeader { .. }
        | Enum { .. }
        | Type { .. }
        | AbstractName { .. }
        | BaseName { .. }
        | Goal { .. }
        | Odh { .. } => vec![],
        Locality { .. } | LocalityAlias { .. } | Counter { .. } | Table { .. } | Module { .. } => {
            vec![]
        }
        ModuleType { .. } | Include { .. } | SetOption { .. } | Corr { .. } | CorrGroup { .. } => {
            vec![]
        }
    })
}

pub fn help(query: Query) -> Option<Value> {
    let (callee, argument) = open_call(query)?;
    let word = callee.text(&query.source.text);
    let resolved =
        symbol_at(Query { offset: callee.start, ..query }).map(|(_, targets)| targets[0]);
    let (params, doc, brackets) = match primitives()
        .find(|primitive| primitive.word == word)
        .filter(|_| resolved.is_none())
    {
        Some(primitive) => (
            primitive.params.iter().map(|&param| param.into()).collect(),
            primitive.summary,
            ["(", ")"],
        ),
        None => {
            use SymbolKind::{Def, Field, Function, NameType, Predicate, Struct, Variant};
            let (&ident, symbol) =
                query.project.symbols.definitions.iter().rfind(|(span, symbol)| {
                    matches!(
                        symbol.kind,
                        Def | Field | Function | NameType | Predicate | Struct | Variant
                    ) && resolved.map_or(query.project.sources.text(**span) == word, |resolved| {
                        resolved == **span
                    })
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
