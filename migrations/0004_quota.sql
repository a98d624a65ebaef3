call tenancy.add_versions('quota');

-- In both tables, the holder is a person's id, or the tenant's own for the whole organisation.
create table quota.budgets (
  tenant_id uuid not null,
  holder_id uuid not null,
  meter text not null check (meter in ('calls', 'units')),
  period text not null check (period in ('day', 'month')),
  allowance bigint not null check (allowance >= 0),
  primary key (tenant_id, holder_id, meter, period)
);
call tenancy.isolate('quota.budgets');

-- Charged when leased, so a crash can waste a lease but never spend it twice.
create table quota.usage (
  tenant_id uuid not null,
  holder_id uuid not null,
  meter text not null,
  day date not null,
  used bigint not null check (used >= 0),
  primary key (tenant_id, holder_id, meter, day)
) with (fillfactor = 50);
call tenancy.isolate('quota.usage');

-- Every budget, with what has been charged to it in the period that holds the given day.
create function quota.standing(today date)
returns table (holder_id uuid, meter text, period text, allowance bigint, used bigint, resets_on date)
language sql stable as $$
  select b.holder_id, b.meter, b.period, b.allowance,
         (select coalesce(sum(u.used), 0)::bigint from quota.usage u
           where (u.holder_id, u.meter) = (b.holder_id, b.meter) and u.day >= p.first_day),
         (p.first_day + ('1 ' || b.period)::interval)::date
    from quota.budgets b, lateral (select date_trunc(b.period, today::timestamp)::date) p (first_day)
$$;

-- Charges a lease to the person and the tenant; a negative amount refunds one. A batch calls it for
-- many tenants in one statement, in tenant order, so that the locks cannot deadlock.
-- Returns what was granted, which is 0 if too little is left, and the tightest budget.
create function quota.charge(
  tenant uuid, person uuid, wanted_meter text, today date, needed bigint, wanted bigint,
  out granted bigint, out holder_id uuid, out period text, out allowance bigint, out used bigint,
  out resets_on date
) language plpgsql set plan_cache_mode = force_generic_plan as $$
#variable_conflict use_column
begin
  perform set_config('counterfoil.tenant', tenant::text, true),
          pg_advisory_xact_lock(hashtextextended('quota/' || tenant, 0));
  if needed < 0 then
    update quota.usage u set used = greatest(u.used + needed, 0)
     where u.holder_id in (tenant, person) and u.meter = wanted_meter and u.day = today;
    granted := needed;
    return;
  end if;

  select s.holder_id, s.period, s.allowance, s.used, s.resets_on
    into holder_id, period, allowance, used, resets_on
    from quota.standing(today) s
   where s.holder_id in (tenant, person) and s.meter = wanted_meter
   order by s.allowance - s.used limit 1;
  -- Leases shrink as a budget runs out, so that little of it is ever stranded in one.
  granted := case when not found then wanted
                  when allowance - used < needed then 0
                  else greatest(needed, least(wanted, (allowance - used) / 16)) end;
  if granted > 0 then
    insert into quota.usage as u (holder_id, meter, day, used)
    values (tenant, wanted_meter, today, granted), (person, wanted_meter, today, granted)
    on conflict (tenant_id, holder_id, meter, day) do update set used = u.used + excluded.used;
  end if;
end $$;
