//! What the functions of a specification stand for, once their notation has been read.

use std::rc::Rc;

use proc_macro2::Span;

/// A pure expression.
pub enum Value {
    /// A slot of the function's frame.
    Local(usize),
    Unit,
    Bool(bool),
    Int(u64),
    Bytes(Rc<[u8]>),
    Algorithm(&'static str),
    Pair(Box<[Value; 2]>),
    /// With its tag.
    Case(u64, Box<Value>),
    /// A function of the runtime's model.
    Model(&'static str, Vec<Value>),
    /// A pure function of the specification.
    Apply(usize, Vec<Value>),
}

/// What a test wants its subject to be.
pub enum Test {
    Holds,
    IsCase(u64),
}

/// Pure steps, and then a node.
pub struct Body {
    pub lets: Vec<(usize, Value)>,
    pub end: End,
    pub at: Span,
}

/// A node of a tree. A pure function has only the first two kinds.
pub enum End {
    /// With what follows if the test passes, and if it fails.
    If(Test, Value, Box<[Body; 2]>),
    /// The result of a pure function, or `done`.
    Result(Value),
    /// An effect, by the name that the model gives it.
    Step(&'static str, Vec<Value>, Box<Next>),
    Then(Box<Body>, Box<Next>),
    /// The tree of another function.
    Call(usize, Vec<Value>),
}

/// A closure: the slot of its parameter, and its body.
pub struct Next(pub usize, pub Body);

/// A def or a codec.
pub struct Definition {
    pub name: String,
    /// By slot. The parameters come first, and a slot that the text does not name is `_`.
    pub locals: Vec<String>,
    pub body: Body,
}

/// The codecs, and then the defs. Each calls only earlier ones.
#[derive(Default)]
pub struct Specification(pub Vec<Definition>);
