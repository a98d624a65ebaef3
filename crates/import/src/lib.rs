//! Preview, commit and undo of imported files.
