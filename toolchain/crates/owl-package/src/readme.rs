//! The crate's README: how to use it, what was proved, and where its primitives come from.

use owl_check::{AssumptionGroup, Outcome};
use owl_diagnostics::SourceMap;
use owl_lower::ir::Unit;
use owl_lower::{Aead, Group, Hash, Mac};
use owl_spec::escaped;

use owl_resolve::manifest::Provider;

const HACL: &str = "libcrux, from verified HACL\\* code";
const AWS_LC: &str = "AWS-LC, not verified as a whole";

pub fn readme(name: &str, unit: &Unit, outcome: &Outcome, sources: &SourceMap, provider: Provider) -> String {
    let parties = unit.parties.iter().map(|party| {
        let defs: Vec<_> =
            party.entries.iter().map(|entry| format!("`{}`", unit.functions[entry.function.0].name)).collect();
        format!("| `parties::{}` | {} |\n", party.name, defs.join(", "))
    });
    include_str!("../templates/README.md.in")
        .replace("@NAME@", name)
        .replace("@PARTIES@\n", &parties.collect::<String>())
        .replace("@PRIMITIVES@\n", &primitives(unit, provider))
        .replace("@REPORT@\n", &report(outcome, sources))
}

fn report(outcome: &Outcome, sources: &SourceMap) -> String {
    if outcome.proves_nothing() {
        return "Nothing: the checker found no code to reason about, so this crate comes with no guarantee.\n".into();
    }
    let opening = match outcome.holes().next() {
        Some(_) => "**The proof has holes, which are listed below.** Assuming those, each",
        None => "Each",
    };
    let claim = "def is proved to leak nothing that its labels forbid, and to return a value of its type";
    let mut lines = vec![format!("{opening} {claim}:\n")];
    lines.extend(
        outcome.defs.iter().map(|def| format!("- {}", escaped(&format!("`{}`: `{}`", def.name, def.guarantee)))),
    );
    lines.push("\nThe names:\n".into());
    for name in &outcome.names {
        let sets: Vec<_> = name.falls_with.iter().map(|set| format!("`{}`", set.join("` and `"))).collect();
        let fate = match sets.is_empty() {
            _ if name.always_public => "is public".into(),
            true => "stays secret unless it is stolen".into(),
            false => format!("stays secret unless it is stolen, or else {}", sets.join(", or ")),
        };
        lines.push(format!("- {}", escaped(&format!("`{}` {fate}.", name.name))));
    }
    for (group, title) in
        [(AssumptionGroup::Hole, "Holes in the proof"), (AssumptionGroup::Model, "Assumptions of the model")]
    {
        let found: Vec<_> = outcome.assumptions.iter().filter(|assumption| assumption.group == group).collect();
        lines.push(format!("\n{title}:{}", if found.is_empty() { " none." } else { "\n" }));
        let items =
            found.iter().map(|assumption| format!("{}: {}", sources.place(assumption.span), assumption.message));
        lines.extend(items.map(|item| format!("- {}", escaped(&item))));
    }
    lines.join("\n") + "\n"
}

fn primitives(unit: &Unit, provider: Provider) -> String {
    let suite = unit.suite;
    let is_fast = provider == Provider::Fast;
    let library = if is_fast { AWS_LC } else { HACL };
    let blake2s = if is_fast { "blake2s_simd, not verified" } else { HACL };
    let hash = |hash| match hash {
        Hash::Sha256 => ("SHA-256", library),
        Hash::Sha512 => ("SHA-512", library),
        Hash::Blake2s => ("BLAKE2s", blake2s),
    };
    let aes = if is_fast { AWS_LC } else { "libcrux, not verified" };
    let (aead, aead_origin) = match suite.aead {
        Aead::ChaCha20Poly1305 => ("ChaCha20-Poly1305", library),
        Aead::Aes128Gcm => ("AES-128-GCM", aes),
        Aead::Aes256Gcm => ("AES-256-GCM", aes),
    };
    let (mac, mac_origin) = match suite.mac {
        Mac::HmacSha256 => ("HMAC-SHA-256", library),
        Mac::HmacSha512 => ("HMAC-SHA-512", library),
        Mac::Blake2s128 => ("keyed BLAKE2s-128", blake2s),
    };
    let composed = |parts| format!("the runtime's unverified construction over {parts}");
    let kdf_origin = if suite.kdf == Hash::Blake2s { composed(blake2s) } else { library.into() };
    let group = match suite.group {
        Group::PrimeOrder => "Passes the canonical encodings of the prime-order subgroup",
        Group::X25519 => "Refuses only points of small order, so several keys give one shared secret",
    };
    let rows = [
        ("`aenc`, `st_aead_enc`", aead, aead_origin),
        ("`crh`", hash(suite.hash).0, hash(suite.hash).1),
        ("`kdf`", &format!("HKDF with {}", hash(suite.kdf).0), &kdf_origin),
        ("`mac`", mac, mac_origin),
        ("`sign`", "Ed25519", library),
        ("`dhpk`, `dh_combine`", "X25519", library),
        ("`is_group_elem`", group, &composed(library)),
        ("`pkenc`", "HPKE base mode (X25519, HKDF-SHA-256, ChaCha20-Poly1305)", &composed(library)),
    ];
    rows.iter().map(|(operation, algorithm, origin)| format!("| {operation} | {algorithm} | {origin} |\n")).collect()
}
