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
