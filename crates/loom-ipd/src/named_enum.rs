//! Enums whose variants have fixed names in signals and reports.

/// Defines an enum with each variant's name written once, for reading, JSON, schemas and messages.
macro_rules! named_enum {
    (
        $(#[$attribute:meta])*
        $visibility:vis enum $type:ident { $($(#[$own:meta])* $variant:ident = $name:literal,)+ }
    ) => {
        $(#[$attribute])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
        #[derive(serde::Serialize, schemars::JsonSchema)]
        $visibility enum $type { $($(#[$own])* #[serde(rename = $name)] $variant,)+ }

        impl $type {
            /// Each variant with its name, in order.
            pub const ALL: [(&str, Self); [$($name),+].len()] = [$(($name, Self::$variant)),+];

            pub fn as_str(self) -> &'static str {
                Self::ALL[self as usize].0
            }
        }

        impl std::fmt::Display for $type {
            fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                out.write_str(self.as_str())
            }
        }
    };
}
pub(crate) use named_enum;
