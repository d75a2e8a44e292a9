-- The rest is the same in every script. It reads keys and triggers from the catalog, as they are when it runs.
DO $undo$
DECLARE
    t record;
    k record;
    command text;
    amiss text;
    clauses text[];
    restore_triggers text[] := '{}';
    restore_keys text[];
    number int8;
    conflict text;
    conflict_schema text;
    conflict_table text;
BEGIN
    -- The rows to remove, as they were found. One that is in_place is updated to the row to restore that has its pair.
    CREATE TEMP TABLE coppice_undo_found (n int, item tid, pair int8, rel oid, tid tid, in_place bool) ON COMMIT DROP;
    CREATE TEMP TABLE coppice_undo_written (n int, rel oid, tid tid) ON COMMIT DROP;
    CREATE TEMP TABLE coppice_undo_tables ON COMMIT DROP AS
    SELECT u.*, 'pg_temp.coppice_undo_' || u.n AS work,
           CASE c.relkind WHEN 'p' THEN '' ELSE 'ONLY ' END || u.relation::text AS target,
           format('ANY (ARRAY(SELECT tid FROM pg_temp.coppice_undo_found WHERE n = %s))', u.n) AS places, a.*
    FROM pg_temp.coppice_undo u JOIN pg_class c ON c.oid = u.relation, LATERAL (
        SELECT format('ROW(%s)::text', string_agg(format('t.%I', name), ', ' ORDER BY i)) AS image,
               format('ROW(%s)::text', string_agg('w.c' || i, ', ' ORDER BY i)) AS work_image,
               string_agg(format('t.%I', name), ', ' ORDER BY i) FILTER (WHERE name = ANY (u.key)) AS keys,
               string_agg('w.c' || i, ', ' ORDER BY i) FILTER (WHERE name = ANY (u.key)) AS work_keys,
               '(' || string_agg(quote_ident(name), ', ' ORDER BY i) FILTER (WHERE attgenerated = '') || ')' AS inserted,
               string_agg('w.c' || i, ', ' ORDER BY i) FILTER (WHERE attgenerated = '') AS insertions,
               string_agg(format('%I = w.c%s', name, i), ', ') FILTER (WHERE attgenerated = '' AND attidentity <> 'a') AS updates,
               string_agg(format('w.c%s <> b.c%1$s', i), ' OR ') FILTER (WHERE attidentity = 'a') AS other_identity
        FROM unnest(u.columns) WITH ORDINALITY held(name, i) JOIN pg_attribute ON attrelid = u.relation AND attname = name) a;

    -- The planner cannot tell how many rows these joins have, and one wrong guess would take a large undo hours.
    IF (SELECT sum(lines) FROM pg_temp.coppice_undo) > 500 THEN
        SET LOCAL enable_nestloop = off;
    END IF;

    -- Finds and locks the rows to remove. Rows are compared by their text, which every type has.
    FOR t IN SELECT * FROM pg_temp.coppice_undo_tables ORDER BY n LOOP
        EXECUTE format('LOCK TABLE %s IN ROW EXCLUSIVE MODE', t.target);
        EXECUTE format('SELECT count(*) FROM %s', t.work) INTO number;
        IF number <> t.lines OR t.tables <> (SELECT count(*) FROM pg_temp.coppice_undo) THEN
            RAISE 'Nothing was undone: a part of this script has not run';
        END IF;
        SELECT attname INTO amiss FROM pg_attribute
        WHERE attrelid = t.relation AND attnum > 0 AND NOT attisdropped AND attgenerated = '' AND attname <> ALL (t.columns);
        IF amiss IS NOT NULL THEN
            RAISE 'Nothing was undone: % has the new column %', t.relation, amiss;
        END IF;
        EXECUTE format('ANALYZE %s', t.work);
        command := format('SELECT t.tableoid AS rel, t.ctid AS tid, %s AS image FROM %s t WHERE', t.image, t.target);
        EXECUTE format($$
            WITH wanted AS (SELECT w.ctid AS item, action, pair, copies, %2$s AS image,
                                   row_number() OVER (PARTITION BY action, %2$s) AS nth FROM %1$s w),
            locked AS (%3$s),
            live AS (SELECT *, row_number() OVER (PARTITION BY image) AS nth FROM locked),
            kept AS (INSERT INTO pg_temp.coppice_undo_found SELECT %4$s, item, pair, rel, tid, pair IS NOT NULL
                     FROM wanted JOIN live USING (image, nth) WHERE action = 'remove')
            SELECT image FROM wanted LEFT JOIN live USING (image, nth)
            LEFT JOIN (SELECT image, count(*) AS present FROM locked GROUP BY image) counted USING (image)
            WHERE (action = 'remove' AND rel IS NULL) OR wanted.copies <> coalesce(present, 0) LIMIT 1$$,
            t.work, t.work_image,
            CASE WHEN t.keys IS NULL THEN format('%s %s IN (SELECT image FROM wanted) FOR UPDATE', command, t.image)
                 ELSE format($$SELECT hit.* FROM %s w, LATERAL (%s (%s) = (%s) FOR UPDATE) hit WHERE action = 'remove'$$,
                             t.work, command, t.keys, t.work_keys) END,
            t.n) INTO amiss;
        IF amiss IS NOT NULL THEN
            RAISE 'Nothing was undone: a row of % has changed again', t.relation USING DETAIL = 'The row was ' || left(amiss, 1000) || '.';
        END IF;
        -- An update cannot set a column that is GENERATED ALWAYS AS IDENTITY.
        IF t.other_identity IS NOT NULL THEN
            EXECUTE format($$UPDATE pg_temp.coppice_undo_found f SET in_place = false FROM %s w JOIN %1$s b USING (pair)
                             WHERE f.n = %s AND f.item = w.ctid AND (%s)$$, t.work, t.n, t.other_identity);
        END IF;
    END LOOP;
    ANALYZE pg_temp.coppice_undo_found;

    -- Triggers would change the rows on their way back, and do again what is being undone.
    FOR k IN SELECT g.tgrelid::regclass AS relation, g.tgname, g.tgenabled
             FROM pg_trigger g JOIN pg_proc p ON p.oid = g.tgfoid JOIN pg_namespace s ON s.oid = p.pronamespace
             WHERE coalesce(pg_partition_root(g.tgrelid), g.tgrelid) IN (SELECT relation FROM pg_temp.coppice_undo)
               AND g.tgenabled <> 'D' AND g.tgtype & 28 <> 0 AND (NOT g.tgisinternal OR g.tgconstraint = 0)
               AND s.nspname !~ '^coppice_\w*_[0-9a-f]{8}$'
               AND NOT coalesce(nullif(current_setting('coppice.fire_triggers', true), '')::bool, false) LOOP
        EXECUTE format('ALTER TABLE ONLY %s DISABLE TRIGGER %I', k.relation, k.tgname);
        restore_triggers := restore_triggers || format('ALTER TABLE ONLY %s ENABLE %s TRIGGER %I', k.relation,
            CASE k.tgenabled WHEN 'A' THEN 'ALWAYS' WHEN 'R' THEN 'REPLICA' END, k.tgname);
    END LOOP;

    LOOP
        BEGIN
            -- A foreign key acts when a value that it refers to goes. No row beyond those of this script may be hit by that.
            -- Where another row takes the value over, the key would act all the same, so it is taken off meanwhile.
            restore_keys := '{}';
            FOR k IN SELECT c.oid, c.conname, c.conrelid::regclass AS child, c.confrelid::regclass AS parent, c.confupdtype, c.confdeltype,
                            u.n, u.work, u.places, pg_get_constraintdef(c.oid) AS definition, obj_description(c.oid, 'pg_constraint') AS remark,
                            (SELECT CASE relkind WHEN 'p' THEN '' ELSE 'ONLY' END FROM pg_class WHERE oid = c.conrelid) AS child_only, a.*
                     FROM pg_constraint c JOIN pg_temp.coppice_undo_tables u ON u.relation = coalesce(pg_partition_root(c.confrelid), c.confrelid),
                     LATERAL (SELECT string_agg(format('p.%I', p.attname), ', ' ORDER BY i) AS referred,
                                     string_agg(format('r.%I', r.attname), ', ' ORDER BY i) AS referring,
                                     string_agg('w.c' || coalesce(array_position(u.columns, p.attname), 0), ', ' ORDER BY i) AS restored
                              FROM unnest(c.confkey, c.conkey) WITH ORDINALITY part(referred, referring, i)
                              JOIN pg_attribute p ON p.attrelid = c.confrelid AND p.attnum = part.referred
                              JOIN pg_attribute r ON r.attrelid = c.conrelid AND r.attnum = part.referring) a
                     WHERE c.contype = 'f' AND c.conparentid = 0 AND (c.confupdtype <> 'a' OR c.confdeltype <> 'a') LOOP
                command := format($$
                    FROM pg_temp.coppice_undo_found f JOIN %s p ON p.tableoid = f.rel AND p.ctid = f.tid AND p.ctid = %s
                    LEFT JOIN %s w ON w.action = 'restore' AND w.pair = f.pair AND f.in_place
                    WHERE f.n = %s AND CASE WHEN f.in_place THEN %L AND ROW(%s)::text <> ROW(%s)::text ELSE %L END$$,
                    k.parent, k.places, k.work, k.n, k.confupdtype <> 'a', k.referred, k.restored, k.confdeltype <> 'a');
                EXECUTE format($$
                    SELECT ROW(%1$s)::text FROM %2$s %3$s r
                    WHERE (%1$s) IN (SELECT %4$s %5$s AND NOT EXISTS (SELECT FROM %6$s w WHERE w.action = 'restore' AND (%7$s) = (%4$s)))
                      AND NOT EXISTS (SELECT FROM pg_temp.coppice_undo_found f WHERE f.rel = r.tableoid AND f.tid = r.ctid) LIMIT 1$$,
                    k.referring, k.child_only, k.child, k.referred, command, k.work, k.restored) INTO amiss;
                IF amiss IS NOT NULL THEN
                    RAISE 'Nothing was undone: a row of % refers to a row of % that would go', k.child, k.parent
                        USING DETAIL = format('The foreign key is %I, and its value %s.', k.conname, amiss);
                END IF;
                EXECUTE format($$SELECT 1 %s AND (%s) IN (SELECT %s FROM %s w WHERE w.action = 'restore') LIMIT 1$$,
                               command, k.referred, k.restored, k.work) INTO number;
                IF number IS NOT NULL THEN
                    EXECUTE format('ALTER TABLE %s DROP CONSTRAINT %I', k.child, k.conname);
                    restore_keys := restore_keys || format('ALTER TABLE %s ADD CONSTRAINT %I %s', k.child, k.conname, k.definition)
                                                 || format('COMMENT ON CONSTRAINT %I ON %s IS %L', k.conname, k.child, k.remark);
                END IF;
            END LOOP;

            -- Foreign keys are checked at the end of a statement, so one statement for all tables satisfies any of them, cycles too.
            -- Unique keys are checked at each row, so in a table the deletes come first, and the inserts last.
            clauses := '{}';
            FOR t IN SELECT * FROM pg_temp.coppice_undo_tables ORDER BY n LOOP
                clauses := clauses || format($$
                    d%1$s AS (DELETE FROM %2$s t USING pg_temp.coppice_undo_found f
                              WHERE f.n = %1$s AND NOT f.in_place AND t.tableoid = f.rel AND t.ctid = f.tid AND t.ctid = %8$s RETURNING 1),
                    u%1$s AS (%3$s),
                    i%1$s AS (INSERT INTO %4$s AS t %5$s OVERRIDING SYSTEM VALUE SELECT %6$s FROM %7$s w
                              WHERE w.action = 'restore' AND (SELECT count(*) FROM d%1$s) + (SELECT count(*) FROM u%1$s) >= 0
                                AND NOT EXISTS (SELECT FROM pg_temp.coppice_undo_found f WHERE f.n = %1$s AND f.in_place AND f.pair = w.pair)
                              RETURNING t.tableoid, t.ctid),
                    w%1$s AS (INSERT INTO pg_temp.coppice_undo_written SELECT %1$s, * FROM u%1$s UNION ALL SELECT %1$s, * FROM i%1$s)$$,
                    t.n, t.target,
                    CASE WHEN t.updates IS NULL THEN 'SELECT 0::oid, NULL::tid WHERE false' ELSE format($$
                        UPDATE %2$s t SET %3$s FROM pg_temp.coppice_undo_found f JOIN %4$s w ON w.action = 'restore' AND w.pair = f.pair
                        WHERE f.n = %1$s AND f.in_place AND t.tableoid = f.rel AND t.ctid = f.tid AND t.ctid = %5$s
                          AND (SELECT count(*) FROM d%1$s) >= 0
                        RETURNING t.tableoid, t.ctid$$, t.n, t.target, t.updates, t.work, t.places) END,
                    t.relation, t.inserted, t.insertions, t.work, t.places);
            END LOOP;
            EXECUTE 'WITH ' || array_to_string(clauses, ',') || ' SELECT 1';
            EXIT;
        EXCEPTION WHEN unique_violation OR exclusion_violation THEN
            -- Rows may have swapped values, which updates cannot do. That table's rows are deleted and inserted instead.
            GET STACKED DIAGNOSTICS conflict_schema = SCHEMA_NAME, conflict_table = TABLE_NAME, conflict = PG_EXCEPTION_DETAIL;
            command := format('%I.%I', conflict_schema, conflict_table);
            UPDATE pg_temp.coppice_undo_found f SET in_place = false FROM pg_temp.coppice_undo u
            WHERE f.n = u.n AND f.in_place AND u.relation = coalesce(pg_partition_root(command::regclass), command::regclass);
            IF NOT FOUND THEN
                RAISE 'Nothing was undone: % has changed again, and another row has a value that must be unique', command USING DETAIL = conflict;
            END IF;
        END;
    END LOOP;

    -- Every row must now be as intended.
    ANALYZE pg_temp.coppice_undo_written;
    FOR t IN SELECT * FROM pg_temp.coppice_undo_tables ORDER BY n LOOP
        EXECUTE format($$
            (SELECT %2$s FROM %1$s w WHERE action = 'restore'
             EXCEPT ALL SELECT %4$s FROM pg_temp.coppice_undo_written f JOIN %3$s t ON t.tableoid = f.rel AND t.ctid = f.tid
                        WHERE f.n = %5$s AND t.ctid = ANY (ARRAY(SELECT tid FROM pg_temp.coppice_undo_written WHERE n = %5$s)))
            UNION ALL SELECT %4$s FROM pg_temp.coppice_undo_found f JOIN %3$s t ON t.tableoid = f.rel AND t.ctid = f.tid WHERE f.n = %5$s AND t.ctid = %6$s
            LIMIT 1$$, t.work, t.work_image, t.target, t.image, t.n, t.places) INTO amiss;
        IF amiss IS NOT NULL THEN
            RAISE 'Nothing was undone: a trigger, a foreign key or a generated column keeps a row of % from being as it was', t.relation
                USING DETAIL = 'The row is ' || left(amiss, 1000) || '.';
        END IF;
    END LOOP;
    FOREACH command IN ARRAY restore_keys || restore_triggers LOOP
        EXECUTE command;
    END LOOP;
END
$undo$;
