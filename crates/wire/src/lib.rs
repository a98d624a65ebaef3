//! The gRPC contracts between services, and the code that every client and server of them shares.

mod approval_owner;
mod authenticator;
mod convert;
mod guard;
mod link;
mod outside_text;
mod recorder;
mod rules;
pub mod session;

#[allow(clippy::all, reason = "generated")]
mod packages {
    include!(concat!(env!("OUT_DIR"), "/packages.rs"));
}
include!(concat!(env!("OUT_DIR"), "/exports.rs"));

pub use approval_owner::at_approval_owner;
pub use authenticator::{Authenticator, Holder, bearer_token};
pub use convert::{parse, parse_optional, time};
pub use guard::{SOURCE_IP_HEADER, guard, open, source_ip};
pub use link::{Link, as_caller, link};
pub use outside_text::{ExposureRecorded, OutsideText};
pub use recorder::Recorder;

/// What an RPC handler returns. `?` turns a `domain::Error` into its status.
pub type Reply<T> = Result<tonic::Response<T>, tonic::Status>;
