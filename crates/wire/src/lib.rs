//! The gRPC contracts and their conversions.
