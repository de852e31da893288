//! Completion. The text is parsed again with a word at the cursor, and the word's place says what
//! may stand there.

use std::collections::BTreeSet;

use owl_diagnostics::Span;
use owl_resolve::SymbolKind::{self, *};
use owl_resolve::ir::{KeyKind, Keyword, LengthConstant, PublicKey};
use owl_syntax::ast::{
    AtomicTag, ClaimTag, DeclTag, ModuleTag, NameExprTag, NameTypeTag, PrefixTag, PropTag, StepTag,
    StrictnessTag, Tag, TypeTag,
};
use owl_syntax::{DECLARATION_WORDS, Kind, Node, is_identifier_char};
use serde_json::{Value, json};

use super::{Query, one_line, primitive_signature, primitives};

const PLACEHOLDER: &str = "placeholder";

/// Those that start no form of their own.
const CONNECTING_WORDS: &str =
    "in then else as otherwise to endpoint nameOf when ghost debug adv requires returns unless";

fn type_words() -> Vec<&'static str> {
    let of_keys = PublicKey::all().map(|kind| kind.description().spelling);
    keywords::<TypeTag>().chain(of_keys).collect()
}

fn name_words() -> Vec<&'static str> {
    let of_keys = KeyKind::all().filter_map(|kind| kind.description().secrets);
    keywords::<NameExprTag>().chain(of_keys).collect()
}

fn name_type_words() -> Vec<&'static str> {
    Keyword::all().map(Keyword::spelling).chain(keywords::<StrictnessTag>()).collect()
}

/// The words of expressions and propositions, but for the functions and operations.
fn phrase_words() -> Vec<&'static str> {
    (keywords::<PrefixTag>().chain(keywords::<StepTag>()))
        .chain(keywords::<ClaimTag>())
        .chain(keywords::<AtomicTag>().chain(keywords::<PropTag>()))
        .chain(PublicKey::all().filter_map(|kind| kind.description().getter))
        .chain(KeyKind::all().filter_map(|kind| kind.description().honest))
        .chain(CONNECTING_WORDS.split_whitespace())
        .collect()
}

/// Those that are words, and not brackets.
fn keywords<T: Tag>() -> impl Iterator<Item = &'static str> {
    T::KEYWORDS.iter().copied().filter(|word| word.starts_with(char::is_alphabetic))
}

/// What may stand at the cursor.
struct Wanted {
    members: &'static [SymbolKind],
    words: Vec<&'static str>,
    /// Variables and primitives.
    values: bool,
}

fn only(members: &'static [SymbolKind], words: &'static str) -> Wanted {
    Wanted { members, words: words.split_whitespace().collect(), values: false }
}

/// What a word must be, given the kind of node that holds it. `None` where it may be a value.
fn wanted_by(holder: Kind, is_path: bool) -> Option<Wanted> {
    let as_path = |kinds| is_path.then(|| only(kinds, ""));
    match holder {
        Kind::Completion if is_path => Some(only(&[Def, Module], "")),
        Kind::Completion => Some(only(&[Variant], "Some None returns")),
        Kind::Decl(_) if is_path => Some(only(&[Locality, Module], "")),
        Kind::Decl(_) | Kind::Variant | Kind::ModuleParam => Some(only(&[], "")),
        Kind::Locality => Some(only(&[Locality, Module], "")),
        Kind::NameExpr(_) => Some(Wanted { words: name_words(), ..only(&[Name, Module], "") }),
        Kind::Type(TypeTag::Refined) => None,
        Kind::Type(_) | Kind::Label(_) => {
            Some(Wanted { words: type_words(), ..only(&[Type, Struct, Enum, Module], "") })
        }
        Kind::NameType(NameTypeTag::Aead) => Some(only(&[Counter], "")),
        Kind::NameType(_) | Kind::RowKind(_) => {
            Some(Wanted { words: name_type_words(), ..only(&[NameType, Module], "") })
        }
        Kind::Module(_) => Some(only(&[Module], "functor")),
        Kind::Arm => Some(only(&[Variant], "Some None")),
        Kind::Selector(_) => Some(only(&[Odh], "")),
        Kind::Prop(tag) => as_path(&[Def, Module]).filter(|_| tag == PropTag::Happened),
        Kind::Operation(_) => as_path(&[Counter, Module]),
        Kind::Step(tag) => {
            use StepTag::*;
            match tag {
                Call => as_path(&[Def, Module]),
                Lookup | Write => as_path(&[Table, Module]),
                GetCounter | IncCounter => as_path(&[Counter, Module]),
                Group | Block | Proof | If | Case | Parse | Output | Pack | Forall | Assert
                | Assume | Admit => None,
            }
        }
        Kind::File
        | Kind::Error
        | Kind::Signature
        | Kind::Field
        | Kind::Path
        | Kind::Quantified => None,
        Kind::Indices | Kind::IndexBinders | Kind::Binders | Kind::Args | Kind::Triple => None,
        Kind::Params | Kind::Param(_) | Kind::Comparison(_) | Kind::Atomic(_) => None,
        Kind::KdfTable | Kind::KdfCase | Kind::RowEntry | Kind::Slice | Kind::Pattern => None,
        Kind::Expr | Kind::Prefix(_) | Kind::Binding | Kind::Lemma(_) | Kind::DebugCommand(_) => {
            None
        }
        Kind::OtherwiseArm | Kind::Condition | Kind::Attribute | Kind::Claim(_) => None,
        // A leaf holds nothing.
        Kind::Token(_)
        | Kind::Skipped
        | Kind::Ident
        | Kind::Binder
        | Kind::Nat
        | Kind::Hex
        | Kind::Quoted => None,
        Kind::Length
        | Kind::Operator(_)
        | Kind::Connective(_)
        | Kind::Sort(_)
        | Kind::Strictness(_) => None,
        Kind::Side(_)
        | Kind::KeyWord(_)
        | Kind::PublicKeyWord(_)
        | Kind::OperationWord(_)
        | Kind::BindingWord(_) => None,
    }
}

/// `path` has the nodes around the cursor, outermost first.
fn wanted(path: &[&Node], before: &str) -> Wanted {
    if path.last().is_some_and(|leaf| leaf.kind == Kind::Binder) {
        return only(&[], "");
    }
    let holder = path
        .iter()
        .rev()
        .skip(1)
        .map(|node| node.kind)
        .find(|&kind| kind != Kind::Path)
        .unwrap_or(Kind::File);
    let is_in_def =
        path.iter().any(|node| matches!(node.kind, Kind::Decl(DeclTag::Def | DeclTag::DefHeader)));
    let starts_line = before.rsplit(['\n', '\r']).next().is_some_and(|line| line.trim().is_empty());
    if let Some(wanted) = wanted_by(holder, path.iter().any(|node| node.kind == Kind::Path)) {
        wanted
    } else if before.ends_with('|') {
        Wanted {
            words: LengthConstant::all().map(LengthConstant::spelling).collect(),
            ..only(&[], "")
        }
    } else if holder != Kind::Error {
        Wanted {
            values: true,
            words: phrase_words(),
            members: &[Function, Struct, Field, Variant, Predicate, Module],
        }
    } else if awaits_goal(path, before) {
        only(&[], "secret when")
    } else if starts_line && !is_in_def {
        Wanted { words: DECLARATION_WORDS.into(), ..only(&[], "") }
    } else {
        Wanted {
            values: true,
            words: [phrase_words(), type_words()].concat(),
            members: &[
                Function, Struct, Field, Variant, Predicate, Module, Name, Type, Enum, Def,
                Locality,
            ],
        }
    }
}

/// Whether the cursor follows the colon of a goal that has nothing after it yet.
fn awaits_goal(path: &[&Node], before: &str) -> bool {
    let unfinished = path.iter().rfind(|node| node.kind == Kind::Error);
    let goal = unfinished.and_then(|error| error.children.first());
    before.trim_end().ends_with(':')
        && goal.is_some_and(|goal| {
            goal.kind == Kind::Decl(DeclTag::Goal)
                && goal.children.last().is_some_and(|last| last.token().is_some())
        })
}

/// The binders that `node` brings into scope for what follows it.
fn binders<'a>(node: &'a Node, found: &mut Vec<&'a Node>) {
    use Kind::{Binders, Binding, Completion, Field, IndexBinders, Prefix, Quantified, Signature};
    if node.kind == Kind::Binder {
        found.push(node);
    } else if matches!(
        node.kind,
        Prefix(_) | Binding | Field | Signature | IndexBinders | Binders | Quantified | Completion
    ) {
        node.children.iter().for_each(|child| binders(child, found));
    }
}

/// Innermost first.
fn variables<'a>(path: &[&'a Node], offset: u32) -> Vec<&'a Node> {
    let mut found = Vec::new();
    // A `let` is not in scope in its own value, nor a field in its own type.
    for holder in path
        .iter()
        .filter(|holder| !matches!(holder.kind, Kind::Prefix(_) | Kind::Binding | Kind::Field))
    {
        holder
            .children
            .iter()
            .take_while(|child| child.end < offset)
            .for_each(|child| binders(child, &mut found));
    }
    found.reverse();
    found
}

/// Whether the member is declared before the cursor, in a body that encloses it.
fn is_in_scope(query: Query, member: Span) -> bool {
    let around =
        query.project.tree(member.file).into_iter().flat_map(|tree| tree.around(member.start));
    let body = around
        .filter(|node| matches!(node.kind, Kind::Module(tag) if tag != ModuleTag::Named))
        .last();
    (member.file != query.file || member.end < query.offset)
        && body.is_none_or(|body| query.touches(body.span(member.file)))
}

/// The protocol's nearest `CompletionItemKind`.
fn item_kind(kind: SymbolKind) -> u8 {
    match kind {
        Def => 2,
        Function | Predicate => 3,
        Field => 5,
        Variable | Index | Endpoint | Counter | Table => 6,
        Type | NameType => 7,
        Module | Locality => 9,
        Enum => 13,
        Variant => 20,
        Name | Odh => 21,
        Goal => 8,
        Struct => 22,
    }
}

pub fn complete(query: Query) -> Value {
    const KEYWORD: u8 = 14;
    let (typed, after) = query.source.text.split_at(query.offset as usize);
    let before = typed.trim_end_matches(is_identifier_char);
    if typed[before.len()..].starts_with(|c: char| c.is_ascii_digit()) {
        return json!([]);
    }
    let text = format!("{before}{PLACEHOLDER}{}", after.trim_start_matches(is_identifier_char));
    let tree = owl_syntax::parse(query.file, &text).root;
    let inside = before.len() as u32 + 1;
    let path: Vec<_> = tree.around(inside).collect();
    if !path
        .last()
        .is_some_and(|leaf| matches!(leaf.kind, Kind::Ident | Kind::Binder | Kind::Length))
    {
        // The cursor is in a comment or a string.
        return json!([]);
    }
    let wanted = wanted(&path, before);
    let (sources, definitions) = (&query.project.sources, &query.project.symbols.definitions);
    let qualifier = before
        .strip_suffix('.')
        .map(|path| &path[path.trim_end_matches(is_identifier_char).len()..]);

    let (mut items, mut seen) = (Vec::new(), BTreeSet::new());
    let mut offer = |label: &str, kind: u8, detail: String, doc: &str| {
        if seen.insert((label.to_owned(), kind)) {
            let order = format!("{:06}", items.len());
            items.push(json!({
                "label": label,
                "kind": kind,
                "detail": detail,
                "documentation": doc,
                "sortText": order,
            }));
        }
    };
    let members: Vec<Span> = match qualifier {
        Some(word) => {
            let modules = definitions
                .iter()
                .filter(|(span, symbol)| symbol.kind == Module && sources.text(**span) == word);
            modules.flat_map(|(_, module)| module.members.clone()).collect()
        }
        None => {
            let is_arm = wanted.members == [Variant];
            let kinds =
                definitions.iter().filter(|(_, symbol)| wanted.members.contains(&symbol.kind));
            kinds
                .map(|(span, _)| *span)
                .filter(|&span| is_arm || is_in_scope(query, span))
                .collect()
        }
    };
    let is_plain = qualifier.is_none();
    for binder in variables(&path, inside).into_iter().filter(|_| wanted.values && is_plain) {
        let summary = definitions
            .get(&binder.span(query.file))
            .map(|symbol| one_line(sources.text(symbol.summary)));
        offer(binder.text(&text), item_kind(Variable), summary.unwrap_or_default(), "");
    }
    for (span, symbol) in members.iter().filter_map(|span| definitions.get_key_value(span)) {
        if wanted.members.contains(&symbol.kind) {
            offer(
                sources.text(*span),
                item_kind(symbol.kind),
                one_line(sources.text(symbol.summary)),
                &symbol.doc,
            );
        }
    }
    for primitive in primitives().filter(|_| wanted.values && is_plain) {
        offer(
            primitive.word,
            item_kind(Function),
            primitive_signature(primitive),
            primitive.summary,
        );
    }
    wanted
        .words
        .iter()
        .filter(|_| is_plain)
        .for_each(|word| offer(word, KEYWORD, String::new(), ""));
    items.into()
}
