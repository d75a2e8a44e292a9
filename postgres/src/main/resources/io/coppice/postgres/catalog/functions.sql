-- Functions of PostgreSQL, as expressions over their arguments $1, $2 and $3. In the parentheses stands the number of
-- arguments, or their kind of type. A name that starts with :: is a cast. The text is canonical, and is bound in
-- PostgreSQL's dialect.

-- The session
current_setting(1): system$variable($1)
current_setting(2):
    coalesce((SELECT s.setting FROM pg_catalog.pg_settings s WHERE lower(s.name) = lower($1)),
        system$variable(CASE WHEN $2::boolean THEN NULL ELSE $1 END))
set_config(3): system$set_variable($1::text, $2::text, $3::boolean)
current_user(0): system$user()::name
currentuser(0): system$user()
current_role(0): current_user()
session_user(0): current_user()
user(0): current_user()
current_catalog(0): currentDatabase()::name
current_database(0): currentDatabase()::name
current_schema(0): system$schemas()[1]::name
current_schemas(1): (CASE WHEN $1::boolean THEN array_prepend('pg_catalog', system$schemas()) ELSE system$schemas() END)::name[]
statement_timestamp(0): system$statement_start()
pg_backend_pid(0): current_setting('backend_pid')::int
pg_is_in_recovery(0): false
pg_client_encoding(0): 'UTF8'::name
getdatabaseencoding(0): 'UTF8'::name
version(0): concat('PostgreSQL ', current_setting('server_version'), ' on the JVM')

-- Objects by name and by number
::regclass(text): _pg_object($1, system$object_names('regclass'), system$objects('regclass'), true)
::regclass(1): _pg_object($1::oid, system$object_names('regclass'), system$objects('regclass'), true)
to_regclass(1): _pg_object($1::text, system$object_names('regclass'), system$objects('regclass'), false)
::regtype(text): _pg_object($1, system$object_names('regtype'), system$objects('regtype'), true)
::regtype(1): _pg_object($1::oid, system$object_names('regtype'), system$objects('regtype'), true)
to_regtype(1): _pg_object($1::text, system$object_names('regtype'), system$objects('regtype'), false)
::regnamespace(text): _pg_object($1, system$object_names('regnamespace'), system$objects('regnamespace'), true)
::regnamespace(1): _pg_object($1::oid, system$object_names('regnamespace'), system$objects('regnamespace'), true)
to_regnamespace(1): _pg_object($1::text, system$object_names('regnamespace'), system$objects('regnamespace'), false)
::regproc(text): replace($1, 'pg_catalog.', '')

-- Descriptions of objects
format_type(2): _pg_type_name($1::oid::regtype, coalesce($2::int, -2))
pg_get_userbyid(1):
    coalesce((SELECT r.rolname FROM pg_catalog.pg_roles r WHERE r.oid = $1::oid),
        CASE WHEN $1::oid = 10 THEN 'default' ELSE concat('unknown (OID=', $1, ')') END)::name
pg_encoding_to_char(1):
    coalesce(string_to_array(concat('SQL_ASCII EUC_JP EUC_CN EUC_KR EUC_TW EUC_JIS_2004 UTF8 MULE_INTERNAL LATIN1 LATIN2 LATIN3 ',
        'LATIN4 LATIN5 LATIN6 LATIN7 LATIN8 LATIN9 LATIN10 WIN1256 WIN1258 WIN866 WIN874 KOI8R WIN1251 WIN1252 ISO_8859_5 ',
        'ISO_8859_6 ISO_8859_7 ISO_8859_8 WIN1250 WIN1253 WIN1254 WIN1255 WIN1257 KOI8U SJIS BIG5 GBK UHC GB18030 JOHAB ',
        'SHIFT_JIS_2004'), ' ')[$1::int + 1], left($1::text, 0))::name
pg_get_expr(2): $1
pg_get_expr(3): $1
pg_get_viewdef(1): (SELECT r.query FROM pg_catalog.coppice_relations r WHERE r.oid = $1::regclass::oid)
pg_get_viewdef(2): pg_get_viewdef($1)
pg_get_constraintdef(1): (SELECT concat('PRIMARY KEY (', k.column_list, ')') FROM pg_catalog.coppice_keys k WHERE k.oid = $1::oid)
pg_get_constraintdef(2): pg_get_constraintdef($1)
pg_get_indexdef(1): (SELECT k.definition FROM pg_catalog.coppice_keys k WHERE k.oid = $1::oid)
pg_get_indexdef(3):
    CASE WHEN $2 = 0 THEN pg_get_indexdef($1)
        ELSE (SELECT k.column_names FROM pg_catalog.coppice_keys k WHERE k.oid = $1::oid)[$2] END
obj_description(1): col_description($1, 0)
obj_description(2): CASE WHEN $2 = 'pg_class' THEN col_description($1, 0) END
col_description(2): (SELECT d.description FROM pg_catalog.pg_description d WHERE d.objoid = $1::oid AND d.objsubid = $2)
pg_table_size(1): (SELECT r.bytes FROM pg_catalog.coppice_relations r WHERE r.oid = $1::regclass::oid)
pg_relation_size(1): pg_table_size($1)
pg_total_relation_size(1): pg_table_size($1)
pg_indexes_size(1): 0 * pg_table_size($1)
pg_size_pretty(1):
    CASE WHEN abs($1::numeric) < 10240 THEN $1::text || ' bytes'
        WHEN abs($1::numeric) < 10485248 THEN round($1::numeric / 1024)::text || ' kB'
        WHEN abs($1::numeric) < 10736893952 THEN round($1::numeric / 1048576)::text || ' MB'
        WHEN abs($1::numeric) < 10994579406848 THEN round($1::numeric / 1073741824)::text || ' GB'
        WHEN abs($1::numeric) < 11258449312612352 THEN round($1::numeric / 1099511627776)::text || ' TB'
        WHEN $1 IS NOT NULL THEN round($1::numeric / 1125899906842624)::text || ' PB' END
pg_table_is_visible(1):
    CASE WHEN $1::oid IN (SELECT unnest([r.oid, r.key_oid]) FROM pg_catalog.coppice_relations r WHERE r.visible) THEN true
        WHEN $1::oid::regclass::text <> $1::oid::text AND $1::oid <> 0
            THEN $1::oid < 16384 AND strpos($1::oid::regclass::text, '.') = 0 END
pg_type_is_visible(1):
    CASE WHEN $1::oid IN (SELECT t.oid FROM pg_catalog.coppice_types t WHERE t.visible) THEN true
        WHEN $1::oid IN (SELECT t.oid FROM pg_catalog.coppice_types t) THEN false END
pg_collation_is_visible(1): $1::oid IN (SELECT c.oid FROM pg_catalog.coppice_collations c)
pg_partition_ancestors(1): unnest(array_remove([$1::regclass], $1::regclass))

-- Kinds of object that Coppice does not have
pg_advisory_unlock_all(0): ''::text
pg_is_other_temp_schema(1): false
pg_relation_is_publishable(1): false
pg_get_statisticsobjdef_columns(1): NULL::text
pg_get_serial_sequence(2): NULL::text
pg_get_ruledef(2): NULL::text
pg_get_triggerdef(2): NULL::text
pg_get_partkeydef(1): NULL::text
pg_tablespace_location(1): NULL::text
shobj_description(2): NULL::text
