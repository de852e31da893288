//! Tests a plan by running the program on real bytes, with real cryptography.
//!
//! Nothing in a plan is taken on trust. Each message is computed from what the attacker has, each
//! argument is tested against its type, and a claim counts as broken only if it is certainly false.
//! Whatever the replay cannot decide, it refuses.

mod atomics;
mod crypto;
mod execution;
mod goals;
mod held;
mod keys;
mod operations;
mod props;
mod recipes;
mod run;
mod story;
mod terms;
mod truth;
mod types;
mod value;
mod world;

use owl_diagnostics::SourceMap;
use owl_json::Attack;
use owl_resolve::ir::Keyword;

use self::execution::Execution;
use self::keys::Origin;
use self::run::Waiting;
use self::value::Bytes;
use self::world::{Dice, World};
use crate::model::{Corruption, Model};
use crate::plan::{Name, Plan, Primitive, Recipe, Violation};

/// A test of a guess or of a dependence must come out right this often. If it told nothing of the
/// secret, it would do so with a probability of 2^-32 at most.
const TRIALS: u32 = 32;
/// A guess at one bit beats a random guess in only one execution of two.
const MOST_TRIALS: u32 = 4 * TRIALS;
/// A shorter secret is recovered in several executions, so that luck cannot explain it.
const UNGUESSABLE_LENGTH: usize = 16;

/// Why a plan is no attack.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Refusal {
    /// It mentions something that the program does not have.
    Malformed,
    /// It starts a def too often, or at an index out of range.
    PastBound,
    /// No attacker may take those names.
    CannotSteal,
    /// A recipe uses a value that the attacker does not have.
    NeedsSecret,
    /// A recipe has no value, as when a decryption fails or an output was never sent.
    Uncomputable,
    /// An argument, an entry or an answer is not certainly of its type.
    IllTyped,
    /// The `requires` of a def that it starts is not certainly true.
    UnmetRequires,
    /// A run does not wait for the move.
    NotWaiting,
    /// A single-use def succeeds twice in one session, which a crate prevents.
    SessionSpent,
    /// All its moves were made, but the claim is not certainly false.
    NothingBroken,
}

type Tested<T = ()> = Result<T, Refusal>;

/// What a plan breaks.
pub(crate) struct Confirmed {
    /// On the claim that the plan names.
    pub attack: Attack,
    /// A goal of secrecy also says that the run tells nothing of its secret. This is the same run,
    /// as an attack on such a goal.
    pub on_goal: Option<Attack>,
}

/// The attack that the plan makes, if it is one. The same plan always gives the same bytes.
pub fn replay(model: &Model, sources: &SourceMap, plan: &Plan) -> Result<Attack, Refusal> {
    confirm(model, sources, plan).map(|confirmed| confirmed.attack)
}

pub(crate) fn confirm(model: &Model, sources: &SourceMap, plan: &Plan) -> Tested<Confirmed> {
    if !plan.stolen.iter().all(|name| model.is_name(name)) {
        return Err(Refusal::Malformed);
    }
    let corruption = Corruption::of(model, &plan.stolen, !plan.stolen_derived.is_empty());
    let trials =
        Trials { model, sources, plan, corruption: &corruption.ok_or(Refusal::CannotSteal)? };
    let shown = match &plan.violation {
        Violation::Recovery { secret, recipe } => trials.recover(|execution| {
            let is_secret = execution.world.is_secret_name(secret).is_true();
            let value = execution.declared(secret)?;
            broken_if(is_secret && computed(execution, recipe)? == value).map(|()| value)
        })?,
        Violation::DerivedRecovery(recipe) => trials.recover(|execution| {
            let (value, world) = (computed(execution, recipe)?, &execution.world);
            let is_derived =
                world.key(&value).is_some_and(|it| matches!(it.origin, Origin::Derived(_)));
            broken_if(is_derived && world.is_secret(&value).is_true()).map(|()| value)
        })?,
        Violation::Goal { recipe: Some(recipe), .. } => {
            trials.recover(|execution| execution.lost_secret(recipe))?
        }
        Violation::Guess { secret, test } => trials.guess(secret, test)?,
        Violation::Dependence { secret, byte, test } => trials.depend(secret, *byte, test)?,
        Violation::Assertion(_)
        | Violation::Result(_)
        | Violation::Call(_)
        | Violation::NonceReuse
        | Violation::Goal { recipe: None, .. } => {
            let execution = trials.play(Dice::default())?;
            broken_if(execution.breach.is_some()).map(|()| execution)?
        }
    };
    let goal = match &plan.violation {
        Violation::Guess { secret, .. } | Violation::Dependence { secret, .. } => {
            shown.goal_about(secret)
        }
        _ => None,
    };
    let attack = story::tell(&shown)?;
    let on_goal = goal.and_then(|goal| story::retell(&shown, &attack, goal.id));
    Ok(Confirmed { attack, on_goal })
}

fn broken_if(is_broken: bool) -> Tested {
    if is_broken { Ok(()) } else { Err(Refusal::NothingBroken) }
}

fn computed(execution: &Execution, recipe: &Recipe) -> Tested<Bytes> {
    execution.known(recipe)?.bytes().ok_or(Refusal::Uncomputable)
}

fn secret_value(execution: &Execution, name: &Name) -> Tested<Bytes> {
    let value = execution.declared(name)?;
    broken_if(execution.world.is_secret_name(name).is_true()).map(|()| value)
}

/// Anybody can test a guess at a key against its public half or what it protects. That is no attack.
fn uses_guess_as_key(recipe: &Recipe) -> bool {
    use Primitive::{Crh, Length, Uninterpreted, Xor};
    match recipe {
        Recipe::Apply(Crh | Length | Uninterpreted(_) | Xor, args) => {
            args.iter().any(uses_guess_as_key)
        }
        Recipe::Apply(..) => recipe.mentions(&Recipe::Guess),
        _ => recipe.parts().into_iter().any(uses_guess_as_key),
    }
}

/// Whether the two sides are equal. They are not if one has no value.
fn passes(execution: &Execution, [left, right]: &[Recipe; 2]) -> Tested<bool> {
    match (execution.known(left), execution.known(right)) {
        (Ok(left), Ok(right)) => Ok(left.same_bytes(&right).is_true()),
        (Err(refusal), _) | (_, Err(refusal)) if refusal != Refusal::Uncomputable => Err(refusal),
        _ => broken_if(execution.world.step()).map(|()| false),
    }
}

/// Executions of one plan. Each method gives the one to show.
struct Trials<'a> {
    model: &'a Model<'a>,
    sources: &'a SourceMap,
    plan: &'a Plan,
    corruption: &'a Corruption,
}

impl<'a> Trials<'a> {
    fn begin(&self, dice: Dice) -> Tested<Execution<'a>> {
        Execution::new(self.plan, World::new(self.model, self.sources, self.corruption, dice))
    }

    fn play(&self, dice: Dice) -> Tested<Execution<'a>> {
        let mut execution = self.begin(dice)?;
        execution.play().map(|()| execution)
    }

    fn recover(&self, lost: impl Fn(&Execution) -> Tested<Bytes>) -> Tested<Execution<'a>> {
        let shown = self.play(Dice::default())?;
        for seed in 1..UNGUESSABLE_LENGTH.div_ceil(lost(&shown)?.len().max(1)) as u32 {
            lost(&self.play(Dice { seed, first_byte: None })?)?;
        }
        Ok(shown)
    }

    /// If the attacker's view does not depend on the secret, the secret and a random guess are
    /// interchangeable. Then each execution in which only one of them passes is a fair coin.
    fn guess(&self, secret: &Name, test: &[Recipe; 2]) -> Tested<Execution<'a>> {
        let is_nonce = self.model.name_kind(secret.id).0 == Keyword::Nonce;
        broken_if(is_nonce || !test.iter().any(uses_guess_as_key))?;
        let (mut wins, mut shown) = (0, None);
        for seed in 0..MOST_TRIALS {
            let mut execution = self.play(Dice { seed, first_byte: None })?;
            let value = secret_value(&execution, secret)?;
            execution.guess = Some(execution.world.random(&[b"guess"], value.len() as u64));
            wins += u32::from(!passes(&execution, test)?);
            execution.guess = Some(value);
            broken_if(passes(&execution, test)?)?;
            let first = shown.take().unwrap_or(execution);
            if wins == TRIALS {
                return Ok(first);
            }
            // A test that random guesses always pass is not worth every trial.
            broken_if(wins > 0 || seed < TRIALS / 2)?;
            shown = Some(first);
        }
        Err(Refusal::NothingBroken)
    }

    /// A secret starts with a given byte often enough that an attacker must learn nothing from it.
    fn depend(&self, secret: &Name, byte: u8, test: &[Recipe; 2]) -> Tested<Execution<'a>> {
        let dice = |seed, is_so| Dice { seed, first_byte: Some((secret.clone(), byte, is_so)) };
        let trial = |seed| {
            let with = self.play(dice(seed, true))?;
            secret_value(&with, secret)?;
            // A KEM's secret cannot be chosen.
            broken_if(with.world.kem_key_of(secret).is_none() && passes(&with, test)?)?;
            let mut without = self.begin(dice(seed, false))?;
            for action in &self.plan.actions {
                // The other branch may not ask for this message.
                without.act(action).or_else(|refusal| match refusal {
                    Refusal::NotWaiting => Ok(()),
                    refusal => Err(refusal),
                })?;
            }
            // A run that met an `assume` or a limit of the replay shows nothing by its silence.
            let is_whole = without.runs.iter().all(|run| !matches!(run.waiting, Waiting::Stopped));
            broken_if(is_whole && !passes(&without, test)?).map(|()| with)
        };
        let shown = trial(0)?;
        (1..TRIALS / 2).try_for_each(|seed| trial(seed).map(drop))?;
        Ok(shown)
    }
}
