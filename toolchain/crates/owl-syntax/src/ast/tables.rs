//! The macros that turn a table of syntax into views.
//!
//! A part is written `name: T`, `name: Option<T>` or `name: List<T>`, and is the next child, or
//! children, of that type. Where the types do not show where a part ends, `before TOKEN` does.

macro_rules! part_type {
    (Option<$view:ident>) => { Option<$view<'t>> };
    (List<$view:ident>) => { List<'t, $view<'t>> };
    ($view:ident) => { $view<'t> };
}

macro_rules! take_part {
    ($rest:ident) => {
        Part::take(&mut $rest)?
    };
    ($rest:ident, $bound:ident) => {
        Part::take_before(&mut $rest, Token::$bound)?
    };
}

macro_rules! deref_to_node {
    ($view:ident) => {
        impl std::ops::Deref for $view<'_> {
            type Target = Node;

            fn deref(&self) -> &Node {
                self.node()
            }
        }
    };
}

/// Nodes of one shape. Each becomes a struct with a field for each part.
macro_rules! records {
    ($(
        $(#[$doc:meta])*
        $view:ident { $($part:ident: $type:ident $(<$item:ident>)? $(before $bound:ident)?),* }
    )*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy)]
        #[allow(missing_docs, reason = "the view's own line names its parts")]
        pub struct $view<'t> {
            node: &'t Node,
            $(pub $part: part_type!($type $(<$item>)?),)*
        }

        impl<'t> View<'t> for $view<'t> {
            fn fits(kind: Kind) -> bool {
                kind == Kind::$view
            }

            #[allow(unused_mut, unused_variables, reason = "a leaf has no parts")]
            fn cast(node: &'t Node) -> Option<Self> {
                let mut rest = Self::fits(node.kind).then_some(&node.children[..])?;
                Some(Self { node, $($part: take_part!(rest $(, $bound)?),)* })
            }

            fn node(self) -> &'t Node {
                self.node
            }
        }

        deref_to_node!($view);
    )*};
}

/// A view gets a `tag()` if no other view can stand in its place.
macro_rules! tag_method {
    ($view:ident, $tag:ident []) => {
        impl $view<'_> {
            /// Which form it has. An incomplete node has a tag too.
            pub fn tag(self) -> $tag {
                let Kind::$view(tag) = self.kind else { unreachable!("`cast` checked the kind") };
                tag
            }
        }
    };
    ($view:ident, $tag:ident [$($other:ident)+]) => {};
}

/// A view that holds only its node, and the tags of the node's kind.
macro_rules! tagged_view {
    (
        $(#[$doc:meta])* $view:ident, $tag:ident
        [$($(#[$form_doc:meta])* $form:ident [$($keyword:literal)*])*]
        [$($other:ident)*]
    ) => {
        $(#[$doc])*
        #[derive(Clone, Copy)]
        pub struct $view<'t>(&'t Node);

        impl<'t> View<'t> for $view<'t> {
            fn fits(kind: Kind) -> bool {
                matches!(kind, Kind::$view(_)) $(|| $other::fits(kind))*
            }

            fn cast(node: &'t Node) -> Option<Self> {
                Self::fits(node.kind).then_some(Self(node))
            }

            fn node(self) -> &'t Node {
                self.0
            }
        }

        deref_to_node!($view);
        tag_method!($view, $tag [$($other)*]);

        #[doc = concat!("The [`Tag`] of [`", stringify!($view), "`].")]
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
        pub enum $tag {
            $($(#[$form_doc])* $form,)*
        }

        impl Tag for $tag {
            const ALL: &[Self] = &[$(Self::$form),*];
            const KEYWORDS: &[&str] = &[$($($keyword,)*)*];

            fn keywords(self) -> &'static [&'static str] {
                match self {
                    $(Self::$form => &[$($keyword),*],)*
                }
            }
        }

        impl From<$tag> for Kind {
            fn from(tag: $tag) -> Self {
                Self::$view(tag)
            }
        }
    };
}

/// Leaves that are one of a few fixed words. Each becomes a view with a `tag()`.
macro_rules! words {
    ($($(#[$doc:meta])* $view:ident, $tag:ident { $($word:ident = $spelling:literal),* })*) => {$(
        tagged_view!(
            $(#[$doc])* $view, $tag
            [$(#[doc = concat!("`", $spelling, "`")] $word [$spelling])*] []
        );
    )*};
}

/// Leaves that are a word from the table of primitives. Each becomes a view with the word's `row`.
macro_rules! primitive_words {
    ($($(#[$doc:meta])* $view:ident($table:ident))*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy)]
        pub struct $view<'t> {
            node: &'t Node,
            /// The primitive that the word belongs to.
            pub row: crate::primitives::$table,
        }

        impl<'t> View<'t> for $view<'t> {
            fn fits(kind: Kind) -> bool {
                matches!(kind, Kind::$view(_))
            }

            fn cast(node: &'t Node) -> Option<Self> {
                if let Kind::$view(row) = node.kind { Some(Self { node, row }) } else { None }
            }

            fn node(self) -> &'t Node {
                self.node
            }
        }

        deref_to_node!($view);
    )*};
}

/// Nodes of several forms. Each becomes a view with a `form()`, an enum of tags, and an enum of
/// forms with their parts. The views after `or` may stand in its place.
macro_rules! forms {
    ($(
        $(#[$doc:meta])*
        $view:ident, $tag:ident, $forms:ident {$(
            $(#[$form_doc:meta])*
            $form:ident $(= $($keyword:literal)|+)?
            $({ $($part:ident: $type:ident $(<$item:ident>)? $(before $bound:ident)?),* $(,)? })?,
        )*}
        $(or { $($(#[$other_doc:meta])* $case:ident($other:ident),)* })?;
    )*) => {$(
        tagged_view!(
            $(#[$doc])* $view, $tag
            [$($(#[$form_doc])* $form [$($($keyword)+)?])*] [$($($other)*)?]
        );

        #[doc = concat!("The forms of [`", stringify!($view), "`], with their parts.")]
        #[derive(Clone, Copy)]
        #[allow(missing_docs, reason = "each form's own line names its parts")]
        pub enum $forms<'t> {
            $($(#[$form_doc])* $form $({ $($part: part_type!($type $(<$item>)?),)* })?,)*
            $($($(#[$other_doc])* $case($other<'t>),)*)?
        }

        impl<'t> $view<'t> {
            /// Its form and parts. Panics if the node is incomplete, which it can be only inside
            /// an [`Error`].
            pub fn form(self) -> $forms<'t> {
                self.complete_form().expect("the node is complete")
            }

            /// Its form and parts, unless the node is incomplete.
            pub fn complete_form(self) -> Option<$forms<'t>> {
                let Kind::$view(tag) = self.kind else {
                    return None$($(.or_else(|| $other::cast(self.0).map($forms::$case)))*)?;
                };
                let mut rest = &self.0.children[..];
                Some(match tag {
                    $($tag::$form => $forms::$form $({
                        $($part: take_part!(rest $(, $bound)?),)*
                    })?,)*
                })
            }
        }
    )*};
}

/// Places where one of several views may stand. Each becomes an enum of those.
macro_rules! choices {
    ($(
        $(#[$doc:meta])* $view:ident { $($(#[$case_doc:meta])* $case:ident($other:ident),)* }
    )*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy)]
        pub enum $view<'t> {
            $($(#[$case_doc])* $case($other<'t>),)*
        }

        impl<'t> View<'t> for $view<'t> {
            fn fits(kind: Kind) -> bool {
                $($other::fits(kind))||*
            }

            fn cast(node: &'t Node) -> Option<Self> {
                None$(.or_else(|| $other::cast(node).map(Self::$case)))*
            }

            fn node(self) -> &'t Node {
                match self {
                    $(Self::$case(view) => view.node(),)*
                }
            }
        }

        deref_to_node!($view);
    )*};
}
