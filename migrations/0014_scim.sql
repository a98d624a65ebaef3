create table auth.scim_tokens (
  tenant_id uuid not null,
  id uuid not null,
  hash bytea not null,
  name text not null,
  created_by uuid not null,
  created_at timestamptz not null,
  used_at timestamptz,
  primary key (tenant_id, id),
  foreign key (tenant_id, created_by) references auth.members
);
create index on auth.scim_tokens (hash);
call tenancy.isolate('auth.scim_tokens');
call tenancy.open_to_crossing('auth.scim_tokens', 'select');

create function auth.tenant_of_scim_token(wanted bytea) returns uuid language sql stable as $$
  select tenant_id from auth.scim_tokens where hash = wanted
$$;
call tenancy.make_crossing('auth.tenant_of_scim_token(bytea)');

-- The company's directory, as its provider pushes it. A record is not a way to sign in.
-- Only the primary key starts with the tenant, so that a planner whose statistics predate a first
-- sync cannot take another index for it.
create table auth.scim_users (
  tenant_id uuid not null,
  id uuid not null,
  -- userName in lower case.
  name_key text not null,
  -- Equal to an identity's subject, it gives that identity the record's groups.
  external_id text,
  email text,
  active boolean not null,
  -- The member who loses what this record loses. An address is enough for that.
  person_id uuid,
  attributes jsonb not null,
  created_at timestamptz not null,
  changed_at timestamptz not null,
  primary key (tenant_id, id),
  unique (name_key, tenant_id),
  unique (external_id, tenant_id),
  foreign key (tenant_id, person_id) references auth.members
);
create index on auth.scim_users (email, tenant_id);
create index on auth.scim_users (person_id, tenant_id);
call tenancy.isolate('auth.scim_users');

create table auth.scim_groups (
  tenant_id uuid not null references auth.tenants,
  id uuid not null,
  display_name text not null,
  -- displayName in lower case.
  name_key text not null,
  external_id text,
  created_at timestamptz not null,
  changed_at timestamptz not null,
  primary key (tenant_id, id),
  unique (name_key, tenant_id),
  unique (external_id, tenant_id)
);
call tenancy.isolate('auth.scim_groups');

create table auth.scim_memberships (
  tenant_id uuid not null,
  group_id uuid not null,
  user_id uuid not null,
  -- The admin whose token did it, and who so cannot approve the rights that it brings.
  added_by uuid not null,
  primary key (tenant_id, group_id, user_id),
  foreign key (tenant_id, group_id) references auth.scim_groups on delete cascade,
  foreign key (tenant_id, user_id) references auth.scim_users on delete cascade
);
create index on auth.scim_memberships (user_id, tenant_id);
call tenancy.isolate('auth.scim_memberships');
