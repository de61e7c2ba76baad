//! What the feature `semantic` adds.

mod fetch;
mod integrity;
mod run;

pub use fetch::fetch;
pub use run::load;
/// For the benchmark of the shortcuts.
#[doc(hidden)]
pub use run::{Shortcuts, load_with};
