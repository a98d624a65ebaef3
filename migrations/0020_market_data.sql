call tenancy.add_versions('market_data');

create table market_data.instruments (
  tenant_id uuid not null,
  symbol text not null,
  venue text not null,
  currency text not null,
  primary key (tenant_id, symbol)
);
call tenancy.isolate('market_data.instruments');

-- One trading day of one instrument, unadjusted.
create table market_data.bars (
  tenant_id uuid not null,
  symbol text not null,
  date date not null,
  open numeric,
  high numeric,
  low numeric,
  close numeric not null,
  bid numeric,
  ask numeric,
  volume numeric,
  import_id uuid not null,
  primary key (tenant_id, symbol, date)
);
call tenancy.isolate('market_data.bars');

-- Units of the currency for one euro, as the ECB quotes them.
create table market_data.fx_rates (
  tenant_id uuid not null,
  date date not null,
  currency text not null,
  rate numeric not null check (rate > 0),
  import_id uuid not null,
  primary key (tenant_id, date, currency)
);
call tenancy.isolate('market_data.fx_rates');

-- What each import corrected, which undoing it puts back.
create table market_data.replaced_bars (
  like market_data.bars,
  replaced_by uuid not null,
  primary key (tenant_id, replaced_by, symbol, date)
);
call tenancy.isolate('market_data.replaced_bars', 'select, insert, delete');

create table market_data.replaced_fx_rates (
  like market_data.fx_rates,
  replaced_by uuid not null,
  primary key (tenant_id, replaced_by, date, currency)
);
call tenancy.isolate('market_data.replaced_fx_rates', 'select, insert, delete');
