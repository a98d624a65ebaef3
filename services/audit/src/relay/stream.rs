//! The JetStream stream that holds `audit.>` and `alerts.>`.

use std::time::Duration;

use anyhow::{Result, ensure};
use async_nats::{
    ConnectOptions, HeaderMap, ServerAddr,
    header::NATS_EXPECTED_LAST_SEQUENCE,
    jetstream::{self, stream::LastRawMessageErrorKind},
};
use platform::Settings;

pub const RETENTION: Duration = Duration::from_secs(7 * 24 * 60 * 60);

pub struct Nats(jetstream::Context);

/// A subject and its payload.
pub struct Message(pub String, pub Vec<u8>);

pub struct Stream {
    jetstream: jetstream::Context,
    stream: jetstream::stream::Stream,
    last_sequence: u64,
}

impl Nats {
    /// Does not wait for the server: calls are answered while NATS is down.
    pub async fn connect(settings: &Settings) -> Result<Self> {
        let server: ServerAddr = settings.required("NATS_URL")?;
        let mut options =
            ConnectOptions::new().name("counterfoil-audit").retry_on_initial_connect();
        if let (Some(user), Some(password)) = (server.username(), server.password()) {
            options = options.user_and_password(user.to_owned(), password.to_owned());
        }
        Ok(Self(jetstream::new(options.connect(server).await?)))
    }

    /// Creates the stream unless the operator has, with replicas and limits of their own.
    pub async fn open_stream(&self) -> Result<Stream> {
        let config = jetstream::stream::Config {
            name: "AUDIT".into(),
            subjects: vec!["audit.>".into(), "alerts.>".into()],
            max_age: RETENTION,
            ..Default::default()
        };
        let stream = self.0.get_or_create_stream(config).await?;
        let last_sequence = stream.cached_info().state.last_sequence;
        Ok(Stream { jetstream: self.0.clone(), stream, last_sequence })
    }
}

impl Stream {
    /// Each message names the sequence that it must follow, so the server stores none after one
    /// that was lost. That makes the last message's acknowledgement vouch for them all.
    pub async fn publish(&mut self, messages: Vec<Message>) -> Result<()> {
        let client = self.jetstream.client();
        let end = self.last_sequence + messages.len() as u64;
        for (follows, Message(subject, payload)) in (self.last_sequence..).zip(messages) {
            let mut headers = HeaderMap::new();
            headers.insert(NATS_EXPECTED_LAST_SEQUENCE, follows.to_string());
            if follows + 1 < end {
                client.publish_with_headers(subject, headers, payload.into()).await?;
            } else {
                self.jetstream
                    .publish_with_headers(subject, headers, payload.into())
                    .await?
                    .await?;
            }
        }
        self.last_sequence = end;
        Ok(())
    }

    /// Fails if the stream has been lost or written to since the last publish.
    pub async fn check_unchanged(&mut self) -> Result<()> {
        let found = self.stream.info().await?.state.last_sequence;
        ensure!(
            found == self.last_sequence,
            "the stream ends at {found}, not {}",
            self.last_sequence
        );
        Ok(())
    }

    pub async fn last(&self, subjects: &str) -> Result<Option<Vec<u8>>> {
        match self.stream.get_last_raw_message_by_subject(subjects).await {
            Ok(message) => Ok(Some(message.payload.into())),
            Err(error) if error.kind() == LastRawMessageErrorKind::NoMessageFound => Ok(None),
            Err(error) => Err(error.into()),
        }
    }
}
