//! What a type says of its values. These rules see only types, and never the text of a program.

mod facts;
mod flows;
mod labels;
mod layouts;
mod normal;
mod scope_exit;
mod stability;
mod unfolding;

pub use facts::*;
pub use flows::*;
pub use labels::*;
pub use layouts::*;
pub use normal::*;
pub use scope_exit::*;
pub use stability::*;
pub use unfolding::*;
