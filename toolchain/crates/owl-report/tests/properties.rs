//! Seeded properties of the parser, the formatter, the resolver and the checker, over real programs
//! and their mutants.
//!
//! `OWL_ROUNDS=20` tries twenty times as many inputs.

use std::fs;
use std::mem::discriminant;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::{Path, PathBuf};

use fastrand::Rng;
use owl_check::Options;
use owl_diagnostics::{Code, Diagnostic, FileId, render};
use owl_needs::needs;
use owl_resolve::{Overlay, Project, on_large_stack};
use owl_syntax::{DECLARATION_WORDS, Node, RESERVED_WORDS, comments, format, parse};

const PUNCTUATION: &str = "( ) { } [ ] < > | || , ; : . @ = == => ==> -> ! /\\ \\/ /\\_ ++ && # \
                           \" /* */ // 0x 0x01 7 é 🦉 \0 \r in as";

/// The programs under these folders of the checkout.
fn programs(folders: &[&str]) -> Vec<String> {
    let checkout = Path::new(env!("CARGO_MANIFEST_DIR")).ancestors().nth(3).unwrap();
    let mut pending: Vec<_> = folders.iter().map(|path| checkout.join(path)).collect();
    let mut texts = Vec::new();
    while let Some(path) = pending.pop() {
        if path.is_dir() {
            pending.extend(path.read_dir().unwrap().map(|entry| entry.unwrap().path()));
        } else if path
            .extension()
            .is_some_and(|extension| extension == "owl" || extension == "owli")
        {
            texts.push(fs::read_to_string(path).unwrap());
        }
    }
    texts.sort();
    texts
}

/// The project's own, so that a seed gives the same input in every checkout.
fn corpus() -> Vec<String> {
    programs(&["toolchain/tests/cases", "examples"])
}

fn small_corpus() -> Vec<String> {
    corpus().into_iter().filter(|text| (100..2_500).contains(&text.len())).collect()
}

/// Tries `property` on inputs from `generate` until `rounds` of them have counted, and shows the
/// one that fails.
fn for_all(
    rounds: u64,
    generate: impl Fn(&mut Rng) -> String + Sync,
    property: impl Fn(&str) -> bool + Sync,
) {
    let rounds = rounds * std::env::var("OWL_ROUNDS").map_or(1, |factor| factor.parse().unwrap());
    on_large_stack(|| {
        let counts = |&seed: &u64| {
            let text = generate(&mut Rng::with_seed(seed));
            catch_unwind(AssertUnwindSafe(|| property(&text)))
                .unwrap_or_else(|_| panic!("seed {seed}:\n{text}"))
        };
        assert_eq!((0..100 * rounds).filter(counts).take(rounds as usize).count() as u64, rounds);
    });
}

fn tree(text: &str) -> Node {
    parse(FileId(0), text).root
}

fn load(text: &str) -> Project {
    let path = PathBuf::from("/in-memory/main.owl");
    owl_resolve::load(&Overlay([(path.clone(), text.into())].into()), &path, path.parent())
}

fn render_all(diagnostics: &[Diagnostic], project: &Project) {
    diagnostics
        .iter()
        .for_each(|diagnostic| drop(render::human(diagnostic, &project.sources, false)));
    let report = render::report(diagnostics, &project.sources);
    render::sarif(diagnostics, &project.sources, |_| "", report);
}

/// Cuts, and splices in stray tokens: the result is seldom a program.
fn mangle(random: &mut Rng, corpus: &[String]) -> String {
    let words = [RESERVED_WORDS, DECLARATION_WORDS, &PUNCTUATION.split(' ').collect::<Vec<_>>()]
        .map(<[_]>::to_vec);
    let mut text = random.choice(corpus).unwrap().clone();
    for _ in 0..random.usize(1..6) {
        let start = text.floor_char_boundary(random.usize(..=text.len()));
        let longest = random.choice([0, 4, 40, 4_000]).unwrap();
        let end = text.floor_char_boundary(start + random.usize(..=longest));
        let list = random.choice(&words).unwrap();
        let word = format!("{} ", random.choice(list).unwrap());
        let times = random.choice([0, 1, 1, 1, 2, 300]).unwrap();
        text.replace_range(start..end, &word.repeat(times));
    }
    text
}

/// Replaces a node by another of its kind: the result is often a program, and a strange one.
fn graft(random: &mut Rng, corpus: &[String]) -> String {
    let mut text = random.choice(corpus).unwrap().clone();
    for _ in 0..random.usize(1..4) {
        let donor =
            if random.u8(..4) == 0 { random.choice(corpus).unwrap().clone() } else { text.clone() };
        let (own, other) = (tree(&text), tree(&donor));
        let nodes: Vec<_> = own.descendants().filter(|node| node.token().is_none()).collect();
        let old = random.choice(nodes).unwrap();
        let alike: Vec<_> = other
            .descendants()
            .filter(|node| discriminant(&node.kind) == discriminant(&old.kind))
            .collect();
        if let Some(new) = random.choice(alike) {
            text.replace_range(old.range(), new.text(&donor));
        }
    }
    text
}

#[test]
fn any_text_loads_and_its_errors_can_be_shown() {
    let corpus = small_corpus();
    let generate = |random: &mut Rng| {
        if random.bool() { mangle(random, &corpus) } else { graft(random, &corpus) }
    };
    for_all(2_000, generate, |text| {
        let project = load(text);
        render_all(&project.diagnostics, &project);
        true
    });
}

#[test]
fn the_tree_holds_all_but_the_layout() {
    let corpus = small_corpus();
    let leaves_only_layout = |text: &str| {
        let root = tree(text);
        let mut read = 0;
        for range in root.leaves().map(Node::range).chain(std::iter::once(text.len()..text.len())) {
            let after_comments =
                comments(text, read).last().map_or(read, |comment| comment.range.end);
            assert_eq!(text[after_comments..range.start].trim_start_matches('\u{feff}').trim(), "");
            read = range.end;
        }
        true
    };
    for_all(1_000, |random| mangle(random, &corpus), leaves_only_layout);
}

#[test]
fn the_checker_ends_on_any_program_that_resolves() {
    let corpus = small_corpus();
    let options = Options {
        budget: Some(200_000),
        threads: Some(1),
        record_secrecy: true,
        ..Options::default()
    };
    let is_checked = |text: &str| {
        let project = load(text);
        if !project.has_errors() {
            let outcome = owl_report::check(&project, &options, &|_| {});
            render_all(&outcome.diagnostics, &project);
            owl_report::human::summary(&outcome, &project.sources);
            let failure =
                outcome.diagnostics.iter().find(|diagnostic| diagnostic.code == Code::SolverFailed);
            assert_eq!(failure, None);
        }
        !project.has_errors()
    };
    for_all(100, |random| graft(random, &corpus), is_checked);
}

/// The tokens and comments in order, and the shape of the tree.
fn content(text: &str) -> (Vec<&str>, String) {
    let root = tree(text);
    let comments_from = |from| comments(text, from).map(|comment| text[comment.range].trim_end());
    let pieces = root
        .leaves()
        .flat_map(|leaf| std::iter::once(leaf.text(text)).chain(comments_from(leaf.end as usize)));
    let shape: Vec<_> = root.descendants().map(|node| (node.kind, node.children.len())).collect();
    (comments_from(0).chain(pieces).collect(), format!("{shape:?}"))
}

fn formats_faithfully(text: &str) -> bool {
    let Ok(formatted) = format(FileId(0), text) else { return false };
    assert!(content(text) == content(&formatted), "{formatted}");
    assert_eq!(format(FileId(0), &formatted).as_ref(), Ok(&formatted));
    true
}

fn formats_most(corpus: &[String]) {
    let formatted =
        on_large_stack(|| corpus.iter().filter(|text| formats_faithfully(text)).count());
    assert!(formatted > corpus.len() / 2);
}

#[test]
fn formatting_keeps_every_program_and_is_idempotent() {
    formats_most(&corpus());
}

#[needs(shared)]
#[test]
fn formatting_keeps_every_conformance_program() {
    formats_most(&programs(&["../shared/conformance"]));
}

#[test]
fn formatting_copes_with_any_layout() {
    let corpus = small_corpus();
    let scatter = |random: &mut Rng| {
        let mut text = graft(random, &corpus);
        let starts: Vec<_> = tree(&text).leaves().map(|leaf| leaf.start as usize).collect();
        for start in starts.into_iter().rev() {
            if random.u8(..8) == 0 && !text[..start].ends_with('.') {
                let layouts = [
                    "\n",
                    "\r\n\r\n\r\n",
                    "\r",
                    "\t",
                    "/* a\n /* b */ */",
                    " // c \n",
                    "\n// d\n",
                    "/**/",
                ];
                text.insert_str(start, random.choice(layouts).unwrap());
            }
        }
        text
    };
    for_all(300, scatter, formats_faithfully);
}

#[test]
fn the_fix_of_a_trap_gives_a_text_that_parses() {
    let mut corpus = small_corpus();
    corpus.retain(|text| {
        text.contains(';') && ["else", "otherwise", "guard"].iter().any(|word| text.contains(word))
    });
    let reindent = |random: &mut Rng| {
        let text = graft(random, &corpus);
        text.lines()
            .map(|line| format!("{}{}\n", " ".repeat(4 * random.usize(..3)), line.trim_start()))
            .collect()
    };
    for_all(40, reindent, |text| {
        let traps = parse(FileId(0), text)
            .diagnostics
            .into_iter()
            .filter(|found| found.code == Code::SyntaxTrap);
        let apply = |trap: Diagnostic| {
            let (mut fixed, fix) = (text.to_owned(), trap.fix.unwrap());
            fixed.replace_range(fix.span.start as usize..fix.span.end as usize, &fix.text);
            assert!(
                parse(FileId(0), &fixed)
                    .diagnostics
                    .iter()
                    .all(|left| left.code == Code::SyntaxTrap),
                "{fixed}"
            );
        };
        traps.map(apply).count() > 0
    });
}
