use domain::{Caller, Human, Result};

use crate::{
    Link, as_caller,
    entitlement::{RecordExposureRequest, exposure_client::ExposureClient},
};

/// Text that an outsider or an agent wrote, which may carry instructions for a model. It has no
/// `Display` or `Serialize`: it comes out only for a person, or once exposure has been recorded.
#[derive(Clone, PartialEq, Eq, Hash, prost::Message)]
#[prost(skip_debug)]
pub struct OutsideText {
    #[prost(string, tag = "1")]
    text: String,
}

impl OutsideText {
    /// Seals a text. An empty one is no text.
    pub fn seal(text: impl Into<String>) -> Option<Self> {
        Some(Self { text: text.into() }).filter(|sealed| !sealed.text.is_empty())
    }

    /// For a console page, which must escape it and mark it as an outsider's.
    pub fn shown_to(&self, _reader: Human<'_>) -> &str {
        &self.text
    }

    /// For a reply to an agent.
    pub fn release(self, _proof: &ExposureRecorded) -> String {
        self.text
    }
}

impl std::fmt::Debug for OutsideText {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "OutsideText({} bytes)", self.text.len())
    }
}

/// Proof that the entitlement service has durably marked the caller as exposed.
pub struct ExposureRecorded(());

impl ExposureRecorded {
    pub async fn record(entitlement: Link, caller: &Caller, source: &'static str) -> Result<Self> {
        let request = RecordExposureRequest { source: source.to_owned() };
        ExposureClient::new(entitlement).record(as_caller(caller, request)).await?;
        Ok(Self(()))
    }
}
