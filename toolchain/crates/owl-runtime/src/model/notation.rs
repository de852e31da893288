//! What the notation of `src/spec.rs` means: these macros turn it into trees and values.
//!
//! `owl verify` reads the same text with a reader of its own, which is stricter. So a constructor's
//! fields and a `match`'s arms are taken here by their order, and that reader checks their names.

use super::*;
use vstd::prelude::*;

pub use vstd::prelude::{closure_to_fn_spec as continuation, nat};

verus! {

#[verifier::inline]
pub open spec fn number(n: u64) -> Value { integer(n as nat) }

#[verifier::inline]
pub open spec fn none_tag() -> nat { 1 }

#[verifier::inline]
pub open spec fn some_tag() -> nat { 2 }

} // verus!

/// The defs of a specification. Each is a tree.
#[macro_export]
macro_rules! defs {
    ($(def $name:ident $params:tt $body:tt)*) => {
        $($crate::notation!(item def $name $params $body);)*
    };
}

/// Its codecs. A `fn` is a value, and a `def`, which decodes secret bytes, is a tree.
#[macro_export]
macro_rules! codecs {
    ($($kind:ident $name:ident $params:tt $body:tt)*) => {
        $($crate::notation!(item $kind $name $params $body);)*
    };
}

/// The formats whose laws `src/proofs.rs` must prove. The gate sees that it does.
#[macro_export]
#[allow(clippy::crate_in_macro_def)]
macro_rules! laws {
    ($($rows:tt)*) => {
        pub use crate::proofs::*;
    };
}

/// Gives names to fields, tags and slots, and a value to each struct and enum. Entry points are for
/// unverified callers, so Verus sees none.
#[macro_export]
macro_rules! danger_interface {
    (
        types { $($keyword:ident $type:ident $shape:tt)* }
        proved $proved:tt
        slots { $($slot:ident = $number:literal $info:tt,)* }
        parties $parties:tt
    ) => {
        $crate::ghost! {
            /// Holds a function for each field or case of `T`. A program's types have capitals.
            #[allow(non_camel_case_types)]
            pub struct part<T> { pub of: T }

            #[allow(non_camel_case_types)]
            pub struct slot {}
        }

        $($crate::notation!(item slot $slot $number);)*
        $($crate::notation!(item $keyword $type $shape);)*

        pub mod root {
            pub use super::*;
        }
    };
}

/// The first word of a call says what is being read.
#[doc(hidden)]
#[macro_export]
macro_rules! notation {
    (item def $name:ident ($($param:ident),* $(,)?) { $($body:tt)* }) => {
        $crate::ghost! {
            pub open spec fn $name($($param: Value),*) -> Tree {
                $crate::notation!(steps def $($body)*)
            }
        }
    };
    (item fn $name:ident ($($param:ident),* $(,)?) { $($body:tt)* }) => {
        $crate::ghost! {
            pub open spec fn $name($($param: Value),*) -> Value {
                $crate::notation!(steps fn $($body)*)
            }
        }
    };
    (item struct $type:ident { $($field:ident),* $(,)? }) => {
        $crate::ghost! {
            impl Data for $type {
                open spec fn val(&self) -> Value {
                    $crate::notation!(chain $((self.$field.val()))* (unit()))
                }
            }
        }
        $crate::notation!(getters $type whole (whole) {} $($field)*);
    };
    (item enum $type:ident { $($case:ident $(($payload:ty))? = $tag:literal),* $(,)? }) => {
        $crate::ghost! {
            impl Data for $type {
                open spec fn val(&self) -> Value {
                    match self {
                        $($type::$case $(($crate::notation!(once inner $payload)))? => {
                            let held = unit();
                            $(let held = <$payload as Data>::val(inner);)?
                            case($tag, held)
                        })*
                    }
                }
            }

            #[allow(non_snake_case)]
            impl part<$type> {
                $(#[verifier::inline] pub open spec fn $case() -> notation::nat { $tag })*
            }
        }
    };
    (once $name:ident $payload:ty) => { $name };

    // Verus allows no ghost function to be called `main`, so that slot or field is `Main` here.
    (item slot main $number:literal) => { $crate::notation!(item slot Main $number); };
    (item slot $slot:ident $number:literal) => {
        $crate::ghost! {
            #[allow(non_snake_case)]
            impl slot {
                #[verifier::inline]
                pub open spec fn $slot() -> notation::nat { $number }
            }
        }
    };
    (number main) => { self::slot::Main() };
    (number $slot:ident) => { self::slot::$slot() };
    (get $type:ident main $whole:ident) => { self::part::<$type>::Main($whole) };
    (get $type:ident $field:ident $whole:ident) => { self::part::<$type>::$field($whole) };
    (getters $type:ident $whole:ident $rest:tt $made:tt main $($later:ident)*) => {
        $crate::notation!(getters $type $whole $rest $made Main $($later)*);
    };
    (getters $type:ident $whole:ident $rest:tt { $($made:tt)* } $field:ident $($later:ident)*) => {
        $crate::notation!(getters $type $whole (second $rest) {
            $($made)*
            #[verifier::inline]
            pub open spec fn $field($whole: Value) -> Value { first $rest }
        } $($later)*);
    };
    (getters $type:ident $whole:ident $rest:tt $made:tt) => {
        $crate::ghost! { #[allow(non_snake_case)] impl part<$type> $made }
    };

    // The ends of a path.
    (steps fn return $($tokens:tt)*) => { $crate::notation!(result $($tokens)*) };
    (steps def return $($tokens:tt)*) => { self::done($crate::notation!(result $($tokens)*)) };
    (steps def yield $($tokens:tt)*) => { self::done($crate::notation!(result $($tokens)*)) };
    (steps $kind:ident match $head:ident $(($($operands:tt)*))? { $($arms:tt)* }) => {{
        let subject = $crate::notation!(value $head $(($($operands)*))?);
        $crate::notation!(arms $kind subject $($arms)*)
    }};

    // Early exits.
    (steps $kind:ident if ! $head:ident $(($($operands:tt)*))? { $($exit:tt)* } $($rest:tt)*) => {
        if self::holds($crate::notation!(value $head $(($($operands)*))?)) {
            $crate::notation!(steps $kind $($rest)*)
        } else {
            $crate::notation!(steps $kind $($exit)*)
        }
    };
    (steps $kind:ident if $head:ident $(($($operands:tt)*))? { $($exit:tt)* } $($rest:tt)*) => {
        $crate::notation!(steps $kind if ! $head $(($($operands)*))? { $($rest)* } $($exit)*)
    };
    (
        steps $kind:ident let $($case:ident)::+ $(($($payload:tt)*))?
            = $head:ident $(($($operands:tt)*))? else $exit:tt; $($rest:tt)*
    ) => {
        $crate::notation!(steps $kind match $head $(($($operands)*))? {
            $($case)::+ $(($($payload)*))? => { $($rest)* }
            None => $exit
        })
    };

    // Effects, calls, and branches that join again.
    (steps def io . $($rest:tt)*) => { $crate::notation!(steps def let _ = io.$($rest)*) };
    (steps def $callee:ident $operands:tt; $($rest:tt)*) => {
        $crate::notation!(steps def let _ = $callee $operands; $($rest)*)
    };
    (steps def let $pattern:tt = io . $effect:ident ($($operands:tt)*); $($rest:tt)*) => {
        self::step(
            $crate::notation!(list (apply $effect) [] $($operands)*),
            $crate::notation!(next $pattern $($rest)*),
        )
    };
    (steps def let $pattern:tt = $callee:ident (io $(, $($operands:tt)*)?); $($rest:tt)*) => {
        self::then(
            $crate::notation!(list (apply $callee) [] $($($operands)*)?),
            $crate::notation!(next $pattern $($rest)*),
        )
    };
    (steps def let $pattern:tt = { $($inner:tt)* }; $($rest:tt)*) => {
        self::then(
            $crate::notation!(steps def $($inner)*),
            $crate::notation!(next $pattern $($rest)*),
        )
    };
    (next $pattern:tt $($rest:tt)*) => {
        $crate::model::notation::continuation(|answer: $crate::model::Value| {
            $crate::notation!(bind ($pattern) (answer));
            $crate::notation!(steps def $($rest)*)
        })
    };

    // Pure steps, by the shape of their two sides.
    (steps $kind:ident let $pattern:tt = $value:tt; $($rest:tt)*) => {
        $crate::notation!(pure $kind ($pattern) ($value) $($rest)*)
    };
    (steps $kind:ident let $pattern:tt = $head:ident $group:tt; $($rest:tt)*) => {
        $crate::notation!(pure $kind ($pattern) ($head $group) $($rest)*)
    };
    (steps $kind:ident let $name:tt = $of:ident::$case:ident $(($($held:tt)*))?; $($rest:tt)*) => {
        $crate::notation!(pure $kind ($name) ($of::$case $(($($held)*))?) $($rest)*)
    };
    (
        steps $kind:ident let $type:ident { $($fields:tt)* }
            = $head:ident $(($($operands:tt)*))?; $($rest:tt)*
    ) => {
        $crate::notation!(pure $kind ($type { $($fields)* }) ($head $(($($operands)*))?) $($rest)*)
    };
    (pure $kind:ident $pattern:tt ($($value:tt)*) $($rest:tt)*) => {{
        $crate::notation!(bind $pattern ($crate::notation!(value $($value)*)));
        $crate::notation!(steps $kind $($rest)*)
    }};

    // The last arm takes whatever is left.
    (
        arms $kind:ident $subject:ident $($case:ident)::+ $(($($payload:tt)*))? => { $($body:tt)* }
    ) => {{
        $($crate::notation!(bind ($($payload)*) (self::payload($subject)));)?
        $crate::notation!(steps $kind $($body)*)
    }};
    (
        arms $kind:ident $subject:ident $($case:ident)::+ $(($($payload:tt)*))? => $body:tt
        $($later:tt)+
    ) => {
        if self::is_case($subject, $crate::notation!(tag $($case)::+)) {
            $crate::notation!(arms $kind $subject $($case)::+ $(($($payload)*))? => $body)
        } else {
            $crate::notation!(arms $kind $subject $($later)+)
        }
    };
    (tag None) => { $crate::model::notation::none_tag() };
    (tag Some) => { $crate::model::notation::some_tag() };
    (tag $type:ident::$case:ident) => { self::part::<$type>::$case() };

    // Patterns.
    (bind (_ $(,)?) $value:tt) => {};
    (bind ($name:ident $(,)?) $value:tt) => { let $name = $value; };
    (bind (($($parts:tt)*) $(,)?) $value:tt) => {
        $crate::notation! { list (untuple $value) [] $($parts)* }
    };
    (bind ($type:ident { $($fields:tt)* } $(,)?) $value:tt) => {
        let whole = $value;
        $crate::notation! { list (unpack $type whole) [] $($fields)* }
    };
    (untuple $value:tt $last:tt) => { $crate::notation!(bind $last $value); };
    (untuple $value:tt $part:tt $($later:tt)+) => {
        let whole = $value;
        $crate::notation!(bind $part (self::first(whole)));
        $crate::notation!(untuple (self::second(whole)) $($later)+);
    };
    (unpack $type:ident $whole:ident $(($($field:tt)*))*) => {
        $($crate::notation!(field $type $whole $($field)*);)*
    };
    (field $type:ident $whole:ident ..) => {};
    (field $type:ident $whole:ident $field:ident) => {
        let $field = $crate::notation!(get $type $field $whole);
    };
    (field $type:ident $whole:ident $field:ident: $($pattern:tt)+) => {
        $crate::notation!(bind ($($pattern)+) ($crate::notation!(get $type $field $whole)));
    };

    // Values.
    (result $value:tt;) => { $crate::notation!(value $value) };
    (result $head:ident $group:tt;) => { $crate::notation!(value $head $group) };
    (result $type:ident::$case:ident $(($($held:tt)*))?;) => {
        $crate::notation!(value $type::$case $(($($held)*))?)
    };
    (value ()) => { self::unit() };
    (value true) => { self::boolean(true) };
    (value false) => { self::boolean(false) };
    (value []) => { self::empty() };
    (value [$($byte:literal),+ $(,)?]) => { self::literal([$($byte),+]) };
    (value ($($parts:tt)+)) => { $crate::notation!(list (tuple) [] $($parts)+) };
    (value None) => { self::case($crate::notation!(tag None), self::unit()) };
    (value Some($($held:tt)+)) => {
        self::case($crate::notation!(tag Some), $crate::notation!(list (tuple) [] $($held)+))
    };
    // One rule for each family of algorithms, which are no values.
    (value Aead::$name:ident) => { $crate::Aead::$name };
    (value Counter::$name:ident) => { $crate::Counter::$name };
    (value Group::$name:ident) => { $crate::Group::$name };
    (value Hash::$name:ident) => { $crate::Hash::$name };
    (value Mac::$name:ident) => { $crate::Mac::$name };
    (value slot::$slot:ident $([$index:tt])*) => {
        $crate::notation!(
            fold at (self::slot(self::integer($crate::notation!(number $slot)))) $(($index))*
        )
    };
    (value $type:ident::$case:ident) => { $crate::notation!(value $type::$case(())) };
    (value $type:ident::$case:ident($($held:tt)+)) => {
        self::case(
            $crate::notation!(tag $type::$case),
            $crate::notation!(list (tuple) [] $($held)+),
        )
    };
    (value $type:ident { $($fields:tt)* }) => { $crate::notation!(list (record) [] $($fields)*) };
    (value $function:ident($($operands:tt)*)) => {
        $crate::notation!(list (apply $function) [] $($operands)*)
    };
    (value $name:ident) => { $name };
    (value $number:literal) => { $crate::model::notation::number($number) };
    (value $field:ident: $($value:tt)+) => { $crate::notation!(value $($value)+) };
    (tuple $(($($part:tt)*))+) => {
        $crate::notation!(chain $(($crate::notation!(value $($part)*)))+)
    };
    (record $($fields:tt)*) => { $crate::notation!(tuple $($fields)* (())) };
    (chain $last:tt) => { $last };
    (chain $part:tt $($later:tt)+) => { self::pair($part, $crate::notation!(chain $($later)+)) };
    (apply host ($($slot:tt)*) $($arguments:tt)*) => {
        self::host($crate::notation!(value $($slot)*), $crate::notation!(record $($arguments)*))
    };
    (apply concat ($($start:tt)*) $($later:tt)+) => {
        $crate::notation!(fold concat ($crate::notation!(value $($start)*)) $($later)+)
    };
    (apply both ($($start:tt)*) $($later:tt)+) => {
        $crate::notation!(fold both ($crate::notation!(value $($start)*)) $($later)+)
    };
    (apply $function:ident $(($($operand:tt)*))*) => {
        self::$function($($crate::notation!(value $($operand)*)),*)
    };
    (fold $function:ident $whole:tt) => { $whole };
    (fold $function:ident $start:tt ($($part:tt)*) $($later:tt)*) => {
        $crate::notation!(
            fold $function (self::$function($start, $crate::notation!(value $($part)*))) $($later)*
        )
    };

    // Cuts a list at its commas, and hands its items, each in brackets, to the rule `$then`.
    (list ($($then:tt)*) []) => { $crate::notation! { $($then)* } };
    (list ($($then:tt)*) [$($item:tt)+] $(,)?) => { $crate::notation! { $($then)* ($($item)+) } };
    (list ($($then:tt)*) [$($item:tt)+], $($rest:tt)+) => {
        $crate::notation! { list ($($then)* ($($item)+)) [] $($rest)+ }
    };
    (list $then:tt [$($item:tt)*] $token:tt $($rest:tt)*) => {
        $crate::notation! { list $then [$($item)* $token] $($rest)* }
    };
}
