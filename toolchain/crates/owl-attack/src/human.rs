//! A report as text for a terminal.

use owl_diagnostics::count;
use owl_json::{Attack, AttackKind, AttackReport, AttackStep, AttackStepKind, AttackVerdict, Span};

/// Each attack as a numbered story, and then the verdict. The diagnostics are left out.
pub fn report(report: &AttackReport) -> String {
    let bound = count(report.sessions as usize, "session");
    let verdict = match report.verdict {
        AttackVerdict::Found => format!(
            "Found {} within {bound}, and replayed {} with real cryptography.",
            count(report.attacks.len(), "attack"),
            if report.attacks.len() == 1 { "it" } else { "each" }
        ),
        AttackVerdict::None => {
            format!("No attack within {bound}. That is not a proof: `owl check` gives one.")
        }
        AttackVerdict::Undecided => format!(
            "Undecided: the search within {bound} found no attack, but did not finish: {}.",
            report.reason.as_deref().unwrap_or_default().trim_end_matches('.')
        ),
        AttackVerdict::IllFormed => "Nothing was searched, since the program has errors.".into(),
    };
    Vec::from_iter(report.attacks.iter().map(story).chain([verdict])).join("\n\n")
}

fn story(attack: &Attack) -> String {
    let claim = match attack.kind {
        AttackKind::Goal => format!("the goal `{}`", attack.goal),
        _ => format!("the claim that {}", attack.goal),
    };
    let told = attack.steps.iter().filter(|step| step.kind != AttackStepKind::Violation);
    let steps = String::from_iter((1..).zip(told).map(|(number, step)| line(number, step)));
    let place = place(&attack.place);
    format!("An attack on {claim}:\n\n{steps}\n  Broken at {place}: {}", attack.summary)
}

fn line(number: usize, step: &AttackStep) -> String {
    let at = step.place.as_ref().map(|it| format!("  ({})", place(it))).unwrap_or_default();
    let is_told = |piece: &&String| step.text.contains(&format!("`{piece}`"));
    let news = step.learnt.iter().filter(|piece| !is_told(piece)).map(|it| format!("`{it}`"));
    let news = match Vec::from_iter(news).join(", ") {
        none if none.is_empty() => none,
        news => format!("      The attacker learns {news}.\n"),
    };
    format!("{number:>4}. {}{at}\n{news}", step.text)
}

fn place(span: &Span) -> String {
    format!("{}:{}", span.file, span.line)
}
