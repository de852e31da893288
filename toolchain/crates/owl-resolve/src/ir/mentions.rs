//! The members that a declaration mentions. The derived `Hash` already visits every part, so it
//! serves as the walk.

use std::hash::{Hash, Hasher};

use super::{Decl, MemberId, Signature};

/// Nothing else in a declaration is hashed as an `i32`.
impl Hash for MemberId {
    fn hash<H: Hasher>(&self, state: &mut H) {
        state.write_i32(self.0.cast_signed());
    }
}

struct Collector(Vec<MemberId>);

impl Hasher for Collector {
    fn write_i32(&mut self, id: i32) {
        self.0.push(MemberId(id.cast_unsigned()));
    }

    fn write(&mut self, _: &[u8]) {}

    fn finish(&self) -> u64 {
        0
    }
}

impl Decl {
    /// With repeats, and with the member that it declares.
    pub fn mentions(&self) -> Vec<MemberId> {
        mentioned_in(self)
    }
}

impl Signature {
    /// With repeats.
    pub fn mentions(&self) -> Vec<MemberId> {
        mentioned_in(self)
    }
}

fn mentioned_in(part: &impl Hash) -> Vec<MemberId> {
    let mut collector = Collector(Vec::new());
    part.hash(&mut collector);
    collector.0
}
