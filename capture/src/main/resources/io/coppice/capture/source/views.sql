-- The views that read only the tables in the parameter, and call nothing that a user or an extension other than citext has defined.
WITH RECURSIVE uses AS (
    SELECT r.ev_class AS view, d.refclassid AS kind, d.refobjid AS object
    FROM pg_rewrite r JOIN pg_depend d ON d.classid = 'pg_rewrite'::regclass AND d.objid = r.oid
    WHERE r.oid >= 16384 AND r.rulename = '_RETURN' AND d.refobjid <> r.ev_class),
foreign_view(oid) AS (
    SELECT u.view FROM uses u LEFT JOIN pg_class c ON u.kind = 'pg_class'::regclass AND c.oid = u.object
    WHERE CASE WHEN c.oid IS NOT NULL
               THEN c.relkind NOT IN ('v', 'c') AND coalesce(pg_partition_root(c.oid)::oid, c.oid) <> ALL (?::oid[])
               ELSE u.kind IN ('pg_proc'::regclass, 'pg_operator'::regclass) AND NOT EXISTS (
                   SELECT FROM pg_depend m JOIN pg_extension e ON m.refclassid = 'pg_extension'::regclass AND e.oid = m.refobjid
                   WHERE m.classid = u.kind AND m.objid = u.object AND e.extname = 'citext') END
    UNION
    SELECT u.view FROM foreign_view f JOIN uses u ON u.kind = 'pg_class'::regclass AND u.object = f.oid)
SELECT json_build_object('schema', n.nspname, 'name', v.relname, 'oid', v.oid::int8)
FROM pg_class v JOIN pg_namespace n ON n.oid = v.relnamespace
WHERE v.relkind = 'v' AND v.oid >= 16384 AND n.nspname !~ '^(pg_|information_schema$)' AND v.oid NOT IN (SELECT oid FROM foreign_view)
