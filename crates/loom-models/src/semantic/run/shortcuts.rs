//! The hand-written fast paths. Neither changes an answer; `benches/shortcuts.rs` gives their gains.

#[derive(Clone, Copy)]
pub struct Shortcuts {
    /// Read only the rows of the table of words that a text has. The table is most of a model.
    pub word_rows: bool,
    /// Give DeBERTa only the distances between tokens that a text has. Each of its layers projects
    /// all that it is given.
    pub near_distances: bool,
}

impl Shortcuts {
    pub const ALL: Self = Self { word_rows: true, near_distances: true };
    pub const NONE: Self = Self { word_rows: false, near_distances: false };
}
