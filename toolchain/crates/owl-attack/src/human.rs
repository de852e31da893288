//! A report as text for a terminal.

use owl_diagnostics::count;
use owl_json::{Attack, AttackKind, AttackReport, AttackStep, AttackStepKind, AttackVerdict, Span};

/// Each attack as a numbered story, and then the verdict. The diagnostics are left out.
pub fn report(report: &AttackReport) -> String {
    let stories = stories(&report.attacks);
    let bound = count(report.sessions as usize, "session");
    let verdict = match report.verdict {
        AttackVerdict::Found => format!(
            "Found {} within {bound}, and replayed {} with real cryptography.",
            count(stories.len(), "attack"),
            if stories.len() == 1 { "it" } else { "each" }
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
    [stories, vec![verdict]].concat().join("\n\n")
}

/// One run may break several claims, and is told only once.
fn stories(attacks: &[Attack]) -> Vec<String> {
    let mut stories: Vec<(String, String)> = Vec::new();
    for attack in attacks {
        let told = steps(attack);
        let breach = format!("at {}: {}", place(&attack.place), attack.summary);
        match stories.iter_mut().find(|(earlier, _)| *earlier == told) {
            Some((_, story)) => *story += &format!("\n  Also broken {breach}"),
            None => {
                let story = format!("An attack on {}:\n\n{told}\n  Broken {breach}", claim(attack));
                stories.push((told, story));
            }
        }
    }
    stories.into_iter().map(|(_, story)| story).collect()
}

fn claim(attack: &Attack) -> String {
    match attack.kind {
        AttackKind::Goal => format!("the goal `{}`", attack.goal),
        _ => format!("the claim that {}", attack.goal),
    }
}

fn steps(attack: &Attack) -> String {
    let told = attack.steps.iter().filter(|step| step.kind != AttackStepKind::Violation);
    (1..).zip(told).map(|(number, step)| line(number, step)).collect()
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
