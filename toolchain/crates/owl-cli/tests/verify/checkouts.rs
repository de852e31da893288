//! A crate as Git, macOS and Windows leave it.

use std::fs;

use serde_json::json;

use crate::{Crate, example};

pub const TESTS: &[(&str, fn())] = &[
    ("a checkout with CRLF and litter is the same crate", same_crate),
    ("a carriage return that ends no line is rejected", bare_carriage_return),
    ("nothing that a build reads passes for litter", not_litter),
];

fn channel() -> Crate {
    Crate::compiled(&example("encrypted-channel"))
}

fn add(to: &Crate, path: &str, bytes: &[u8]) {
    let path = to.0.path().join(path);
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    fs::write(path, bytes).unwrap();
}

fn same_crate() {
    let original = channel();
    let mut files = original.files();
    files.0.values_mut().flatten().for_each(|text| *text = text.replace('\n', "\r\n"));
    let checkout = Crate::of(&files);
    let litter = ".DS_Store src/.DS_Store src/._code.rs ._build.rs runtime/src/Thumbs.db \
                  harness/Desktop.ini .cargo/._config.toml __MACOSX/src/._lib.rs .git \
                  .gitattributes runtime/.gitignore .hg/store/data";
    litter.split(' ').for_each(|path| add(&checkout, path, b"\0\x05\x16\x07\xff\r"));
    let (status, report) =
        checkout.verify(&format!("--with builtin --against {}/owl", checkout.0.path().display()));
    assert_eq!((status, &report["specification_is_compiled"]), (0, &json!(true)), "{report}");
    assert_eq!(
        report["specification_sha256"],
        original.verify("--with builtin").1["specification_sha256"]
    );
}

fn bare_carriage_return() {
    let files = channel().files();
    for path in [
        "src/code.rs",
        "src/spec.rs",
        "src/proofs.rs",
        "src/lib.rs",
        "runtime/src/lib.rs",
        "Cargo.toml",
    ] {
        // An editor shows the first as two lines, and Rust reads one comment. The second is CRLF
        // converted twice.
        for ending in ["\r// shown as a line\n", "\r\r\n"] {
            let text = files.text(path).unwrap().replacen('\n', ending, 1);
            let edited = Crate::of(&files);
            add(&edited, path, text.as_bytes());
            let (status, report) = edited.verify("--with builtin");
            let found = &report["diagnostics"][0];
            assert_eq!((status, &found["file"]), (1, &json!(path)));
            assert!(found["message"].as_str().unwrap().contains("carriage return"), "{found}");
        }
    }
}

fn not_litter() {
    let files = channel().files();
    let paths = "build.rs runtime/build.rs .cargo/config rust-toolchain.toml src/.hidden.rs \
                 src/._x/mod.rs src/.DS_Store.rs src/Thumbs.db/mod.rs src/.git/mod.rs";
    for path in paths.split(' ') {
        let edited = Crate::of(&files);
        add(&edited, path, b"");
        let (status, report) = edited.verify("--with builtin");
        assert_eq!((status, &report["diagnostics"][0]["file"]), (1, &json!(path)));
    }
}
