//! Signed seals, and the Captain's other commands.
