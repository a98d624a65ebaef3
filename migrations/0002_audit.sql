-- How many records each tenant's log holds. Its row lock gives out gapless indexes.
create table audit.heads (
  tenant_id uuid primary key,
  size bigint not null
) with (fillfactor = 30);
call tenancy.isolate('audit.heads', 'select');
call tenancy.open_to_crossing('audit.heads', 'select, insert, update');

-- A leaf holds ids and a salted commitment to its detail record, and nothing about any person.
-- Both are text, not jsonb, because hashes cover their exact bytes.
create table audit.leaves (
  tenant_id uuid not null,
  index bigint not null,
  leaf text not null,
  primary key (tenant_id, index)
);
call tenancy.isolate('audit.leaves', 'select');
call tenancy.open_to_crossing('audit.leaves', 'insert');

-- The columns before the salt repeat parts of the record, for searching.
create table audit.details (
  tenant_id uuid not null,
  index bigint not null,
  at timestamptz not null,
  call_id uuid not null,
  person_id uuid,
  kind text not null,
  action text not null,
  outcome text not null,
  salt bytea not null,
  record text not null,
  primary key (tenant_id, index)
);
create index on audit.details (tenant_id, call_id);
call tenancy.isolate('audit.details', 'select');
call tenancy.open_to_crossing('audit.details', 'select, insert');

-- A change and its record commit together here. Only the audit service reads it, by deleting.
create table audit.outbox (
  tenant_id uuid not null,
  position bigint generated always as identity,
  record text not null,
  primary key (position, tenant_id)
);
call tenancy.isolate('audit.outbox', 'insert');
call tenancy.open_to_crossing('audit.outbox', 'select, update, delete');

create procedure audit.accept_records_from(service text) language plpgsql as $$
begin
  execute format('grant usage on schema audit to %I', 'counterfoil_' || service);
  execute format('grant insert on audit.outbox to %I', 'counterfoil_' || service);
end $$;
revoke all on procedure audit.accept_records_from from public;
call audit.accept_records_from('auth');
call audit.accept_records_from('entitlement');
call audit.accept_records_from('market_data');
call audit.accept_records_from('quota');
call audit.accept_records_from('recon');

-- Grants already stop every service. These stop the owner and a superuser too.
create function audit.refuse_rewrite() returns trigger language plpgsql as $$
begin
  raise exception 'the audit log is append-only: % on % is refused', tg_op, tg_table_name;
end $$;
create trigger append_only before update or delete or truncate on audit.leaves
  for each statement execute function audit.refuse_rewrite();
create trigger append_only before update or delete or truncate on audit.details
  for each statement execute function audit.refuse_rewrite();
alter table audit.leaves enable always trigger append_only;
alter table audit.details enable always trigger append_only;

-- Appends a batch from many tenants in one statement. Heads are locked in tenant order, so that
-- replicas cannot deadlock.
create function audit.append(
  tenant_ids uuid[], ats timestamptz[], call_ids uuid[], person_ids uuid[], kinds text[],
  actions text[], outcomes text[], salts bytea[], records text[], leaves text[]
) returns void language plpgsql set plan_cache_mode = force_generic_plan as $$
begin
  with head as (
    insert into audit.heads as head (tenant_id, size)
    select id, count(*) from unnest(tenant_ids) id group by id order by id
    on conflict (tenant_id) do update set size = head.size + excluded.size
    returning head.tenant_id, head.size
  ), slot as materialized (
    select head.size - row_number() over (partition by item.tenant_id order by item.n desc) as index,
           item.tenant_id, item.n::int
      from unnest(tenant_ids) with ordinality item (tenant_id, n) join head using (tenant_id)
  ), leaf as (
    insert into audit.leaves (tenant_id, index, leaf) select tenant_id, index, leaves[n] from slot
  )
  insert into audit.details (tenant_id, index, at, call_id, person_id, kind, action, outcome, salt, record)
  select tenant_id, index, ats[n], call_ids[n], person_ids[n], kinds[n], actions[n], outcomes[n],
         salts[n], records[n]
    from slot;
end $$;
call tenancy.make_crossing(
  'audit.append(uuid[], timestamptz[], uuid[], uuid[], text[], text[], text[], bytea[], text[], text[])');

-- The caller appends these in the same transaction. A second drainer waits rather than skips, so
-- that when it returns, every earlier change is in the log.
create function audit.take_outbox(most int) returns setof text language sql as $$
  with taken as (
    delete from audit.outbox
     where position in (select position from audit.outbox order by position limit most for update)
    returning position, record)
  select record from taken order by position
$$;
call tenancy.make_crossing('audit.take_outbox(int)');

-- What the relay has yet to publish: for each tenant, the records from `first` up to `until`.
create function audit.records_to_relay(tenant_ids uuid[], firsts bigint[], untils bigint[])
returns table (tenant_id uuid, index bigint, record text) language sql stable as $$
  select wanted.id, found.index, found.record
    from unnest(tenant_ids, firsts, untils) wanted (id, first, until),
         lateral (select index, record from audit.details
                   where tenant_id = wanted.id and index >= wanted.first and index < wanted.until
                   order by index) found
$$;
call tenancy.make_crossing('audit.records_to_relay(uuid[], bigint[], bigint[])');

-- Every log's size, and the tenant's name in NATS subjects.
create function audit.logs() returns table (tenant_id uuid, slug text, size bigint)
language plpgsql stable as $$
begin
  return query select head.tenant_id, coalesce(tenant.slug, '_platform'), head.size
    from audit.heads head left join auth.tenants tenant using (tenant_id);
end $$;
call tenancy.make_crossing('audit.logs()');
