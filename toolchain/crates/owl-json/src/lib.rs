//! The shape of each JSON report that the toolchain prints. This crate holds types, and no logic.
//!
//! `make generate` writes `schema.json` from these types, and from that file the service's Python
//! models and the IDE's TypeScript types. Their comments come from the ones here.
//!
//! The service stores diagnostics, assumptions and verifiers, and reads them back through the
//! generated models. So give a field that you add to one of those `#[serde(default)]`.

#![warn(missing_docs)]

mod attack;
mod check;
mod compile;
mod diagnostic;
mod editor;
mod files;
#[path = "../../owl-harness/src/report.rs"]
pub mod harness;
mod schema;
mod verify;

pub use attack::*;
pub use check::*;
pub use compile::*;
pub use diagnostic::*;
pub use editor::*;
pub use files::*;
pub use schema::schema;
pub use verify::*;

/// A report as a JSON value, whose keys print in alphabetical order.
pub fn to_value(report: impl serde::Serialize) -> serde_json::Value {
    serde_json::to_value(report).expect("every map in a report has strings as its keys")
}
