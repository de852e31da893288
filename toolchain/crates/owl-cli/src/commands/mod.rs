pub mod check;
pub mod classic;
pub mod explain;
pub mod fmt;
pub mod lsp;
