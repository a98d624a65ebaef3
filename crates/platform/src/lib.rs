//! Tenant transactions, batching, mutual TLS, outbound HTTP and telemetry.
