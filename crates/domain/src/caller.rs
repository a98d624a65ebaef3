use crate::{
    Code, ConnectionId, Error, EventId, PersonId, Result, Role, Scope, Scopes, ServiceAccountId,
    TenantId,
};

crate::text_enum! {
    /// The door that a credential opens. It opens no other.
    pub enum Channel {
        /// An MCP client.
        Agent = "agent",
        /// A person signed in to the console.
        Console = "console",
        /// A program with an admin API token.
        Api = "api",
    }
}

impl Channel {
    /// The most that any credential of this channel can do.
    pub const fn ceiling(self) -> Scopes {
        match self {
            Self::Agent => Scopes::DELEGABLE,
            Self::Console => Scopes::ALL,
            Self::Api => Scopes::ALL.without(Scopes::of(&[Scope::Approve])),
        }
    }
}

/// Who is acting, as the auth service found at the start of this call.
#[derive(Clone, Debug, PartialEq)]
pub struct Caller {
    /// The id of this call's audit record.
    pub call: EventId,
    pub tenant: TenantId,
    /// The accountable person. For a service account, its owner.
    pub person: PersonId,
    pub email: String,
    pub service_account: Option<ServiceAccountId>,
    pub role: Role,
    pub channel: Channel,
    pub connection: ConnectionId,
    /// What the connection was granted. Decide with [`Caller::may`], which applies the role too.
    pub granted: Scopes,
    pub client_id: String,
    /// The name that the app gave itself: for a person's eyes, never for a model's.
    pub app_name: String,
    pub purpose: String,
    pub source_ip: Option<std::net::IpAddr>,
}

impl Caller {
    pub const fn scopes(&self) -> Scopes {
        self.granted.intersect(self.role.scopes()).intersect(self.channel.ceiling())
    }

    pub const fn may(&self, scope: Scope) -> bool {
        self.scopes().contains(scope)
    }

    /// Refuses with `insufficient_scope` only where asking for the scopes would help.
    pub fn require(&self, needed: &[Scope]) -> Result<()> {
        let possible = self.role.scopes().intersect(self.channel.ceiling());
        if let Some(scope) = needed.iter().find(|scope| !possible.contains(**scope)) {
            let (role, right) = (self.role, scope.description().to_lowercase());
            return Err(Error::forbidden(match self.role.scopes().contains(*scope) {
                true => format!("Only a person signed in to the console may {right}."),
                false => format!("The {role} role may not {right}."),
            }));
        }
        if needed.iter().all(|scope| self.granted.contains(*scope)) {
            return Ok(());
        }
        let names = needed.iter().map(|scope| scope.as_str()).collect::<Vec<_>>().join(" ");
        let message = format!("This connection needs {names}. Connect again and grant that.");
        Err(Error::new(Code::InsufficientScope, message).with("scope", names))
    }

    pub fn human(&self) -> Result<Human<'_>> {
        match self.channel {
            Channel::Console => Ok(Human(self)),
            _ => Err(Error::forbidden("Only a person signed in to the console may do this.")),
        }
    }
}

/// Proof that a person, signed in to the console, is the one acting.
#[derive(Clone, Copy, Debug)]
pub struct Human<'a>(&'a Caller);

impl std::ops::Deref for Human<'_> {
    type Target = Caller;

    fn deref(&self) -> &Caller {
        self.0
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn caller(role: Role, channel: Channel, granted: Scopes) -> Caller {
        Caller {
            call: EventId::generate(),
            tenant: TenantId::generate(),
            person: PersonId::generate(),
            email: String::new(),
            service_account: None,
            role,
            channel,
            connection: ConnectionId::generate(),
            granted,
            client_id: String::new(),
            app_name: String::new(),
            purpose: String::new(),
            source_ip: None,
        }
    }

    #[test]
    fn no_grant_lets_a_program_approve() {
        for channel in [Channel::Agent, Channel::Api] {
            let program = caller(Role::Admin, channel, Scopes::ALL);
            assert!(!program.may(Scope::Approve) && program.human().is_err());
        }
        assert!(caller(Role::Admin, Channel::Console, Scopes::ALL).may(Scope::Approve));
    }

    #[test]
    fn a_refusal_says_whether_the_role_or_the_grant_is_short() {
        let refusal = |role, granted| {
            caller(role, Channel::Agent, granted).require(&[Scope::ReconWrite]).unwrap_err().code
        };
        assert_eq!(refusal(Role::Viewer, Scopes::ALL), Code::Forbidden);
        assert_eq!(refusal(Role::Controller, Scopes::READ_ONLY), Code::InsufficientScope);
    }
}
