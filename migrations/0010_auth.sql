create table auth.tenants (
  tenant_id uuid primary key,
  -- Names the tenant in NATS subjects, so it never changes and is never reused.
  slug text not null unique check (slug ~ '^[a-z0-9][a-z0-9-]{0,38}[a-z0-9]$'),
  name text not null,
  require_second_factor boolean not null default false,
  created_at timestamptz not null
);
call tenancy.isolate('auth.tenants', 'select, insert, update');
call tenancy.open_to_crossing('auth.tenants', 'select');

create function auth.tenant_of_slug(wanted text) returns uuid language sql stable as $$
  select tenant_id from auth.tenants where slug = wanted
$$;
call tenancy.make_crossing('auth.tenant_of_slug(text)');

create table auth.members (
  tenant_id uuid not null references auth.tenants,
  person_id uuid not null,
  email text not null check (email = lower(email)),
  name text not null,
  role text not null,
  joined_at timestamptz not null,
  removed_at timestamptz,
  -- Approval rights that were granted or recovered release no payment before this time.
  payments_held_until timestamptz,
  -- When they last stopped being an admin. For a while they still count as the second admin.
  admin_until timestamptz,
  -- Members in whose name a proxy of theirs could prepare work. They count as a maker of that work.
  acted_for uuid[] not null default '{}',
  primary key (tenant_id, person_id)
);
create unique index on auth.members (email, tenant_id) where removed_at is null;
call tenancy.isolate('auth.members', 'select, insert, update');
call tenancy.open_to_crossing('auth.members', 'select');

-- One grant of access: a connected app, a console session or an admin API token.
create table auth.connections (
  tenant_id uuid not null,
  id uuid not null,
  person_id uuid not null,
  service_account_id uuid,
  channel text not null check (channel in ('agent', 'console', 'api')),
  client_id text not null,
  app_name text not null,
  purpose text not null,
  scopes text not null,
  created_at timestamptz not null,
  revoked_at timestamptz,
  primary key (tenant_id, id),
  foreign key (tenant_id, person_id) references auth.members
);
create index on auth.connections (tenant_id, person_id);
call tenancy.isolate('auth.connections');
call tenancy.open_to_crossing('auth.connections', 'select');

-- Bearer tokens and session cookies, as SHA-256 hashes.
create table auth.tokens (
  tenant_id uuid not null,
  hash bytea not null,
  connection_id uuid not null,
  -- Set when this token holds only some of its connection's scopes.
  scopes text,
  expires_at timestamptz not null,
  primary key (hash, tenant_id),
  foreign key (tenant_id, connection_id) references auth.connections on delete cascade
);
create index on auth.tokens (tenant_id, connection_id);
call tenancy.isolate('auth.tokens');
call tenancy.open_to_crossing('auth.tokens', 'select');

-- The first step of every call: whose tokens these are right now, and the versions under which
-- the edge may use what it has cached. The settings pin the plan to index look-ups.
create function auth.authenticate(hashes bytea[], wanted_channel text, at timestamptz)
returns table (
  hash bytea, live boolean, tenant_id uuid, person_id uuid, email text, role text,
  connection_id uuid, service_account_id uuid, client_id text, app_name text, purpose text,
  scopes text, entitlement_version bigint, quota_version bigint, market_version bigint
) language plpgsql stable
set plan_cache_mode = force_generic_plan
set enable_seqscan = off set enable_hashjoin = off set enable_mergejoin = off as $$
begin
  return query
  select token.hash,
         token.expires_at > at and connection.revoked_at is null and member.removed_at is null,
         token.tenant_id, member.person_id, member.email, member.role,
         connection.id, connection.service_account_id, connection.client_id, connection.app_name,
         connection.purpose, coalesce(token.scopes, connection.scopes),
         coalesce((select version from entitlement.versions v where v.tenant_id = token.tenant_id), 0),
         coalesce((select version from quota.versions v where v.tenant_id = token.tenant_id), 0),
         coalesce((select version from market_data.versions v where v.tenant_id = token.tenant_id), 0)
    from auth.tokens token
    join auth.connections connection
      on (connection.tenant_id, connection.id) = (token.tenant_id, token.connection_id)
    join auth.members member
      on (member.tenant_id, member.person_id) = (connection.tenant_id, connection.person_id)
   where token.hash = any (hashes) and connection.channel = wanted_channel;
end $$;
call tenancy.make_crossing('auth.authenticate(bytea[], text, timestamptz)');

-- Published: today's members, for services that must recheck a person inside a transaction.
create view auth.current_members with (security_invoker) as
  select tenant_id, person_id, email, name, role, payments_held_until, acted_for
    from auth.members where removed_at is null;
grant select on auth.current_members to counterfoil_auth;

-- Published: whether the tenant has an admin besides this person. One who was removed or demoted
-- counts for 24 hours more, so that getting rid of them is no quick way round their approval.
create function auth.other_admins(person uuid, out present boolean, out departed_count_until timestamptz)
language sql stable as $$
  select coalesce(bool_or(role = 'admin' and removed_at is null), false),
         max(admin_until) + interval '24 hours'
    from auth.members where person_id <> person
$$;

create function auth.has_second_admin(person uuid, at timestamptz) returns boolean
language sql stable as $$
  select present or coalesce(departed_count_until > at, false) from auth.other_admins(person)
$$;

create procedure auth.publish_members_to(service text) language plpgsql as $$
declare
  reader text := 'counterfoil_' || service;
begin
  execute format('grant usage on schema auth to %I', reader);
  execute format('grant select on auth.current_members to %I', reader);
  execute format('grant select (tenant_id, person_id, email, name, role, removed_at, payments_held_until, admin_until, acted_for)
                     on auth.members to %I', reader);
end $$;
revoke all on procedure auth.publish_members_to from public;
call auth.publish_members_to('entitlement');
call auth.publish_members_to('quota');
call auth.publish_members_to('recon');
