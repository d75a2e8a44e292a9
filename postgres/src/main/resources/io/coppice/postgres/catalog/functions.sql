-- Functions of PostgreSQL, as expressions over their arguments $1, $2 and $3. In the parentheses stands the number of
-- arguments, or their kind of type. A name that starts with :: is a cast.

-- The session
current_setting(1): system$variable($1)
current_setting(2): (SELECT s.setting FROM pg_catalog.pg_settings s WHERE lower(s.name) = lower($1))
current_user(0): system$user()
currentuser(0): system$user()
current_role(0): current_user()
session_user(0): current_user()
user(0): current_user()
current_catalog(0): currentDatabase()
current_schemas(1): if($1, ['pg_catalog', currentDatabase()], [currentDatabase()])
pg_backend_pid(0): toInt32(current_setting('backend_pid'))
pg_is_in_recovery(0): false
version(0): concat('PostgreSQL ', current_setting('server_version'), ' on the JVM')

-- Times and arrays
epoch(timestamp): toUnixTimestamp64Micro($1) / 1000000
epoch(time): toFloat64(toUnixTimestamp64Second(CAST($1 AS timestamp)))
epoch(number): toFloat64($1)
generate_series(2 integers): generate_series($1, $2, 1)
generate_series(3 integers):
    toInt64($1) + $3 * arrayJoin(range(toInt64(ifNull(if(sign($2 - $1) = -sign($3), 0, ($2 - $1) DIV $3 + 1), 0))))
string_to_array(2): if(ifNull($1, '') = '', CAST([] AS Array(String)), splitByString($2, ifNull($1, '')))
array_length(2): if($2 = 1 AND notEmpty($1), toInt32(length($1)), NULL)
array_lower(2): if($2 = 1 AND notEmpty($1), toInt32(1), NULL)
array_upper(2): array_length($1, $2)
cardinality(1): toInt32(length($1))
_pg_expandarray(1): arrayJoin(arrayZip($1, arrayEnumerate($1)))

-- Names
quote_ident(1):
    if(match($1, '^[a-z_][a-z0-9_]*$') AND $1 NOT IN (SELECT k.word FROM pg_catalog.pg_get_keywords k),
        $1, concat('"', replaceAll($1, '"', '""'), '"'))
parse_ident(1): system$name_parts($1)
::oid(1): CAST($1 AS bigint)
::oid[](1): CAST($1 AS Array(Int64))
::"char"(1): left(CAST($1 AS text), 1)
::name(1): CAST($1 AS text)
::regproc(text): replaceOne($1, 'pg_catalog.', '')
::regclass(text): to_regclass($1)
::regclass(number):
    (SELECT if(r.schema_name = currentDatabase(), '', concat(quote_ident(r.schema_name), '.')) || quote_ident(r.name)
        FROM pg_catalog.coppice_relations r WHERE r.oid = $1)
::regnamespace(text): (SELECT n.oid FROM pg_catalog.pg_namespace n WHERE n.nspname = $1)
::regnamespace(number): (SELECT n.nspname FROM pg_catalog.pg_namespace n WHERE n.oid = $1)
::regtype(text): to_regtype($1)
::regtype(number): format_type($1, -1)
to_regtype(1): (SELECT t.oid FROM pg_catalog.coppice_types t WHERE lower($1) IN (t.name, t.sql_name))
to_regclass(1):
    CASE replaceOne($1, 'pg_catalog.', '')
        WHEN 'pg_class' THEN 1259 WHEN 'pg_namespace' THEN 2615 WHEN 'pg_constraint' THEN 2606
        ELSE (SELECT r.oid FROM pg_catalog.coppice_relations r
            WHERE r.name = parse_ident($1)[-1]
                AND r.schema_name = if(length(parse_ident($1)) > 1, parse_ident($1)[-2], currentDatabase()))
    END

-- Descriptions of objects
format_type(2):
    (SELECT t.sql_name FROM pg_catalog.coppice_types t WHERE t.oid = $1)
        || if($1 = 1700 AND $2 > 0, concat('(', toString(($2 - 4) DIV 65536), ',', toString(($2 - 4) % 65536), ')'), '')
pg_get_userbyid(1):
    ifNull((SELECT r.rolname FROM pg_catalog.pg_roles r WHERE r.oid = $1),
        if($1 = 10, 'default', concat('unknown (OID=', toString($1), ')')))
pg_encoding_to_char(1): if($1 = 6, 'UTF8', '')
pg_get_expr(2): $1
pg_get_expr(3): $1
pg_get_viewdef(1): (SELECT r.query FROM pg_catalog.coppice_relations r WHERE r.oid = $1)
pg_get_viewdef(2): pg_get_viewdef($1)
pg_get_constraintdef(1): (SELECT concat('PRIMARY KEY (', k.column_list, ')') FROM pg_catalog.coppice_keys k WHERE k.oid = $1)
pg_get_constraintdef(2): pg_get_constraintdef($1)
pg_get_indexdef(1):
    (SELECT concat('CREATE UNIQUE INDEX ', k.name, ' ON ', k.table_name, ' USING coppice (', k.column_list, ')')
        FROM pg_catalog.coppice_keys k WHERE k.oid = $1)
pg_get_indexdef(3):
    if($2 = 0, pg_get_indexdef($1),
        (SELECT k.column_names FROM pg_catalog.coppice_keys k WHERE k.oid = $1)[$2])
obj_description(1): col_description($1, 0)
obj_description(2): if($2 = 'pg_class', col_description($1, 0), NULL)
col_description(2): (SELECT d.description FROM pg_catalog.pg_description d WHERE d.objoid = $1 AND d.objsubid = $2)
pg_table_size(1): (SELECT r.bytes FROM pg_catalog.coppice_relations r WHERE r.oid = $1)
pg_relation_size(1): pg_table_size($1)
pg_total_relation_size(1): pg_table_size($1)
pg_size_pretty(1): formatReadableSize($1)
pg_table_is_visible(1):
    $1 IN (SELECT c.oid FROM pg_catalog.pg_class c JOIN pg_catalog.pg_namespace n ON n.oid = c.relnamespace
        WHERE n.nspname = currentDatabase())
pg_type_is_visible(1): $1 IN (SELECT t.oid FROM pg_catalog.coppice_types t)

-- Kinds of object that Coppice does not have
pg_is_other_temp_schema(1): false
pg_relation_is_publishable(1): false
pg_get_statisticsobjdef_columns(1): CAST(NULL AS Nullable(String))
pg_get_ruledef(2): CAST(NULL AS Nullable(String))
shobj_description(2): CAST(NULL AS Nullable(String))
