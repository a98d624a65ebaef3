use std::collections::HashMap;

use domain::{Caller, Scope};
use ui::{Icon, NavGroup, NavLink, icons};

/// Group, label, address and icon, in the order shown. An entry shows only to those who may open
/// the page that is registered at its address.
const ENTRIES: &[(&str, &str, &str, Icon)] = &[
    ("", "Approvals", "/console/approvals", icons::LuInbox),
    ("Reconcile", "Workbench", "/console/recon", icons::LuGitCompareArrows),
    ("Reconcile", "Exceptions", "/console/recon/exceptions", icons::LuFlag),
    ("Reconcile", "Adjusting entries", "/console/recon/adjustments", icons::LuBookPlus),
    ("Reconcile", "Close", "/console/recon/close", icons::LuLock),
    ("Reconcile", "Aliases", "/console/recon/aliases", icons::LuTags),
    ("Books", "Accounts", "/console/accounts", icons::LuLandmark),
    ("Books", "Imports", "/console/imports", icons::LuUpload),
    ("Oversight", "Audit log", "/console/audit", icons::LuScrollText),
    ("Oversight", "Policy", "/console/policy", icons::LuScale),
    ("Oversight", "Exposure", "/console/exposure", icons::LuShieldAlert),
    ("Administration", "People", "/console/people", icons::LuUsers),
    ("Administration", "Company sign-in", "/console/company-sign-in", icons::LuBuilding2),
    ("Administration", "Data licences", "/console/licences", icons::LuBadgeCheck),
    ("Administration", "Usage budgets", "/console/budgets", icons::LuGauge),
    ("Administration", "App access", "/console/app-access", icons::LuShieldCheck),
    ("Administration", "API tokens", "/console/api-tokens", icons::LuKeyRound),
    ("You", "My account", "/console/account", icons::LuCircleUser),
    ("You", "Connected apps", "/console/apps", icons::LuPlug),
];

/// What each page needs, by its address.
pub(super) type Pages = HashMap<&'static str, &'static [Scope]>;

pub(super) fn for_caller(caller: &Caller, pages: &Pages) -> Vec<NavGroup> {
    let may_open = |href| pages.get(href).is_some_and(|needs| caller.require(needs).is_ok());
    let mut groups: Vec<NavGroup> = Vec::new();
    for &(group, label, href, icon) in ENTRIES.iter().filter(|entry| may_open(entry.2)) {
        let link = NavLink { label, href, icon, count: 0 };
        match groups.iter_mut().find(|known| known.label == group) {
            Some(known) => known.links.push(link),
            None => groups.push(NavGroup { label: group, links: vec![link] }),
        }
    }
    groups
}
