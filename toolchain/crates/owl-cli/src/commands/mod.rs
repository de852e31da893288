pub mod check;
pub mod classic;
