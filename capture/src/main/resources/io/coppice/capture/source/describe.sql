-- One JSON object for each table whose OID is in {roots}. SourceTable reads it. It takes no lock on any of them.
SELECT json_build_object(
    'oid', t.oid::int8, 'schema', n.nspname, 'name', t.relname, 'partitioned', t.relkind = 'p', 'attributes', t.relnatts,
    'locale', db.locale,
    'primaryKey', (SELECT conkey FROM pg_constraint WHERE conrelid = t.oid AND contype = 'p' AND (t.relkind = 'p' OR NOT t.relhassubclass)),
    'columns', (
        SELECT coalesce(json_agg(json_build_object(
            'number', a.attnum, 'name', a.attname, 'declared', a.atttypid::int8, 'declaredModifier', a.atttypmod,
            -- Money is printed in the server's locale, and only that of dollars is read.
            'type', CASE WHEN shape.known AND (base.type <> 790 OR 1::money::text = '$1.00') THEN base.type::int8 ELSE 25 END,
            'typeName', (SELECT typname FROM pg_type WHERE oid = base.type),
            'streamed', a.attgenerated = 's' AND {generated},
            'locale', CASE a.attcollation WHEN 100 THEN db.locale ELSE (
                SELECT concat(o.collprovider, CASE WHEN o.collisdeterministic THEN '=' ELSE '~' END,
                              coalesce(j ->> 'colllocale', j ->> 'colliculocale', o.collcollate))
                FROM pg_collation o, to_jsonb(o) j WHERE o.oid = a.attcollation) END,
            'modifier', base.modifier,
            'array', shape.known AND base.dimensions = 1, 'generated', a.attgenerated <> '', 'version', a.xmin::text,
            'missing', (SELECT max(array_to_string(m.attmissingval, '')) FROM pg_attribute m
                        WHERE m.attrelid = ANY (tree.leaves) AND m.attname = a.attname AND m.atthasmissing),
            'labels', ARRAY(SELECT e.enumlabel FROM pg_enum e WHERE e.enumtypid = base.type AND shape.known ORDER BY e.enumsortorder)) ORDER BY a.attnum), '[]')
        FROM pg_attribute a,
        -- Unwraps domains and arrays.
        LATERAL (WITH RECURSIVE chain(type, modifier, dimensions, depth) AS (
                     SELECT a.atttypid, a.atttypmod, 0, 0
                     UNION ALL
                     SELECT CASE y.typtype WHEN 'd' THEN y.typbasetype ELSE y.typelem END,
                            CASE y.typtype WHEN 'd' THEN y.typtypmod ELSE c.modifier END,
                            c.dimensions + (y.typtype <> 'd')::int, c.depth + 1
                     FROM chain c JOIN pg_type y ON y.oid = c.type
                     WHERE y.typtype = 'd' OR y.typinput = 'array_in'::regproc)
                 SELECT * FROM chain ORDER BY depth DESC LIMIT 1) base,
        LATERAL (SELECT base.dimensions = 0 OR (base.dimensions = 1 AND a.attndims <= 1 AND y.typdelim = ',') AS known
                 FROM pg_type y WHERE y.oid = base.type) shape
        WHERE a.attrelid = t.oid AND a.attnum > 0 AND NOT a.attisdropped),
    'leaves', (
        SELECT coalesce(json_agg(json_build_object(
            'oid', l.oid::int8, 'schema', s.nspname, 'name', l.relname, 'file', l.relfilenode::int8,
            'identity', CASE WHEN NOT sent.updates THEN 'NONE' WHEN k.numbers IS NOT NULL THEN 'KEY'
                             WHEN l.relreplident = 'f' THEN 'ROW' ELSE 'NONE' END,
            'key', CASE WHEN sent.updates THEN coalesce(k.numbers, '{}') ELSE '{}' END, 'updates', sent.updates,
            'publication', coalesce(member.pubname, ''), 'membership', coalesce(member.oid::int8, 0),
            'extras', ARRAY(SELECT own.attname FROM pg_attribute own
                            WHERE t.relkind = 'r' AND l.oid <> t.oid AND own.attrelid = l.oid AND own.attnum > 0 AND NOT own.attisdropped
                              AND NOT EXISTS (SELECT FROM pg_attribute WHERE attrelid = t.oid AND attname = own.attname)
                            ORDER BY own.attnum),
            'order', CASE WHEN t.relkind = 'p' THEN nullif(
                ARRAY(SELECT attname FROM pg_attribute WHERE attrelid = l.oid AND attnum > 0 AND NOT attisdropped ORDER BY attnum),
                ARRAY(SELECT attname FROM pg_attribute WHERE attrelid = t.oid AND attnum > 0 AND NOT attisdropped ORDER BY attnum)) END,
            'traces', json_build_object(
                'index', coalesce(i.indexrelid::int8, 0), 'toast', l.reltoastrelid::int8, 'schema', s.xmin::text,
                'link', (SELECT coalesce(sum(xmin::text::int8), 0) FROM pg_inherits
                         WHERE l.oid <> t.oid AND inhrelid = ANY (ARRAY(SELECT relid::oid FROM pg_partition_ancestors(l.oid)) || l.oid)),
                'rowType', (SELECT xmin::text FROM pg_type WHERE oid = l.reltype),
                -- SET UNLOGGED and SET LOGGED take more commands than this, so they cannot hide in such a transaction.
                'lastWriter', CASE WHEN l.cmin::text::int8 < 4 THEN l.xmin::text ELSE '0' END))
            ORDER BY l.oid), '[]')
        FROM pg_class l JOIN pg_namespace s ON s.oid = l.relnamespace
        LEFT JOIN pg_index i ON i.indrelid = l.oid AND i.indisvalid AND i.indimmediate
             AND CASE l.relreplident WHEN 'i' THEN i.indisreplident WHEN 'n' THEN false ELSE i.indisprimary END
        -- The key's columns, by their numbers in the root. A key is none if the root lacks one of them, or generates it.
        LEFT JOIN LATERAL (
            SELECT array_agg(root.attnum ORDER BY part.place) AS numbers
            FROM unnest(i.indkey::int2[]) WITH ORDINALITY part(number, place)
            JOIN pg_attribute own ON own.attrelid = l.oid AND own.attnum = part.number
            LEFT JOIN pg_attribute root ON root.attrelid = t.oid AND root.attname = own.attname
            WHERE part.place <= i.indnkeyatts
            HAVING bool_and(own.attgenerated = '' AND root.attnum IS NOT NULL)) k ON true
        -- PostgreSQL refuses the updates of a published table whose identity has a virtual column.
        CROSS JOIN LATERAL (
            SELECT CASE l.relreplident
                   WHEN 'f' THEN NOT ({publishes} AND EXISTS (SELECT FROM pg_attribute WHERE attrelid = l.oid AND attgenerated = 'v'))
                   ELSE i.indexrelid IS NOT NULL END AS updates) sent
        LEFT JOIN LATERAL (
            SELECT r.oid, p.pubname::text FROM pg_publication_rel r JOIN pg_publication p ON p.oid = r.prpubid
            WHERE r.prrelid = l.oid AND p.pubname IN ('{name}', '{name}_inserts') ORDER BY p.pubname LIMIT 1) member ON true
        WHERE l.oid = ANY (tree.leaves)))
FROM pg_class t JOIN pg_namespace n ON n.oid = t.relnamespace,
    -- The columns that name a locale differ between versions. The order of C with the letters of another locale is that of C.UTF-8.
    (SELECT concat(coalesce(j ->> 'datlocprovider', 'c'), '=', coalesce(j ->> 'datlocale', j ->> 'daticulocale',
                   CASE WHEN d.datcollate IN ('C', 'POSIX') AND d.datctype NOT IN ('C', 'POSIX') THEN 'C.UTF-8' ELSE d.datcollate END)) AS locale
     FROM pg_database d, to_jsonb(d) j WHERE d.datname = current_database() OFFSET 0) db,
-- The tables that hold its rows. Those of an unlogged or a foreign one are not in the log, so it cannot be followed with one.
LATERAL (
    WITH RECURSIVE below(oid) AS (
        SELECT t.oid
        UNION
        SELECT h.inhrelid FROM below b JOIN pg_inherits h ON h.inhparent = b.oid WHERE NOT h.inhdetachpending)
    SELECT coalesce(array_agg(oid) FILTER (WHERE kind = 'rp'), '{}') AS leaves, bool_or(kind IN ('ru', 'fp')) AS unlogged
    FROM (SELECT oid, (SELECT c.relkind::text || c.relpersistence::text FROM pg_class c WHERE c.oid = b.oid) AS kind FROM below b) members
    OFFSET 0) tree
WHERE t.oid = ANY ({roots}) AND t.relkind IN ('r', 'p') AND t.relpersistence <> 't' AND NOT t.relispartition AND NOT tree.unlogged
  AND n.nspname !~ '^(pg_|information_schema$|coppice_\w*_[0-9a-f]{8}$)'
ORDER BY t.oid
