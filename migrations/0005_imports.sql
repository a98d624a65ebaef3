-- Gives a service the tables of the import flow, in its own schema.
create procedure tenancy.add_imports(service text) language plpgsql as $$
begin
  execute format($tables$
    create table %1$I.imports (
      tenant_id uuid not null,
      id uuid not null,
      kind text not null,
      status text not null check (status in ('stored', 'previewed', 'failed', 'committed', 'undone')),
      file_name text not null,
      bytes bigint not null,
      sha256 text not null,
      uploaded_by text not null,
      uploaded_at timestamptz not null,
      committed_at timestamptz,
      undone_at timestamptz,
      settings jsonb not null,
      -- Once a saved mapping has been applied, or a person has corrected one, the settings are whole.
      settled boolean not null default false,
      layout jsonb,
      outcome jsonb,
      problem text,
      -- Work under way renews this, so work that died with its service stops showing by itself.
      busy_until timestamptz,
      progress jsonb,
      primary key (tenant_id, id)
    );

    create table %1$I.import_chunks (
      tenant_id uuid not null,
      import_id uuid not null,
      position int not null,
      data bytea not null,
      primary key (tenant_id, import_id, position),
      foreign key (tenant_id, import_id) references %1$I.imports on delete cascade
    );
    -- Compressing a large file would take longer than reading it.
    alter table %1$I.import_chunks alter data set storage external;

    -- The later import repeated or corrected records of the earlier one, so it must be undone first.
    create table %1$I.import_overlaps (
      tenant_id uuid not null,
      earlier_import uuid not null,
      later_import uuid not null,
      primary key (tenant_id, earlier_import, later_import)
    );

    create table %1$I.import_mappings (
      tenant_id uuid not null,
      id uuid not null,
      kind text not null,
      fingerprint text not null,
      file_name text not null,
      options jsonb not null,
      primary key (tenant_id, id),
      unique (tenant_id, kind, fingerprint)
    );
  $tables$, service);
  call tenancy.isolate(format('%I.imports', service));
  call tenancy.isolate(format('%I.import_chunks', service), 'select, insert');
  call tenancy.isolate(format('%I.import_overlaps', service), 'select, insert');
  call tenancy.isolate(format('%I.import_mappings', service));
end $$;
revoke all on procedure tenancy.add_imports from public;

call tenancy.add_imports('market_data');
call tenancy.add_imports('recon');
