use chrono::{DateTime, SubsecRound, Utc};

pub type Timestamp = DateTime<Utc>;

/// The one source of the time. Rules take a [`Timestamp`]; `clippy.toml` bans the ambient clocks.
#[derive(Clone, Copy, Debug)]
pub enum Clock {
    System,
    Fixed(Timestamp),
}

impl Clock {
    /// In whole microseconds, so that a time reads back from Postgres unchanged.
    pub fn now(&self) -> Timestamp {
        match self {
            #[expect(clippy::disallowed_methods, reason = "this is the clock")]
            Self::System => Timestamp::from(std::time::SystemTime::now()).trunc_subsecs(6),
            Self::Fixed(time) => *time,
        }
    }
}
