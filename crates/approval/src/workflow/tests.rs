use chrono::TimeDelta;
use domain::{
    Caller, Channel, Code, ConnectionId, EventId, PersonId, Result, Role, Scopes, TenantId,
    Timestamp,
};
use proptest::{prelude::*, test_runner::RngSeed};
use sqlx::types::{Json, Uuid};

use super::{
    action::Terms,
    state::{Ending, Exception, State, Status, Step},
    team::{Member, Team},
};
use crate::policy::{Act, Place, Policy, Verdict};

const EXPIRY: Timestamp = Timestamp::UNIX_EPOCH;
const APPROVE: Step<'_> = Step::Approve { standing: Ok("digest") };

fn person(index: usize) -> PersonId {
    PersonId::from_uuid(Uuid::from_u128(index as u128))
}

fn team(roles: &[Role]) -> Team {
    let member = |(index, role): (usize, &Role)| Member {
        person_id: person(index),
        name: role.title().to_owned(),
        role: *role,
        acted_for: Vec::new(),
    };
    Team(roles.iter().enumerate().map(member).collect())
}

/// A close that person 0 asked for.
fn waiting(makers: &[usize], small_team: bool) -> State {
    let policy = Policy::from_yaml(if small_team { "small_team: {reason: Few}" } else { "{}" });
    let decision = policy.unwrap().decide(&Place::default(), &Act::ClosePeriod);
    let Verdict::NeedsApproval(requirement) = decision.verdict else { panic!("a close waits") };
    State {
        status: Status::Pending,
        digest: "digest".to_owned(),
        asked_by: person(0),
        makers: makers.iter().copied().map(person).collect(),
        terms: Json(Terms { requirement, clause: decision.clause }),
        expires_at: EXPIRY,
    }
}

fn take(
    state: &State,
    team: &Team,
    actor: usize,
    seen: &str,
    step: Step<'_>,
    seconds_left: i64,
) -> Result<Ending> {
    // The session still says admin, whatever has happened to the membership since it began.
    let caller = Caller {
        call: EventId::generate(),
        tenant: TenantId::generate(),
        person: person(actor),
        email: String::new(),
        service_account: None,
        role: Role::Admin,
        channel: Channel::Console,
        connection: ConnectionId::generate(),
        granted: Scopes::ALL,
        client_id: String::new(),
        app_name: String::new(),
        purpose: String::new(),
        source_ip: None,
    };
    state.step(caller.human()?, seen, step, team, EXPIRY - TimeDelta::seconds(seconds_left))
}

#[test]
fn a_maker_is_told_who_can_approve() {
    let team = team(&[Role::Controller, Role::Admin, Role::Viewer, Role::Approver]);
    let refusal = take(&waiting(&[0], false), &team, 0, "digest", APPROVE, 1).unwrap_err();
    assert_eq!(refusal.code, Code::OwnWork);
    assert!(refusal.message.ends_with("Admin or Approver can approve it."), "{refusal}");
    assert!(waiting(&[0, 1, 3], false).next_step(&team).starts_with("Nobody can approve it until"));
}

#[test]
fn a_proxys_owner_is_a_maker_of_what_it_could_have_prepared() {
    let mut team = team(&[Role::Accountant, Role::Admin, Role::Accountant]);
    team.0[1].acted_for.push(person(0));
    let by_owner = |state| take(&state, &team, 1, "digest", APPROVE, 1).map_err(|it| it.code);
    assert_eq!(by_owner(waiting(&[0], false)), Err(Code::OwnWork));
    assert_eq!(by_owner(waiting(&[0], true)), Ok(Ending::Approved(Some(Exception::SmallTeam))));
    assert_eq!(by_owner(waiting(&[2], false)), Ok(Ending::Approved(None)));
}

#[test]
fn asking_makes_nobody_a_maker() {
    let ending = take(&waiting(&[], false), &team(&[Role::Controller]), 0, "digest", APPROVE, 1);
    assert_eq!(ending, Ok(Ending::Approved(None)));
}

#[test]
fn declining_takes_a_reason_and_withdrawing_takes_a_stake() {
    let (state, team) =
        (waiting(&[1], false), team(&[Role::Accountant, Role::Analyst, Role::Approver]));
    let take = |actor, step| take(&state, &team, actor, "digest", step, 1).map_err(|it| it.code);
    assert_eq!(take(2, Step::Decline { reason: " " }), Err(Code::InvalidArguments));
    assert_eq!(take(2, Step::Decline { reason: " No " }), Ok(Ending::Declined("No".to_owned())));
    assert_eq!(take(0, Step::Decline { reason: "No" }), Err(Code::Forbidden));
    assert_eq!(take(2, Step::Withdraw), Err(Code::Forbidden));
    assert_eq!(
        [0, 1].map(|actor| take(actor, Step::Withdraw)),
        [Ok(Ending::Withdrawn), Ok(Ending::Withdrawn)]
    );
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), cases: 2_000, ..Default::default() })]

    #[test]
    fn it_is_approved_exactly_when_every_control_passes(
        roles in prop::collection::vec(prop::sample::select(&Role::ALL[..5]), 1..8),
        makers in prop::collection::vec(0_usize..4, 0..4),
        actor in 0_usize..4,
        small_team: bool,
        [shown, unchanged] in [prop::bool::weighted(0.8); 2],
        seconds_left in -1_i64..6,
    ) {
        let approves = |role: &&Role| [Role::Admin, Role::Controller, Role::Approver].contains(role);
        let own_work = makers.contains(&actor);
        let excused = small_team && roles.iter().filter(approves).count() <= 3;
        let passes = roles.get(actor).filter(approves).is_some()
            && (!own_work || excused) && shown && unchanged && seconds_left > 0;

        let digest = |same| if same { "digest" } else { "another" };
        let step = Step::Approve { standing: Ok(digest(unchanged)) };
        let ending = take(&waiting(&makers, small_team), &team(&roles), actor, digest(shown), step, seconds_left);

        prop_assert_eq!(matches!(ending, Ok(Ending::Approved(_))), passes);
        if passes {
            prop_assert_eq!(ending, Ok(Ending::Approved(own_work.then_some(Exception::SmallTeam))));
        }
    }

    #[test]
    fn an_approval_that_has_ended_takes_no_further_step(
        status in prop::sample::select(&Status::ALL[1..]),
        step in prop::sample::select(&[APPROVE, Step::Decline { reason: "No" }, Step::Withdraw][..]),
    ) {
        let (open, team) = (waiting(&[], false), team(&[Role::Admin]));
        prop_assert!(take(&open, &team, 0, "digest", step, 1).is_ok());
        let ended = State { status, ..open };
        prop_assert_eq!(take(&ended, &team, 0, "digest", step, 1).map_err(|it| it.code), Err(Code::Conflict));
    }
}
