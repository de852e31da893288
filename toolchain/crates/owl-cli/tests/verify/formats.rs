//! Edits that aim at the shortcuts by which the validator takes a format a part at a time: opaque
//! callees, the lemmas about parts, and tables of tags. The program is `formats.owl`.

use std::sync::{Arc, LazyLock};

use libtest_mimic::Trial;
use owl_diagnostics::Verdict;
use owl_validate::{CODE, Files, Plan, SPEC, verify};

use crate::{Crate, repository, trial};

/// In one function: the old text, and the new.
#[derive(Clone, Copy)]
enum Change {
    Code(&'static str, &'static str, &'static str),
    Spec(&'static str, &'static str, &'static str),
    /// The code still follows the specification, so only a law can fail.
    Both(&'static str, &'static str, &'static str),
}
use Change::{Both, Code, Spec};

const ROUND_TRIP: &str = "decoding does not undo encoding";
const UNIQUE: &str = "the decoder accepts bytes that are not the value's encoding";
const WRONG: &str = "the result is wrong";
const SECTION: &str = "parse_wide_fields_1_to_16";
const FIRST_TEST: &str = "if rt::equal(&tag, &rt::literal(&[0x01]))";

/// A name, the words of each refusal, and the changes.
#[rustfmt::skip]
const CASES: &[(&str, &[&str], &[Change])] = &[
    ("no edit", &[], &[]),
    ("a part's encoder written out", &[], &[Code(
        "encode_wide",
        "&encode_stamp(received)",
        "&rt::concat(rt::literal(&[0x77]), &received.time)",
    )]),
    ("a later arm for a tag that has one", &[], &[Code(
        "parse_choice",
        "} else if rt::equal(&tag, &rt::literal(&[0x05]))",
        "} else if rt::equal(&tag, &rt::literal(&[2])) { None \
         } else if rt::equal(&tag, &rt::literal(&[0x05]))",
    )]),
    ("another part's parser", &[WRONG], &[Code(
        SECTION,
        "match parse_option_public(",
        "match parse_option_public_2(",
    )]),
    ("a section's fields swapped", &[WRONG], &[
        Code("encode_wide", "rt::share(f9)", "rt::share(f8)"),
        Code("encode_wide", "rt::share(f8)", "rt::share(f9)"),
    ]),
    ("a part encoded twice", &[WRONG], &[Code("encode_wide", "(received)", "(sent)")]),
    ("another case for one tag", &[WRONG], &[Code("parse_choice", "Choice::K", "Choice::L")]),
    ("an earlier arm for a tag that has one", &[WRONG], &[Code(
        "parse_choice",
        FIRST_TEST,
        "if rt::equal(&tag, &rt::literal(&[9])) { None } \
         else if rt::equal(&tag, &rt::literal(&[1]))",
    )]),
    ("a case for the last byte", &[WRONG], &[Code(
        "parse_choice",
        FIRST_TEST,
        "if rt::equal(&tag, &rt::literal(&[255])) { Some((Choice::A, rest)) } \
         else if rt::equal(&tag, &rt::literal(&[1]))",
    )]),
    ("a test of another string among the tags", &[WRONG], &[Code(
        "parse_choice",
        "&tag, &rt::literal(&[0x05])",
        "&rest, &rt::literal(&[0x05])",
    )]),
    ("a table on a secret", &["cannot take a `Secret`"], &[Code(
        "parse_choice",
        "let (tag, rest) = inner;",
        "let (tag, rest) = inner; let tag = rt::hide(tag);",
    )]),
    ("a section that is cut elsewhere", &[ROUND_TRIP], &[Both(SECTION, ", 3)", ", 4)")]),
    ("a nested struct that is cut elsewhere", &[ROUND_TRIP], &[Both("parse_stamp", "5)", "6)")]),
    ("a part that is read at another length", &[ROUND_TRIP], &[Both(
        SECTION,
        " parse_option_public(",
        " parse_option_public_2(",
    )]),
    ("a part that is tested for another length", &[ROUND_TRIP], &[Both(
        "fits_wide_fields_1_to_16",
        "fits_option_public(",
        "fits_option_public_2(",
    )]),
    ("a part that is not tested", &[ROUND_TRIP], &[Both(
        "fits_wide",
        "fits_stamp(received)",
        "fits_stamp(sent)",
    )]),
    ("a part that is read back only at the end", &[ROUND_TRIP], &[
        Spec("parse_stamp", "time }, rest)", "time }, empty())"),
        Code("parse_stamp", "time }, rest_2)", "time }, rt::empty())"),
    ]),
    ("a part that takes any constant", &[UNIQUE], &[
        Spec("parse_stamp", "[0x77]", "version"),
        Code("parse_stamp", "&rt::literal(&[0x77])", "&version"),
    ]),
    ("a boolean with many encodings", &[UNIQUE], &[
        Spec("parse_bool", "[0x01]", "tag"),
        Code("parse_bool", "&rt::literal(&[0x01])", "&tag"),
    ]),
    ("a case with many tags", &[UNIQUE], &[
        Spec("parse_choice", "[0x16]", "tag"),
        Code("parse_choice", "&rt::literal(&[0x16])", "&tag"),
    ]),
    ("a tag that an earlier case has", &[ROUND_TRIP], &[
        Both("parse_choice", "[0x05]", "[0x04]"),
        Both("encode_choice", "[0x05]", "[0x04]"),
    ]),
    ("a tag that gives another case", &[ROUND_TRIP, UNIQUE], &[Both(
        "parse_choice",
        "Choice::U",
        "Choice::V",
    )]),
    ("one part written for another", &[ROUND_TRIP, UNIQUE], &[Both(
        "encode_wide",
        "encode_stamp(received)",
        "encode_stamp(sent)",
    )]),
];

fn edited(original: &Files, changes: &[Change]) -> Files {
    let mut files = Files(original.0.clone());
    for &change in changes {
        let (paths, function, old, new): (&[&str], _, _, _) = match change {
            Code(function, old, new) => (&[CODE], function, old, new),
            Spec(function, old, new) => (&[SPEC], function, old, new),
            Both(function, old, new) => (&[CODE, SPEC], function, old, new),
        };
        for path in paths {
            let text = files.0.get_mut(*path).and_then(Option::as_mut).unwrap();
            let start = text.find(&format!("fn {function}(")).expect(function);
            let body = text[start..].split("\n}").next().unwrap();
            let at = start + body.find(old).expect(old);
            text.replace_range(at..at + old.len(), new);
        }
    }
    files
}

pub fn trials() -> impl Iterator<Item = Trial> {
    let original: Arc<LazyLock<Files>> = Arc::new(LazyLock::new(|| {
        Crate::compiled(&repository().join("toolchain/crates/owl-cli/tests/verify/formats.owl"))
            .files()
    }));
    CASES.iter().map(move |(name, refusals, changes)| {
        let original = original.clone();
        trial(format!("formats: {name}"), true, move || {
            let report = verify(&edited(&original, changes), &Plan::Builtin);
            let said = Vec::from_iter(report.diagnostics.iter().map(|it| &it.message));
            let expected = if refusals.is_empty() { Verdict::Accepted } else { Verdict::Rejected };
            assert_eq!((report.verdict(), said.len()), (expected, refusals.len()), "{said:#?}");
            assert!(said.iter().zip(*refusals).all(|(it, words)| it.contains(words)), "{said:#?}");
        })
    })
}
