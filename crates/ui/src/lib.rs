//! Design tokens and components for every page.
