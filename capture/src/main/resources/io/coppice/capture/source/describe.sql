-- One JSON object for each table whose OID is in {roots}. SourceTable reads it. It takes no lock on any of them.
SELECT json_build_object(
    'oid', t.oid::int8, 'schema', n.nspname, 'name', t.relname, 'partitioned', t.relkind = 'p', 'attributes', t.relnatts,
    'columns', (
        SELECT coalesce(json_agg(json_build_object(
            'number', a.attnum, 'name', a.attname, 'declared', a.atttypid::int8, 'declaredModifier', a.atttypmod,
            'type', CASE WHEN shape.known THEN base.type::int8 ELSE 25 END, 'modifier', base.modifier,
            'array', shape.known AND base.dimensions = 1, 'generated', a.attgenerated <> '', 'version', a.xmin::text,
            'missing', (SELECT max(array_to_string(m.attmissingval, '')) FROM pg_attribute m
                        WHERE m.attrelid = ANY (tree.leaves) AND m.attname = a.attname AND m.atthasmissing),
            'labels', ARRAY(SELECT e.enumlabel FROM pg_enum e WHERE e.enumtypid = base.type ORDER BY e.oid)) ORDER BY a.attnum), '[]')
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
            'identity', CASE WHEN k.numbers IS NOT NULL THEN 'KEY' WHEN l.relreplident = 'f' THEN 'ROW' ELSE 'NONE' END,
            'key', coalesce(k.numbers, '{}'), 'publication', coalesce(member.pubname, ''), 'membership', coalesce(member.oid::int8, 0))
            ORDER BY l.oid), '[]')
        FROM pg_class l JOIN pg_namespace s ON s.oid = l.relnamespace
        -- The key's columns, by their numbers in the root. The stream has no generated columns, so a key with one is no key.
        LEFT JOIN LATERAL (
            SELECT array_agg(root.attnum ORDER BY part.place) AS numbers
            FROM pg_index i, unnest(i.indkey::int2[]) WITH ORDINALITY part(number, place), pg_attribute own, pg_attribute root
            WHERE i.indrelid = l.oid AND i.indisvalid AND i.indimmediate AND part.place <= i.indnkeyatts
              AND CASE l.relreplident WHEN 'i' THEN i.indisreplident WHEN 'n' THEN false ELSE i.indisprimary END
              AND own.attrelid = l.oid AND own.attnum = part.number AND root.attrelid = t.oid AND root.attname = own.attname
            HAVING bool_and(own.attgenerated = '')) k ON true
        LEFT JOIN LATERAL (
            SELECT r.oid, p.pubname::text FROM pg_publication_rel r JOIN pg_publication p ON p.oid = r.prpubid
            WHERE r.prrelid = l.oid AND p.pubname IN ('{name}', '{name}_inserts') ORDER BY p.pubname LIMIT 1) member ON true
        WHERE l.oid = ANY (tree.leaves)))
FROM pg_class t JOIN pg_namespace n ON n.oid = t.relnamespace,
LATERAL (SELECT ARRAY(
    WITH RECURSIVE below(oid) AS (
        SELECT t.oid
        UNION ALL
        SELECT h.inhrelid FROM below b JOIN pg_inherits h ON h.inhparent = b.oid WHERE t.relkind = 'p')
    SELECT b.oid FROM below b
    WHERE (SELECT c.relkind = 'r' AND c.relpersistence = 'p' FROM pg_class c WHERE c.oid = b.oid)) AS leaves OFFSET 0) tree
WHERE t.oid = ANY ({roots}) AND t.relkind IN ('r', 'p') AND t.relpersistence = 'p' AND NOT t.relispartition
  AND n.nspname !~ '^(pg_|information_schema$|coppice_\w*_[0-9a-f]{8}$)'
ORDER BY t.oid
