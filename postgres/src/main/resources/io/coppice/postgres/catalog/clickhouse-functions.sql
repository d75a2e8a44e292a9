-- PostgreSQL's names that ClickHouse's dialect takes too, with bodies in that dialect. PostgreSQL's own has routines for them.
-- They are written as those of functions.sql are.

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
_pg_expandarray(1): arrayJoin(arrayMap((x, n) -> CAST((x, n) AS Tuple(x Nullable(Int64), n Int32)), $1, arrayEnumerate($1)))
quote_ident(1): inDialect('postgresql', quote_ident($1))
parse_ident(1): system$name_parts($1)
::oid(1): inDialect('postgresql', CAST($1 AS oid))
::oid[](1): inDialect('postgresql', CAST($1 AS oid[]))
::"char"(1): left(CAST($1 AS text), 1)
::name(1): CAST($1 AS text)
