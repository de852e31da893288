//! The proof cache never changes a report, on the command line or in an editor.

use fastrand::Rng;
use serde_json::Value;

use super::client::Client;
use crate::Folder;

/// A program is one choice from each row. The choices differ in what a later def's proof reads,
/// most of them without a change to that def's text or to the numbers of the members.
const PARTS: &[&[&str]] = &[
    &[
        "locality hub\nname pin : nonce @ hub",
        "locality hub\nname code : nonce @ hub\nname pin = code",
    ],
    &["name mine : DH @ hub\nname yours : DH"],
    &[
        "name key : enckey Name(pin) @ hub",
        "name key : enckey Data<adv> @ hub",
        "name key : mackey Name(pin) @ hub",
    ],
    &["corr [key] ==> [pin]", "corr adv ==> [pin]", "", "corr [pin] ==> [key]"],
    &["module Rules = { corr [mine] ==> [pin] }", "module type Rules = { corr [mine] ==> [pin] }"],
    &[
        "type shown = Data<adv>",
        "type shown = Name(pin)",
        "type shown = x : Data<adv> { length(x) == 1 }",
    ],
    &["predicate safe() = corr(pin)", "predicate safe() = True", "predicate safe() = corr(mine)"],
    &["func tagline() = 0x01", "func tagline() = 0x0100", "func tagline() = 0x02"],
    &[
        "struct pair { one : Data<adv> |1|, two : Data<adv> }",
        "struct pair { one : Data<adv>, two : Data<adv> }",
    ],
    &["name box : enckey Data<[pin] /\\ adv, |adv|> @ hub", "name box : enckey Data<[pin]> @ hub"],
    &["name root : kdf { k n. True -> strict nonce } @ hub\nname late"],
    &[
        "odh both : mine, yours -> { s n. s == 0x01 -> strict nonce }",
        "odh both : mine, yours -> { s n. True -> strict nonce }",
    ],
    &["module Hooks = { def start @ hub }", "module Hooks = { def start() @ hub : Unit = () }"],
    &["name late = KDF<nonce; 0; nonce>(get(root), 0x, 0x)", "name late = pin"],
    &[
        "module Inner = { def claimed() @ hub requires !in_odh(0x01, 0x, 0x) : Unit = () }",
        "module Inner = { def claimed() @ hub requires corr(late) : Unit = () }",
        "module Inner = { def claimed() @ hub requires !happened(Hooks.start()) : Unit = () }",
    ],
    &[
        "def source() @ hub : shown = 0x01",
        "def source() @ hub : shown = get(pin)",
        "def source() @ hub : shown",
    ],
    &["def relay() @ hub : Unit = let x = call source() in output x"],
    &["def wrap() @ hub : Unit = corr_case key in let c = aenc(get(key), get(pin)) in output c"],
    &["def reveal() @ hub requires safe[] : Unit = output get(pin)"],
    &["def enter() @ hub : Unit = call Inner.claimed()"],
    &["def same() @ hub : Unit = assert get(late) == get(pin)"],
    &["def hope() @ hub : Unit = assume get(late) != tagline()"],
    &["def split() @ hub : Unit = if eq(pair(0x01, 0x02), pair(0x02, 0x02)) then output get(pin) \
       else ()"],
    &["def send(p : pair) @ hub : Unit = output p"],
    &[
        "def idle(p : pair) @ hub : Unit = ()",
        "def idle(p : pair) @ hub : Unit = assert one(p) == one(p)",
    ],
    &["def derive(h : Data<adv>) @ hub : Option Data<adv> =
        guard is_group_elem(h) in
        let v = kdf<;; nonce; 0>(tagline(), dh_combine(h, get(mine)), 0x) in Some(v)"],
    &["def other(h : Data<adv>, known : dhpk(yours)) @ hub : Option Data<adv> =
        guard is_group_elem(h) in guard !eq(h, known) in
        let v = kdf<;; nonce; 0>(0x01, dh_combine(h, get(mine)), 0x) in Some(v)"],
];
const MANIFESTS: [&str; 2] = ["suite = \"default\"", "suite = \"wireguard\""];

/// Takes out what may differ, and says how many defs came from the cache.
fn comparable(mut report: Value) -> (Value, usize) {
    let defs = report["report"]["defs"].as_array_mut().unwrap();
    defs.iter_mut().for_each(|def| drop(def["ms"].take()));
    let cached =
        defs.iter_mut().map(|def| def["cached"].take()).filter(|cached| *cached == true).count();
    (report, cached)
}

#[test]
fn seeded_edits_give_the_same_report_with_the_cache_and_without() {
    let rng = &mut Rng::with_seed(11);
    let (folder, mut editor) = (Folder::new(), Client::in_memory(&[]));
    let editable: Vec<_> = (0..PARTS.len()).filter(|&row| PARTS[row].len() > 1).collect();
    let (mut choices, mut manifest, mut recalled) = (vec![0; PARTS.len()], 0, [0, 0]);
    for step in 0..36 {
        // Half of the edits undo another, so that many defs keep their proofs.
        let row = rng.choice(
            editable.iter().filter(|&&row| step % 2 == 1 && choices[row] != 0).collect::<Vec<_>>(),
        );
        let row = *row.unwrap_or(&editable[rng.usize(..editable.len())]);
        choices[row] = if choices[row] == 0 { rng.usize(1..PARTS[row].len()) } else { 0 };
        manifest ^= usize::from(rng.u8(..8) == 0);
        let program = PARTS
            .iter()
            .zip(&choices)
            .map(|(row, &choice)| row[choice])
            .collect::<Vec<_>>()
            .join("\n");
        for (name, text) in [("Owl.toml", MANIFESTS[manifest]), ("main.owl", &program)] {
            folder.write(name, text);
            editor.edit(name, text);
        }

        let (fresh, _) = comparable(folder.owl("check . --format json --no-cache").json());
        assert!(fresh["report"]["defs"].as_array().unwrap().len() > 5, "{program}\n{fresh:#}");
        let reports = [folder.owl("check . --format json").json(), editor.checked()];
        for (report, recalled) in reports.into_iter().zip(&mut recalled) {
            let (report, cached) = comparable(report);
            assert_eq!(report, fresh, "step {step}:\n{program}");
            *recalled += cached;
        }
    }
    assert!(recalled.iter().all(|&count| count > 80), "the cache was hardly used: {recalled:?}");
}
