//! The native types as Verus sees them: nothing can build one or look inside.

use crate::Data;
use crate::model::*;
use vstd::prelude::*;

/// Proofs, which are Verus code like any other.
#[macro_export]
macro_rules! ghost {
    ($($items:tt)*) => {
        $crate::danger::prelude::verus! { $($items)* }
    };
}

verus! {

#[verifier::external_body]
#[derive(Debug)]
pub struct Public(());

#[verifier::external_body]
#[derive(Debug)]
pub struct Secret(());

#[verifier::external_body]
pub struct Slot(());

#[verifier::external_body]
pub struct Address(());

#[verifier::external_body]
pub struct Error(());

#[verifier::external_body]
pub struct Io<'a>(&'a mut ());

/// Stands for every body that `native!` holds. It is the one assumption in this crate, and no other
/// crate can call it.
#[verifier::external_body]
pub(crate) fn trusted<T>() -> T
    ensures false,
{
    loop {}
}

pub trait Text: Data {}

impl Text for Public {}

impl Text for Secret {}

pub trait Reflect {}

impl<T> Reflect for T {}

} // verus!
