//! The typing rules, in families. A family uses only those before it in this list, and a test holds
//! it to that.
//!
//! | Family | Answers |
//! | --- | --- |
//! | [`types`] | What a type says of its values: facts, labels, layout |
//! | [`explain`] | Why a side condition failed |
//! | [`views`] | What editors and the compiler are told on the way |
//! | [`values`] | The type of a pure value, and subtyping |
//! | [`formation`] | Whether a written name, label, type or proposition is well formed |
//! | [`primitives`] | Cryptographic operations and lemmas |
//! | [`expressions`] | The body of a def |
//! | [`goals`] | What a goal says, and whether the declarations prove it |
//! | [`declarations`] | Declarations, and key cycles |
//!
//! The files of one family call each other only where the language itself is recursive.
//!
//! # Notation
//!
//! A rule's premises stand above the line, and its conclusion below. `Γ` is the context, and is
//! left out where it does not change.
//!
//! | Judgement | Says |
//! | --- | --- |
//! | `Γ ⊨ P` | The solver proves `P` from the facts of `Γ` and the axioms |
//! | `a : T` | The value or expression `a` has the type `T` |
//! | `S <: T` | Every value of `S` has the type `T` |
//! | `L <= M` | The label `L` flows to `M` |
//! | `[T]`, `len[T]` | The labels that cover the values of `T`, and their lengths |
//! | `public a` | `a : T` and `⊨ [T] <= adv` |
//! | `T { P }` | The values `ν` of `T` for which `P` holds |

pub mod declarations;
mod explain;
pub mod expressions;
pub mod formation;
pub mod goals;
mod primitives;
pub mod types;
mod values;
mod views;
