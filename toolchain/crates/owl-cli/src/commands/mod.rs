pub mod check;
pub mod classic;
pub mod compile;
pub mod explain;
pub mod fmt;
pub mod lsp;
pub mod prepare;
pub mod verify;
