-- These tables grow a thousandfold in one transaction. A plan kept from when they were small would
-- then scan a whole table for each row.
alter role counterfoil_recon set plan_cache_mode = force_custom_plan;

-- A pass writes a row for every match, so these tables have no foreign keys: a check for each row
-- would triple its time. Instead, whatever changes an account first locks its row here.
create table recon.account_states (
  tenant_id uuid not null,
  account_id uuid not null,
  -- Rises with every change that could alter the next pass.
  revision bigint not null,
  primary key (tenant_id, account_id)
) with (fillfactor = 50);
call tenancy.isolate('recon.account_states', 'select, insert, update');

-- One run of the matcher over some accounts. Each account commits by itself, with its progress.
create table recon.passes (
  tenant_id uuid not null,
  id uuid not null,
  account_ids uuid[] not null,
  -- Null for one that follows an import.
  started_by uuid,
  origin text not null check (origin in ('tool', 'console', 'api', 'import')),
  may_confirm boolean not null check (not may_confirm or origin <> 'tool'),
  -- The request, and the books and rules as they stood. A repeat finds its first pass by this.
  request text not null,
  stage text not null check (stage in ('queued', 'reading', 'matching', 'storing', 'done', 'failed')),
  attempts int not null default 0,
  accounts_done int not null default 0,
  lines_read bigint not null default 0,
  proposed bigint not null default 0,
  confirmed bigint not null default 0,
  started_at timestamptz not null,
  finished_at timestamptz,
  primary key (tenant_id, id)
);
create index on recon.passes (tenant_id, started_by, id);
create index on recon.passes (started_at) where finished_at is null;
call tenancy.isolate('recon.passes', 'select, insert, update');
call tenancy.open_to_crossing('recon.passes', 'select');

create function recon.tenants_with_passes() returns setof uuid language sql stable as $$
  select tenant_id from recon.passes where finished_at is null group by 1 order by min(started_at)
$$;
call tenancy.make_crossing('recon.tenants_with_passes()');

-- Lines that belong together. The lines and amounts of a match never change.
create table recon.matches (
  tenant_id uuid not null,
  id uuid not null,
  account_id uuid not null,
  status text not null
    check (status in ('proposed', 'confirmed', 'rejected', 'unmatched', 'superseded')),
  -- The date of its latest line.
  date date not null,
  -- The bank's lines and then the ledger's, with what was open on each.
  line_ids uuid[] not null,
  open_minor bigint[] not null,
  bank_count int not null,
  -- The larger of the money in and the money out on either side, which materiality is tested on.
  size_minor bigint not null,
  -- The bank's total less the ledger's.
  difference_minor bigint not null,
  difference_kind text,
  -- The line that a part payment leaves partly open.
  part_line_id uuid,
  confidence text not null check (confidence in ('certain', 'likely', 'manual')),
  -- JSON, as text because nothing searches it.
  evidence text not null,
  alternatives text not null,
  makers uuid[] not null default '{}',
  -- An agent rejected it, or someone escalated it: only a person may now match its lines.
  objected boolean not null default false,
  decided_at timestamptz,
  -- The person who decided, in the console. Null when the engine or an agent did.
  decided_by uuid,
  -- The clause under which the engine, or one of its makers, confirmed it.
  clause text,
  cleared_on date,
  primary key (tenant_id, id)
);
create index on recon.matches (tenant_id, account_id, status, date, id);
call tenancy.isolate('recon.matches');

-- How much of a line a confirmed match or an approved entry has taken.
create table recon.allocations (
  tenant_id uuid not null,
  line_id uuid not null,
  holder_id uuid not null,
  amount_minor bigint not null check (amount_minor <> 0),
  held_from date not null,
  -- Null while an entry has yet to come back in the ledger.
  cleared_on date,
  primary key (tenant_id, line_id, holder_id)
);
call tenancy.isolate('recon.allocations');

create view recon.line_balances with (security_invoker) as
  select line.*,
         line.amount_minor - coalesce((select sum(taken.amount_minor) from recon.allocations taken
                                        where taken.line_id = line.id), 0)::bigint as open_minor
    from recon.lines line;
grant select on recon.line_balances to counterfoil_recon;

-- Who did what to a match, a line, an entry or an account's close, and why.
create table recon.history (
  tenant_id uuid not null,
  subject_id uuid not null,
  position bigint generated always as identity,
  at timestamptz not null,
  person_id uuid not null,
  by_agent boolean not null,
  action text not null,
  -- Outside text.
  note text not null,
  primary key (tenant_id, subject_id, position)
);
call tenancy.isolate('recon.history', 'select, insert');

-- Both names are outside text.
create table recon.aliases (
  tenant_id uuid not null,
  id uuid not null,
  bank_name text not null,
  ledger_name text not null,
  verdict text not null check (verdict in ('confirmed', 'rejected')),
  match_id uuid not null,
  taught_by uuid not null,
  in_use boolean not null,
  changed_at timestamptz not null,
  primary key (tenant_id, id),
  unique (tenant_id, bank_name, ledger_name)
);
call tenancy.isolate('recon.aliases');

-- Every open line with no proposal is an exception. A flag gives one an owner and a cause.
create table recon.flags (
  tenant_id uuid not null,
  line_id uuid not null,
  owner_id uuid not null,
  category text not null,
  primary key (tenant_id, line_id)
);
call tenancy.isolate('recon.flags');

create table recon.escalations (
  tenant_id uuid not null,
  id uuid not null,
  account_id uuid not null,
  match_id uuid,
  line_id uuid,
  raised_by uuid not null,
  raised_at timestamptz not null,
  assignee_id uuid,
  -- Outside text.
  reason text not null,
  resolved_at timestamptz,
  primary key (tenant_id, id),
  check ((match_id is null) <> (line_id is null))
);
create unique index on recon.escalations (tenant_id, coalesce(match_id, line_id))
  where resolved_at is null;
call tenancy.isolate('recon.escalations');

-- A journal entry that the ledger lacks. Its cash leg is `cash_minor`, and its other legs are the
-- opposite of `split_minor`, which add up to the same.
create table recon.adjustments (
  tenant_id uuid not null,
  id uuid not null,
  number int not null,
  account_id uuid not null,
  kind text not null,
  status text not null
    check (status in ('proposed', 'approved', 'exported', 'posted', 'cancelled', 'reversed')),
  date date not null,
  -- The lines that it explains, and how much of each.
  line_ids uuid[] not null,
  covered_minor bigint[] not null,
  cash_minor bigint not null check (cash_minor <> 0),
  -- Outside text, as is the memo.
  split_accounts text[] not null,
  split_minor bigint[] not null,
  memo text not null,
  match_id uuid,
  reverses uuid,
  -- Null for the difference of a match that only the engine proposed.
  maker uuid,
  approval_id uuid,
  approved_by uuid,
  export_number int,
  -- The ledger line in which it came back.
  posted_line_id uuid,
  primary key (tenant_id, id),
  unique (tenant_id, number)
);
create index on recon.adjustments (tenant_id, account_id, status);
call tenancy.isolate('recon.adjustments', 'select, insert, update');

-- What each person has matched by hand or adjusted, for the policy's 30-day sums.
create table recon.manual_work (
  tenant_id uuid not null,
  subject_id uuid not null,
  maker uuid not null,
  currency text not null,
  -- Outside text, in lower case.
  counterparty text not null,
  size_minor bigint not null,
  written_off_minor bigint not null,
  at timestamptz not null,
  primary key (tenant_id, subject_id, maker)
);
create index on recon.manual_work (tenant_id, maker, at);
call tenancy.isolate('recon.manual_work');

-- Both balances at the end of the day before these books begin. Lines dated up to that day are the
-- uncleared items brought forward, and are already in these balances.
create table recon.openings (
  tenant_id uuid not null,
  account_id uuid not null,
  date date not null,
  bank_minor bigint not null,
  ledger_minor bigint not null,
  primary key (tenant_id, account_id),
  foreign key (tenant_id, account_id) references recon.accounts
);
call tenancy.isolate('recon.openings');

-- A signed reconciliation. Until it is reopened, it locks its account up to `period_end`.
create table recon.closes (
  tenant_id uuid not null,
  id uuid not null,
  account_id uuid not null,
  period_end date not null,
  bank_minor bigint not null,
  ledger_minor bigint not null,
  prepared_by uuid not null,
  reviewed_by uuid not null,
  small_team_exception boolean not null,
  closed_at timestamptz not null,
  reopened_at timestamptz,
  primary key (tenant_id, id),
  foreign key (tenant_id, account_id) references recon.accounts
);
create unique index on recon.closes (tenant_id, account_id, period_end) where reopened_at is null;
call tenancy.isolate('recon.closes', 'select, insert, update');

call tenancy.add_approvals('recon');

-- A proposed entry stands only as long as its request for approval does.
create function recon.adjustment_status(entry recon.adjustments, moment timestamptz) returns text
language sql stable as $$
  select case when entry.status = 'proposed' and not exists (
                select from recon.approvals_at(moment) approval
                 where approval.id = entry.approval_id and approval.status = 'pending_approval')
              then 'cancelled' else entry.status end
$$;
