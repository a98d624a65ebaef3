-- Every credential belongs to one membership. There is no account that spans tenants, so nothing
-- that an admin does with an invitation or a reset can reach another tenant.
create table auth.credentials (
  tenant_id uuid not null,
  person_id uuid not null,
  -- Argon2id, as a PHC string. Null for a person who signs in through their company.
  password_hash text,
  password_set_at timestamptz,
  -- The sealed secret of their authenticator app, and the time step of the last code used.
  code_secret bytea,
  code_step bigint not null default 0,
  ask_second_factor boolean not null default false,
  primary key (tenant_id, person_id),
  foreign key (tenant_id, person_id) references auth.members
);
call tenancy.isolate('auth.credentials');
call tenancy.open_to_crossing('auth.credentials', 'select');

create function auth.passwords_of(address text)
returns table (tenant_id uuid, person_id uuid, password_hash text) language sql stable as $$
  select tenant_id, person_id, password_hash
    from auth.members join auth.credentials using (tenant_id, person_id)
   where email = address and removed_at is null and password_hash is not null
   order by joined_at
$$;
call tenancy.make_crossing('auth.passwords_of(text)');

create table auth.passkeys (
  tenant_id uuid not null,
  id uuid not null,
  person_id uuid not null,
  name text not null,
  -- The public key and its counter.
  passkey jsonb not null,
  created_at timestamptz not null,
  used_at timestamptz,
  primary key (tenant_id, id),
  foreign key (tenant_id, person_id) references auth.members
);
create index on auth.passkeys (tenant_id, person_id);
call tenancy.isolate('auth.passkeys');

-- What a person was last asked to prove with a passkey or a new authenticator app. Sealed.
create table auth.challenges (
  tenant_id uuid not null,
  person_id uuid not null,
  purpose text not null,
  state bytea not null,
  expires_at timestamptz not null,
  primary key (tenant_id, person_id, purpose),
  foreign key (tenant_id, person_id) references auth.members
);
call tenancy.isolate('auth.challenges');

-- Guesses at passwords and codes, counted under keyed hashes in the platform's own tenant.
create table auth.guesses (
  tenant_id uuid not null,
  subject bytea not null,
  made int not null,
  resets_at timestamptz not null,
  primary key (tenant_id, subject)
);
call tenancy.isolate('auth.guesses');

-- What a console connection has besides, when it began with a sign-in.
create table auth.sessions (
  tenant_id uuid not null,
  connection_id uuid not null,
  -- Sealed, since it names the person's memberships of other tenants.
  proof bytea not null,
  ends_at timestamptz not null,
  second_factor_at timestamptz,
  primary key (tenant_id, connection_id),
  foreign key (tenant_id, connection_id) references auth.connections on delete cascade
);
call tenancy.isolate('auth.sessions');
call tenancy.open_to_crossing('auth.sessions', 'select');
call tenancy.open_to_crossing('auth.tokens', 'update');

-- Postpones the idle time-out of live sessions, writing at most once a minute for each.
create function auth.extend_sessions(hashes bytea[], at timestamptz, until timestamptz)
returns void language sql as $$
  update auth.tokens token set expires_at = least(until, session.ends_at)
    from auth.sessions session
   where token.hash = any (hashes)
     and (session.tenant_id, session.connection_id) = (token.tenant_id, token.connection_id)
     and token.expires_at > at
     and token.expires_at < least(until - interval '1 minute', session.ends_at)
$$;
call tenancy.make_crossing('auth.extend_sessions(bytea[], timestamptz, timestamptz)');

-- Invitations and password resets. A row is deleted when it is used, cancelled or declined.
create table auth.links (
  tenant_id uuid not null references auth.tenants,
  id uuid not null,
  hash bytea not null,
  email text not null,
  -- An invitation has a role, and a reset has a person.
  role text,
  person_id uuid,
  -- Null for the operator.
  issued_by uuid,
  created_at timestamptz not null,
  expires_at timestamptz not null,
  primary key (tenant_id, id),
  unique (tenant_id, email),
  check ((role is null) <> (person_id is null)),
  foreign key (tenant_id, person_id) references auth.members,
  foreign key (tenant_id, issued_by) references auth.members
);
create index on auth.links (hash);
call tenancy.isolate('auth.links');
call tenancy.open_to_crossing('auth.links', 'select');

create function auth.tenant_of_link(wanted bytea) returns uuid language sql stable as $$
  select tenant_id from auth.links where hash = wanted
$$;
call tenancy.make_crossing('auth.tenant_of_link(bytea)');

-- Approval rights that wait for a second admin: a member's new role, or a link that does not work
-- until then. A row never changes, so a decision is on exactly what was shown.
create table auth.pending_grants (
  tenant_id uuid not null,
  id uuid not null,
  kind text not null,
  email text not null,
  role text not null,
  person_id uuid,
  link_id uuid,
  asked_by uuid not null,
  asked_at timestamptz not null,
  expires_at timestamptz not null,
  primary key (tenant_id, id),
  check ((person_id is null) <> (link_id is null)),
  unique (tenant_id, person_id),
  unique (tenant_id, link_id),
  foreign key (tenant_id, person_id) references auth.members,
  foreign key (tenant_id, link_id) references auth.links on delete cascade,
  foreign key (tenant_id, asked_by) references auth.members
);
call tenancy.isolate('auth.pending_grants', 'select, insert, delete');
