-- Clients that registered themselves. They do so before anyone signs in, so they have no tenant.
create table auth.registrations (
  client_id text primary key,
  metadata jsonb not null,
  secret_hash bytea,
  used_at timestamptz not null
);
create index on auth.registrations (used_at);
grant select, insert, update, delete on auth.registrations to counterfoil_auth;

-- Signed client assertions that have been accepted, so that no replica accepts one again.
create table auth.used_assertions (
  hash bytea primary key,
  expires_at timestamptz not null
);
grant select, insert, delete on auth.used_assertions to counterfoil_auth;

-- Clients that an admin registered. One with a connection is a service account.
create table auth.clients (
  tenant_id uuid not null references auth.tenants,
  client_id text not null,
  metadata jsonb not null,
  secret_hash bytea,
  connection_id uuid,
  -- Set while the service account acts for members, as a reverse proxy.
  proxy_purpose text,
  created_at timestamptz not null,
  primary key (client_id, tenant_id),
  unique (tenant_id, connection_id),
  foreign key (tenant_id, connection_id) references auth.connections on delete cascade
);
call tenancy.isolate('auth.clients');
call tenancy.open_to_crossing('auth.clients', 'select');

-- A person's consent, and the one code that it gave.
create table auth.consents (
  tenant_id uuid not null,
  connection_id uuid not null,
  redirect_uri text not null,
  -- The redirect's host or private scheme, by which an admin knows a self-registered app.
  destination text not null,
  code_hash bytea not null,
  code_challenge text not null,
  code_expires_at timestamptz not null,
  redeemed boolean not null default false,
  primary key (tenant_id, connection_id),
  unique (code_hash, tenant_id),
  foreign key (tenant_id, connection_id) references auth.connections on delete cascade
);
call tenancy.isolate('auth.consents');
call tenancy.open_to_crossing('auth.consents', 'select');

-- A connection's refresh tokens are one family. Rotated ones stay until they expire, to catch reuse.
create table auth.refresh_tokens (
  tenant_id uuid not null,
  hash bytea not null,
  connection_id uuid not null,
  expires_at timestamptz not null,
  rotated_at timestamptz,
  primary key (hash, tenant_id),
  foreign key (tenant_id, connection_id) references auth.connections on delete cascade
);
create index on auth.refresh_tokens (tenant_id, connection_id);
create unique index one_successor on auth.refresh_tokens (tenant_id, connection_id)
  where rotated_at is null;
call tenancy.isolate('auth.refresh_tokens');
call tenancy.open_to_crossing('auth.refresh_tokens', 'select, delete');

-- Which apps may connect. A tenant with no row has the defaults.
create table auth.app_policies (
  tenant_id uuid primary key references auth.tenants,
  cut_off boolean not null,
  only_allowed boolean not null,
  allowed text[] not null,
  blocked text[] not null,
  refresh_reuse_seconds integer not null check (refresh_reuse_seconds between 0 and 300)
);
call tenancy.isolate('auth.app_policies', 'select, insert, update');

create function auth.tenant_of_client(wanted text) returns uuid language sql stable
  return (select tenant_id from auth.clients where client_id = wanted);
call tenancy.make_crossing('auth.tenant_of_client(text)');

-- The connection that a code, a refresh token or an access token belongs to.
create function auth.tenant_of_grant(wanted bytea)
returns table (tenant_id uuid, connection_id uuid) language sql stable
begin atomic
  select tenant_id, connection_id from auth.refresh_tokens where hash = wanted
  union all
  select tenant_id, connection_id from auth.consents where code_hash = wanted
  union all
  select tenant_id, connection_id from auth.tokens where hash = wanted;
end;
call tenancy.make_crossing('auth.tenant_of_grant(bytea)');

call tenancy.open_to_crossing('auth.tokens', 'select, delete');
call tenancy.open_to_crossing('auth.connections', 'select, delete');

-- Removes tokens that expired before a time, then the connections that nothing can reach any more.
create function auth.remove_expired(before timestamptz) returns void language sql
begin atomic
  delete from auth.tokens where expires_at < least(before, now());
  delete from auth.refresh_tokens where expires_at < least(before, now());
  delete from auth.connections connection
   where created_at < least(before, now())
     and (service_account_id is null or revoked_at < before)
     and not exists (select from auth.tokens token
                      where (token.tenant_id, token.connection_id) = (connection.tenant_id, connection.id))
     and not exists (select from auth.refresh_tokens token
                      where (token.tenant_id, token.connection_id) = (connection.tenant_id, connection.id));
end;
call tenancy.make_crossing('auth.remove_expired(timestamptz)');
