//! Atomic expressions.

use owl_diagnostics::{Diagnostic, Span, count};
use owl_syntax::{Kind, Node};

use super::locals::VarSort;
use super::member::Form;
use super::scope::{Namespace, Target, suggest};
use super::{BUILTINS, BuiltinFunction, Resolver};
use crate::ir::{Atomic, AtomicKind, Builtin, Function, IndexArg, IndexRole, LengthConstant, MemberId, NameKind};

impl Resolver<'_> {
    pub(super) fn atomic_of(&mut self, span: Span, kind: AtomicKind) -> Atomic {
        Atomic { id: self.node_id(span), span, kind }
    }

    pub(super) fn atomic(&mut self, node: &Node) -> Atomic {
        let kind = match (node.kind, node.lead()) {
            (Kind::Ident, _) => AtomicKind::Var(self.variable(VarSort::Value, node)),
            (Kind::Nat, _) => AtomicKind::Int(self.number(node, u64::MAX)),
            (Kind::Hex, _) => AtomicKind::Bytes(self.hex(node)),
            (Kind::Quoted, _) => AtomicKind::Bytes(self.string(node)),
            (Kind::Length, _) => AtomicKind::Length(self.length_token(node)),
            (Kind::Apply, _) => self.application(node),
            (Kind::Binary, _) => {
                let builtin = match node.tokens().next() {
                    Some("+") => Builtin::Plus,
                    Some("&&") => Builtin::And,
                    Some("&&&") => Builtin::BothFacts,
                    Some("++") => Builtin::Concat,
                    _ => Builtin::Mult,
                };
                AtomicKind::Apply(Function::Builtin(builtin), self.atomics(Some(node)))
            }
            (_, "(") => return self.atomic(node.part(0)),
            (_, "!") => AtomicKind::Apply(Function::Builtin(Builtin::Not), self.atomics(Some(node))),
            (_, "()") => AtomicKind::Unit,
            (_, word @ ("true" | "false")) => AtomicKind::Bool(word == "true"),
            (_, "gkdf") => AtomicKind::Gkdf(self.slice(node.part(0)), Box::new(self.triple(node.part(1)))),
            (_, word) => self.key(word, node.part(0)),
        };
        self.atomic_of(self.span(node), kind)
    }

    pub(super) fn atomics(&mut self, list: Option<&Node>) -> Vec<Atomic> {
        list.into_iter().flat_map(Node::parts).map(|part| self.atomic(part)).collect()
    }

    pub(super) fn triple(&mut self, list: &Node) -> [Atomic; 3] {
        [0, 1, 2].map(|position| self.atomic(list.part(position)))
    }

    /// `get`, `get_vk` or `get_encpk`.
    fn key(&mut self, word: &str, operand: &Node) -> AtomicKind {
        let name = Box::new(self.name_expr(operand));
        if word == "get" {
            return AtomicKind::Get(name);
        }
        if !matches!(&name.kind, NameKind::Declared { indices, .. } if indices.all().next().is_none()) {
            let message = format!("`{word}` takes a declared name without indices");
            self.error_with_help(
                "indexed-public-key",
                operand,
                message,
                "pass this public key to the def as a parameter",
            );
        }
        if word == "get_vk" { AtomicKind::GetVk(name) } else { AtomicKind::GetEncPk(name) }
    }

    pub(super) fn number(&mut self, node: &Node, most: u64) -> u64 {
        self.text(node).parse().ok().filter(|&number| number <= most).unwrap_or_else(|| {
            self.error("bad-literal", node, format!("this number is too large: the most here is {most}"));
            0
        })
    }

    pub(super) fn hex(&mut self, node: &Node) -> Vec<u8> {
        let digits: Vec<_> = self.text(node)[2..].chars().filter_map(|digit| digit.to_digit(16)).collect();
        if digits.len() % 2 == 1 {
            let message = format!("this constant has {}, but a byte takes two", count(digits.len(), "digit"));
            self.error_with_help("bad-literal", node, message, "add a 0 where one is missing, as in `0x01`");
        }
        digits.chunks_exact(2).map(|pair| (pair[0] * 16 + pair[1]) as u8).collect()
    }

    fn string(&mut self, node: &Node) -> Vec<u8> {
        let text = self.unquoted(node);
        if let Some(foreign) = text.chars().find(|c| !c.is_ascii()) {
            let bytes: String = foreign.to_string().bytes().map(|byte| format!("{byte:02x}")).collect();
            let message = format!("a string holds only ASCII characters, and U+{:04X} is not one", u32::from(foreign));
            self.error_with_help(
                "bad-literal",
                node,
                message,
                format!("write its bytes: in UTF-8 they are `0x{bytes}`"),
            );
        }
        text.into()
    }

    fn length_token(&mut self, node: &Node) -> LengthConstant {
        let inner = self.text(node).trim_end_matches('|');
        let word = &inner[inner.trim_end_matches(owl_syntax::is_identifier_char).len()..];
        self.length_constant(word, Span { file: self.file, start: node.end - 1 - word.len() as u32, end: node.end - 1 })
    }

    pub(super) fn length_constant(&mut self, word: &str, span: Span) -> LengthConstant {
        if let Some((constant, _)) = LengthConstant::ALL.into_iter().find(|(_, spelling)| *spelling == word) {
            return constant;
        }
        let spellings = LengthConstant::ALL.map(|(_, spelling)| spelling);
        let mut diagnostic =
            Diagnostic::error("unknown-length", span, format!("there is no length constant `|{word}|`"));
        if !suggest(&mut diagnostic, word, spellings) {
            diagnostic.help = Some(format!("the length constants are {}", spellings.join(", ")));
        }
        self.report(diagnostic);
        LengthConstant::Nonce
    }

    fn application(&mut self, node: &Node) -> AtomicKind {
        let (path, params, list) = (node.part(0), node.child(Kind::Params), node.last_part());
        let given = list.parts().count();
        let function = match BUILTINS.iter().find(|(primitive, _)| primitive.word == self.text(path)) {
            Some((primitive, builtin)) => {
                self.check_arity(path, primitive.params.len(), given);
                Some(self.builtin(*builtin, path, params))
            }
            None => self.declared_function(path, params, given),
        };
        AtomicKind::Apply(function.unwrap_or(Function::Builtin(Builtin::Zero)), self.atomics(Some(list)))
    }

    fn builtin(&mut self, builtin: BuiltinFunction, path: &Node, params: Option<&Node>) -> Function {
        let params: Vec<_> = params.into_iter().flat_map(Node::parts).collect();
        let is_type = |param: &Node| matches!(param.lead(), "type" | "ty:");
        let takes = match (builtin, &params[..]) {
            (BuiltinFunction::Plain(builtin), []) => return Function::Builtin(builtin),
            (BuiltinFunction::Some, []) => return Function::Some(None),
            (BuiltinFunction::None, []) => return Function::None(None),
            (BuiltinFunction::Some, [ty]) if is_type(ty) => return Function::Some(Some(self.ty(ty.part(0)))),
            (BuiltinFunction::None, [ty]) if is_type(ty) => return Function::None(Some(self.ty(ty.part(0)))),
            (BuiltinFunction::Plain(Builtin::DhCombine), &[n, m]) if n.lead() == "name" && m.lead() == "name" => {
                return Function::DhCombineOf(Box::new(self.ghostly(|r| [n, m].map(|name| r.name_expr(name.part(0))))));
            }
            (BuiltinFunction::Plain(Builtin::DhCombine), _) => "no parameters, or `<name n, name m>`",
            (BuiltinFunction::Plain(_), _) => "no parameters",
            _ => "no parameters, or `<type T>`",
        };
        self.error("bad-parameter", path, format!("`{}` takes {takes}", self.text(path)));
        Function::Builtin(Builtin::Zero)
    }

    fn declared_function(&mut self, path: &Node, params: Option<&Node>, given: usize) -> Option<Function> {
        let target = self.resolve(Namespace::Function, path);
        let indices = self.index_args(params);
        let total = indices.len();
        let (id, arity, function): (MemberId, Option<usize>, _) = match target? {
            Target::Member(id) if self.form(id) == Some(Form::Macro) => (id, None, Function::Macro(id, indices)),
            Target::Member(id) => (id, None, Function::Uninterpreted(id)),
            Target::Constructor(ty) => (ty, None, Function::Construct { ty, indices }),
            Target::Field(ty, field) => {
                self.members[ty.0 as usize].is_projected = true;
                (ty, Some(1), Function::Project { ty, field, indices })
            }
            Target::Variant { ty, variant, has_payload } => {
                (ty, Some(has_payload.into()), Function::Variant { ty, variant, indices })
            }
            Target::Test(ty, variant) => (ty, Some(1), Function::IsVariant { ty, variant }),
            Target::Alias(_) | Target::Module(_) => return None,
        };
        self.check_runnable(path, id);
        match function {
            Function::IsVariant { .. } => self.check_count("index-count", "index", path, id, [0, total]),
            _ => self.check_index_total(path, id, total),
        }
        match arity {
            Some(arity) => self.check_count("argument-count", "argument", path, id, [arity, given]),
            None => self.check_arguments(path, id, given),
        }
        Some(function)
    }

    /// The parameters of a declared type or function, which can only be indices.
    pub(super) fn index_args(&mut self, params: Option<&Node>) -> Vec<IndexArg> {
        let resolve = |param: &Node| {
            let role = match param.lead() {
                "idx" => IndexRole::Any,
                "session" => IndexRole::Session,
                "pid" => IndexRole::Party,
                _ => {
                    let index = if param.lead().is_empty() { self.text(param) } else { "i" };
                    let help = format!("write `idx {index}`, `session {index}` or `pid {index}`");
                    self.error_with_help(
                        "bad-parameter",
                        param,
                        "this parameter must be an index, with its keyword",
                        help,
                    );
                    return IndexArg { role: IndexRole::Any, var: self.hidden(self.span(param)) };
                }
            };
            IndexArg { role, var: self.variable(VarSort::Index, param.part(0)) }
        };
        params.into_iter().flat_map(Node::parts).map(resolve).collect()
    }
}
