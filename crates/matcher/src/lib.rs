//! Lines in, groups with evidence out.
