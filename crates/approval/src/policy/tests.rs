use chrono::{Datelike, NaiveDate, TimeDelta};
use domain::{Money, Role};
use proptest::{prelude::*, test_runner::RngSeed};

use super::*;
use crate::Exception;

fn policy(yaml: &str) -> Policy {
    Policy::from_yaml(yaml).unwrap()
}

fn euros(minor: i64) -> Money {
    Money::new(minor, domain::Currency::EUR)
}

fn found(amount: Money) -> Act {
    let (kind, amount) = (MatchKind::OneToOne, Sum::of(amount));
    Act::EngineMatch { started_by_tool: false, kind, certain: true, exact: true, amount }
}

fn place(entity: &str, account: &str) -> Place {
    Place { entity: vec![entity.to_owned()], accounts: vec![account.to_owned()] }
}

fn requirement(decision: Decision) -> Requirement {
    match decision.verdict {
        Verdict::NeedsApproval(requirement) => requirement,
        other => panic!("{other:?} needs no approval"),
    }
}

#[test]
fn the_commented_template_is_the_default_policy() {
    assert_eq!(policy(DEFAULT_YAML), Policy::default());
    assert_eq!(
        policy(&format!("\u{feff}{}", DEFAULT_YAML.replace('\n', "\r\n"))),
        Policy::default()
    );
}

#[test]
fn a_policy_survives_storage_and_its_figures_stay_exact() {
    let written = policy(
        "materiality: {amount: 90071992547409.93, currencies: {jpy: 1500000}}
entities: {Acme UK: {write_off_limit: {amount: '10.50'}}}
sensitive_accounts: [1010, 0400, Payroll]
ageing: {holidays: [2026-12-25]}
small_team: {reason: Two people}",
    );
    let stored: Policy = serde_json::from_value(serde_json::json!(written)).unwrap();
    assert_eq!(stored, written);
    assert_eq!(stored.materiality.in_currency(domain::Currency::EUR).minor, 9_007_199_254_740_993);
    assert_eq!(stored.materiality.in_currency("JPY".parse().unwrap()).minor, 1_500_000);
    assert!(stored.sensitive_accounts.contains("0400"));
}

#[test]
fn a_bad_policy_is_refused_with_its_cause() {
    for (yaml, cause) in [
        ("", "empty"),
        ("# only a comment", "empty"),
        ("materialty: {amount: 5}", "materialty"),
        ("materiality: 5000", "line 1"),
        ("materiality:\n  amount: 10,000", "thousands separator"),
        ("materiality: {amount: -1}", "no sign"),
        ("materiality: {amount: 1, currencies: {EURO: 1}}", "ISO 4217"),
        ("materiality: {amount: 1}\nmateriality: {amount: 2}", "materiality"),
        ("materiality: {amount: 1}\n---\nmateriality: {amount: 2}", "document"),
        ("materiality: &a {amount: 1}\nwrite_off_limit: *a", "lias"),
        ("engine_confirms: [everything]", "one_to_one"),
        ("approvals: {expire_after_hours: 0}", "from 1 to 720"),
        ("approvals: {material_roles: [viewer]}", "material_roles"),
        ("approvals: {material_roles: []}", "material_roles"),
        ("tolerances: {discount_percent: 99}", "at most 25"),
        ("ageing: {overdue_after_business_days: 11}", "at least"),
        ("entities: {Acme: {}, ACME: {}}", "twice"),
        ("small_team: {reason: ' '}", "must say why"),
        (&"#".repeat(70_000), "64 KiB"),
    ] {
        let refusal = Policy::from_yaml(yaml).expect_err(yaml).message;
        assert!(refusal.contains(cause), "{yaml:.60}: {refusal}");
    }
}

#[test]
fn materiality_is_the_entitys_own_and_starts_at_the_figure() {
    let policy = policy("entities: {Acme UK: {materiality: {amount: 500}}}");
    let decide = |entity, minor| policy.decide(&place(entity, "Operating"), &found(euros(minor)));
    assert_eq!(decide("Acme US", 999_999).verdict, Verdict::Allow);
    assert_eq!(decide("Acme US", -1_000_000).clause.name, "materiality");
    assert_eq!(decide("acme uk", 49_999).verdict, Verdict::Allow);
    let clause = decide("acme uk", 50_000).clause;
    assert_eq!(clause.name, "entities.Acme UK.materiality");
    assert_eq!(clause.text, "500.00 EUR is at or above the materiality of 500.00 EUR.");
}

#[test]
fn a_sensitive_account_makes_a_cent_material() {
    let policy = policy("sensitive_accounts: [payroll]\napprovals: {material_roles: [controller]}");
    let needed = requirement(policy.decide(&place("Acme", "Payroll"), &found(euros(1))));
    assert!(needed.material && needed.roles == [Role::Controller].into());
}

#[test]
fn the_small_team_exception_never_covers_a_policy_change() {
    let policy = policy("small_team: {reason: Two people}");
    let exception = |act| requirement(policy.decide(&Place::default(), &act)).exception;
    assert_eq!(exception(Act::ClosePeriod), Some(Exception::SmallTeam));
    assert_eq!(exception(Act::ChangePolicy { second_admin: true }), None);
    assert_eq!(exception(Act::ChangePolicy { second_admin: false }), Some(Exception::SoleAdmin));
}

#[test]
fn a_diff_shows_meaning_and_not_layout() {
    let draft = policy(
        "# tidy\nmateriality: {amount: 10000.00, currencies: {JPY: 9}}\nengine_confirms: []",
    );
    let changes = draft.changes_from(&Policy::default());
    let changes: Vec<_> = changes.iter().map(|it| (it.setting.as_str(), it.after())).collect();
    assert_eq!(changes, [("engine_confirms", "[]"), ("materiality.currencies.JPY", "9")]);
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]

    #[test]
    fn the_engine_acts_alone_only_when_every_condition_holds(
        [started_by_tool, certain, exact, sensitive]: [bool; 4],
        kind in prop::sample::select(MatchKind::ALL),
        minor in -1_500_000_i64..1_500_000,
    ) {
        let policy = policy("sensitive_accounts: [Payroll]\nengine_confirms: [one_to_one, offset, one_to_many]");
        let place = place("Acme", if sensitive { "Payroll" } else { "Operating" });
        let act = Act::EngineMatch { started_by_tool, kind, certain, exact, amount: Sum::of(euros(minor)) };
        let listed = !matches!(kind, MatchKind::ManyToOne | MatchKind::ManyToMany);
        let safe = !started_by_tool && certain && exact && !sensitive && listed && minor.abs() < 1_000_000;
        prop_assert_eq!(policy.decide(&place, &act).verdict == Verdict::Allow, safe);
    }

    #[test]
    fn splitting_evades_no_threshold(parts in prop::collection::vec(1_i64..30_000, 1..80)) {
        let (policy, mut earlier) = (Policy::default(), 0);
        for part in parts {
            let amount = Sum::after(euros(-part), earlier);
            earlier += part.unsigned_abs();
            let decide = |write_off| policy.decide(&Place::default(), &Act::Adjustment { amount, write_off });
            prop_assert_eq!(requirement(decide(None)).material, earlier >= 1_000_000);
            prop_assert_eq!(decide(Some(amount)).verdict == Verdict::Deny, earlier > 50_000);
        }
    }

    #[test]
    fn business_days_agree_with_counting_them(
        start in 0_i64..40,
        length in -3_i64..40,
        holidays in prop::collection::vec(0_i64..80, 0..12),
    ) {
        let day = |offset| NaiveDate::from_ymd_opt(2026, 12, 1).unwrap() + TimeDelta::days(offset);
        let ageing = Ageing { holidays: holidays.into_iter().map(day).collect(), ..Ageing::default() };
        let worked = |day: &NaiveDate| day.weekday().number_from_monday() < 6 && !ageing.holidays.contains(day);
        let counted = (start + 1..=start + length).map(day).filter(worked).count();
        prop_assert_eq!(ageing.business_days(day(start), day(start + length)) as usize, counted);
    }

    #[test]
    fn a_damaged_policy_is_read_or_refused_without_a_panic(at in 0..DEFAULT_YAML.len(), damage in "[ -~\n]{1,6}") {
        let yaml = [&DEFAULT_YAML[..at], &damage, &DEFAULT_YAML[at..]].concat();
        match Policy::from_yaml(&yaml) {
            Ok(read) => prop_assert_eq!(read.changes_from(&Policy::default()).is_empty(), read == Policy::default()),
            Err(refusal) => prop_assert_eq!(refusal.code, domain::Code::InvalidArguments),
        }
    }
}
