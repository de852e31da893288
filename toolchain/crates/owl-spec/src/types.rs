//! Structs and enums, and the value that each stands for in a tree.

use owl_lower::ir::{Content, Format, Shape, TypeDef};

use crate::Printer;

/// A struct is a chain of pairs.
pub fn chain(parts: Vec<String>) -> String {
    parts.into_iter().rfold("unit()".into(), |rest, part| format!("pair({part}, {rest})"))
}

fn length_note(format: &Format) -> String {
    format.length().map(|length| format!(" ({length} bytes)")).unwrap_or_default()
}

impl Printer<'_> {
    pub fn data_type(&mut self, ty: &TypeDef) {
        let (name, member) = (&ty.name, self.program.member(ty.member));
        self.out.origin = Some(member.span);
        self.out.line("");
        self.docs(ty.member, &[format!("`{}` in the Owl program.", member.path)]);
        self.out.line("#[derive(Debug)]");
        let mut value = Vec::new();
        match &ty.shape {
            Shape::Struct(fields) => {
                self.out.open(format!("pub struct {name} {{"));
                for field in fields {
                    if let Content::Stored(format) = &field.content {
                        self.out.line(format!("/// `{}`{}", field.owl_name, length_note(format)));
                        self.out.line(format!(
                            "pub {}: {},",
                            field.name,
                            self.unit.rust_type(format)
                        ));
                        value.push(format!("self.{}.val()", field.name));
                    }
                }
                value = vec![chain(value)];
            }
            Shape::Enum(variants) => {
                self.out.open(format!("pub enum {name} {{"));
                value.push("match self {".into());
                for (tag, variant) in (1..).zip(variants) {
                    let case = &variant.name;
                    self.out.line(format!("/// `{}`, with the tag {tag}", variant.owl_name));
                    if let Content::Stored(format) = &variant.content {
                        self.out.line(format!("{case}({}),", self.unit.rust_type(format)));
                        value.push(format!(
                            "    {name}::{case}(inner) => case({tag}, inner.val()),"
                        ));
                    } else {
                        self.out.line(format!("{case},"));
                        value.push(format!("    {name}::{case} => case({tag}, unit()),"));
                    }
                }
                value.push("}".into());
            }
        }
        self.out.close("}\n");
        self.out.open(format!("impl Data for {name} {{"));
        self.out.open("open spec fn val(&self) -> Value {");
        self.out.line(value.join("\n"));
        self.out.close("}");
        self.out.close("}");
    }
}
