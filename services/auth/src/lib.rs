//! Tenants, people, sign-in and the OAuth server.
