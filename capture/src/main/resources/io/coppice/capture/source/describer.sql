-- Lets the event triggers describe a table.
CREATE OR REPLACE FUNCTION {name}.describe(root oid) RETURNS json LANGUAGE plpgsql
SET search_path = pg_catalog, pg_temp SET jit = off SET plan_cache_mode = force_generic_plan SET TimeZone = 'UTC'
SET DateStyle = 'ISO' SET IntervalStyle = 'postgres' SET extra_float_digits = 3 SET bytea_output = 'hex' AS $body$
#variable_conflict use_column
BEGIN
    RETURN ({describe});
END
$body$
