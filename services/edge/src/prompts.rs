//! Ready-made requests that a client can offer its user. They are fixed text, and hold no data.

use domain::Scope;

pub struct Prompt {
    pub name: &'static str,
    pub title: &'static str,
    pub description: &'static str,
    /// It is offered only to callers who can use the tools that it names.
    pub scope: Scope,
    pub text: &'static str,
}

pub const PROMPTS: &[Prompt] = &[Prompt {
    name: "review_refusals",
    title: "Review refused calls",
    description: "Summarise who was refused what in the last seven days, and why.",
    scope: Scope::AuditRead,
    text: "Call query_audit with outcome \"refused\" for the last seven days, following the cursor \
           to the end. Group the refusals by person, action and outcome. Point out anything that \
           looks like a missing right, a budget set too low or an agent stuck in a loop, and quote \
           a receipt for each.",
}];
