//! Recipes for values: made up from a type, or written by the user and checked against a format.

use owl_lower::ir::{Format, Shape, TypeId};
use owl_lower::operators::HalfType;
use owl_resolve::ir::{
    DeclKind, MemberId, NameBody, NameExpr, NameKind, PublicKey, Type, TypeKind,
};

use super::Planner;
use super::syntax::Expr;
use crate::plan::Recipe;

/// No made-up string is longer.
const LONGEST: usize = 1 << 20;

/// The earlier steps' variables: each with its step and the format of its result, if that is known.
pub type Variables<'v> = [(&'v str, usize, Option<&'v Format>)];

/// The kind of public key that `word(name)` stands for. The word is that of its type, or of its
/// function.
pub fn public_key_spelled(word: &str) -> Option<PublicKey> {
    PublicKey::all().find(|kind| {
        [kind.description().spelling, kind.description().function.word].contains(&word)
    })
}

pub fn public_half(kind: PublicKey, key: Recipe) -> Recipe {
    Recipe::PublicHalf(HalfType::of(kind).primitive.name().into(), key.into())
}

/// Looks through `Some` until the format is one that `is_wanted`, or is no option.
pub fn unwrapped(
    mut recipe: Recipe,
    mut format: &Format,
    is_wanted: impl Fn(&Format) -> bool,
) -> (Recipe, &Format) {
    while let (Format::Option(payload), false) = (format, is_wanted(format)) {
        (recipe, format) = (Recipe::Part(recipe.into(), "Some".into(), 0), payload);
    }
    (recipe, format)
}

fn as_secret_as(format: &Format, recipe: Recipe) -> Recipe {
    if matches!(format, Format::Bytes { secret: true, .. }) {
        Recipe::Secret(recipe.into())
    } else {
        recipe
    }
}

fn node(name: &str, parts: impl IntoIterator<Item = Recipe>) -> Recipe {
    Recipe::Node(name.into(), parts.into_iter().collect())
}

impl<'a> Planner<'a> {
    pub fn declared_name(&self, id: MemberId) -> Option<Recipe> {
        match &self.declarations.get(id)?.kind {
            DeclKind::Name { body: NameBody::Base { ty, .. }, .. } => {
                let length = self.unit.suite.size(self.declarations.key_kind(ty)?.1);
                Some(Recipe::Seeded(self.declarations.path(id).into(), length as usize))
            }
            DeclKind::Name { body: NameBody::Abbreviation { target, .. }, .. } => self.name(target),
            _ => None,
        }
    }

    fn name(&self, name: &NameExpr) -> Option<Recipe> {
        match &name.kind {
            NameKind::Declared { id, .. } => self.declared_name(*id),
            NameKind::Derived { .. } => {
                let length = self.unit.suite.size(self.declarations.name_length(name)?);
                Some(Recipe::Seeded(self.sources.text(name.span).into(), length as usize))
            }
        }
    }

    /// Of a conditional type, the arm that says most: that is the honest one.
    fn honest(&self, ty: &'a Type) -> &'a Type {
        let ty = self.declarations.core(ty);
        let TypeKind::If(_, yes, no) = &*ty.kind else { return ty };
        let yes = self.honest(yes);
        if matches!(*yes.kind, TypeKind::Data { .. } | TypeKind::Sized { .. }) {
            self.honest(no)
        } else {
            yes
        }
    }

    fn known_bytes(&self, ty: &Type) -> Option<Recipe> {
        match &*ty.kind {
            TypeKind::Const(bytes) => Some(Recipe::Bytes(bytes.clone())),
            TypeKind::Bool(_) => Some(Recipe::Bytes(vec![1])),
            TypeKind::Name(name) => self.name(name),
            TypeKind::PublicKey(kind, name) => Some(public_half(*kind, self.name(name)?)),
            TypeKind::SharedSecret(a, b) => {
                Some(Recipe::SharedSecret([self.name(a)?, self.name(b)?].into()))
            }
            _ => None,
        }
    }

    /// The declared type of a field or of a case's payload.
    fn part_type(&self, id: TypeId, owl_name: &str) -> Option<&'a Type> {
        let decl = self.declarations.get(self.unit.types[id.0].member)?;
        match &decl.kind {
            DeclKind::Struct { fields, .. } => fields
                .iter()
                .find(|field| decl.vars[field.var.0 as usize].name == owl_name)
                .map(|field| &field.ty),
            DeclKind::Enum { variants, .. } => {
                variants.iter().find(|case| case.name == owl_name)?.payload.as_ref()
            }
            _ => None,
        }
    }

    /// The Owl name and the Rust name of each constructor of a format, with the type and format of
    /// each part.
    fn constructors<'f>(
        &'f self,
        ty: Option<&'a Type>,
        format: &'f Format,
    ) -> Vec<Constructor<'a, 'f>> {
        let constructor = |owl_name, name, parts| Constructor { owl_name, name, parts };
        match format {
            Format::Unit | Format::Never => vec![constructor("", "", Vec::new())],
            Format::Option(payload) => {
                let ty = ty.and_then(|ty| {
                    if let TypeKind::Option(inner) = &*self.honest(ty).kind {
                        Some(inner)
                    } else {
                        None
                    }
                });
                vec![
                    constructor("Some", "Some", vec![("", ty, &**payload)]),
                    constructor("None", "None", Vec::new()),
                ]
            }
            Format::Named(id) => {
                let named = &self.unit.types[id.0];
                let part = |name: &'f str, format: Option<&'f Format>| {
                    Some((name, self.part_type(*id, name), format?))
                };
                match &named.shape {
                    Shape::Struct(fields) => {
                        let parts = fields
                            .iter()
                            .filter_map(|field| part(&field.owl_name, field.content.stored()));
                        vec![constructor(
                            self.declarations.path(named.member),
                            &named.name,
                            parts.collect(),
                        )]
                    }
                    Shape::Enum(cases) => Vec::from_iter(cases.iter().map(|case| {
                        constructor(
                            &case.owl_name,
                            &case.name,
                            Vec::from_iter(part(&case.owl_name, case.content.stored())),
                        )
                    })),
                }
            }
            _ => Vec::new(),
        }
    }

    /// The value that an honest host would give, as far as the type says.
    pub fn made_up(&self, ty: Option<&'a Type>, format: &Format) -> Recipe {
        let constructors = self.constructors(ty, format);
        if let Some(fullest) =
            constructors.iter().find(|case| !case.parts.is_empty()).or(constructors.first())
        {
            return node(
                fullest.name,
                fullest.parts.iter().map(|(_, ty, format)| self.made_up(*ty, format)),
            );
        }
        let recipe =
            match (format, ty.and_then(|ty| self.known_bytes(self.honest(ty))), format.length()) {
                (Format::Bool, ..) => Recipe::Bool(true),
                (_, Some(known), _) => known,
                (_, None, Some(length)) => {
                    Recipe::Seeded("some bytes".into(), LONGEST.min(length as usize))
                }
                (_, None, None) => Recipe::Payload,
            };
        as_secret_as(format, recipe)
    }

    fn named_by(&self, operand: &Expr) -> Result<Recipe, String> {
        let Expr::Word(path) = operand else {
            return Err("this needs the name of an Owl `name`".into());
        };
        let mut members = (0..).map(MemberId).zip(&self.declarations.program.members);
        let found = members
            .find_map(|(id, member)| self.declared_name(id).filter(|_| member.path == *path));
        found.ok_or(format!("the program has no name `{path}`"))
    }

    fn key_named_by(&self, operand: &Expr, half: PublicKey) -> Result<Recipe, String> {
        let key = self.named_by(operand)?;
        let length = self.unit.suite.size(half.description().private_key.description().length);
        if matches!(key, Recipe::Seeded(_, found) if found as u64 == length) {
            Ok(key)
        } else {
            Err("this name has no public key".into())
        }
    }

    fn written_bytes(&self, expr: &Expr) -> Result<Recipe, String> {
        match expr {
            Expr::Bytes(bytes) => Ok(Recipe::Bytes(bytes.clone())),
            Expr::Word(word) if word == "payload" => Ok(Recipe::Payload),
            Expr::Word(word) => Err(format!("no earlier step binds `{word}`")),
            Expr::Call(function, operands) => match (&**function, &operands[..]) {
                ("get", [name]) => self.named_by(name),
                (word, [name]) if let Some(kind) = public_key_spelled(word) => {
                    Ok(public_half(kind, self.key_named_by(name, kind)?))
                }
                ("dh", [a, b]) => {
                    let [a, b] = [a, b].map(|name| self.key_named_by(name, PublicKey::DhPk));
                    Ok(Recipe::SharedSecret([a?, b?].into()))
                }
                ("random", [Expr::Word(count)]) => match count.parse() {
                    Ok(count @ ..=LONGEST) => Ok(Recipe::Seeded("random bytes".into(), count)),
                    _ => Err(format!("`random` takes a count of bytes, up to {LONGEST}")),
                },
                _ => Err(format!("bytes are needed here, and `{function}(…)` does not give them")),
            },
        }
    }

    /// `state.keys.sending`, if an earlier step binds `state`.
    fn variable(
        &self,
        word: &str,
        wanted: &Format,
        variables: &Variables,
    ) -> Option<Result<Recipe, String>> {
        let mut path = word.split('.');
        let variable = path.next()?;
        let (_, step, format) = variables.iter().rfind(|(name, ..)| *name == variable)?;
        let mut recipe = Recipe::Result(*step);
        let Some(mut format) = *format else { return Some(Ok(recipe)) };
        for field in path {
            (recipe, format) = unwrapped(recipe, format, |_| false);
            let found = self.constructors(None, format).into_iter().find_map(|constructor| {
                let position = constructor.parts.iter().position(|part| part.0 == field)?;
                Some((constructor.name, position, constructor.parts[position].2))
            });
            let Some((name, position, inner)) = found else {
                return Some(Err(format!("there is no `{field}` in `{word}`")));
            };
            (recipe, format) = (Recipe::Part(recipe.into(), name.into(), position), inner);
        }
        let [wanted, secret] = [wanted, &Format::SECRET].map(|format| self.unit.rust_type(format));
        let (recipe, format) =
            unwrapped(recipe, format, |format| self.unit.rust_type(format) == wanted);
        let found = self.unit.rust_type(format);
        let fits = found == wanted || (wanted == secret && matches!(format, Format::Bytes { .. }));
        Some(if fits {
            Ok(recipe)
        } else {
            Err(format!("`{word}` is a `{found}`, and a `{wanted}` is needed"))
        })
    }

    pub fn written(
        &self,
        expr: &Expr,
        ty: Option<&'a Type>,
        format: &Format,
        variables: &Variables,
    ) -> Result<Recipe, String> {
        if let Expr::Word(word) = expr
            && let Some(recipe) = self.variable(word, format, variables)
        {
            return recipe;
        }
        let constructors = self.constructors(ty, format);
        let (name, operands) = match (expr, format) {
            (Expr::Word(word), _) if word == "_" => return Ok(self.made_up(ty, format)),
            (_, Format::Bytes { .. }) => {
                return self.written_bytes(expr).map(|bytes| as_secret_as(format, bytes));
            }
            (Expr::Word(word), Format::Bool) => {
                return word.parse().map(Recipe::Bool).or(Err(format!("`{word}` is not a `Bool`")));
            }
            (Expr::Word(name), _) => (&**name, &[][..]),
            (Expr::Call(name, operands), _) => (&**name, &operands[..]),
            (Expr::Bytes(_), _) => ("0x", &[][..]),
        };
        let Some(constructor) =
            constructors.iter().find(|constructor| constructor.owl_name == name)
        else {
            return Err(format!(
                "a `{}` is needed here, and `{name}` is not one",
                self.unit.rust_type(format)
            ));
        };
        if operands.len() != constructor.parts.len() {
            return Err(format!(
                "`{name}` takes {}, without constants and ghosts",
                owl_diagnostics::count(constructor.parts.len(), "argument")
            ));
        }
        let parts = operands
            .iter()
            .zip(&constructor.parts)
            .map(|(operand, (_, ty, format))| self.written(operand, *ty, format, variables));
        Ok(node(constructor.name, parts.collect::<Result<Vec<_>, _>>()?))
    }
}

struct Constructor<'a, 'f> {
    owl_name: &'f str,
    name: &'f str,
    parts: Vec<(&'f str, Option<&'a Type>, &'f Format)>,
}
