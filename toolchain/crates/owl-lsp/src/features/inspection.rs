//! Hovers and the context at the cursor: what the checker knows at one place, in each corruption
//! case.

use owl_check::{CaseView, DefStatus, GoalReport, Options, Outcome, ValueView};
use owl_diagnostics::Span;
use owl_json::{CaseContext, DefContext, Variable};
use owl_resolve::{Symbol, SymbolKind};
use owl_syntax::ast::{Body, Decl, DeclForm, Ident, View};
use serde_json::{Value, json};

use super::navigation::symbol_at;
use super::{Query, primitive_signature, primitives};
use crate::protocol::{self, markdown};

/// How many cases a hover lists for one type.
const MOST_CASES: usize = 6;
const LONGEST_DECLARATION: usize = 2_000;

/// The name of the def at the cursor, if it has a body that parses.
fn def_around<'a>(query: Query<'a>) -> Option<Ident<'a>> {
    query.tree.around(query.offset).find_map(|node| {
        let DeclForm::Def { name, body: Some(Body::Expr(_)), .. } =
            Decl::cast(node)?.complete_form()?
        else {
            return None;
        };
        Some(name)
    })
}

fn views(query: Query, options: Options) -> Vec<CaseView> {
    let options = Options { inspect: Some((query.file, query.offset)), ..options };
    def_around(query)
        .map_or_else(Vec::new, |_| owl_report::check(query.project, &options, &|_| {}).views)
}

fn secrecy(value: &ValueView) -> &'static str {
    if value.public { "public" } else { "secret" }
}

pub fn context(query: Query, options: Options) -> Option<DefContext> {
    let def = def_around(query)?.text(&query.source.text).into();
    let variable =
        |value: ValueView| Variable { secrecy: secrecy(&value), name: value.name, ty: value.ty };
    let case = |view: CaseView| CaseContext {
        case: view.case,
        variables: view.variables.into_iter().map(variable).collect(),
        facts: view.facts,
    };
    Some(DefContext { def, cases: views(query, options).into_iter().map(case).collect() })
}

pub fn hover(query: Query, options: Options) -> Option<Value> {
    let (span, text) = match symbol_at(query) {
        Some((span, targets)) => {
            let symbol = &query.project.symbols.definitions[&targets[0]];
            let cases = (symbol.kind == SymbolKind::Variable)
                .then(|| value_by_case(&views(query, options)))
                .flatten();
            (span, cases.map_or_else(|| declaration(query, targets[0], symbol), |(_, text)| text))
        }
        None => {
            let leaf =
                query.tree.around(query.offset).last().filter(|node| node.children.is_empty())?;
            match primitives().find(|primitive| primitive.word == leaf.text(&query.source.text)) {
                Some(primitive) => (
                    leaf.span(query.file),
                    code(&primitive_signature(primitive)) + primitive.summary,
                ),
                None => value_by_case(&views(query, options))?,
            }
        }
    };
    Some(json!({"contents": markdown(&text), "range": protocol::range(query.source, span)}))
}

/// The fence is longer than any run of backticks in the text, so the text cannot close it.
fn code(text: &str) -> String {
    let longest = text.split(|c| c != '`').map(str::len).max().unwrap_or(0);
    let fence = "`".repeat(longest.max(2) + 1);
    format!("{fence}owl\n{text}\n{fence}\n")
}

/// Keeps a user's words from being read as Markdown, but for `code` between backticks.
fn prose(text: &str) -> String {
    let escape = |c: char| c.is_ascii_punctuation().then_some('\\').into_iter().chain([c]);
    let is_balanced = text.matches('`').count().is_multiple_of(2)
        && !text.contains("``")
        && !text.contains("\n\n");
    if !is_balanced {
        return text.chars().flat_map(escape).collect();
    }
    let part = |(position, part): (usize, &str)| match position % 2 {
        0 => part.chars().flat_map(escape).collect(),
        _ => format!("`{}`", part.replace('\n', " ")),
    };
    text.split('`').enumerate().map(part).collect()
}

/// Cases in which the value has the same type are listed together.
fn value_by_case(views: &[CaseView]) -> Option<(Span, String)> {
    let mut groups: Vec<(&ValueView, Vec<&str>)> = Vec::new();
    for (view, focus) in views.iter().filter_map(|view| Some((view, view.focus.as_ref()?))) {
        let known = groups
            .iter()
            .position(|(other, _)| (&other.ty, other.public) == (&focus.ty, focus.public));
        let position = known.unwrap_or_else(|| {
            groups.push((focus, Vec::new()));
            groups.len() - 1
        });
        groups[position].1.extend(view.case.as_deref().filter(|case| !case.is_empty()));
    }
    let describe = |(value, cases): &(&ValueView, Vec<&str>)| {
        let typing = if value.name.is_empty() {
            value.ty.clone()
        } else {
            format!("{} : {}", value.name, value.ty)
        };
        let mut when = cases.iter().take(MOST_CASES).copied().collect::<Vec<_>>().join("; ");
        if groups.len() == 1 && cases.len() > 1 {
            when = "in every case".into();
        } else if cases.len() > MOST_CASES {
            when += &format!("; and in {} more", cases.len() - MOST_CASES);
        }
        format!("{}**{}** {}", code(&typing), secrecy(value), prose(&when))
    };
    Some((
        groups.first()?.0.span,
        groups.iter().map(describe).collect::<Vec<_>>().join("\n\n---\n\n"),
    ))
}

fn declaration(query: Query, ident: Span, symbol: &Symbol) -> String {
    let written = query.project.sources.text(symbol.summary);
    let shown = &written[..written.floor_char_boundary(LONGEST_DECLARATION)];
    let heading = match symbol.kind {
        SymbolKind::Index => format!("{shown} : idx"),
        _ if shown.len() < written.len() => format!("{shown}…"),
        _ => shown.into(),
    };
    let finding = query.unit.outcome.get().and_then(|outcome| finding(outcome, ident, symbol.kind));
    let paragraphs =
        [Some(symbol.doc.clone()), finding].into_iter().flatten().filter(|text| !text.is_empty());
    code(&heading) + &paragraphs.map(|text| prose(&text)).collect::<Vec<_>>().join("\n\n")
}

/// What the latest check proved of a name, a def or a goal.
fn finding(outcome: &Outcome, ident: Span, kind: SymbolKind) -> Option<String> {
    let holds =
        |span: Span| span.file == ident.file && span.start <= ident.start && ident.end <= span.end;
    let caveat =
        if outcome.holes().next().is_some() { ", assuming the holes in the proof" } else { "" };
    match kind {
        SymbolKind::Name if outcome.is_proof() => {
            let name = outcome.names.iter().find(|name| holds(name.span))?;
            Some(format!("`{}` is {}{caveat}.", name.name, owl_report::human::secrecy(name)))
        }
        SymbolKind::Def => {
            let mut instances = outcome.defs.iter().filter(|def| holds(def.span)).peekable();
            instances.peek()?;
            let is_proved = instances.all(|def| def.status == DefStatus::Proved);
            Some(if is_proved { format!("Proved{caveat}.") } else { "Not proved.".into() })
        }
        SymbolKind::Goal => {
            let describe = |goal: &GoalReport| {
                let verb = if goal.status == DefStatus::Failed { "has" } else { "is" };
                let status = owl_report::human::goal_status(goal);
                format!("{} The goal `{}` {verb} {status}.", goal.sentence, goal.name)
            };
            let instances = outcome.goals.iter().filter(|goal| holds(goal.span));
            Some(Vec::from_iter(instances.take(MOST_CASES).map(describe)).join("\n"))
        }
        _ => None,
    }
}
