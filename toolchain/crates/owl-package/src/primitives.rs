//! Where each primitive's code comes from, and whether that code is formally verified.

pub use owl_json::Primitive;
use owl_lower::Suite;
use owl_lower::operators::{self, Effect};
use owl_resolve::manifest::Provider;

use crate::features::Features;

/// One row for each algorithm of the runtime that the crate compiles.
pub fn of(suite: Suite, provider: Provider, features: &Features) -> Vec<Primitive> {
    let pure = operators::Primitive::all().map(operators::Primitive::description);
    let mut rows: Vec<Primitive> = Vec::new();
    for operator in pure.chain(Effect::all().map(Effect::description)) {
        if operator.feature.is_some_and(|feature| !features.0.contains(feature)) {
            continue;
        }
        let Some(row) = operator.provenance.map(|provenance| provenance(suite)) else { continue };
        let origin = match (provider, row.origins) {
            (Provider::Libcrux, [origin, _]) | (Provider::Fast, [_, origin]) => origin,
        };
        if rows.iter().all(|earlier| earlier.operation != row.operations) {
            rows.push(Primitive {
                operation: row.operations,
                algorithm: row.algorithm,
                origin: origin.name,
                verified: origin.is_verified,
            });
        }
    }
    rows
}
