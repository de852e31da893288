//! The other provider, and constant time.

use std::process::Command;

use crate::support::{Unpacked, compile, conformance, fixture, sample, succeeded};

#[test]
#[ignore = "takes minutes"]
fn the_fast_provider_meets_the_vectors_and_gives_the_same_run() {
    let unpacked = Unpacked::whole("dhke-fast", &compile(&sample("toy_examples/dhke")));
    unpacked.cargo("test --locked --workspace --features fast,kem");
    let [libcrux, fast] = ["", "--features fast"].map(|flags| {
        succeeded(
            "trace",
            Command::new(unpacked.example("run", flags)).arg("trace").output().unwrap(),
        )
    });
    assert_eq!(libcrux, fast);
}

#[test]
#[ignore = "takes minutes"]
#[cfg(all(target_arch = "x86_64", target_os = "linux"))]
fn under_valgrind_no_branch_or_address_depends_on_a_secret() {
    let toys = ["dhke", "nsl", "mw-indexed", "ns-sym-indexed"]
        .map(|name| sample(&format!("toy_examples/{name}")));
    let others =
        [fixture("channel"), fixture("awkward"), conformance("programs/wip/hpke/full.owl")];
    for (number, target) in toys.iter().chain(&others).enumerate() {
        let unpacked = Unpacked::sharing(&format!("audit-{number}"), &compile(target));
        let source = std::fs::read_to_string(fixture("audit.rs")).unwrap();
        unpacked.add(
            "examples/audit.rs",
            &source.replace("protocol::", &format!("{}::", unpacked.name.replace('-', "_"))),
        );
        let program = unpacked.example("audit", "--release");
        let under_valgrind = |mode| {
            let suppressions = format!("--suppressions={}", fixture("providers.supp").display());
            let mut valgrind = Command::new("valgrind");
            valgrind
                .args(["--quiet", "--error-exitcode=9", &suppressions])
                .arg(&program)
                .arg(mode)
                .output()
                .unwrap()
        };
        succeeded(&unpacked.name, under_valgrind("honest"));
        assert_eq!(under_valgrind("leaky").status.code(), Some(9), "the control must be caught");
    }
}
