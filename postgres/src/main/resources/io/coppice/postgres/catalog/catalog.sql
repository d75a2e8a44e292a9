-- The views of PostgreSQL's catalog, over the tables of CatalogSources. They have the columns that clients read. The text is
-- canonical, and is bound in PostgreSQL's dialect.

pg_catalog.coppice_keys:
    SELECT r.key_oid AS oid, r.oid AS relation, s.oid AS schema_oid, r.schema_name, r.name AS table_name,
        r.name || '_pkey' AS name, r.row_count, r.is_temporary, r.key_names AS column_names, r.key_list AS column_list,
        r.key_numbers::int2[] AS column_numbers,
        format('CREATE UNIQUE INDEX %I ON %I.%I USING coppice (%s)', r.name || '_pkey', r.schema_name, r.name, r.key_list) AS definition
    FROM coppice_relations r JOIN coppice_schemas s ON s.name = r.schema_name WHERE r.key_list <> ''
pg_catalog.pg_database:
    SELECT oid, name::name AS datname, 10::oid AS datdba, 6 AS encoding, 'c'::"char" AS datlocprovider, 'C' AS datcollate,
        'C' AS datctype, NULL::text AS datlocale, NULL::text AS daticulocale, NULL::text AS daticurules, false AS datistemplate,
        true AS datallowconn, -1 AS datconnlimit, 0::oid AS dattablespace, NULL::text[] AS datacl
    FROM coppice_databases
pg_catalog.pg_namespace:
    SELECT oid, name::name AS nspname, 10::oid AS nspowner, NULL::text[] AS nspacl FROM coppice_schemas
pg_catalog.pg_class:
    SELECT oid, name::name AS relname, relnamespace, kind::"char" AS relkind, relhasindex, row_count::real AS reltuples,
        (bytes / 8192)::int AS relpages, 10::oid AS relowner, (CASE WHEN kind = 'v' THEN 0 ELSE 2 END)::oid AS relam,
        0::oid AS reltype, 0::oid AS reloftype, 0::oid AS reltablespace, 0::oid AS reltoastrelid, 0::int2 AS relchecks,
        (CASE WHEN is_temporary THEN 't' ELSE 'p' END)::"char" AS relpersistence, 'd'::"char" AS relreplident,
        false AS relhasrules, false AS relhastriggers, false AS relhassubclass, false AS relrowsecurity,
        false AS relforcerowsecurity, false AS relispartition, false AS relisshared, true AS relispopulated,
        NULL::text AS relpartbound, NULL::text[] AS reloptions, NULL::text[] AS relacl
    FROM (
        SELECT r.oid, r.name, s.oid AS relnamespace, r.kind, r.key_list <> '' AS relhasindex, r.row_count, r.bytes, r.is_temporary
        FROM coppice_relations r JOIN coppice_schemas s ON s.name = r.schema_name
        UNION ALL SELECT oid, name, schema_oid, 'i', false, row_count, 0, is_temporary FROM coppice_keys)
pg_catalog.pg_attribute:
    SELECT relation AS attrelid, name::name AS attname, type AS atttypid, length AS attlen, number AS attnum,
        modifier AS atttypmod, dimensions AS attndims, not_null AS attnotnull, default_value IS NOT NULL AS atthasdef,
        ''::"char" AS attidentity, ''::"char" AS attgenerated, false AS attisdropped, true AS attislocal,
        collation_oid AS attcollation, 'p'::"char" AS attstorage, ''::"char" AS attcompression, NULL::int2 AS attstattarget,
        NULL::text[] AS attacl, NULL::text[] AS attfdwoptions
    FROM coppice_columns
pg_catalog.pg_attrdef:
    SELECT relation AS adrelid, number AS adnum, default_value AS adbin FROM coppice_columns WHERE default_value IS NOT NULL
pg_catalog.pg_description:
    SELECT oid AS objoid, 1259::oid AS classoid, 0 AS objsubid, comment AS description
    FROM coppice_relations WHERE comment IS NOT NULL
    UNION ALL SELECT relation, 1259::oid, number, comment FROM coppice_columns WHERE comment IS NOT NULL
pg_catalog.pg_type:
    SELECT t.oid, t.name::name AS typname, s.oid AS typnamespace, 10::oid AS typowner, t.length AS typlen,
        t.kind::"char" AS typtype, t.category::"char" AS typcategory, true AS typisdefined, ','::"char" AS typdelim,
        0::oid AS typrelid, t.element AS typelem, t.array_type AS typarray,
        CASE t.category WHEN 'A' THEN 'array_in' WHEN 'E' THEN 'enum_in' ELSE t.name || 'in' END AS typinput,
        false AS typnotnull, 0::oid AS typbasetype, -1 AS typtypmod, 0 AS typndims, t.collation_oid AS typcollation,
        NULL::text AS typdefault, NULL::text[] AS typacl
    FROM coppice_types t JOIN coppice_schemas s ON s.name = t.schema_name
pg_catalog.pg_enum:
    SELECT (2147483648 + (t.oid::int8 * 4096 + l.place) % 2147483647)::oid AS oid, t.oid AS enumtypid,
        l.place::real AS enumsortorder, l.label::name AS enumlabel
    FROM coppice_types t, unnest(t.labels) WITH ORDINALITY AS l(label, place)
pg_catalog.pg_range:
    SELECT range::oid AS rngtypid, subtype::oid AS rngsubtype, multirange::oid AS rngmultitypid, 0::oid AS rngcollation
    FROM (VALUES (3904, 23, 4451), (3926, 20, 4536), (3906, 1700, 4532), (3912, 1082, 4535), (3908, 1114, 4533),
        (3910, 1184, 4534)) AS r(range, subtype, multirange)
pg_catalog.pg_collation:
    SELECT oid, name::name AS collname, 11::oid AS collnamespace, 10::oid AS collowner FROM coppice_collations
pg_catalog.pg_index:
    SELECT oid AS indexrelid, relation AS indrelid, cardinality(column_numbers)::int2 AS indnatts,
        cardinality(column_numbers)::int2 AS indnkeyatts, true AS indisunique, false AS indnullsnotdistinct,
        true AS indisprimary, false AS indisexclusion, true AS indimmediate, false AS indisclustered, true AS indisvalid,
        true AS indisready, false AS indisreplident, column_numbers AS indkey, arrayMap(n -> 0::int2, column_numbers) AS indoption,
        arrayMap(n -> 0::oid, column_numbers) AS indclass, NULL::text AS indexprs, NULL::text AS indpred
    FROM coppice_keys
pg_catalog.pg_constraint:
    SELECT oid, name::name AS conname, schema_oid AS connamespace, 'p'::"char" AS contype, false AS condeferrable,
        false AS condeferred, true AS conenforced, true AS convalidated, relation AS conrelid, 0::oid AS contypid, oid AS conindid,
        0::oid AS conparentid, 0::oid AS confrelid, ' '::"char" AS confupdtype, ' '::"char" AS confdeltype,
        ' '::"char" AS confmatchtype, true AS conislocal, 0::int2 AS coninhcount, true AS connoinherit, false AS conperiod,
        column_numbers AS conkey, NULL::int2[] AS confkey, NULL::text AS conbin
    FROM coppice_keys
pg_catalog.pg_am: SELECT 2::oid AS oid, 'coppice'::name AS amname, 't'::"char" AS amtype
pg_catalog.pg_roles:
    SELECT (CASE WHEN name = 'default' THEN 10 ELSE 2147483648 + cityHash64(name) % 2147483648 END)::int8::oid AS oid,
        name::name AS rolname, toBool(is_admin) AS rolsuper, true AS rolcanlogin, true AS rolinherit,
        toBool(is_admin) AS rolcreaterole, toBool(is_admin) AS rolcreatedb, false AS rolreplication, false AS rolbypassrls,
        -1 AS rolconnlimit, NULL::timestamptz AS rolvaliduntil
    FROM system.users
pg_catalog.pg_tables:
    SELECT schema_name::name AS schemaname, name::name AS tablename, 'default'::name AS tableowner, NULL::name AS tablespace,
        key_list <> '' AS hasindexes, false AS hasrules, false AS hastriggers, false AS rowsecurity
    FROM coppice_relations WHERE kind = 'r'
pg_catalog.pg_views:
    SELECT schema_name::name AS schemaname, name::name AS viewname, 'default'::name AS viewowner, query AS definition
    FROM coppice_relations WHERE kind = 'v'
pg_catalog.pg_matviews:
    SELECT schema_name::name AS schemaname, name::name AS matviewname, 'default'::name AS matviewowner,
        true AS ispopulated, query AS definition
    FROM coppice_relations WHERE kind = 'm'
pg_catalog.pg_indexes:
    SELECT schema_name::name AS schemaname, table_name::name AS tablename, name::name AS indexname, NULL::name AS tablespace,
        definition AS indexdef
    FROM coppice_keys
pg_catalog.pg_cursors: SELECT * FROM coppice_cursors
pg_catalog.pg_prepared_statements:
    SELECT name, statement, arrayMap(type -> type::int8::regtype, types) AS parameter_types, from_sql FROM coppice_prepared

-- Kinds of object that Coppice does not have
pg_catalog.pg_extension:
    SELECT NULL::oid AS oid, NULL::name AS extname, NULL::oid AS extnamespace, NULL::text AS extversion WHERE false
pg_catalog.pg_inherits:
    SELECT NULL::oid AS inhrelid, NULL::oid AS inhparent, NULL::int AS inhseqno, NULL::boolean AS inhdetachpending WHERE
        false
pg_catalog.pg_opclass:
    SELECT NULL::oid AS oid, NULL::name AS opcname, NULL::oid AS opcnamespace, NULL::boolean AS opcdefault WHERE false
pg_catalog.pg_policy:
    SELECT NULL::oid AS oid, NULL::name AS polname, NULL::oid AS polrelid, NULL::"char" AS polcmd,
        NULL::boolean AS polpermissive, NULL::oid[] AS polroles, NULL::text AS polqual, NULL::text AS polwithcheck WHERE
        false
pg_catalog.pg_publication:
    SELECT NULL::oid AS oid, NULL::name AS pubname, NULL::boolean AS puballtables WHERE false
pg_catalog.pg_publication_namespace:
    SELECT NULL::oid AS oid, NULL::oid AS pnpubid, NULL::oid AS pnnspid WHERE false
pg_catalog.pg_publication_rel:
    SELECT NULL::oid AS oid, NULL::oid AS prpubid, NULL::oid AS prrelid, NULL::text AS prqual, NULL::int2[] AS prattrs WHERE
        false
pg_catalog.pg_rewrite:
    SELECT NULL::oid AS oid, NULL::name AS rulename, NULL::oid AS ev_class WHERE false
pg_catalog.pg_sequence:
    SELECT NULL::oid AS seqrelid, NULL::oid AS seqtypid, NULL::int8 AS seqstart, NULL::int8 AS seqincrement,
        NULL::int8 AS seqmax, NULL::int8 AS seqmin, NULL::int8 AS seqcache, NULL::boolean AS seqcycle WHERE false
pg_catalog.pg_statistic_ext:
    SELECT NULL::oid AS oid, NULL::oid AS stxrelid, NULL::name AS stxname, NULL::oid AS stxnamespace,
        NULL::int2 AS stxstattarget, NULL::text[] AS stxkind WHERE false
pg_catalog.pg_tablespace:
    SELECT NULL::oid AS oid, NULL::name AS spcname WHERE false
pg_catalog.pg_trigger:
    SELECT NULL::oid AS oid, NULL::oid AS tgrelid, NULL::name AS tgname, NULL::"char" AS tgenabled,
        NULL::boolean AS tgisinternal WHERE false

information_schema.schemata:
    SELECT current_database() AS catalog_name, nspname AS schema_name, 'default'::name AS schema_owner FROM pg_namespace
information_schema.tables:
    SELECT current_database() AS table_catalog, schema_name::name AS table_schema, name::name AS table_name,
        (CASE WHEN is_temporary THEN 'LOCAL TEMPORARY' WHEN kind = 'r' THEN 'BASE TABLE' ELSE 'VIEW' END)::varchar AS table_type,
        (CASE WHEN kind = 'r' THEN 'YES' ELSE 'NO' END)::varchar AS is_insertable_into
    FROM coppice_relations
information_schema.views:
    SELECT current_database() AS table_catalog, schema_name::name AS table_schema, name::name AS table_name,
        query::varchar AS view_definition
    FROM coppice_relations WHERE kind <> 'r'
information_schema.columns:
    SELECT current_database() AS table_catalog, r.schema_name::name AS table_schema, r.name::name AS table_name,
        c.name::name AS column_name, c.number::int AS ordinal_position, c.default_value::varchar AS column_default,
        (CASE WHEN c.not_null THEN 'NO' ELSE 'YES' END)::varchar AS is_nullable,
        (CASE t.category WHEN 'A' THEN 'ARRAY' WHEN 'E' THEN 'USER-DEFINED' ELSE t.sql_name END)::varchar AS data_type,
        CASE WHEN t.name IN ('varchar', 'bpchar') AND c.modifier > 0 THEN c.modifier - 4 END AS character_maximum_length,
        CASE WHEN t.name IN ('int2', 'int4', 'int8') THEN 8 * t.length WHEN t.name = 'float4' THEN 24 WHEN t.name = 'float8' THEN 53
            WHEN t.name = 'numeric' AND c.modifier > 0 THEN (c.modifier - 4) / 65536 END AS numeric_precision,
        CASE WHEN t.name IN ('int2', 'int4', 'int8', 'float4', 'float8') THEN 2 WHEN t.name = 'numeric' THEN 10 END AS numeric_precision_radix,
        CASE WHEN t.name IN ('int2', 'int4', 'int8') THEN 0
            WHEN t.name = 'numeric' AND c.modifier > 0 THEN (c.modifier - 4) % 65536 END AS numeric_scale,
        CASE WHEN t.name = 'date' THEN 0 WHEN t.category IN ('D', 'T') THEN
            CASE WHEN c.modifier < 0 OR c.modifier % 65536 = 65535 THEN 6 ELSE c.modifier % 65536 END END AS datetime_precision,
        NULL::name AS domain_name, current_database() AS udt_catalog, t.schema_name::name AS udt_schema, t.name::name AS udt_name,
        'NO'::varchar AS is_identity, 'NEVER'::varchar AS is_generated
    FROM coppice_columns c JOIN coppice_relations r ON r.oid = c.relation JOIN coppice_types t ON t.oid = c.type
    ORDER BY r.oid, c.number
information_schema.table_constraints:
    SELECT current_database() AS constraint_catalog, schema_name::name AS constraint_schema, name::name AS constraint_name,
        current_database() AS table_catalog, schema_name::name AS table_schema, table_name::name AS table_name,
        'PRIMARY KEY'::varchar AS constraint_type
    FROM coppice_keys
information_schema.key_column_usage:
    SELECT current_database() AS constraint_catalog, k.schema_name::name AS constraint_schema, k.name::name AS constraint_name,
        current_database() AS table_catalog, k.schema_name::name AS table_schema, k.table_name::name AS table_name,
        c.name::name AS column_name, c.place::int AS ordinal_position
    FROM coppice_keys k, unnest(k.column_names) WITH ORDINALITY AS c(name, place)

hologres.hg_table_info:
    SELECT database_name AS db_name, schema_name, name AS table_name, oid::text AS table_id,
        CASE kind WHEN 'r' THEN 'TABLE' WHEN 'v' THEN 'VIEW' ELSE 'MATERIALIZED VIEW' END AS type, 'default' AS owner_name,
        meta AS table_meta, row_count, bytes AS hot_storage_size, now() AS collect_time
    FROM coppice_relations
