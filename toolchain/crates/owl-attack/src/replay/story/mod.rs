//! Tells an execution that broke a claim, step by step.

mod ending;
mod knowledge;
mod wording;

use owl_diagnostics::{Span, render};
use owl_json::{Attack, AttackKind, AttackStep, AttackStepKind};
use owl_resolve::ir::{DeclKind, Keyword, MemberId};

use self::knowledge::Knowledge;
use self::wording::{Wording, hex, is_seen};
use super::Tested;
use super::execution::{Execution, Happening};
use super::held::Held;
use super::value::{Env, Value};
use super::world::World;
use crate::model::Corruption;
use crate::plan::{Action, Recipe, RunId, Violation};

struct Story<'e, 'a> {
    execution: &'e Execution<'a>,
    wording: Wording<'e, 'a>,
    knowledge: Knowledge<'e, 'a>,
    steps: Vec<AttackStep>,
}

pub fn tell(execution: &Execution) -> Tested<Attack> {
    let mut story = Story {
        execution,
        wording: Wording::new(execution),
        knowledge: Knowledge::new(&execution.world),
        steps: Vec::new(),
    };
    story.open_keys();
    let stolen = story.thefts()?;
    let mut moves = execution.plan.actions.iter().filter(|it| !matches!(it, Action::Resume { .. }));
    for happening in &execution.history {
        let given = match happening {
            Happening::Start { .. } => moves.next().into_iter().flat_map(Action::recipes).collect(),
            // A whole message is always spelt out.
            Happening::Deliver { .. } | Happening::Answer { .. } => {
                moves.next().into_iter().flat_map(Action::recipes).flat_map(Recipe::parts).collect()
            }
            Happening::Entry { .. } | Happening::Send { .. } | Happening::Return { .. } => vec![],
        };
        given.into_iter().for_each(|recipe| story.introduce(recipe));
        story.happening(happening);
    }
    let ending = story.ending()?;
    let mut parties = Vec::new();
    for party in story.steps.iter().filter_map(|step| step.party.as_ref()) {
        if !parties.contains(party) {
            parties.push(party.clone());
        }
    }
    Ok(Attack {
        goal: ending.goal,
        kind: ending.kind,
        place: render::span(ending.claim, execution.world.sources),
        summary: ending.summary,
        stolen,
        parties,
        steps: story.steps,
    })
}

/// An attack on a name's secrecy, as one on the goal that states it.
pub fn retell(execution: &Execution, attack: &Attack, goal: MemberId) -> Option<Attack> {
    let World { model, sources, .. } = execution.world;
    let name = model.program.member(goal).path.clone();
    let place = render::span(model.decl(goal)?.span, sources);
    let summary = format!("{}, which `{name}` forbids.", attack.summary.trim_end_matches('.'));
    let mut steps = attack.steps.clone();
    let last = steps.last_mut()?;
    (last.label, last.text, last.place) = (name.clone(), summary.clone(), Some(place.clone()));
    Some(Attack { goal: name, kind: AttackKind::Goal, place, summary, steps, ..attack.clone() })
}

/// As in "`a`, `b` and `c`".
fn quoted(items: &[String]) -> String {
    let items = Vec::from_iter(items.iter().map(|item| format!("`{item}`")));
    match items.split_last() {
        Some((last, rest)) if !rest.is_empty() => format!("{} and {last}", rest.join(", ")),
        _ => items.concat(),
    }
}

impl Story<'_, '_> {
    fn add(&mut self, kind: AttackStepKind, label: String, text: String) -> &mut AttackStep {
        let (party, run, place, bytes) = (None, None, None, None);
        self.steps.push(AttackStep {
            kind,
            party,
            run,
            label,
            text,
            learnt: Vec::new(),
            place,
            bytes,
        });
        self.steps.last_mut().expect("it was just added")
    }

    /// Gives the last step its run, its place and its value.
    fn locate(&mut self, run: Option<RunId>, span: Option<Span>, value: Option<&Value>) {
        let (party, run) = run.map(|run| (self.party(run), self.run(run))).unzip();
        let place = span.map(|span| render::span(span, self.execution.world.sources));
        let step = self.steps.last_mut().expect("a step is added before it is located");
        (step.party, step.run, step.place) = (party, run, place);
        step.bytes = value.and_then(Value::bytes).map(|bytes| hex(&bytes));
    }

    fn party(&self, run: RunId) -> String {
        let run = &self.execution.runs[run];
        let (locality, env) = (&run.def.locality, Env::at(&run.def.indices, &run.indices));
        let at = env.indices(locality.indices.iter().copied()).unwrap_or_default();
        self.wording.locality(locality.id, &at)
    }

    fn def(&self, run: RunId) -> String {
        let run = &self.execution.runs[run];
        self.wording.instance(run.def.id, &run.def.indices, &run.indices)
    }

    fn run(&self, run: RunId) -> String {
        let def = self.def(run);
        match (0..run).filter(|&earlier| self.def(earlier) == def).count() {
            0 => def,
            earlier => format!("{def} #{}", earlier + 1),
        }
    }

    /// The party, and its run too if it has several.
    fn actor(&self, run: RunId) -> String {
        let party = self.party(run);
        match (0..self.execution.runs.len()).filter(|&other| self.party(other) == party).count() {
            1 => format!("`{party}`"),
            _ => format!("`{party}` (in `{}`)", self.run(run)),
        }
    }

    /// Tells of each key that the attacker uses, and that the program gives to everybody.
    fn open_keys(&mut self) {
        let (plan, model) = (self.execution.plan, self.execution.world.model);
        let (always, used) =
            (Corruption::of(model, &[], false).unwrap_or_default(), plan.recipes());
        for name in always.names().filter(|name| model.name_kind(name.id).0 != Keyword::Nonce) {
            // If it is the secret itself, the ending says so.
            let recipe = Recipe::Name(name.clone());
            if used.contains(&&recipe) && !plan.violation.recipes().contains(&recipe) {
                let label = self.wording.name(name);
                let text = format!("The attacker has `{label}`, which the program makes public.");
                self.add(AttackStepKind::Compute, label.clone(), text).learnt.push(label);
                self.locate(None, always.cause(model, name), None);
            }
        }
    }

    fn thefts(&mut self) -> Tested<Vec<String>> {
        let Execution { plan, world, .. } = self.execution;
        let always = Corruption::of(world.model, &[], false).unwrap_or_default();
        let names = plan.stolen.iter().filter(|name| !always.has(name));
        let mut stolen = Vec::from_iter(names.map(|name| self.wording.name(name)));
        for recipe in &plan.stolen_derived {
            stolen.push(self.wording.value(&self.execution.cook(recipe)?.value));
        }
        if !stolen.is_empty() {
            let falling = world.corruption.names().filter(|name| {
                let is_used = name.indices.iter().all(|&it| it < world.model.indices_in_use());
                is_used && !always.has(name) && !plan.stolen.contains(name)
            });
            let learnt = stolen.iter().cloned().chain(falling.map(|it| self.wording.name(it)));
            let (learnt, text) =
                (learnt.collect(), format!("The attacker steals {}.", quoted(&stolen)));
            self.add(AttackStepKind::Steal, stolen.join(", "), text).learnt = learnt;
            self.locate(
                None,
                plan.stolen.first().map(|it| world.model.program.member(it.id).span),
                None,
            );
        }
        Ok(stolen)
    }

    fn learn(&mut self, value: &Value) {
        let learnt = self.knowledge.see(value).into_iter();
        let learnt = Vec::from_iter(learnt.map(|bytes| self.wording.value(&Value::Bytes(bytes))));
        self.steps.last_mut().expect("it learns in some step").learnt.extend(learnt);
    }

    /// Tells how the attacker makes each value in the recipe that goes by a party's variable.
    fn introduce(&mut self, recipe: &Recipe) {
        if is_seen(recipe) || recipe.parts().is_empty() {
            return;
        }
        recipe.parts().into_iter().for_each(|part| self.introduce(part));
        if let Ok(value) = self.execution.known(recipe)
            && let Some(bytes) = value.bytes().filter(|it| !self.wording.introduced.contains(it))
            && let Some((def, variable)) = self.wording.alias(&value)
        {
            let label = self.wording.recipe(recipe);
            let text =
                format!("The attacker computes `{label}`, which `{def}` calls `{variable}`.");
            self.add(AttackStepKind::Compute, label, text);
            self.locate(None, None, Some(&value));
            self.wording.introduced.insert(bytes);
        }
    }

    fn happening(&mut self, happening: &Happening) {
        let (model, wording) = (self.execution.world.model, &self.wording);
        match happening {
            Happening::Entry { table, key, value } => {
                let (key, entry, name) =
                    (wording.value(key), wording.value(value), wording.path(*table));
                let text =
                    format!("The table `{name}` starts with `{entry}` under the key `{key}`.");
                let party = match model.kind(*table) {
                    Some(DeclKind::Table { locality, .. }) => {
                        Some(wording.locality(locality.id, &[]))
                    }
                    _ => None,
                };
                self.add(AttackStepKind::Supply, format!("write({name}, {key}, {entry})"), text);
                self.locate(None, Some(model.program.member(*table).span), Some(value));
                self.steps.last_mut().expect("it was just added").party = party;
            }
            Happening::Start { run, args } => {
                let call = format!("{}({})", self.def(*run), wording.parts(args).join(", "));
                let again = if self.run(*run) == self.def(*run) { "" } else { " again" };
                let text = format!("`{}` starts `{call}`{again}.", self.party(*run));
                self.add(AttackStepKind::Start, call, text);
                self.locate(Some(*run), self.head_of(*run), None);
            }
            Happening::Send { run, message, span } => {
                let label = wording.value(message);
                let text = format!("{} sends `{label}`.", self.actor(*run));
                self.add(AttackStepKind::Send, label, text);
                self.locate(Some(*run), Some(*span), Some(message));
                self.wording.sent.extend(message.bytes().map(|bytes| (bytes, self.steps.len())));
                self.learn(message);
            }
            Happening::Deliver { run, message, span } => {
                let (label, actor) = (wording.value(message), self.actor(*run));
                let text = match wording.step_of(message) {
                    Some(step) => {
                        format!("The attacker passes `{label}`, from step {step}, to {actor}.")
                    }
                    None => format!("The attacker sends `{label}` to {actor}."),
                };
                self.add(AttackStepKind::Deliver, label, text);
                self.locate(Some(*run), Some(*span), Some(message));
            }
            Happening::Answer { run, def, value, span } => {
                let (label, def) = (wording.value(value), wording.path(*def));
                let text = format!("`{def}` gives `{label}` to {}.", self.actor(*run));
                self.add(AttackStepKind::Supply, label, text);
                self.locate(Some(*run), Some(*span), Some(value));
            }
            Happening::Return { run, value } if self.is_result_of_note(*run) => {
                let label = wording.value(value);
                let text = format!("{} returns `{label}`.", self.actor(*run));
                self.add(AttackStepKind::Return, label, text);
                self.locate(Some(*run), self.head_of(*run), Some(value));
                if let Some(result) = &self.execution.runs[*run].result {
                    self.learn_public_parts(result);
                }
            }
            Happening::Return { .. } => {}
        }
    }

    fn head_of(&self, run: RunId) -> Option<Span> {
        let (model, id) = (self.execution.world.model, self.execution.runs[run].def.id);
        let whole = model.decl(id)?.span;
        Some(Span {
            end: model.def(id)?.signature.as_ref()?.result.span.end.max(whole.start),
            ..whole
        })
    }

    fn learn_public_parts(&mut self, held: &Held) {
        if held.is_public() {
            self.learn(&held.value);
        } else if let Some(parts) = held.value.composite().and_then(|whole| held.parts_of(whole)) {
            parts.iter().for_each(|part| self.learn_public_parts(part));
        }
    }

    /// Whether a claim is about the run's result, or the plan uses it.
    fn is_result_of_note(&self, run: RunId) -> bool {
        let (plan, def) = (self.execution.plan, self.execution.runs[run].def.id);
        let when = self.execution.goal().and_then(|(goal, _)| goal.when.as_ref());
        plan.violation == Violation::Result(def)
            || when.is_some_and(|when| when.def == def)
            || plan.recipes().contains(&&Recipe::Result(run))
    }
}
