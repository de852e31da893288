//! Owl's concrete syntax: a lossless, error-tolerant parser, typed views of its tree, and the
//! formatter.

#![warn(missing_docs)]

pub mod ast;
mod format;
mod grammar;
mod lexical;
pub mod limits;
mod messages;
mod parser;
pub mod primitives;
mod recovery;
mod traps;
mod tree;

pub use format::format;
pub use lexical::{
    Comment, DECLARATION_WORDS, RESERVED_WORDS, comments, is_identifier, is_identifier_char, yields,
};
pub use tree::{Kind, Node, Token};

use owl_diagnostics::{Diagnostic, FileId};

/// What the parser makes of one file.
#[derive(Debug)]
pub struct Parse {
    /// A [`Kind::File`].
    pub root: Node,
    /// The syntax errors or, if there are none, the syntax traps.
    pub diagnostics: Vec<Diagnostic>,
}

/// Always gives a tree. Call it, and drop the tree, on a stack of [`limits::STACK_BYTES`].
pub fn parse(file: FileId, text: &str) -> Parse {
    let mut parser = parser::Parser::new(file, text);
    parser.declarations();
    let mut parse = parser.finish();
    if parse.diagnostics.is_empty() {
        parse.diagnostics = traps::find(file, text, &parse.root);
    }
    parse
}
