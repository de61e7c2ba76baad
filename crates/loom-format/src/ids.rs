//! The texts that identify things. Each has its own type, so that one cannot be stored as another.

use serde::{Deserialize, Serialize};

use crate::text::sha256;

macro_rules! text_type {
    ($(#[$doc:meta])* $name:ident) => {
        $(#[$doc])*
        #[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[derive(Serialize, Deserialize, schemars::JsonSchema)]
        #[schemars(inline)]
        pub struct $name(#[schemars(length(min = 1))] String);

        impl<T: Into<String>> From<T> for $name {
            fn from(text: T) -> Self {
                Self(text.into())
            }
        }

        impl std::ops::Deref for $name {
            type Target = str;

            fn deref(&self) -> &str {
                &self.0
            }
        }

        impl AsRef<str> for $name {
            fn as_ref(&self) -> &str {
                self
            }
        }

        impl std::fmt::Display for $name {
            fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                self.0.fmt(formatter)
            }
        }

        impl std::borrow::Borrow<str> for $name {
            fn borrow(&self) -> &str {
                self
            }
        }

        impl PartialEq<&str> for $name {
            fn eq(&self, other: &&str) -> bool {
                self.0 == *other
            }
        }
    };
}

text_type! {
    /// `AXM-K-0523-1341-66d841e61d`. A row without `v` may have an id of any shape.
    KeystoneId
}

text_type! {
    /// A SHA-256 hash, in lower-case hexadecimal.
    Digest
}

text_type! {
    /// A path from the root, with `/` between its parts.
    RootPath
}

impl Digest {
    pub fn of(text: &str) -> Self {
        Self(sha256(text.as_bytes()))
    }
}
