//! The plan of a pattern that is concrete.

use super::Solver;
use super::dependence::Contrast;
use super::knowledge::{Knowledge, Licence, part_of_result};
use super::pattern::{Aim, Event, Pattern};
use super::schedule::Block;
use crate::model::Corruption;
use crate::plan::{Action, Entry, Plan, Recipe, Violation};
use crate::search::paths::{Kind, Paths, Place};
use crate::search::term::Form;

struct Writer<'w, 'm> {
    paths: &'w Paths,
    pattern: &'w Pattern,
    knowledge: Knowledge<'w, 'm>,
    /// The pattern's runs in the order in which they start, each with its number of outputs so far.
    started: Vec<(usize, usize)>,
    entries: Vec<Entry>,
    actions: Vec<Action>,
    pauses: Vec<(usize, usize)>,
}

impl Solver<'_, '_> {
    /// `None` if the attacker cannot compute something after all. A dependence needs a `contrast`.
    pub(super) fn plan(&mut self, pattern: &Pattern, contrast: Option<&Contrast>) -> Option<Plan> {
        let store = &mut self.reader.store;
        let mut stolen: Vec<_> =
            pattern.stolen.iter().map(|&it| store.concrete_name(it)).collect::<Option<_>>()?;
        stolen.sort();
        stolen.dedup();
        let corruption = Corruption::of(store.model, &stolen, !pattern.taken.is_empty())?;
        let (started, entries, actions, pauses) = Default::default();
        let mut knowledge = Knowledge::new(store, corruption);
        let recipes = pattern.taken.iter().map(|&it| knowledge.recipe(it, Licence::Names));
        let stolen_derived: Vec<_> = recipes.collect::<Option<_>>()?;
        for (&output, recipe) in pattern.taken.iter().zip(&stolen_derived) {
            knowledge.learn(output, recipe.clone());
        }
        knowledge.replacement = contrast.and_then(|it| it.argument.clone());
        let mut writer =
            Writer { paths: self.paths, pattern, knowledge, started, entries, actions, pauses };
        let blocks = pattern.schedule.as_deref()?;
        for (place, block) in blocks.iter().enumerate() {
            writer.block(block, &blocks[place + 1..])?;
        }
        let violation = writer.violation(contrast)?;
        let Writer { entries, actions, pauses, .. } = writer;
        Some(Plan { stolen, stolen_derived, entries, actions, pauses, violation })
    }
}

impl Writer<'_, '_> {
    fn kind(&self, event: usize) -> &Kind {
        &self.paths[self.pattern.events[event].step].kind
    }

    fn block(&mut self, block: &Block, later: &[Block]) -> Option<()> {
        let run = self.started.iter().position(|&(run, _)| run == block.run).unwrap_or_else(|| {
            self.started.push((block.run, 0));
            self.started.len() - 1
        });
        let last_output = |this: &Self| this.started[run].1.checked_sub(1).map(|it| (run, it));
        let first = *block.events.first()?;
        if *self.kind(first) != Kind::Wait
            && last_output(self).is_some_and(|it| self.pauses.contains(&it))
        {
            self.actions.push(Action::Resume { run });
        }
        block.events.iter().try_for_each(|&event| self.event(run, self.pattern.events[event]))?;
        let last = *block.events.last()?;
        let pauses = match later.iter().position(|it| it.run == block.run) {
            Some(next) => next > 0 && *self.kind(later[next].events[0]) != Kind::Wait,
            None => self.paths.has_effects_after(self.pattern.events[last].step),
        };
        if pauses && *self.kind(last) == Kind::Send {
            self.pauses.extend(last_output(self));
        }
        Some(())
    }

    fn event(&mut self, run: usize, event: Event) -> Option<()> {
        let (step, knowledge) = (&self.paths[event.step], &mut self.knowledge);
        let terms = knowledge.store.args(event.terms).to_vec();
        match step.kind {
            Kind::Begin => {
                let indices = knowledge.store.concrete_indices(knowledge.store.args(terms[0]))?;
                let args = knowledge.store.args(terms[1]).to_vec().into_iter();
                let args = args.map(|arg| knowledge.supplied(arg)).collect::<Option<_>>()?;
                self.actions.push(Action::Start { def: step.def, indices, args });
            }
            Kind::Receive => {
                let message = knowledge.recipe(terms[0], Licence::Nothing)?;
                self.actions.push(Action::Deliver { run, message });
            }
            Kind::Answer => {
                self.actions.push(Action::Answer { run, value: knowledge.supplied(terms[0])? })
            }
            Kind::Send => {
                knowledge.learn(terms[0], Recipe::Output { run, number: self.started[run].1 });
                self.started[run].1 += 1;
            }
            Kind::Publish(ref way) if event.is_read => {
                knowledge.learn(terms[0], part_of_result(run, way))
            }
            Kind::Put(Place::Results(id), ref way) => {
                knowledge.keep(Form::Struct(id), terms[2], part_of_result(run, way));
            }
            Kind::Preset(table) => {
                let mut at_first = knowledge.before_any_run();
                let (key, value) = (at_first.supplied(terms[1])?, at_first.supplied(terms[2])?);
                self.entries.push(Entry { table, key, value });
            }
            _ => {}
        }
        Some(())
    }

    fn violation(&mut self, contrast: Option<&Contrast>) -> Option<Violation> {
        let knowledge = &mut self.knowledge;
        Some(match self.pattern.aim {
            Aim::AnySecret | Aim::Unmodelled(_) => return None,
            Aim::Dependence { send, .. } => {
                let Event { run, terms, .. } = self.pattern.events[send];
                let run = self.started.iter().position(|&(it, _)| it == run)?;
                let output = Recipe::Output { run, number: self.started[run].1 - 1 };
                let [message] = knowledge.store.parts(terms);
                contrast?.violation(output, message, &mut knowledge.before_any_run())?
            }
            Aim::Recovery(secret) => {
                let recipe = knowledge.recipe(secret, Licence::Nothing)?;
                match knowledge.store.concrete_name(secret) {
                    Some(secret) => Violation::Recovery { secret, recipe },
                    None => Violation::DerivedRecovery(recipe),
                }
            }
            Aim::Guess { name, piece } => {
                let test = match knowledge.store.verification(piece) {
                    Some(check) => {
                        let arg = |&arg| {
                            let licence =
                                if arg == piece { Licence::Nothing } else { Licence::Guess(name) };
                            knowledge.recipe(arg, licence)
                        };
                        let args = check.arguments.iter().map(arg).collect::<Option<_>>()?;
                        [
                            Recipe::Apply(check.primitive, args),
                            knowledge.recipe(check.result, Licence::Nothing)?,
                        ]
                    }
                    None => [
                        knowledge.recipe(piece, Licence::Guess(name))?,
                        knowledge.recipe(piece, Licence::Nothing)?,
                    ],
                };
                Violation::Guess { secret: knowledge.store.concrete_name(name)?, test }
            }
            Aim::Plain(ref violation) => violation.clone(),
            Aim::Goal { id, indices, secret } => {
                let indices = knowledge.store.concrete_indices(knowledge.store.args(indices))?;
                let recipe = match secret {
                    Some(secret) => Some(knowledge.recipe(secret, Licence::Nothing)?),
                    None => None,
                };
                Violation::Goal { id, indices, recipe }
            }
        })
    }
}
