//! The search for an attack on the project, as `owl attack` runs it.

use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use lsp_server::ErrorCode;
use owl_attack::Options;
use owl_json::to_value;

use crate::protocol::{Answer, refusal};
use crate::workspace::Snapshot;

pub fn search(snapshot: &Snapshot, sessions: Option<u32>, cancel: Arc<AtomicBool>) -> Answer {
    let sessions = sessions.unwrap_or(Options::default().sessions);
    if sessions == 0 {
        return Err(refusal(ErrorCode::InvalidParams, "`sessions` must be at least 1"));
    }
    let options = Options { sessions, cancel, ..Options::default() };
    Ok(to_value(snapshot.units.first().map(|unit| owl_attack::attack(&unit.project, &options))))
}
