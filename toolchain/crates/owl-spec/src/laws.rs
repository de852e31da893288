//! For each format that can be decoded: decoding undoes encoding, and no two strings decode alike.

use owl_lower::ir::{Codec, Role};

use crate::Printer;
use crate::lemmas::{Lemmas, USE_STRING_LAWS};

impl Printer<'_> {
    /// Writes the two laws of each decoder, and their proofs.
    pub fn laws(&mut self) {
        let (unit, mut names) = (self.unit, self.unit.taken.clone());
        let mut lemmas = Lemmas::new(unit);
        for decoder in &unit.functions {
            let Role::Codec(Codec::Decode, subject) = &decoder.role else { continue };
            let encode =
                lemmas.name(Codec::Encode, subject).expect("a decoder comes with its encoder");
            let (decode, ty) = (&decoder.name, unit.rust_type(&unit.held_as(subject)));
            self.out.origin = Some(decoder.span);
            let proofs = lemmas.proofs_of_laws(subject, &mut names, &mut self.out);
            let [round_trip, injectivity] =
                proofs.unwrap_or_else(|| [USE_STRING_LAWS; 2].map(String::from));

            self.out.line(format!(
                "\npub proof fn {}(value: {ty})",
                names.snake(&format!("{encode} round trips"))
            ));
            if let Some(fits) = lemmas.name(Codec::Fits, subject) {
                self.out.line(format!("    requires holds({fits}(value.val())),"));
            }
            self.out.line(format!(
                "    ensures {decode}({encode}(value.val())) == case(2, value.val()),"
            ));
            self.proof(&round_trip);

            self.out.line(format!(
                "\npub proof fn {}(bytes: Public)",
                names.snake(&format!("{decode} is injective"))
            ));
            self.out.line(format!("    requires is_case({decode}(bytes.val()), 2),"));
            self.out.line(format!(
                "    ensures {encode}(payload({decode}(bytes.val()))) == bytes.val(),"
            ));
            self.proof(&injectivity);
        }
    }

    fn proof(&mut self, steps: &str) {
        self.out.open("{");
        self.out.line(steps);
        self.out.close("}");
    }
}
