use crate::{Folder, SAFE, leaky};

fn in_def(body: &str) -> String {
    format!("locality here\ndef work(x : Data<adv>, b : Bool<adv>) @ here : Unit =\n{body}")
}

fn nested(open: &str, inner: &str, close: &str, depth: usize) -> String {
    format!("{}{inner}{}", open.repeat(depth), close.repeat(depth))
}

#[test]
fn marks_line_ends_tabs_and_accents_change_nothing() {
    for (text, status) in [(SAFE.to_owned(), 0), (leaky(), 1)] {
        let findings = |text: &str| {
            let run = Folder::with(text).owl("check . --format json");
            assert_eq!(run.status, status);
            let report = run.json();
            let items = ["diagnostics", "assumptions"]
                .into_iter()
                .flat_map(|key| report[key].as_array().unwrap());
            items
                .map(|item| format!("{} {} {}", item["line"], item["column"], item["message"]))
                .collect::<Vec<_>>()
        };
        let plain = findings(&text);
        let ends = ["\r\n", "\r", " // déjà vu 🦉\n"].map(|end| text.replace('\n', end));
        for variant in
            ends.into_iter().chain([format!("\u{feff}{text}"), text.replace("    ", "\t\t\t\t")])
        {
            assert_eq!(findings(&variant), plain, "{variant:?}");
        }
    }
}

#[test]
fn other_encodings_are_named() {
    let utf16: Vec<_> = SAFE.encode_utf16().flat_map(u16::to_le_bytes).collect();
    Folder::with(&utf16).owl("check .").ends(2, "UTF-16");
    Folder::with([&[0xff, 0xfe], &utf16[..]].concat()).owl("check .").ends(2, "UTF-16");
    Folder::with(SAFE.chars().flat_map(|c| u32::from(c).to_be_bytes()).collect::<Vec<_>>())
        .owl("check .")
        .ends(2, "UTF-32");
    Folder::with(b"locality here\n// caf\xe9\n").owl("check .").ends(2, "main.owl:2:7");
}

#[test]
fn what_cannot_be_read_is_named() {
    let folder = Folder::new();
    folder.owl("check absent.owl").ends(2, "there is no such file");
    folder.owl("check .").ends(2, "no .owl file");
    folder.write("main.owl", "include \".\"");
    folder.owl("check .").ends(1, "not a regular file");
    for (entry, words) in [
        ("\"gone.owl\"", "gone.owl"),
        ("\"../main.owl\"", "outside"),
        ("7", "expected path"),
        ("", "bad-manifest"),
    ] {
        folder.write("Owl.toml", format!("# Settings\nentry = {entry}\n"));
        let run = folder.owl("check .");
        run.ends(2, words);
        run.ends(2, "Owl.toml:2:9");
    }
}

#[test]
fn a_link_does_not_lead_out_of_the_root() {
    let folder = Folder::new();
    folder.write("outside.owl", SAFE);
    folder.write("project/main.owl", "include \"link.owl\"");
    std::os::unix::fs::symlink("../outside.owl", folder.path("project/link.owl")).unwrap();
    folder.owl("check project").ends(0, "Accepted");
    folder.owl("check project --root project").ends(1, "include-outside-project");
}

#[test]
fn control_characters_do_not_reach_the_terminal() {
    let folder = Folder::with(in_def("debug \"\u{1b}[2J\"; output get(absent) // \u{1b}[2J"));
    folder.write("include.owl", format!("include \"\u{1b}[2J\"\n{}", in_def("()")));
    folder.write("debug.owl", in_def("debug \"\u{1b}[2J\""));
    for file in ["main", "include", "debug"] {
        let run = folder.owl(&format!("check {file}.owl"));
        assert!(run.err.contains("[2J") && !run.err.contains('\u{1b}'), "{:?}", run.err);
    }
}

#[test]
fn a_project_has_at_most_200_files_and_4_mib() {
    let folder = Folder::with("include \"1.owl\"");
    for file in 1..200 {
        folder.write(&format!("{file}.owl"), format!("include \"{}.owl\"", (file + 1).min(199)));
    }
    folder.owl("check . --allow-holes").ends(0, "Accepted");
    folder.write("199.owl", "include \"200.owl\"");
    folder.write("200.owl", "");
    folder.owl("check .").ends(2, "200 files");
    Folder::with(" ".repeat(4 << 20)).owl("check . --allow-holes").ends(0, "Accepted");
    Folder::with(" ".repeat((4 << 20) + 1)).owl("check .").ends(2, "4 MiB");
}

#[test]
fn each_limit_on_shape_can_be_reached_and_is_named_when_passed() {
    type Shape = fn(usize) -> String;
    let shapes: [(Shape, usize, &str); 7] = [
        (|depth| in_def(&nested("{", "()", "}", depth)), 256, "256 nested brackets"),
        (
            |depth| in_def(&format!("output {}", nested("crh(", "x", ")", depth))),
            256,
            "256 nested brackets",
        ),
        (|depth| nested("module M = {", "", "}", depth), 256, "256 nested brackets"),
        (|count| in_def(&("output x;".repeat(count - 1) + "()")), 10_000, "10000 statements"),
        (|count| in_def(&("let x = x in ".repeat(count - 1) + "()")), 10_000, "10000 statements"),
        (|count| in_def(&format!("output x{}", " ++ x".repeat(count))), 2_000, "2000 nested forms"),
        (
            |count| format!("type t = {}Unit", "Option ".repeat(count - 2)),
            2_000,
            "2000 nested forms",
        ),
    ];
    for (shape, limit, words) in shapes {
        Folder::with(shape(limit)).owl("check . --allow-holes").ends(0, "Accepted");
        for size in [limit + 1, 25 * limit] {
            Folder::with(shape(size)).owl("check .").ends(2, words);
        }
    }
}

#[test]
fn short_texts_that_expand_without_measure_are_refused() {
    let doubling = |first: &str, next: fn(usize, usize) -> String| {
        (1..64).fold(first.to_owned(), |text, level| format!("{text}\n{}", next(level, level - 1)))
    };
    for text in [
        doubling("func f0(x) = x", |new, old| format!("func f{new}(x) = f{old}(x) ++ f{old}(x)")),
        doubling("type t0 = Unit", |new, old| {
            format!("type t{new} = if True then t{old} else t{old}")
        }),
        doubling("module F0(X : {}) = {}", |new, old| {
            format!("module F{new}(X : {{}}) = {{ module A = F{old}(X) module B = F{old}(X) }}")
        }),
    ] {
        Folder::with(text).owl("check .").ends(2, "past the limit");
    }
}
