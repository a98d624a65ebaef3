//! The gRPC service. Each RPC is a function of its feature's folder.

use approval::Approvals;
use platform::Db;
use tonic::{Request, Response};
use wire::{
    Reply,
    approval::PendingApproval,
    recon::{reconciliation_server::Reconciliation, *},
};

use crate::{
    actions::Action,
    adjustments, aliases, close, exceptions, lines, matches, overview,
    passes::{self, Worker},
};

pub struct Recon {
    pub db: Db,
    pub approvals: Approvals<Action>,
    pub worker: Worker,
}

macro_rules! rpcs {
    ($($name:ident($request:ty) -> $reply:ty = $handler:path;)+) => {
        #[tonic::async_trait]
        impl Reconciliation for Recon {$(
            async fn $name(&self, request: Request<$request>) -> Reply<$reply> {
                let (caller, message) = wire::open(request)?;
                Ok(Response::new($handler(self, &caller, message).await?))
            }
        )+}
    };
}

rpcs! {
    run_pass(RunPassRequest) -> Pass = passes::run;
    await_pass(AwaitPassRequest) -> Pass = passes::wait;
    overview(AccountChoice) -> ReconOverview = overview::overview;
    choices(()) -> ChoiceLists = overview::choices;
    policy_in_force(()) -> PolicyJson = overview::policy;
    search_lines(LineQuery) -> LinePage = lines::search;
    list_matches(MatchQuery) -> MatchPage = matches::list;
    investigate(Subject) -> Dossier = exceptions::investigate;
    propose_match(ProposeMatchRequest) -> Match = matches::propose;
    ask_to_confirm(MatchDecision) -> PendingApproval = matches::confirm::ask;
    confirm_now(MatchDecision) -> () = matches::confirm::now;
    reject_matches(MatchDecision) -> () = matches::reject;
    ask_to_unmatch(MatchDecision) -> PendingApproval = matches::unmatch::ask;
    list_aliases(AliasQuery) -> AliasPage = aliases::list;
    switch_alias(SwitchAliasRequest) -> () = aliases::switch;
    flag(FlagRequest) -> Flagged = exceptions::flag;
    escalate_match(EscalateRequest) -> Escalation = exceptions::escalate_match;
    resolve_escalation(Reasoned) -> Escalation = exceptions::resolve;
    list_escalations(EscalationQuery) -> EscalationPage = exceptions::list_escalations;
    propose_adjustment(ProposeAdjustmentRequest) -> ProposedAdjustment = adjustments::propose::propose;
    list_adjustments(AdjustmentQuery) -> AdjustmentPage = adjustments::list;
    ask_to_reverse(Reasoned) -> PendingApproval = adjustments::reverse::ask;
    export_adjustments(()) -> JournalExport = adjustments::export;
    read_export(JournalExport) -> JournalFile = adjustments::journal_file;
    summarise(SummaryRequest) -> Summary = close::summarise;
    set_opening(OpeningPosition) -> OpeningPosition = close::set_opening;
    ask_to_close(CloseRequest) -> PendingApproval = close::sign_off::ask;
    ask_to_reopen(Reasoned) -> PendingApproval = close::reopen::ask;
}
