//! The last steps of a story: what the attacker works out, and which claim fails.

use owl_diagnostics::{Span, count};
use owl_json::{AttackKind, AttackStepKind};
use owl_resolve::ir::Claim;

use super::Story;
use super::wording::{brief, is_seen};
use crate::plan::{Name, Recipe, Violation};
use crate::replay::execution::{Breach, Happening};
use crate::replay::keys::Origin;
use crate::replay::value::Value;
use crate::replay::{Refusal, Tested};

pub struct Ending {
    pub goal: String,
    pub kind: AttackKind,
    pub claim: Span,
    pub summary: String,
}

impl<'e> Story<'e, '_> {
    pub(super) fn ending(&mut self) -> Tested<Ending> {
        let execution = self.execution;
        let ending = match &execution.plan.violation {
            Violation::Recovery { secret, recipe } => {
                let name = self.compute(recipe)?;
                let summary = format!("The attacker has `{name}`, which it did not steal.");
                self.secrecy(secret, AttackKind::Recovery, summary)
            }
            Violation::DerivedRecovery(recipe) => {
                let name = self.compute(recipe)?;
                let key = execution.known(recipe)?.bytes().and_then(|it| execution.world.key(&it));
                Ending {
                    goal: format!("`{name}` stays secret"),
                    kind: AttackKind::Recovery,
                    claim: key.and_then(|key| key.ty).ok_or(Refusal::NothingBroken)?.span,
                    summary: format!("The attacker has `{name}`, which its table calls secret."),
                }
            }
            Violation::Guess { secret, test } => {
                let name = self.wording.name(secret);
                self.test(test, &format!("This holds only if `guess` is `{name}`."));
                let summary =
                    format!("The attacker can test guesses at `{name}` without asking any party.");
                self.secrecy(secret, AttackKind::Guess, summary)
            }
            Violation::Dependence { secret, byte, test } => {
                let name = self.wording.name(secret);
                let meaning = format!("This holds only if `{name}` starts with `0x{byte:02x}`.");
                self.test(test, &(meaning + &self.secret_choice().unwrap_or_default()));
                let summary = format!("What the attacker sees depends on `{name}`.");
                self.secrecy(secret, AttackKind::Dependence, summary)
            }
            Violation::Assertion(span) => {
                let (breach, text) = (self.breach()?, self.source(*span));
                let summary =
                    format!("{} reaches `{text}`, which is false.", self.actor(breach.run));
                Ending {
                    goal: format!("`{text}` holds"),
                    kind: AttackKind::Assertion,
                    claim: *span,
                    summary,
                }
            }
            Violation::Result(def) => {
                let (breach, def) = (self.breach()?, self.wording.path(*def));
                let (value, ty) = (self.wording.value(&breach.values[0]), self.source(breach.span));
                Ending {
                    goal: format!("`{def}` returns a value of its result type"),
                    kind: AttackKind::Result,
                    claim: breach.span,
                    summary: format!("`{def}` returns `{value}`, which is not of the type `{ty}`."),
                }
            }
            Violation::Call(span) => {
                let breach = self.breach()?;
                let (def, args) =
                    (self.wording.path(breach.def), self.wording.parts(&breach.values));
                Ending {
                    goal: format!("each call of `{def}` meets its signature"),
                    kind: AttackKind::Call,
                    claim: *span,
                    summary: format!(
                        "{} calls `{def}({})`, which the signature of `{def}` does not allow.",
                        self.actor(breach.run),
                        args.join(", ")
                    ),
                }
            }
            Violation::NonceReuse => {
                let breach = self.breach()?;
                let [key, nonce] = [0, 3].map(|at| self.wording.value(&breach.values[at]));
                Ending {
                    goal: format!("no nonce repeats under `{key}`"),
                    kind: AttackKind::NonceReuse,
                    claim: breach.span,
                    summary: format!(
                        "{} encrypts under the secret key `{key}` with the nonce `{nonce}`, which \
                         that key has had before.",
                        self.actor(breach.run)
                    ),
                }
            }
            Violation::Goal { recipe, .. } => self.declared_goal(recipe.as_ref())?,
        };
        self.add(AttackStepKind::Violation, ending.goal.clone(), ending.summary.clone());
        self.locate(execution.breach.as_ref().map(|breach| breach.run), Some(ending.claim), None);
        Ok(ending)
    }

    /// A sentence on the value that the application chooses by the secret, if there is one.
    fn secret_choice(&self) -> Option<String> {
        let sides = self.execution.plan.recipes().into_iter().find_map(|recipe| match recipe {
            Recipe::IfFirstByte { then, otherwise, .. } => Some([then, otherwise]),
            _ => None,
        })?;
        let [then, otherwise] = sides.map(|recipe| {
            let value = self.execution.cook(recipe).ok()?.value;
            let length = count(value.bytes()?.len(), "byte");
            Some(format!("`{}`, of {length}", self.wording.value(&value)))
        });
        Some(format!(
            " The application gives {}, in that case, and otherwise {}. The type allows that.",
            then?, otherwise?
        ))
    }

    fn breach(&self) -> Tested<&'e Breach> {
        self.execution.breach.as_ref().ok_or(Refusal::NothingBroken)
    }

    fn source(&self, span: Span) -> String {
        brief(self.execution.world.sources.text(span))
    }

    fn secrecy(&self, secret: &Name, kind: AttackKind, summary: String) -> Ending {
        let member = self.execution.world.model.program.member(secret.id);
        Ending {
            goal: format!("`{}` stays secret", member.path),
            kind,
            claim: member.span,
            summary,
        }
    }

    fn declared_goal(&mut self, recipe: Option<&Recipe>) -> Tested<Ending> {
        let (goal, _) = self.execution.goal().ok_or(Refusal::Malformed)?;
        let name = self.wording.path(goal.id);
        let summary = match (recipe, &goal.claim) {
            (Some(recipe), _) => {
                format!(
                    "The attacker has `{}`, which `{name}` calls secret.",
                    self.compute(recipe)?
                )
            }
            (None, Claim::Holds(claim) | Claim::Once(claim)) => {
                let (breach, claim) = (self.breach()?, self.source(claim.span));
                let def = self.wording.path(breach.def);
                let value = self.wording.value(&breach.values[0]);
                match self.execution.watch.returns() {
                    Some(returns) => format!(
                        "`{def}` has returned {}, and two of those returns rest on the same run of \
                         the event in `{claim}`.",
                        count(returns, "time")
                    ),
                    None => format!("`{def}` returns `{value}`, but `{claim}` is false."),
                }
            }
            (None, Claim::SecretName(_) | Claim::SecretValue(_)) => return Err(Refusal::Malformed),
        };
        let claim = self.execution.world.model.decl(goal.id).ok_or(Refusal::Malformed)?.span;
        Ok(Ending { goal: name.into(), kind: AttackKind::Goal, claim, summary })
    }

    /// Tells how the attacker gets a secret, unless it was simply sent. Gives the secret's text.
    fn compute(&mut self, recipe: &Recipe) -> Tested<String> {
        let (world, value) = (&self.execution.world, self.execution.known(recipe)?);
        let mut secret = self.wording.value(&value);
        let mut cause = None;
        if let Some(key) = value.bytes().and_then(|bytes| world.key(&bytes))
            && let Origin::Base(name) = &key.origin
        {
            (secret, cause) = (self.wording.name(name), world.corruption.cause(world.model, name));
        }
        if let (Some(rule), Recipe::Name(_)) = (cause, recipe) {
            let text = format!("`{}` gives `{secret}` to the attacker.", self.source(rule));
            self.add(AttackStepKind::Compute, secret.clone(), text);
            self.locate(None, Some(rule), Some(&value));
        } else if !is_seen(recipe) {
            let label = self.wording.recipe(recipe);
            let text = if is_own(recipe) {
                match self.returner(&value) {
                    Some(def) => format!("`{def}` returned the attacker's own value, `{secret}`."),
                    None => format!("`{secret}` is the attacker's own value."),
                }
            } else if label == secret {
                format!("The attacker computes `{label}`.")
            } else {
                format!("The attacker computes `{label}`, which is `{secret}`.")
            };
            self.add(AttackStepKind::Compute, label, text);
            self.locate(None, None, Some(&value));
            self.learn(&value);
        }
        Ok(secret)
    }

    /// The def whose result the plan's goal speaks of, if it returned this value.
    fn returner(&self, value: &Value) -> Option<&str> {
        let (def, bytes) = (self.execution.goal()?.0.when.as_ref()?.def, value.bytes()?);
        let mut results = self.execution.history.iter().filter_map(|happening| match happening {
            Happening::Return { run, value } if self.execution.runs[*run].def.id == def => {
                value.bytes()
            }
            _ => None,
        });
        let holds_it = results.any(|it| (0..it.len()).any(|at| it[at..].starts_with(&bytes)));
        holds_it.then(|| self.wording.path(def))
    }

    fn test(&mut self, sides: &[Recipe; 2], meaning: &str) {
        let side = |recipe: &Recipe| match recipe {
            Recipe::Output { .. } => {
                let step = self.wording.step_of(&self.execution.known(recipe).ok()?);
                step.map(|step| format!("the message of step {step}"))
            }
            _ => None,
        };
        let [left, right] = sides.each_ref().map(|recipe| self.wording.recipe(recipe));
        let told = |recipe, text: &str| side(recipe).unwrap_or_else(|| format!("`{text}`"));
        let text = format!(
            "The attacker tests whether {} equals {}. {meaning}",
            told(&sides[0], &left),
            told(&sides[1], &right)
        );
        self.add(AttackStepKind::Compute, format!("{left} == {right}"), text);
    }
}

/// Whether it only joins and cuts random bytes that the attacker drew.
fn is_own(recipe: &Recipe) -> bool {
    match recipe {
        Recipe::Fresh { .. } => true,
        Recipe::Concat(_) | Recipe::Slice { .. } => recipe.parts().into_iter().all(is_own),
        _ => false,
    }
}
