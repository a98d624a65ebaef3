-- Gives a service the tables of the approval workflow, in its own schema, and the policy to read.
create procedure tenancy.add_approvals(service text) language plpgsql as $$
declare
  approvals text := format('%I.approvals', service);
  decisions text := format('%I.gate_decisions', service);
begin
  execute format($table$
    create table %s (
      tenant_id uuid not null,
      id uuid not null,
      name text not null,
      action jsonb not null,
      digest text not null,
      objects text[] not null,
      makers uuid[] not null,
      policy_version bigint not null,
      terms jsonb not null,
      -- Protobuf, in which outside text stays sealed. The headline is the part that lists show.
      headline bytea not null,
      description bytea not null,
      note bytea,
      asked_by uuid not null,
      asker_name text not null,
      channel text not null,
      app_name text not null,
      request_id text,
      asked_at timestamptz not null,
      expires_at timestamptz not null,
      status text not null default 'pending_approval',
      decided_by uuid,
      decider_name text,
      decided_at timestamptz,
      reason text,
      exception text,
      primary key (tenant_id, id),
      check (status <> 'approved' or decided_by is not null),
      check (status <> 'approved' or decided_by <> all (makers) or exception is not null)
    )$table$, approvals);
  execute format('create index on %s (tenant_id, digest)', approvals);
  execute format($index$create index on %s (tenant_id, expires_at) where status = 'pending_approval'$index$, approvals);
  -- What was asked can never be edited: only its outcome can be filled in.
  call tenancy.isolate(approvals,
    'select, insert, update (status, decided_by, decider_name, decided_at, reason, exception)');

  -- Approvals as they stand at a moment. Time, a new policy or the asker's removal ends one
  -- without writing to it, so nothing has to sweep, and no sweep can be late. The body is a string
  -- because the members' view is made by a later migration.
  set local check_function_bodies = off;
  execute format($function$
    create function %1$s_at(moment timestamptz) returns table (
      id uuid, name text, digest text, makers uuid[], policy_version bigint, terms jsonb,
      headline bytea, asked_by uuid, asker_name text, channel text, app_name text, request_id text,
      asked_at timestamptz, expires_at timestamptz, decided_by uuid, decider_name text,
      exception text, undecided boolean, status text, decided_at timestamptz, reason text
    ) language sql stable as $body$
      select id, name, digest, makers, policy_version, terms, headline, asked_by, asker_name, channel,
             app_name, request_id, asked_at, expires_at, decided_by, decider_name, exception,
             approval.status = 'pending_approval', coalesce(lapse.status, approval.status),
             coalesce(lapse.at, decided_at), coalesce(lapse.reason, approval.reason)
        from %1$s approval left join lateral (
          select * from (
            select 'void' as status, adopted_at as at, 'The policy changed after it was asked for.' as reason
              from entitlement.policies where version = policy_version + 1
            union all
            select 'expired', expires_at, null where expires_at <= moment
            union all
            select 'void', null, 'The person who asked is no longer a member.'
             where not exists (select from auth.current_members where person_id = asked_by)
          ) causes where approval.status = 'pending_approval' order by at limit 1
        ) lapse on true
    $body$
  $function$, approvals);

  -- What the policy gate was asked, so that a new policy can be tried on the past.
  execute format($table$
    create table %s (
      tenant_id uuid not null,
      position bigint generated always as identity,
      at timestamptz not null,
      policy_version bigint not null,
      place json not null,
      acts json not null,
      primary key (tenant_id, position)
    )$table$, decisions);
  call tenancy.isolate(decisions, 'select, insert');

  execute format('grant usage on schema entitlement to %I', 'counterfoil_' || service);
  execute format('grant select on entitlement.policies to %I', 'counterfoil_' || service);
  execute format('grant select (tenant_id, version, settings, adopted_at) on entitlement.policy_versions to %I',
                 'counterfoil_' || service);
end $$;
revoke all on procedure tenancy.add_approvals from public;
