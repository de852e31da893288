//! The bounded symbolic search for plans.

use crate::Options;
use crate::model::Model;
use crate::plan::Plan;

/// How far a search got.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Coverage {
    /// It tried every attack within the bound, or as many as were asked for.
    Complete,
    /// It left some out, for this reason.
    Partial(String),
}

/// Offers each plan that it finds to `confirm`, which replays it and says whether it is an attack.
/// It stops once [`Options::most_attacks`] are confirmed.
pub fn search(_: &Model, _: &Options, _confirm: &mut dyn FnMut(&Plan) -> bool) -> Coverage {
    Coverage::Partial("this build has no search".into())
}
