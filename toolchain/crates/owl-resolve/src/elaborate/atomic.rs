//! Atomic expressions.

use owl_diagnostics::{Code, Diagnostic, Span, count};
use owl_syntax::ast::{self, AtomicForm, OperatorTag, ParamForm};

use super::locals::VarSort;
use super::member::Form;
use super::scope::{Namespace, Target, suggest};
use super::{BuiltinFunction, Resolver};
use crate::ir::{
    Atomic, AtomicKind, Builtin, Function, IndexArg, IndexRole, LengthConstant, MemberId, NameExpr,
    NameKind,
};

impl Resolver<'_> {
    pub(super) fn atomic_of(&mut self, span: Span, kind: AtomicKind) -> Atomic {
        Atomic { id: self.node_id(span), span, kind }
    }

    pub(super) fn atomic(&mut self, node: ast::Atomic) -> Atomic {
        let kind = match node.form() {
            AtomicForm::Group { inner } => return self.atomic(inner),
            AtomicForm::Variable(ident) => AtomicKind::Var(self.variable(VarSort::Value, ident)),
            AtomicForm::Unit => AtomicKind::Unit,
            AtomicForm::True => AtomicKind::Bool(true),
            AtomicForm::False => AtomicKind::Bool(false),
            AtomicForm::Number(number) => AtomicKind::Int(self.number(number, u64::MAX)),
            AtomicForm::Bytes(hex) => AtomicKind::Bytes(self.hex(hex)),
            AtomicForm::String(string) => AtomicKind::Bytes(self.string(string)),
            AtomicForm::Length(length) => AtomicKind::Length(self.length_token(length)),
            AtomicForm::Get { name } => AtomicKind::Get(Box::new(self.name_expr(name))),
            AtomicForm::GetPublicKey { word, name } => {
                AtomicKind::GetPublicKey(word.row, self.key_pair(node, name))
            }
            AtomicForm::Gkdf { slice, inputs } => {
                AtomicKind::Gkdf(self.slice(slice), Box::new(self.triple(inputs)))
            }
            AtomicForm::Apply { function, params, args } => {
                self.application(function, params, args)
            }
            AtomicForm::Not { operand } => {
                AtomicKind::Apply(Function::Builtin(Builtin::Not), vec![self.atomic(operand)])
            }
            AtomicForm::Binary { left, operator, right } => {
                let builtin = match operator.tag() {
                    OperatorTag::Plus => Builtin::Plus,
                    OperatorTag::And => Builtin::And,
                    OperatorTag::BothFacts => Builtin::BothFacts,
                    OperatorTag::Concat => Builtin::Concat,
                    OperatorTag::Times => Builtin::Mult,
                };
                AtomicKind::Apply(
                    Function::Builtin(builtin),
                    vec![self.atomic(left), self.atomic(right)],
                )
            }
        };
        self.atomic_of(self.span(&node), kind)
    }

    pub(super) fn atomics(&mut self, args: ast::Args) -> Vec<Atomic> {
        args.list.iter().map(|arg| self.atomic(arg)).collect()
    }

    pub(super) fn triple(&mut self, triple: ast::Triple) -> [Atomic; 3] {
        [triple.salt, triple.ikm, triple.info].map(|input| self.atomic(input))
    }

    /// The name whose public key `getter` takes.
    fn key_pair(&mut self, getter: ast::Atomic, written: ast::NameExpr) -> Box<NameExpr> {
        let name = self.name_expr(written);
        if !matches!(&name.kind, NameKind::Declared { indices, .. } if indices.sessions.is_empty())
        {
            let message = format!(
                "`{}` takes a declared name without session indices",
                self.keyword(&getter)
            );
            let help = "no party has this public key beforehand: pass it to the def as a parameter";
            self.error_with_help(Code::IndexedPublicKey, &written, message, help);
        }
        Box::new(name)
    }

    pub(super) fn number(&mut self, node: ast::Nat, most: u64) -> u64 {
        self.text(&node).parse().ok().filter(|&number| number <= most).unwrap_or_else(|| {
            self.error(
                Code::BadLiteral,
                &node,
                format!("this number is too large: the most here is {most}"),
            );
            0
        })
    }

    pub(super) fn hex(&mut self, node: ast::Hex) -> Vec<u8> {
        let digits: Vec<_> =
            self.text(&node)[2..].chars().filter_map(|digit| digit.to_digit(16)).collect();
        if digits.len() % 2 == 1 {
            let message =
                format!("this constant has {}, but a byte takes two", count(digits.len(), "digit"));
            self.error_with_help(
                Code::BadLiteral,
                &node,
                message,
                "add a 0 where one is missing, as in `0x01`",
            );
        }
        digits.chunks_exact(2).map(|pair| (pair[0] * 16 + pair[1]) as u8).collect()
    }

    fn string(&mut self, node: ast::Quoted) -> Vec<u8> {
        let text = self.unquoted(node);
        if let Some(foreign) = text.chars().find(|c| !c.is_ascii()) {
            let bytes: String =
                foreign.to_string().bytes().map(|byte| format!("{byte:02x}")).collect();
            let message = format!(
                "a string holds only ASCII characters, and U+{:04X} is not one",
                u32::from(foreign)
            );
            self.error_with_help(
                Code::BadLiteral,
                &node,
                message,
                format!("write its bytes: in UTF-8 they are `0x{bytes}`"),
            );
        }
        text.into()
    }

    fn length_token(&mut self, node: ast::Length) -> LengthConstant {
        let inner = self.text(&node).trim_end_matches('|');
        let word = &inner[inner.trim_end_matches(owl_syntax::is_identifier_char).len()..];
        self.length_constant(
            word,
            Span { file: self.file, start: node.end - 1 - word.len() as u32, end: node.end - 1 },
        )
    }

    pub(super) fn length_constant(&mut self, word: &str, span: Span) -> LengthConstant {
        if let Some(constant) = LengthConstant::all().find(|it| it.spelling() == word) {
            return constant;
        }
        let spellings = Vec::from_iter(LengthConstant::all().map(LengthConstant::spelling));
        let mut diagnostic = Diagnostic::error(
            Code::UnknownLength,
            span,
            format!("there is no length constant `|{word}|`"),
        );
        if !suggest(&mut diagnostic, word, spellings.iter().copied()) {
            diagnostic.help = Some(format!("the length constants are {}", spellings.join(", ")));
        }
        self.report(diagnostic);
        LengthConstant::Nonce
    }

    pub(super) fn application(
        &mut self,
        path: ast::Path,
        params: Option<ast::Params>,
        args: ast::Args,
    ) -> AtomicKind {
        let given = args.list.count();
        let function = match BuiltinFunction::spelled(self.text(&path))
            .filter(|_| !self.is_declared(Namespace::Function, &path))
        {
            Some(builtin) => {
                self.check_arity(&path, builtin.signature().params.len(), given);
                Some(self.builtin(builtin, path, params))
            }
            None => self.declared_function(path, params, given),
        };
        AtomicKind::Apply(function.unwrap_or(Function::Builtin(Builtin::Zero)), self.atomics(args))
    }

    fn builtin(
        &mut self,
        builtin: BuiltinFunction,
        path: ast::Path,
        params: Option<ast::Params>,
    ) -> Function {
        use ParamForm::{Name, Type};
        let params: Vec<_> =
            params.iter().flat_map(|params| params.list.iter()).map(ast::Param::form).collect();
        let takes = match (builtin, &params[..]) {
            (BuiltinFunction::Plain(builtin), []) => return Function::Builtin(builtin),
            (BuiltinFunction::Some, []) => return Function::Some(None),
            (BuiltinFunction::None, []) => return Function::None(None),
            (BuiltinFunction::Some, &[Type { ty }]) => return Function::Some(Some(self.ty(ty))),
            (BuiltinFunction::None, &[Type { ty }]) => return Function::None(Some(self.ty(ty))),
            (BuiltinFunction::Plain(Builtin::DhCombine), &[Name { name: n }, Name { name: m }]) => {
                return Function::DhCombineOf(Box::new(
                    self.ghostly(|r| [n, m].map(|name| r.name_expr(name))),
                ));
            }
            (BuiltinFunction::Plain(Builtin::DhCombine), _) => {
                "no parameters, or `<name n, name m>`"
            }
            (BuiltinFunction::Plain(_), _) => "no parameters",
            (BuiltinFunction::Some | BuiltinFunction::None, _) => "no parameters, or `<type T>`",
        };
        self.error(Code::BadParameter, &path, format!("`{}` takes {takes}", self.text(&path)));
        Function::Builtin(Builtin::Zero)
    }

    fn declared_function(
        &mut self,
        path: ast::Path,
        params: Option<ast::Params>,
        given: usize,
    ) -> Option<Function> {
        let target = self.resolve(Namespace::Function, path);
        let (indices, is_left_open) = match target {
            Some(Target::Member(id)) => (self.index_args_of(id, params), false),
            Some(Target::Constructor(ty) | Target::Field(ty, _) | Target::Variant { ty, .. }) => {
                let indices = self.index_args_of(ty, params);
                let is_left_open = self.leaves_to_checker(params.as_deref()) && indices.is_empty();
                (indices, is_left_open)
            }
            _ => (self.index_args(params), false),
        };
        let total = indices.len();
        let (id, arity, function): (MemberId, Option<usize>, _) = match target? {
            Target::Member(id) if self.form(id) == Some(Form::Macro) => {
                (id, None, Function::Macro(id, indices))
            }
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
        self.check_runnable(&path, id);
        match function {
            Function::IsVariant { .. } => {
                self.check_count(Code::IndexCount, "index", &path, id, [0, total])
            }
            _ if is_left_open => {}
            _ => self.check_index_total(&path, id, total),
        }
        match arity {
            Some(arity) => {
                self.check_count(Code::ArgumentCount, "argument", &path, id, [arity, given])
            }
            None => self.check_arguments(&path, id, given),
        }
        Some(function)
    }

    /// The parameters of a declared type or function, which can only be indices.
    pub(super) fn index_args(&mut self, params: Option<ast::Params>) -> Vec<IndexArg> {
        params
            .iter()
            .flat_map(|params| params.list.iter())
            .map(|param| self.index_arg(param))
            .collect()
    }

    fn index_arg(&mut self, param: ast::Param) -> IndexArg {
        let (role, index) = match param.form() {
            ParamForm::Index { index } | ParamForm::Bare { word: index } => (IndexRole::Any, index),
            ParamForm::Session { index } => (IndexRole::Session, index),
            ParamForm::Party { index } => (IndexRole::Party, index),
            ParamForm::Type { .. } | ParamForm::Name { .. } => {
                return self.not_an_index(param);
            }
        };
        IndexArg { role, var: self.variable(VarSort::Index, index) }
    }

    fn not_an_index(&mut self, param: ast::Param) -> IndexArg {
        self.error(Code::BadParameter, &param, "this parameter must be an index");
        IndexArg { role: IndexRole::Any, var: self.hidden(self.span(&param)) }
    }
}
