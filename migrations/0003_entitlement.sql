call tenancy.add_versions('entitlement');

-- Who may see which venue's prices. With neither a person nor a role, it covers everyone;
-- with no venue, every venue. Nobody sees anything without one.
create table entitlement.licences (
  tenant_id uuid not null,
  id uuid not null,
  person_id uuid,
  role text,
  venue text,
  ends_on date,
  primary key (tenant_id, id),
  unique nulls not distinct (tenant_id, person_id, role, venue),
  check (person_id is null or role is null)
);
call tenancy.isolate('entitlement.licences');

-- Outside text that an agent has read, against its service account or else its person.
create table entitlement.exposures (
  tenant_id uuid not null,
  person_id uuid not null,
  service_account_id uuid,
  source text not null,
  first_at timestamptz not null,
  last_at timestamptz not null,
  unique nulls not distinct (tenant_id, person_id, service_account_id, source)
);
call tenancy.isolate('entitlement.exposures');
