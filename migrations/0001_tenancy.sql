-- The rules that keep tenants apart, as procedures that every later migration calls.

create schema tenancy;
grant usage on schema tenancy to public;

-- A finished local setting reads as '', which must mean no tenant rather than an error.
create function tenancy.current() returns uuid language sql stable parallel safe
  return nullif(current_setting('counterfoil.tenant', true), '')::uuid;

-- Roles belong to the cluster, so another database, or an operator, may have made this one.
create procedure tenancy.add_role(name text) language plpgsql as $$
begin
  if not exists (select from pg_roles where rolname = name) then
    execute format('create role %I', name);
  end if;
end $$;

-- Owns the few functions that work across tenants. Nobody can sign in as it.
call tenancy.add_role('counterfoil_crossing');
grant counterfoil_crossing to current_user;

-- A service gets a schema, and a role that owns nothing in it.
create procedure tenancy.add_service(name text) language plpgsql as $$
declare
  service_role text := 'counterfoil_' || name;
begin
  call tenancy.add_role(service_role);
  execute format('create schema %I', name);
  execute format('grant usage on schema %I to %I', name, service_role);
  execute format('grant usage, create on schema %I to counterfoil_crossing', name);
  execute format('alter role %I set search_path = %I', service_role, name);
  execute format('alter role %I set random_page_cost = 1.1', service_role);
  execute format('alter role %I set jit = off', service_role);
end $$;

-- Forces row-level security on a table, fills in its tenant_id, and opens it to its own service.
create procedure tenancy.isolate(target regclass, privileges text default 'select, insert, update, delete')
language plpgsql as $$
begin
  execute format('alter table %s enable row level security, force row level security,
                    alter tenant_id set default tenancy.current()', target);
  execute format('create policy tenant on %s using (tenant_id = (select tenancy.current()))', target);
  execute format('grant %s on %s to %I', privileges, target,
                 (select 'counterfoil_' || relnamespace::regnamespace from pg_class where oid = target));
end $$;

-- Lets crossing functions reach every tenant's rows of a table.
create procedure tenancy.open_to_crossing(target regclass, privileges text) language plpgsql as $$
begin
  execute format('drop policy if exists crossing on %s', target);
  execute format('create policy crossing on %s to counterfoil_crossing using (true)', target);
  execute format('grant %s on %s to counterfoil_crossing', privileges, target);
end $$;

-- Makes a function work across tenants, for its own service alone. docs/architecture.md lists them.
create procedure tenancy.make_crossing(target regprocedure) language plpgsql as $$
begin
  execute format('alter function %s security definer set search_path = pg_catalog, pg_temp', target);
  execute format('alter function %s owner to counterfoil_crossing', target);
  execute format('revoke all on function %s from public', target);
  execute format('grant execute on function %s to %I', target,
                 (select 'counterfoil_' || pronamespace::regnamespace from pg_proc where oid = target));
end $$;

-- A number for each tenant that a service raises with every change to what the edge may cache.
create procedure tenancy.add_versions(service text) language plpgsql as $$
declare
  target text := format('%I.versions', service);
begin
  execute format('create table %s (tenant_id uuid primary key, version bigint not null)', target);
  call tenancy.isolate(target, 'select, insert, update');
  call tenancy.open_to_crossing(target, 'select');
end $$;

revoke all on all procedures in schema tenancy from public;

call tenancy.add_service('audit');
call tenancy.add_service('auth');
call tenancy.add_service('entitlement');
call tenancy.add_service('market_data');
call tenancy.add_service('quota');
call tenancy.add_service('recon');
