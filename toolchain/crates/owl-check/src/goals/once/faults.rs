//! Why a `once` goal is not proved, in the user's terms.

use owl_diagnostics::{Code, Diagnostic, Severity, Span};
use owl_resolve::ir::MemberId;

use super::steps::State;
use crate::checker::Checker;
use crate::reading::Body;
use crate::rules::goals;

/// In the order in which a proof meets them.
pub enum Fault {
    /// The def has no session, counter or table.
    NothingSpent,
    /// It has a session, and reads no name of it.
    NoChallenge,
    /// No update follows a read.
    NeverUpdated,
    /// Another def may run here, between a read and its update.
    Interrupted(Span),
    /// This return comes after no update.
    Unspent(Span),
    /// The event does not determine the count, or the table's key.
    NotInEvent,
    /// Nor this index.
    Undetermined { index: String, is_session: bool },
    /// No key can hold the record.
    Forgetful { is_per_session: bool },
    /// A sender's error, or a limit that a check met.
    Inner(Box<Diagnostic>),
}

impl Fault {
    /// How far the proof came.
    pub fn nearness(&self) -> u8 {
        match self {
            Self::NothingSpent | Self::NoChallenge | Self::NeverUpdated => 0,
            Self::Interrupted(_) | Self::Unspent(_) => 1,
            Self::NotInEvent => 2,
            Self::Undetermined { .. } | Self::Forgetful { .. } => 3,
            Self::Inner(_) => 4,
        }
    }

    /// `state` is the counter or table that was tried, with the place where the def reads it.
    pub fn diagnostic(
        self,
        cx: &Checker,
        body: &Body,
        event: MemberId,
        state: Option<(State, Span)>,
    ) -> Diagnostic {
        let (def, event) = (cx.path(body.def.id), cx.path(event));
        let name = state.as_ref().map_or(def, |(state, _)| cx.path(state.id));
        let is_table = state.as_ref().is_some_and(|(state, _)| !state.is_counter);
        let (ticket, update) = if is_table {
            (format!("the key that is entered in `{name}`"), format!("write({name}, …)"))
        } else {
            (format!("the count of `{name}`"), format!("inc_counter {name}"))
        };
        let error = |reason: &str| {
            let error = goals::error(cx, Code::Replay, &format!("may allow a replay: {reason}"));
            let read = state.iter().map(|(_, read)| *read);
            read.fold(error, |error, read| error.with_step(read, format!("`{name}` is read here")))
        };
        match self {
            Self::NothingSpent => error(&format!("nothing stops `{def}` from accepting again"))
                .with_help(format!(
                    "give `{def}` a session index and a challenge, or let it keep a counter or a \
                     table of what it has seen"
                )),
            Self::NoChallenge => error(&format!("nothing stops `{def}` from accepting again"))
                .with_note("it reads no name of its session, so it has no challenge")
                .with_help("let it keep a counter or a table, or read its challenge with `get`"),
            Self::NeverUpdated if is_table => {
                error(&format!("`{def}` never enters a key that it has found missing")).with_help(
                    format!("in the `None` arm of `lookup({name}, key)`, write to the same `key`"),
                )
            }
            Self::NeverUpdated => error(&format!("`{def}` never moves `{name}` past the count"))
                .with_help(format!(
                    "write `let n = get_counter {name} in`, and then `{update}`. If the goal rests \
                     on a challenge, read the counter in a def that `{def}` calls"
                )),
            Self::Interrupted(span) => {
                error(&format!("a second run of `{def}` may read `{name}` before it is updated"))
                    .with_step(span, "other defs may run here")
                    .with_help(format!(
                        "let no `input` or `output`, and no call that has one, stand between the \
                         read and `{update}`"
                    ))
            }
            Self::Unspent(span) => error(&format!("`{def}` may accept and not update `{name}`"))
                .with_step(span, format!("no `{update}` comes before this on every path"))
                .with_help(format!("put `{update}` on each path that accepts")),
            Self::NotInEvent => error(&format!("a run of `{event}` does not determine {ticket}"))
                .with_help(format!(
                    "make it an argument of `{event}` that `{def}` authenticates, or the nonce of \
                     `st_aead_dec` under a key whose type has the event"
                )),
            Self::Undetermined { index, is_session } => {
                let what = if is_session { "session" } else { "party" };
                let reason = format!("a run of `{event}` does not determine the {what} `{index}`");
                let note = match state {
                    Some(_) => format!("`{name}` starts at 0 for each `{index}`"),
                    None => format!("so `{def}` may accept that run once for each `{index}`"),
                };
                error(&reason).with_note(note).with_help(format!(
                    "give the event the index `{index}`, or an argument that holds a name with \
                     that index at a fixed place, and write it in the goal"
                ))
            }
            Self::Forgetful { is_per_session } => {
                let help = if is_per_session {
                    "let the event hold a name that only this party has, so that each session \
                     draws it anew"
                } else {
                    "read the key with `get` or `get_vk`, in place of taking it as an argument"
                };
                error(&format!("a party that restarts would forget what `{def}` has accepted"))
                    .with_note("the crate records that under a key, and no key of the party serves")
                    .with_help(help)
            }
            Self::Inner(inner) => {
                let outer = match inner.severity {
                    Severity::Error => error(&inner.message),
                    Severity::Undecided | Severity::Warning => {
                        goals::error(cx, inner.code, &format!("is undecided: {}", inner.message))
                    }
                };
                let Diagnostic { severity, span, notes, help, .. } = *inner;
                Diagnostic {
                    severity,
                    notes,
                    help,
                    ..outer.with_step(span, "it is not proved here")
                }
            }
        }
    }
}
