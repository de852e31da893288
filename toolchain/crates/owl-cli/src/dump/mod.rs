//! `owl check --dump`: the intermediate forms of a program, for those who work on the toolchain.

mod debug_text;

use owl_diagnostics::{FileId, SourceMap};
use owl_resolve::Project;
use owl_resolve::ir::{Decl, Item, Program};
use owl_syntax::Node;

use crate::output;
use debug_text::Value;

/// Without a bound, the dump of a deeply nested program would grow quadratically.
const DEEPEST_LEVEL: usize = 100;

#[derive(Clone, Copy, Debug, clap::ValueEnum)]
pub enum Form {
    /// The syntax tree of each file
    Syntax,
    /// The program that the checker reads, with sugar expanded, paths followed and functors applied
    Resolved,
}

/// Prints as much of the form as the project's errors allow.
pub fn print(form: Form, project: &Project) {
    match form {
        Form::Syntax => {
            for ((file, source), tree) in project.sources.files().zip(&project.trees) {
                line(0, &source.name);
                tree.children.iter().for_each(|item| syntax(item, file, &project.sources, 1));
            }
        }
        Form::Resolved => {
            project
                .program
                .iter()
                .for_each(|program| items(&program.items, program, &project.sources, 0));
        }
    }
}

fn line(level: usize, text: &str) {
    output::print(&("  ".repeat(level.min(DEEPEST_LEVEL)) + &output::printable(text)));
}

fn syntax(node: &Node, file: FileId, sources: &SourceMap, level: usize) {
    let (kind, span) = (node.kind, node.span(file));
    if node.children.is_empty() {
        return line(level, &format!("{kind:?} {:?}", sources.text(span)));
    }
    line(level, &format!("{kind:?} {}..{}", span.start, span.end));
    node.children.iter().for_each(|child| syntax(child, file, sources, level + 1));
}

fn items(list: &[Item], program: &Program, sources: &SourceMap, level: usize) {
    for item in list {
        let (heading, inner) = match item {
            Item::Decl(decl) => {
                line(level, &format!("// {}", sources.place(decl.span)));
                Value::of(&decl.kind, &|id, number| name(id, number, decl, program)).print(level);
                continue;
            }
            Item::Module { items, .. } => ("Module", items),
            Item::Hypothetical { items, .. } => ("Hypothetical", items),
        };
        line(level, heading);
        items(inner, program, sources, level + 1);
    }
}

/// What `Var(0)` or `MemberId(0)` stands for. Two of them may be spelled alike, so each keeps its
/// number.
fn name(id: &str, number: usize, decl: &Decl, program: &Program) -> Option<String> {
    match id {
        "Var" => Some(format!("{}#{number}", decl.vars.get(number)?.name)),
        "MemberId" => Some(format!("{}@{number}", program.members.get(number)?.path)),
        _ => None,
    }
}
