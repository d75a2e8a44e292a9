-- The views of PostgreSQL's catalog, over the tables of CatalogSources. They have the columns that clients read.

pg_catalog.coppice_keys:
    SELECT toUInt32(r.oid + 1) AS oid, r.oid AS relation, s.oid AS schema_oid, r.schema_name AS schema_name,
        r.name AS table_name, r.name || '_pkey' AS name, r.row_count AS row_count, r.key_names AS column_names,
        arrayStringConcat(r.key_names, ', ') AS column_list, CAST(r.key_numbers AS Array(Int16)) AS column_numbers
    FROM coppice_relations r JOIN coppice_schemas s ON s.name = r.schema_name WHERE notEmpty(r.key_names)
pg_catalog.pg_database:
    SELECT oid, name AS datname, toUInt32(10) AS datdba, toInt32(6) AS encoding, 'C' AS datcollate, 'C' AS datctype,
        false AS datistemplate, true AS datallowconn, toInt32(-1) AS datconnlimit, toUInt32(0) AS dattablespace,
        CAST([] AS Array(String)) AS datacl
    FROM coppice_schemas
pg_catalog.pg_namespace:
    SELECT oid, name AS nspname, toUInt32(10) AS nspowner, CAST([] AS Array(String)) AS nspacl
    FROM (SELECT oid, name FROM coppice_schemas UNION ALL SELECT 11, 'pg_catalog' UNION ALL SELECT 12, 'information_schema')
pg_catalog.pg_class:
    SELECT oid, relname, relnamespace, relkind, relhasindex, toFloat32(row_count) AS reltuples,
        toInt32(bytes DIV 8192) AS relpages, toUInt32(10) AS relowner, toUInt32(if(relkind = 'v', 0, 2)) AS relam,
        toUInt32(0) AS reltype, toUInt32(0) AS reloftype, toUInt32(0) AS reltablespace, toUInt32(0) AS reltoastrelid,
        toInt16(0) AS relchecks, 'p' AS relpersistence, 'd' AS relreplident, false AS relhasrules, false AS relhastriggers,
        false AS relhassubclass, false AS relrowsecurity, false AS relforcerowsecurity, false AS relispartition,
        false AS relisshared, true AS relispopulated, CAST(NULL AS Nullable(String)) AS relpartbound,
        CAST([] AS Array(String)) AS reloptions, CAST([] AS Array(String)) AS relacl
    FROM (
        SELECT r.oid AS oid, r.name AS relname, s.oid AS relnamespace, r.kind AS relkind,
            toBool(notEmpty(r.key_names)) AS relhasindex, r.row_count AS row_count, r.bytes AS bytes
        FROM coppice_relations r JOIN coppice_schemas s ON s.name = r.schema_name
        UNION ALL SELECT oid, name, schema_oid, 'i', false, row_count, 0 FROM coppice_keys)
pg_catalog.pg_attribute:
    SELECT relation AS attrelid, name AS attname, type AS atttypid, length AS attlen, number AS attnum,
        modifier AS atttypmod, not_null AS attnotnull, default_value IS NOT NULL AS atthasdef, '' AS attidentity,
        '' AS attgenerated, false AS attisdropped, true AS attislocal, toUInt32(0) AS attcollation, 'p' AS attstorage,
        '' AS attcompression, toInt32(-1) AS attstattarget
    FROM coppice_columns
pg_catalog.pg_attrdef:
    SELECT relation AS adrelid, number AS adnum, default_value AS adbin FROM coppice_columns WHERE default_value IS NOT NULL
pg_catalog.pg_description:
    SELECT oid AS objoid, toUInt32(1259) AS classoid, toInt32(0) AS objsubid, comment AS description
    FROM coppice_relations WHERE comment IS NOT NULL
    UNION ALL SELECT relation, 1259, number, comment FROM coppice_columns WHERE comment IS NOT NULL
pg_catalog.pg_type:
    SELECT oid, name AS typname, toUInt32(11) AS typnamespace, toUInt32(10) AS typowner, length AS typlen, 'b' AS typtype,
        category AS typcategory, ',' AS typdelim, toUInt32(0) AS typrelid, element AS typelem, array_type AS typarray,
        if(element = 0, name || 'in', 'array_in') AS typinput, false AS typnotnull, toUInt32(0) AS typbasetype,
        toInt32(-1) AS typtypmod, toUInt32(0) AS typcollation, CAST(NULL AS Nullable(String)) AS typdefault
    FROM coppice_types
pg_catalog.pg_index:
    SELECT oid AS indexrelid, relation AS indrelid, toInt16(length(column_numbers)) AS indnatts, indnatts AS indnkeyatts,
        true AS indisunique, true AS indisprimary, false AS indisclustered, true AS indisvalid, false AS indisreplident,
        column_numbers AS indkey, arrayMap(n -> toInt16(0), column_numbers) AS indoption,
        CAST(NULL AS Nullable(String)) AS indexprs, CAST(NULL AS Nullable(String)) AS indpred
    FROM coppice_keys
pg_catalog.pg_constraint:
    SELECT oid, name AS conname, schema_oid AS connamespace, 'p' AS contype, false AS condeferrable, false AS condeferred,
        true AS convalidated, relation AS conrelid, oid AS conindid, toUInt32(0) AS conparentid, toUInt32(0) AS confrelid,
        ' ' AS confupdtype, ' ' AS confdeltype, column_numbers AS conkey, CAST([] AS Array(Int16)) AS confkey
    FROM coppice_keys
pg_catalog.pg_am: SELECT toUInt32(2) AS oid, 'coppice' AS amname, 't' AS amtype
pg_catalog.pg_roles:
    SELECT toUInt32(if(name = 'default', 10, 2147483648 + cityHash64(name) % 2147483648)) AS oid, name AS rolname,
        toBool(is_admin) AS rolsuper, true AS rolcanlogin
    FROM system.users
pg_catalog.pg_tables:
    SELECT schema_name AS schemaname, name AS tablename, 'default' AS tableowner, toBool(notEmpty(key_names)) AS hasindexes
    FROM coppice_relations WHERE kind = 'r'
pg_catalog.pg_views:
    SELECT schema_name AS schemaname, name AS viewname, 'default' AS viewowner, query AS definition
    FROM coppice_relations WHERE kind = 'v'

-- Kinds of object that Coppice does not have
pg_catalog.pg_collation:
    SELECT toUInt32(0) AS oid, '' AS collname, toUInt32(0) AS collnamespace WHERE false
pg_catalog.pg_extension:
    SELECT toUInt32(0) AS oid, '' AS extname, toUInt32(0) AS extnamespace, '' AS extversion WHERE false
pg_catalog.pg_inherits:
    SELECT toUInt32(0) AS inhrelid, toUInt32(0) AS inhparent, toInt32(0) AS inhseqno, false AS inhdetachpending
        WHERE false
pg_catalog.pg_policy:
    SELECT toUInt32(0) AS oid, '' AS polname, toUInt32(0) AS polrelid, '' AS polcmd, false AS polpermissive,
        [toUInt32(0)] AS polroles, '' AS polqual, '' AS polwithcheck WHERE false
pg_catalog.pg_publication:
    SELECT toUInt32(0) AS oid, '' AS pubname, false AS puballtables WHERE false
pg_catalog.pg_publication_rel:
    SELECT toUInt32(0) AS oid, toUInt32(0) AS prpubid, toUInt32(0) AS prrelid WHERE false
pg_catalog.pg_rewrite:
    SELECT toUInt32(0) AS oid, '' AS rulename, toUInt32(0) AS ev_class WHERE false
pg_catalog.pg_statistic_ext:
    SELECT toUInt32(0) AS oid, toUInt32(0) AS stxrelid, '' AS stxname, toUInt32(0) AS stxnamespace,
        toInt32(0) AS stxstattarget, [''] AS stxkind WHERE false
pg_catalog.pg_enum:
    SELECT toUInt32(0) AS oid, toUInt32(0) AS enumtypid, toInt32(0) AS enumsortorder, '' AS enumlabel WHERE false

information_schema.schemata:
    SELECT currentDatabase() AS catalog_name, nspname AS schema_name, 'default' AS schema_owner FROM pg_namespace
information_schema.tables:
    SELECT currentDatabase() AS table_catalog, schema_name AS table_schema, name AS table_name,
        if(kind = 'r', 'BASE TABLE', 'VIEW') AS table_type, if(kind = 'r', 'YES', 'NO') AS is_insertable_into
    FROM coppice_relations
information_schema.views:
    SELECT currentDatabase() AS table_catalog, schema_name AS table_schema, name AS table_name, query AS view_definition
    FROM coppice_relations WHERE kind != 'r'
information_schema.columns:
    SELECT currentDatabase() AS table_catalog, r.schema_name AS table_schema, r.name AS table_name, c.name AS column_name,
        toInt32(c.number) AS ordinal_position, c.default_value AS column_default, if(c.not_null, 'NO', 'YES') AS is_nullable,
        if(t.element = 0, t.sql_name, 'ARRAY') AS data_type, CAST(NULL AS Nullable(Int32)) AS character_maximum_length,
        toInt32(multiIf(t.name LIKE 'int_', 8 * t.length, t.name = 'float4', 24, t.name = 'float8', 53,
            c.modifier > 0, (c.modifier - 4) DIV 65536, NULL)) AS numeric_precision,
        toInt32(multiIf(t.name LIKE 'int_', 0, c.modifier > 0, (c.modifier - 4) % 65536, NULL)) AS numeric_scale,
        'pg_catalog' AS udt_schema, t.name AS udt_name
    FROM coppice_columns c JOIN coppice_relations r ON r.oid = c.relation JOIN coppice_types t ON t.oid = c.type
    ORDER BY r.oid, c.number
information_schema.table_constraints:
    SELECT currentDatabase() AS constraint_catalog, schema_name AS constraint_schema, name AS constraint_name,
        currentDatabase() AS table_catalog, schema_name AS table_schema, table_name, 'PRIMARY KEY' AS constraint_type
    FROM coppice_keys
information_schema.key_column_usage:
    SELECT currentDatabase() AS constraint_catalog, schema_name AS constraint_schema, name AS constraint_name,
        currentDatabase() AS table_catalog, schema_name AS table_schema, table_name, arrayJoin(column_names) AS column_name,
        toInt32(indexOf(column_names, column_name)) AS ordinal_position
    FROM coppice_keys

hologres.hg_table_info:
    SELECT schema_name AS db_name, schema_name, name AS table_name, toString(oid) AS table_id,
        multiIf(kind = 'r', 'TABLE', kind = 'v', 'VIEW', 'MATERIALIZED VIEW') AS type, 'default' AS owner_name,
        meta AS table_meta, row_count, bytes AS hot_storage_size, now() AS collect_time
    FROM coppice_relations
