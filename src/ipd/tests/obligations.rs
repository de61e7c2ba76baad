//! What the framework says must and may not happen.
