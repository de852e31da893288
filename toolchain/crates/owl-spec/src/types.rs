//! Structs and enums, as Rust declares them.

use owl_lower::ir::{Content, Format, Shape, TypeDef};

use crate::Printer;

fn length_note(format: &Format) -> String {
    format.length().map(|length| format!(" ({length} bytes)")).unwrap_or_default()
}

impl Printer<'_> {
    /// Declares a struct or an enum.
    pub fn data_type(&mut self, ty: &TypeDef) {
        let (name, member) = (&ty.name, self.program.member(ty.member));
        self.out.origin = Some(member.span);
        self.out.line("");
        self.docs(ty.member, &[format!("`{}` in the Owl program.", member.path)]);
        self.out.line("#[derive(Debug)]");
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
                    }
                }
            }
            Shape::Enum(variants) => {
                self.out.open(format!("pub enum {name} {{"));
                for (tag, variant) in (1..).zip(variants) {
                    let case = &variant.name;
                    self.out.line(format!("/// `{}`, with the tag {tag}", variant.owl_name));
                    if let Content::Stored(format) = &variant.content {
                        self.out.line(format!("{case}({}),", self.unit.rust_type(format)));
                    } else {
                        self.out.line(format!("{case},"));
                    }
                }
            }
        }
        self.out.close("}");
    }
}
