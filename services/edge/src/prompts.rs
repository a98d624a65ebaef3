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

pub const PROMPTS: &[Prompt] = &[
    Prompt {
        name: "month_end",
        title: "Reconcile and close the month",
        description: "Match the month's lines, explain what is left, and prepare the close for review.",
        scope: Scope::ReconWrite,
        text: "Reconcile last month. 1. Read recon://status, and tell me if an account's files stop \
           before the month's end. 2. Call run_recon_pass, follow its cursor, and ask for the \
           certain proposals in batches with confirm_match. 3. Check each likely proposal against \
           its runners-up; confirm_match those that you can justify, and escalate_match the rest. \
           4. Call investigate_exception for each unmatched line, and then propose_match, \
           propose_adjustment for a fee, interest or a return, or flag_exception. Leave with_text \
           off for as long as you can: once you have read narratives, you can no longer ask for \
           approvals. 5. Give me the approval links and wait. 6. Call generate_close_summary as of \
           the month's last day. If nothing blocks it, call close_period; otherwise tell me what does.",
    },
    Prompt {
        name: "review_refusals",
        title: "Review refused calls",
        description: "Summarise who was refused what in the last seven days, and why.",
        scope: Scope::AuditRead,
        text: "Call query_audit with outcome \"refused\" for the last seven days, following the cursor \
           to the end. Group the refusals by person, action and outcome. Point out anything that \
           looks like a missing right, a budget set too low or an agent stuck in a loop, and quote \
           a receipt for each.",
    },
];
