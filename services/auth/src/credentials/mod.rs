//! What a person proves themselves with. Each credential belongs to one membership.

pub(crate) mod one_time_code;
pub(crate) mod password;
