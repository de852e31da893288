//! The echo server, both ways.

use std::process::Command;

use owl_needs::needs;

use crate::support::{Unpacked, compile, in_package, succeeded, verus};

const ECHO: &str = "../../applications/echo";
/// What an unoptimised Verus says of itself on every run, whatever it is given.
const DEBUG_BUILD_NOTICE: &str =
    "warning: verus was compiled in debug mode, which will result in worse performance\n";

#[test]
fn both_servers_echo_over_tcp() {
    let unpacked = Unpacked::sharing("echo", &compile(&in_package(ECHO)));
    for file in ["main.rs", "serving.rs"] {
        unpacked
            .copy(&in_package(ECHO).join("server").join(file), &format!("examples/server/{file}"));
    }
    let server = unpacked.example("server", "");
    for way in ["owl", "verus"] {
        assert_eq!(
            succeeded(way, Command::new(&server).args([way, "one", "", "three"]).output().unwrap()),
            "one\n\nthree\n"
        );
    }
}

#[needs(verus)]
#[test]
fn verus_accepts_the_loop_and_refuses_one_that_replies_twice() {
    let (unpacked, folder) =
        (Unpacked::whole("echo-verus", &compile(&in_package(ECHO))), in_package(ECHO));
    let verify = |text: &str| {
        unpacked.add("examples/serving.rs", text);
        let mut script = Command::new(folder.join("verify.sh"));
        script.arg(&unpacked.folder).arg(unpacked.folder.join("examples/serving.rs"));
        let mut output = script.env("OWL_VERUS", verus().program).output().unwrap();
        output.stderr =
            String::from_utf8_lossy(&output.stderr).replace(DEBUG_BUILD_NOTICE, "").into_bytes();
        output
    };
    let (honest, reply) = (
        std::fs::read_to_string(folder.join("server/serving.rs")).unwrap(),
        "code::reply(io, &said)?;",
    );
    assert_eq!(succeeded("the loop", verify(&honest)).matches(" verified, 0 errors").count(), 3);
    let twice = verify(&honest.replace(reply, &reply.repeat(2)));
    assert!(
        !twice.status.success()
            && String::from_utf8_lossy(&twice.stderr).contains("precondition not satisfied")
    );
}
