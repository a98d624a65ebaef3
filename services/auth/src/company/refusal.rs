use domain::{Code, Error};

domain::text_enum! {
    /// Why a company sign-in failed, as its audit record names it.
    pub(crate) enum Refusal {
        State = "state",
        Declined = "declined",
        Credentials = "client_credentials",
        Reply = "provider_reply",
        Signature = "signature",
        Issuer = "issuer",
        Audience = "audience",
        Expired = "expired",
        Nonce = "nonce",
        Domain = "hosted_domain",
        Overage = "group_overage",
        NoAddress = "no_address",
        AddressTaken = "address_taken",
        AlreadyLinked = "already_linked",
        NoRole = "no_role",
        Deactivated = "deactivated",
        Removed = "removed",
        LastAdmin = "last_admin",
    }
}

impl Refusal {
    pub const DETAIL: &str = "reason";

    const fn message(self) -> &'static str {
        match self {
            Self::State => "That sign-in has lapsed, or began in another browser. Start again.",
            Self::Declined => "Your company’s provider did not sign you in.",
            Self::Credentials => "The provider refused our client ID or secret. Tell your admin.",
            Self::Reply => "The provider’s reply could not be used. Try again, or tell your admin.",
            Self::Signature => "The ID token does not carry the provider’s signature.",
            Self::Issuer => "The reply comes from another issuer than your organisation’s.",
            Self::Audience => "The ID token is meant for another application.",
            Self::Expired => "The ID token has expired. Start again.",
            Self::Nonce => "The ID token belongs to another sign-in. Start again.",
            Self::Domain => "That account is not in your organisation’s domain.",
            Self::Overage => {
                "You are in too many groups for the provider to list. Ask your admin to send only \
                 the groups assigned to this application, or to set up SCIM."
            }
            Self::NoAddress => "The provider gave no verified email address for you.",
            Self::AddressTaken => "Your address belongs to an account that is already here.",
            Self::AlreadyLinked => "One of these two accounts is already linked to another.",
            Self::NoRole => "None of your groups has a role here. Ask your admin for access.",
            Self::Deactivated => "Your company has deactivated your access.",
            Self::Removed => "An admin removed you from this organisation.",
            Self::LastAdmin => {
                "Your groups no longer make you an admin, and there is no other. Have your admin \
                 group restored, or ask the operator to invite another admin."
            }
        }
    }

    pub fn of(error: &Error) -> Option<Self> {
        error.details.get(Self::DETAIL)?.as_str()?.parse().ok()
    }
}

impl From<Refusal> for Error {
    fn from(refusal: Refusal) -> Self {
        Self::new(Code::Forbidden, refusal.message()).with(Refusal::DETAIL, refusal)
    }
}
