create table recon.entities (
  tenant_id uuid not null,
  id uuid not null,
  name text not null,
  -- The default entity takes the accounts that imports create. The first import makes it.
  is_default boolean not null default false,
  primary key (tenant_id, id),
  unique (tenant_id, name)
);
create unique index on recon.entities (tenant_id) where is_default;
call tenancy.isolate('recon.entities');

-- One bank account in one currency. A number that holds several currencies has a row for each.
create table recon.accounts (
  tenant_id uuid not null,
  id uuid not null,
  entity_id uuid not null,
  -- Given by a person, or made from the masked number, so it is safe to show to a model.
  name text not null,
  -- The IBAN or account number: capitals and digits only. Mask it for a model.
  number text,
  currency text not null,
  -- The import that created it, whose undoing removes it again if it is then empty.
  created_by_import uuid,
  primary key (tenant_id, id),
  unique (tenant_id, number, currency),
  unique (tenant_id, name, currency),
  foreign key (tenant_id, entity_id) references recon.entities
);
call tenancy.isolate('recon.accounts');

-- What one file said about one account over one period. Amounts are in the account's currency.
create table recon.statements (
  tenant_id uuid not null,
  id uuid not null,
  account_id uuid not null,
  side text not null check (side in ('bank', 'ledger')),
  import_id uuid not null,
  -- Null only for a statement with no line and no date.
  first_date date,
  last_date date,
  opening_minor bigint,
  closing_minor bigint,
  -- The count and the total cover all its lines, even those repeated from an earlier file.
  line_count bigint not null,
  total_minor bigint not null,
  repeated_count bigint not null default 0,
  primary key (tenant_id, id),
  foreign key (tenant_id, account_id) references recon.accounts
);
create index on recon.statements (tenant_id, account_id, side, last_date);
create index on recon.statements (tenant_id, import_id);
call tenancy.isolate('recon.statements', 'select, insert, delete');

-- Bank and ledger lines. They never change: only undoing their import removes them, and a foreign
-- key that points at one stops that. They have no foreign keys of their own, since a check for
-- each row would double the time of a large import. Imports alone write them, one at a time.
create table recon.lines (
  tenant_id uuid not null,
  -- The import's id with a counter in its last bits, so one import's lines are one range of the key.
  id uuid not null,
  account_id uuid not null,
  statement_id uuid not null,
  import_id uuid not null,
  -- The row of the sheet or the line of the file, counted from 1.
  source_row bigint not null,
  -- A hash of what the file said, by which an overlapping file is known to repeat this line.
  fingerprint bigint not null,
  -- Money in is positive on both sides.
  amount_minor bigint not null,
  date date not null,
  value_date date,
  side text not null check (side in ('bank', 'ledger')),
  currency text not null,
  -- The rest is outside text, empty where the file has none. This is the file's own id for the line.
  external_id text not null,
  counterparty text not null,
  reference text not null,
  description text not null,
  ledger_account text not null,
  primary key (tenant_id, id)
);
create index on recon.lines (tenant_id, account_id, side, date);
call tenancy.isolate('recon.lines', 'select, insert, delete');
