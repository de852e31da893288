//! Tests and claims, as constants of the runtime's `danger::guard`.

use owl_lower::ir::{Claim, Guard, Guards, Test};

fn listed<T>(items: &[T], show: impl Fn(&T) -> String) -> String {
    items.iter().map(show).collect::<Vec<_>>().join(", ")
}

/// A string literal of ASCII alone, since Rust refuses some other characters even there.
fn literal(text: &str) -> String {
    format!("\"{}\"", text.escape_default().to_string().replace("\\'", "'"))
}

fn operand(guard: &Guard) -> String {
    match guard {
        Guard::Node(former, operands) => format!("&{former}({})", listed(operands, operand)),
        Guard::List(items) => format!("&[{}]", listed(items, operand)),
        Guard::Number(number) => number.to_string(),
        Guard::Algorithm(name) => name.clone(),
        Guard::Function(primitive) => literal(primitive.name()),
    }
}

pub fn test(test: &Test) -> String {
    format!("Test({}, {})", literal(&test.text), operand(&test.condition))
}

fn claim(claim: &Claim) -> String {
    let indices = listed(&claim.indices, |index| format!("Index::{index:?}"));
    format!("Claim({}, &[{indices}], &{:?})", claim.id, claim.path)
}

/// One row for each stamp that is needed, for each test, and for the result's stamp. `values` names
/// the parameters.
pub fn rows(guards: &Guards, values: &[&str]) -> Vec<String> {
    let needs = guards.needs.iter().map(|(position, text, claims)| {
        format!("({}: {}, {})", values[*position], literal(text), listed(claims, claim))
    });
    let rows = [
        ("needs", needs.collect()),
        ("tests", guards.tests.iter().map(test).collect()),
        (
            "gives",
            Vec::from_iter(
                guards.gives.as_ref().map(|claims| format!("[{}]", listed(claims, claim))),
            ),
        ),
    ];
    rows.into_iter()
        .flat_map(|(word, rows)| rows.into_iter().map(move |row| format!("{word} {row},")))
        .collect()
}
