-- Every policy that a tenant has adopted. The highest version is in force; with none, the defaults.
create table entitlement.policy_versions (
  tenant_id uuid not null,
  version bigint not null check (version > 0),
  yaml text not null,
  -- With its defaults filled in, so that a later release's defaults cannot change its meaning.
  settings jsonb not null,
  adopted_at timestamptz not null,
  proposed_by text not null,
  approved_by text not null,
  approval_id uuid not null,
  primary key (tenant_id, version)
);
call tenancy.isolate('entitlement.policy_versions', 'select, insert');

-- Published, for services that must apply the policy inside a transaction.
create view entitlement.policies with (security_invoker) as
  select tenant_id, version, settings, adopted_at from entitlement.policy_versions;

call tenancy.add_approvals('entitlement');
