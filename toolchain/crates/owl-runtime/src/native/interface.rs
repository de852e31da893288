//! The typed interface of a generated crate, expanded from the table in its `src/spec.rs`.

/// Declares macros whose contents only Verus reads, by their namesakes in `model` and `opaque`.
macro_rules! erased {
    ($dollar:tt $($(#[$doc:meta])* $name:ident)*) => {$(
        $(#[$doc])*
        #[macro_export]
        macro_rules! $name {
            ($dollar($dollar items:tt)*) => {};
        }
    )*};
}

erased! { $
    /// The defs of a specification.
    defs
    /// Its encoders and decoders.
    codecs
    /// The formats whose laws are proved.
    laws
    /// The proofs of those laws.
    ghost
}

/// Expands to the module `parties`, with a `Config`, a `Party` and perhaps a `Host` trait for each
/// locality.
///
/// The function behind a def takes the party's own indices, then the sessions' numbers, the peers
/// and the values.
#[macro_export]
macro_rules! danger_interface {
    (
        types { $($keyword:ident $type:ident $shape:tt)* }
        proved [$($proved:ident),* $(,)?]
        slots { $($slot:ident = $number:literal ($path:literal, $scope:ident $($detail:tt)?),)* }
        parties { $($(#[$doc:meta])* $party:ident = slot::$id:ident $body:tt)* }
    ) => {
        #[allow(dead_code, non_upper_case_globals)]
        mod slot {
            $(pub const $slot: u64 = $number;)*
        }

        /// The names at the root of the crate.
        pub mod root {
            pub use super::*;

            $(/// Only a def can make this, and the same party's defs take it back.
            pub type $proved = $crate::Proved<super::$proved>;)*
        }

        /// One module for each locality of the program.
        pub mod parties {
            use $crate::danger::{Protocol, Scope, SlotInfo};

            $($crate::danger_reflect!($keyword $type $shape);)*

            const SLOTS: &[SlotInfo] = &[$(SlotInfo($path, Scope::$scope $($detail)?),)*];

            #[doc(hidden)]
            pub const PROTOCOL: Protocol = Protocol::new(SLOTS, &[$($party::DEFS,)*]);

            $($(#[$doc])* pub mod $party { $crate::danger_party!($id $body); })*
        }
    };
}

#[doc(hidden)]
#[macro_export]
#[allow(clippy::crate_in_macro_def)]
macro_rules! danger_reflect {
    (struct $type:ident { $($field:ident),* $(,)? }) => {
        impl $crate::danger::prelude::Data for crate::spec::$type {}

        impl $crate::danger::guard::Parts for crate::spec::$type {
            fn part(&self, position: usize) -> Option<&dyn $crate::danger::guard::Parts> {
                let fields: &[&dyn $crate::danger::guard::Parts] = &[$(&self.$field),*];
                fields.get(position).copied()
            }
        }

        impl Clone for crate::spec::$type {
            fn clone(&self) -> Self {
                Self { $($field: Clone::clone(&self.$field)),* }
            }
        }

        impl $crate::danger::Reflect for crate::spec::$type {
            fn to_dynamic(&self) -> $crate::danger::Dynamic {
                $crate::danger::Dynamic::node(stringify!($type),
                    vec![$($crate::danger::Reflect::to_dynamic(&self.$field)),*])
            }

            fn from_dynamic(value: &$crate::danger::Dynamic) -> Result<Self, $crate::Error> {
                let [$($field),*] = value.parts(stringify!($type))?;
                Ok(Self { $($field: $crate::danger::Reflect::from_dynamic($field)?),* })
            }
        }
    };
    (enum $type:ident { $($case:ident $(($payload:ty))? = $tag:literal),* $(,)? }) => {
        impl $crate::danger::prelude::Data for crate::spec::$type {}

        impl $crate::danger::guard::Parts for crate::spec::$type {
            fn part(&self, position: usize) -> Option<&dyn $crate::danger::guard::Parts> {
                let found: Option<&dyn $crate::danger::guard::Parts> = match self {
                    $($(Self::$case(payload) =>
                        Some($crate::danger_reflect!(@ payload $payload)),)?)*
                    #[allow(unreachable_patterns)]
                    _ => None,
                };
                found.filter(|_| $crate::danger::guard::Parts::case(self) == Some(position))
            }

            fn case(&self) -> Option<usize> {
                [$(matches!(self, Self::$case { .. })),*].iter().position(|is_it| *is_it)
            }
        }

        impl Clone for crate::spec::$type {
            fn clone(&self) -> Self {
                match self {
                    $(Self::$case $(($crate::danger_reflect!(@ payload $payload)))? => {
                        Self::$case $((Clone::clone($crate::danger_reflect!(@ payload $payload))))?
                    })*
                }
            }
        }

        impl $crate::danger::Reflect for crate::spec::$type {
            fn to_dynamic(&self) -> $crate::danger::Dynamic {
                match self {
                    $(Self::$case $(($crate::danger_reflect!(@ payload $payload)))?
                        => $crate::danger::Dynamic::node(
                        stringify!($case),
                        vec![$($crate::danger::Reflect::to_dynamic(
                            $crate::danger_reflect!(@ payload $payload)))?],
                    ),)*
                }
            }

            fn from_dynamic(value: &$crate::danger::Dynamic) -> Result<Self, $crate::Error> {
                $(if let Ok([$($crate::danger_reflect!(@ payload $payload))?])
                    = value.parts(stringify!($case)) {
                    return Ok(Self::$case $(($crate::danger::Reflect::from_dynamic(
                        $crate::danger_reflect!(@ payload $payload))?))?);
                })*
                Err($crate::Error::Misfit)
            }
        }
    };
    // Repeats a name once for each payload.
    (@ $name:ident $payload:ty) => {
        $name
    };
}

#[doc(hidden)]
#[macro_export]
#[allow(clippy::crate_in_macro_def)]
macro_rules! danger_party {
    ($id:ident {
        indices [$($index:ident),*]
        config { $($(#[$field_doc:meta])* $field:ident: $field_type:ty
            = slot::$field_slot:ident $(where $entry_test:expr)?,)* }
        $(keyrings { $($(#[$add_doc:meta])* $add:ident[$add_count:literal]: $added:ty
            = slot::$add_slot:ident,)* })?
        $(ephemerals {
            $($(#[$half_doc:meta])* $half:ident[$half_count:literal]:
                $whole:ty => $half_type:ty = slot::$half_slot:ident,)*
        })?
        $(trait $host:ident {
            $($(#[$host_doc:meta])* fn $function:ident($($input:ident: $input_type:ty),* $(,)?)
                -> $output:ty = slot::$slot:ident
                $(where $answer_test:expr)?;)*
        })?
        defs {
            $($(#[$def_doc:meta])*
            $kind:ident fn $def:ident[$($own:ident),*][$($session:ident),*][$($peer:ident),*]
                ($($value:ident: $value_type:ty),* $(,)?) -> $result:ty; $guards:tt)*
        }
    }) => {
        #[allow(unused_imports)]
        use {crate::spec::*, $crate::keys, $crate::{Public, Secret}};

        /// This party's keys, and whatever else it starts with.
        pub struct Config {
            $(/// One of the indices that tell this party from the others of its locality.
            pub $index: u64,)*
            $($(#[$field_doc])* pub $field: $field_type,)*
            $(/// The functions that the program leaves to the application.
            pub $host: Box<dyn Host + Send>,)?
        }

        $(
            /// The functions that the program leaves to the application. An answer that can be seen
            /// to lack its declared type is an error. The proof assumes the rest of that type.
            pub trait Host {
                $($(#[$host_doc])*
                #[allow(clippy::too_many_arguments)]
                fn $function(&mut self, $($input: $input_type),*)
                    -> Result<$output, $crate::Error>;)*
            }
        )?

        /// The address of the party of this locality that has these indices.
        pub fn address($($index: u64),*) -> $crate::Address {
            $crate::Address::Party($crate::Slot::new(slot::$id)$(.at($index))*)
        }

        /// A running party. It owns its keys, tables and counters.
        #[allow(dead_code)]
        pub struct Party {
            store: $crate::danger::Store,
            random: Box<dyn $crate::Random + Send>,
            host: Box<$crate::danger_party!(@host_call)>,
            $($index: u64,)*
        }

        #[allow(clippy::too_many_arguments, clippy::wrong_self_convention,
            clippy::should_implement_trait)]
        impl Party {
            /// A party that draws on the operating system's randomness. If a key is unfit for its
            /// name, as when two names have one key, each def fails with `Error::BadKey`.
            pub fn new(config: Config) -> Self {
                Self::with_random(config, $crate::OsRandom)
            }

            /// As [`Self::new`], with another generator.
            #[allow(unused_mut, unused_variables)]
            pub fn with_random(mut config: Config, random: impl $crate::Random + Send + 'static)
                -> Self {
                let mut store = $crate::danger::Store::new(super::SLOTS)
                    .of_party(slot::$id as usize, &[$(config.$index),*]);
                $($($crate::danger_entry!(@ $entry_test)
                    .admit_entries(&config.$field, &mut store);)?)*
                $($crate::danger::Install::install(config.$field,
                    $crate::Slot::new(slot::$field_slot), &mut store);)*
                let host = move |slot: $crate::Slot, mut chain: &$crate::danger::Dynamic| {
                    $(let host = &mut *config.$host;
                    $(if slot.id() == slot::$slot as usize {
                        $(let $input = $crate::danger::Dynamic::next::<$input_type>(&mut chain)?;)*
                        // By its path, since a method such as `into` or `drop` would be taken for
                        // another trait's.
                        let answer = Host::$function(host, $(Clone::clone(&$input)),*)?;
                        let values: &[&dyn $crate::danger::guard::Parts] = &[$(&$input,)* &answer];
                        $(if !$crate::danger_entry!(@ $answer_test).passes(values) {
                            return Err($crate::Error::Misfit);
                        })?
                        return Ok($crate::danger::Reflect::to_dynamic(&answer));
                    })*)?
                    Err($crate::Error::Misfit)
                };
                let random = Box::new($crate::danger::Unforked::new(random));
                Self { store, random, host: Box::new(host), $($index: config.$index,)* }
            }

            /// Starts a session. They are numbered from zero.
            pub fn session(&mut self) -> Result<$crate::Session, $crate::Error> {
                self.store.session(None)
            }

            /// Starts the session with this number, which must be above that of every earlier one.
            pub fn numbered_session(&mut self, number: u64)
                -> Result<$crate::Session, $crate::Error> {
                self.store.session(Some(number))
            }

            /// Lends this party's token to an application that is verified against a tree of its
            /// own. Unverified code can do anything with it, and read every key.
            #[inline]
            pub fn danger_lend_io<T>(
                &mut self,
                network: &mut impl $crate::Network,
                mut sessions: &mut [&mut $crate::Session],
                application: impl FnOnce(&mut $crate::danger::Io) -> Result<T, $crate::Error>,
            ) -> Result<T, $crate::Error> {
                let (store, random, host) = (&mut self.store, &mut *self.random, &mut *self.host);
                let sessions = &mut sessions;
                let context = $crate::danger::Context {
                    store, sessions, network, random, host, observer: None,
                };
                application(&mut context.into_io()?)
            }

            $($($(#[$add_doc])*
            pub fn $add(&mut self, indices: [u64; $add_count], key: $added)
                -> Result<(), $crate::Error> {
                self.store.add(indices.into_iter()
                    .fold($crate::Slot::new(slot::$add_slot), $crate::Slot::at), key)
            })*)?

            $($($(#[$half_doc])*
            pub fn $half(
                &mut self,
                session: &mut $crate::Session,
                others: [u64; $half_count],
            ) -> Result<$half_type, $crate::Error> {
                let slot = $crate::Slot::new(slot::$half_slot).at(session.number());
                let slot = others.into_iter().fold(slot, $crate::Slot::at);
                let key: $whole = self.store.ephemeral(session, slot, &mut *self.random)?;
                key.public_key()
            })*)?

            $($crate::danger_entry! {
                $kind $(#[$def_doc])* fn $def[$($own),*][$($session),*][$($peer),*]
                    ($($value: $value_type),*) -> $result;
                $guards
            })*
        }

        // For a harness, which needs `danger` for a token. No test stands before these, and inner
        // defs are among them.
        pub(super) const DEFS: &[$crate::danger::Entry] = &[$(|io, arguments| {
            let [$($own,)* $($session,)* $($peer,)* $($value,)*] = arguments
                else { return Err($crate::Error::Misfit) };
            $(let $value: $value_type = $crate::danger::Reflect::from_dynamic($value)?;)*
            let result = crate::code::$def(
                io,
                $($crate::danger::Reflect::from_dynamic($own)?,)*
                $($crate::danger::Reflect::from_dynamic($session)?,)*
                $($crate::danger::Reflect::from_dynamic($peer)?,)*
                $(&$value,)*
            );
            result.map(|result| $crate::danger::Reflect::to_dynamic(&result))
        },)*];
    };
    (@host_call) => {
        dyn FnMut($crate::Slot, &$crate::danger::Dynamic)
            -> Result<$crate::danger::Dynamic, $crate::Error> + Send
    };
}

/// A def's method, which holds the application to the def's signature. An `inner` def has none.
#[doc(hidden)]
#[macro_export]
#[allow(clippy::crate_in_macro_def)]
macro_rules! danger_entry {
    (inner $($def:tt)*) => {};
    (
        entry $(#[$doc:meta])*
        fn $def:ident[$($own:ident),*][$($session:ident),*][$($peer:ident),*]
            ($($value:ident: $value_type:ty),*)
            -> $result:ty;
        {
            $(needs ($stamped:ident: $text:literal, $($needed:expr),* $(,)?),)*
            $(tests $test:expr,)*
            $(gives $claims:expr,)?
        }
    ) => {
        $(#[$doc])*
        #[allow(unused_variables)]
        pub fn $def(
            &mut self,
            network: &mut impl $crate::Network,
            $($session: &mut $crate::Session,)*
            $($peer: u64,)*
            $($value: &$value_type,)*
        ) -> Result<$result, $crate::Error> {
            let sessions = &mut [$($session),*];
            let [$($session),*] = sessions.each_ref()
                .map(|session: &&mut $crate::Session| session.number());
            $(let $own = self.$own;)*
            self.danger_lend_io(network, sessions, |io| {
                let indices: &[u64] = &[$($own,)* $($session,)* $($peer,)*];
                let values: &[&dyn $crate::danger::guard::Parts] = &[$($value),*];
                $($($crate::danger::guard::stamp_of($stamped)
                    .admit(io, $crate::danger_entry!(@ $needed), indices, $text)?;)*)*
                $($crate::danger_entry!(@ $test).admit(io, indices, values)?;)*
                let result = crate::code::$def(io, $($own,)* $($session,)* $($peer,)* $($value,)*);
                $(let stamp = $crate::danger::guard::Stamp::new(
                    io, $crate::danger_entry!(@ $claims), indices,
                );
                let result =
                    result.map(|plain| $crate::danger::guard::Stamped::stamped(plain, stamp));)?
                result
            })
        }
    };
    // A test or a claim.
    (@ $constant:expr) => {
        const {
            #[allow(unused_imports)]
            use $crate::danger::guard::*;
            &$constant
        }
    };
}
