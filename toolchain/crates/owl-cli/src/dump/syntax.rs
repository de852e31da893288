//! Syntax trees, a node to a line.

use owl_diagnostics::{FileId, SourceMap};
use owl_resolve::Project;
use owl_syntax::Node;

use super::line;

pub fn print(project: &Project) {
    for ((file, source), tree) in project.sources.files().zip(&project.trees) {
        line(0, &source.name);
        tree.children.iter().for_each(|item| print_node(item, file, &project.sources, 1));
    }
}

fn print_node(node: &Node, file: FileId, sources: &SourceMap, level: usize) {
    let (kind, span) = (node.kind, node.span(file));
    if node.children.is_empty() {
        return line(level, &format!("{kind:?} {:?}", sources.text(span)));
    }
    line(level, &format!("{kind:?} {}..{}", span.start, span.end));
    node.children.iter().for_each(|child| print_node(child, file, sources, level + 1));
}
