//! Semantic tokens: what each identifier is, and whether its value is secret.

use std::collections::BTreeMap;
use std::sync::atomic::Ordering;

use owl_check::{Options, Outcome};
use owl_diagnostics::Span;
use owl_resolve::{Project, Reference, SymbolKind};
use serde_json::{Value, json};

use super::Query;
use super::navigation::references_in;

const TYPES: [&str; 11] = [
    "namespace",
    "type",
    "struct",
    "enum",
    "property",
    "enumMember",
    "function",
    "method",
    "variable",
    "typeParameter",
    "parameter",
];
const DECLARATION: u32 = 1;

/// As a modifier's bit. Where two cases or two applications of a functor differ, the greater holds.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Secrecy {
    Public = 2,
    Secret = 4,
}

pub fn legend() -> Value {
    json!({"tokenTypes": TYPES, "tokenModifiers": ["declaration", "public", "secret"]})
}

fn token_type(kind: SymbolKind) -> u32 {
    let name = match kind {
        SymbolKind::Locality | SymbolKind::Module => "namespace",
        SymbolKind::Type | SymbolKind::NameType => "type",
        SymbolKind::Struct => "struct",
        SymbolKind::Enum => "enum",
        SymbolKind::Field | SymbolKind::Counter | SymbolKind::Table | SymbolKind::Odh => "property",
        SymbolKind::Variant => "enumMember",
        SymbolKind::Function | SymbolKind::Predicate | SymbolKind::Goal => "function",
        SymbolKind::Def => "method",
        SymbolKind::Name | SymbolKind::Variable => "variable",
        SymbolKind::Index => "typeParameter",
        SymbolKind::Endpoint => "parameter",
    };
    TYPES.iter().take_while(|&&other| other != name).count() as u32
}

/// A use of a variable has the secrecy proved at that place, and its binder the greatest of its
/// uses.
fn secrecy(
    project: &Project,
    outcome: &Outcome,
    references: &[Reference],
) -> BTreeMap<Span, Secrecy> {
    fn raise(known: &mut BTreeMap<Span, Secrecy>, span: Span, secrecy: Secrecy) {
        known.entry(span).and_modify(|old| *old = secrecy.max(*old)).or_insert(secrecy);
    }
    let mut known = BTreeMap::new();
    for (def, nodes) in &outcome.secrecy {
        for (nodes, secrecy) in [(&nodes.public, Secrecy::Public), (&nodes.secret, Secrecy::Secret)]
        {
            let spans =
                nodes.iter().filter_map(|node| project.node_spans.get(def)?.get(node.0 as usize));
            spans.for_each(|&span| raise(&mut known, span, secrecy));
        }
    }
    let definitions = &project.symbols.definitions;
    for name in &outcome.names {
        let mut within = definitions.range(Span { end: name.span.start, ..name.span }..);
        if let Some((&span, _)) = within.find(|(_, symbol)| symbol.kind == SymbolKind::Name) {
            raise(
                &mut known,
                span,
                if name.always_public { Secrecy::Public } else { Secrecy::Secret },
            );
        }
    }
    for &Reference { span, target } in references {
        let (from, to) = if definitions[&target].kind == SymbolKind::Name {
            (target, span)
        } else {
            (span, target)
        };
        if let Some(&secrecy) = known.get(&from) {
            raise(&mut known, to, secrecy);
        }
    }
    known
}

pub fn tokens(query: Query, options: Options) -> Option<Value> {
    let Query { unit, project, .. } = query;
    if unit.coloured.get().is_none() {
        let options = Options { record_secrecy: true, ..options };
        let outcome = owl_report::check(project, &options, &|_| {});
        if !options.cancel.load(Ordering::Relaxed) {
            unit.coloured.get_or_init(|| outcome);
        }
    }
    let (references, definitions) = (references_in(project), &project.symbols.definitions);
    let secrecy = secrecy(project, unit.coloured.get()?, &references);
    let used = references
        .iter()
        .map(|reference| (reference.span, (definitions[&reference.target].kind, 0)));
    let declared = definitions.iter().map(|(&span, symbol)| (span, (symbol.kind, DECLARATION)));
    let tokens: BTreeMap<_, _> =
        used.chain(declared).filter(|(span, _)| span.file == query.file).collect();

    let width = |start: usize, end: u32| {
        query.source.text[start..end as usize].encode_utf16().count() as u32
    };
    let (mut data, mut previous_line, mut previous_start) =
        (Vec::new(), 0, query.source.line_range(0).start);
    for (span, (kind, modifiers)) in tokens {
        let line = query.source.line_of(span.start);
        let from = if line == previous_line {
            previous_start
        } else {
            query.source.line_range(line).start
        };
        let modifiers = modifiers | secrecy.get(&span).map_or(0, |&secrecy| secrecy as u32);
        let length = width(span.start as usize, span.end);
        data.extend([
            (line - previous_line) as u32,
            width(from, span.start),
            length,
            token_type(kind),
            modifiers,
        ]);
        (previous_line, previous_start) = (line, span.start as usize);
    }
    Some(json!({"data": data}))
}
