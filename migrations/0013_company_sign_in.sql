-- A tenant's connection to its identity provider, and at most one change that waits for a second
-- admin. A waiting row never changes, so a decision is on exactly what was shown.
create table auth.providers (
  tenant_id uuid not null,
  id uuid not null,
  approved boolean not null,
  issuer text not null,
  client_id text not null,
  -- Sealed. Null in a change that keeps the secret.
  client_secret bytea check (client_secret is not null or not approved),
  -- Null if groups come from SCIM.
  groups_claim text,
  hosted_domain text,
  default_role text,
  set_by uuid not null,
  set_at timestamptz not null,
  primary key (tenant_id, id),
  unique (tenant_id, approved),
  unique (tenant_id, id, issuer),
  foreign key (tenant_id, set_by) references auth.members
);
call tenancy.isolate('auth.providers');

create table auth.group_mappings (
  tenant_id uuid not null,
  id uuid not null,
  group_name text not null,
  role text not null,
  approved boolean not null,
  set_by uuid not null,
  primary key (tenant_id, id),
  unique (tenant_id, group_name, role),
  foreign key (tenant_id, set_by) references auth.members
);
call tenancy.isolate('auth.group_mappings');

-- Who a member is to the provider. An email address is no part of it.
create table auth.identities (
  tenant_id uuid not null,
  provider_id uuid not null,
  issuer text not null,
  subject text not null,
  person_id uuid not null,
  -- As of their last sign-in, less any that SCIM has taken since. Null if SCIM gives them.
  groups text[],
  -- The role that they were last due, and whether a group gave it or the default did.
  mapped_role text,
  by_group boolean not null default false,
  -- What lets a removed member in again: `groups` or `scim`. Null if an admin removed them.
  returns_with text,
  primary key (subject, tenant_id, provider_id, issuer),
  unique (tenant_id, person_id),
  foreign key (tenant_id, provider_id, issuer) references auth.providers (tenant_id, id, issuer)
    on delete cascade,
  foreign key (tenant_id, person_id) references auth.members
);
call tenancy.isolate('auth.identities');

-- A browser that has been sent to the provider. The row is deleted when it comes back.
create table auth.company_attempts (
  tenant_id uuid not null,
  -- Of the state and the browser together.
  hash bytea not null,
  provider_id uuid not null,
  -- The nonce, the PKCE verifier and where to go next.
  sealed bytea not null,
  expires_at timestamptz not null,
  primary key (tenant_id, hash),
  foreign key (tenant_id, provider_id) references auth.providers on delete cascade
);
create index on auth.company_attempts (tenant_id, expires_at);
call tenancy.isolate('auth.company_attempts', 'select, insert, delete');
