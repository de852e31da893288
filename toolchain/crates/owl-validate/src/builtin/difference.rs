//! Words for where two terms differ. Nothing here bears on a verdict.

use super::spec::Frame;
use super::term::{Node, Term};
use super::world::World;

const DEEPEST: usize = 3;
const MOST_BYTES: usize = 16;
const MOST_OPERANDS: usize = 16;

pub fn describe(
    actual: Term,
    expected: Term,
    frames: &[(usize, Frame)],
    world: &mut World,
) -> String {
    let mut names = Vec::new();
    for (function, frame) in frames {
        for (name, value) in world.spec.0[*function].locals.iter().zip(frame) {
            let value = value.filter(|_| name != "_");
            names.extend(value.map(|value| (world.normal(value), name.as_str())));
        }
    }
    let (mut actual, mut expected) = (world.normal(actual), world.normal(expected));
    while let Some(inner) = only_difference(&world.terms.node(actual), &world.terms.node(expected))
    {
        (actual, expected) = inner;
    }
    let [actual, expected] = [actual, expected].map(|term| show(term, 0, &names, world));
    format!("the code has `{actual}`, where the specification has `{expected}`")
}

fn only_difference(a: &Node, b: &Node) -> Option<(Term, Term)> {
    let is_same_head = match (a, b) {
        (Node::Pair(..), Node::Pair(..)) => true,
        (Node::Case(a, _), Node::Case(b, _)) => a == b,
        (Node::Model(a, these), Node::Model(b, those)) => a == b && these.len() == those.len(),
        (Node::Apply(a, _), Node::Apply(b, _)) => a == b,
        _ => false,
    };
    let differing: Vec<_> =
        a.operands().into_iter().zip(b.operands()).filter(|(a, b)| a != b).collect();
    (is_same_head && differing.len() == 1).then(|| differing[0])
}

fn show(term: Term, depth: usize, names: &[(Term, &str)], world: &World) -> String {
    let node = world.terms.node(term);
    let name = names.iter().find(|(value, _)| *value == term).map(|(_, name)| name.to_string());
    let head = match (&node, name) {
        (Node::Unit, _) => return "()".into(),
        (Node::Bool(value), _) => return value.to_string(),
        (Node::Int(value), _) => return value.to_string(),
        (Node::Algorithm(name), _) => return name.to_string(),
        (Node::Bytes(bytes), _) => {
            let digits: String =
                bytes.iter().take(MOST_BYTES).map(|byte| format!("{byte:02x}")).collect();
            return format!("0x{digits}{}", if bytes.len() > MOST_BYTES { "…" } else { "" });
        }
        (_, Some(name)) => return name,
        (Node::Unknown(number, _) | Node::Sized(number, _), _) => return format!("value{number}"),
        _ if depth == DEEPEST => return "…".into(),
        (Node::Pair(..), _) => "pair(".into(),
        (Node::Case(tag, _), _) => format!("case({tag}, "),
        (Node::Model(name, _), _) => format!("{name}("),
        (Node::Apply(function, _), _) => format!("{}(", world.spec.0[*function].name),
    };
    let operands = node.operands();
    let shown: Vec<String> =
        operands.iter().take(MOST_OPERANDS).map(|it| show(*it, depth + 1, names, world)).collect();
    format!(
        "{head}{}{})",
        shown.join(", "),
        if operands.len() > MOST_OPERANDS { ", …" } else { "" }
    )
}
