//! Readers of finance files.
