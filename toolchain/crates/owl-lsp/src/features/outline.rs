//! The declarations of a document, as a tree.

use owl_syntax::Node;
use owl_syntax::ast::{Decl, DeclForm, Field, File, Item, List, Module, ModuleForm, Variant, View};
use serde_json::{Value, json};

use super::{Query, one_line};

/// Deeper than this, modules are shown without their members: clients read JSON recursively.
const DEEPEST: usize = 16;

/// The protocol's `SymbolKind`, of which each declaration gets the nearest.
#[derive(Clone, Copy)]
enum Icon {
    Module = 2,
    Namespace = 3,
    Class = 5,
    Method = 6,
    Field = 8,
    Enum = 10,
    Interface = 11,
    Function = 12,
    Variable = 13,
    Key = 20,
    EnumMember = 22,
    Struct = 23,
}

pub fn outline(query: Query) -> Value {
    File::cast(query.tree).map_or_else(Vec::new, |file| declarations(query, file.items, 0)).into()
}

fn declarations(query: Query, items: List<Item>, depth: usize) -> Vec<Value> {
    let entry = |item| match item {
        Item::Decl(decl) => declaration(query, decl, depth),
        Item::Error(_) => None,
    };
    items.iter().filter_map(entry).collect()
}

fn declaration(query: Query, decl: Decl, depth: usize) -> Option<Value> {
    use DeclForm::*;
    let has_room = depth + 1 < DEEPEST;
    let (name, icon, members) = match decl.form() {
        Module { name, body, .. } | ModuleType { name, body, .. } => {
            let items = items_of(body).filter(|_| has_room);
            (
                name,
                Icon::Module,
                items.map_or_else(Vec::new, |items| declarations(query, items, depth + 1)),
            )
        }
        Struct { name, fields, .. } => (
            name,
            Icon::Struct,
            fields.iter().filter(|_| has_room).map(|own| field(query, own)).collect(),
        ),
        Enum { name, variants, .. } => (
            name,
            Icon::Enum,
            variants.iter().filter(|_| has_room).map(|own| variant(query, own)).collect(),
        ),
        Locality { name, .. } | LocalityAlias { name, .. } => (name, Icon::Namespace, vec![]),
        Type { name, .. } | NameType { name, .. } => (name, Icon::Class, vec![]),
        Def { name, .. } | DefHeader { name, .. } => (name, Icon::Method, vec![]),
        Func { name, .. } | UninterpretedFunc { name, .. } | Predicate { name, .. } => {
            (name, Icon::Function, vec![])
        }
        Goal { name, .. } => (name, Icon::Interface, vec![]),
        Counter { name, .. } | Table { name, .. } => (name, Icon::Variable, vec![]),
        AbstractName { name, .. }
        | BaseName { name, .. }
        | NameAbbreviation { name, .. }
        | Odh { name, .. } => (name, Icon::Key, vec![]),
        Include { .. } | SetOption { .. } | Corr { .. } | CorrGroup { .. } => return None,
    };
    Some(symbol(query, &decl, &name, icon, decl.first_leaf().text(&query.source.text), members))
}

/// What a module's braces hold, or those of a functor's result.
fn items_of(module: Module<'_>) -> Option<List<'_, Item<'_>>> {
    match module.form() {
        ModuleForm::Braces { items } => Some(items),
        ModuleForm::Group { inner } | ModuleForm::Functor { result: inner, .. } => items_of(inner),
        ModuleForm::Named { .. } => None,
    }
}

fn field(query: Query, field: Field) -> Value {
    symbol(
        query,
        &field,
        &field.name,
        Icon::Field,
        &one_line(field.ty.text(&query.source.text)),
        vec![],
    )
}

fn variant(query: Query, variant: Variant) -> Value {
    symbol(query, &variant, &variant.name, Icon::EnumMember, "", vec![])
}

fn symbol(
    query: Query,
    whole: &Node,
    name: &Node,
    icon: Icon,
    detail: &str,
    members: Vec<Value>,
) -> Value {
    json!({
        "name": name.text(&query.source.text),
        "detail": detail,
        "kind": icon as u8,
        "range": query.range(whole),
        "selectionRange": query.range(name),
        "children": members,
    })
}
