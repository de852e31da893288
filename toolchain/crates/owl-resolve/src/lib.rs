//! From source files to a resolved program.

pub mod ir;
