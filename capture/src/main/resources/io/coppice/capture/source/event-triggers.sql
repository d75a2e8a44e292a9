-- Any role may emit a message, so the triggers' messages carry a token that only their owner can read.
CREATE TABLE IF NOT EXISTS {name}.settings (token text, publishes bool, tracks_actor bool, follows_all bool, names jsonb);
CREATE TABLE IF NOT EXISTS {name}.tables (oid oid PRIMARY KEY, followed bool NOT NULL);
ALTER TABLE {name}.settings REPLICA IDENTITY FULL;
ALTER TABLE {name}.settings ENABLE ROW LEVEL SECURITY;

CREATE OR REPLACE FUNCTION {name}.describe(root oid) RETURNS json LANGUAGE plpgsql
SET search_path = pg_catalog, pg_temp SET jit = off SET plan_cache_mode = force_generic_plan SET TimeZone = 'UTC'
SET DateStyle = 'ISO' SET IntervalStyle = 'postgres' SET extra_float_digits = 3 SET bytea_output = 'hex' AS $body$
#variable_conflict use_column
BEGIN
    RETURN ({describe});
END
$body$;

CREATE OR REPLACE FUNCTION {name}.report(news json) RETURNS void LANGUAGE sql SET search_path = pg_catalog, pg_temp AS $body$
    SELECT pg_logical_emit_message(true, '{name}.ddl', convert_to(token || news::text, 'UTF8')) FROM {name}.settings;
    -- Decoding orders a message by its end and a change by its start, so a change that follows at once could overtake it.
    SELECT pg_logical_emit_message(true, '{name}.mark', '');
$body$;

-- Publishes a table's partitions, or the table itself, as far as their replica identity allows.
CREATE OR REPLACE FUNCTION {name}.publish(description json) RETURNS void LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $body$
DECLARE
    leaf json;
    wanted text;
BEGIN
    FOR leaf IN SELECT json_array_elements(description -> 'leaves') LOOP
        wanted := CASE leaf ->> 'identity' WHEN 'NONE' THEN '{name}_inserts' ELSE '{name}' END;
        CONTINUE WHEN leaf ->> 'publication' = wanted;
        IF leaf ->> 'publication' <> '' THEN
            EXECUTE format('ALTER PUBLICATION %I DROP TABLE ONLY %I.%I', leaf ->> 'publication', leaf ->> 'schema', leaf ->> 'name');
        END IF;
        EXECUTE format('ALTER PUBLICATION %I ADD TABLE ONLY %I.%I', wanted, leaf ->> 'schema', leaf ->> 'name');
    END LOOP;
END
$body$;

CREATE OR REPLACE FUNCTION {name}.on_ddl() RETURNS event_trigger LANGUAGE plpgsql SECURITY DEFINER
SET search_path = pg_catalog, pg_temp SET jit = off SET client_min_messages = warning AS $body$
DECLARE
    config record;
    touched oid[] := '{}';
    mentioned oid[] := '{}';
    gone oid[] := '{}';
    described json[] := '{}';
    top oid;
    description json;
    target record;
BEGIN
    IF TG_EVENT = 'table_rewrite' THEN
        top := pg_event_trigger_table_rewrite_oid();
        IF (SELECT relpersistence = 'p' FROM pg_class WHERE oid = top) THEN
            PERFORM {name}.report(json_build_object('rewritten', ARRAY[top::int8]));
        END IF;
        RETURN;
    ELSIF TG_EVENT = 'sql_drop' THEN
        IF NOT EXISTS (SELECT FROM pg_event_trigger_dropped_objects() WHERE classid = 'pg_class'::regclass AND NOT is_temporary)
           OR TG_TAG = 'ALTER TABLE' THEN
            RETURN;
        END IF;
        gone := ARRAY(SELECT objid FROM pg_event_trigger_dropped_objects() WHERE object_type = 'table');
    ELSE
        touched := ARRAY(SELECT c.oid FROM pg_event_trigger_ddl_commands() d JOIN pg_class c ON c.oid = d.objid
                         WHERE d.classid = 'pg_class'::regclass AND c.relkind IN ('r', 'p') AND c.relpersistence <> 't');
        IF TG_TAG IN ('ALTER SCHEMA', 'ALTER TYPE') THEN
            mentioned := ARRAY(
                SELECT c.oid FROM pg_event_trigger_ddl_commands() d JOIN pg_class c ON c.relnamespace = d.objid
                WHERE d.classid = 'pg_namespace'::regclass AND c.relkind IN ('r', 'p')
                UNION
                SELECT a.attrelid FROM pg_event_trigger_ddl_commands() d, pg_type y, pg_attribute a
                WHERE d.classid = 'pg_type'::regclass AND d.objid IN (y.oid, y.typelem, y.typbasetype) AND a.atttypid = y.oid);
        END IF;
    END IF;
    -- A cascade, or a command on a parent, does not name all the tables that it changes. It has locked them, though.
    IF TG_EVENT = 'sql_drop' OR EXISTS (SELECT FROM pg_class WHERE oid = ANY (touched) AND (relhassubclass OR relkind = 'p')) THEN
        touched := touched || ARRAY(
            SELECT c.oid FROM pg_locks k JOIN pg_class c ON c.oid = k.relation
            WHERE k.pid = pg_backend_pid() AND k.mode IN ('ShareUpdateExclusiveLock', 'AccessExclusiveLock')
              AND c.relkind IN ('r', 'p') AND c.relpersistence <> 't');
    END IF;
    IF touched || mentioned || gone = '{}' THEN
        RETURN;
    END IF;

    SELECT * INTO config FROM {name}.settings;
    gone := gone || ARRAY(SELECT oid FROM pg_class WHERE oid = ANY (touched) AND (relispartition OR relpersistence <> 'p'));
    FOR top IN SELECT DISTINCT coalesce(pg_partition_root(o)::oid, o) FROM unnest(touched || mentioned) o ORDER BY 1 LOOP
        description := {name}.describe(top);
        IF description IS NULL OR NOT coalesce(
                (SELECT followed FROM {name}.tables WHERE oid = top),
                config.follows_all OR jsonb_build_array(description ->> 'schema', description ->> 'name')
                    IN (SELECT jsonb_array_elements(config.names))) THEN
            -- A partition that has left a followed table would otherwise stay published.
            FOR target IN SELECT p.pubname, r.prrelid::regclass AS leaf
                          FROM pg_publication_rel r JOIN pg_publication p ON p.oid = r.prpubid
                          WHERE p.pubname IN ('{name}', '{name}_inserts') AND r.prrelid = ANY (touched)
                            AND coalesce(pg_partition_root(r.prrelid)::oid, r.prrelid) = top LOOP
                EXECUTE format('ALTER PUBLICATION %I DROP TABLE ONLY %s', target.pubname, target.leaf);
            END LOOP;
            CONTINUE;
        END IF;
        IF NOT config.follows_all AND NOT EXISTS (SELECT FROM {name}.tables WHERE oid = top) THEN
            INSERT INTO {name}.tables VALUES (top, true) ON CONFLICT DO NOTHING;
        END IF;
        IF config.publishes THEN
            PERFORM {name}.publish(description);
            description := {name}.describe(top);
        END IF;
        FOR target IN SELECT c.oid::regclass AS leaf FROM pg_class c
                      WHERE config.tracks_actor AND c.oid = ANY (touched) AND coalesce(pg_partition_root(c.oid)::oid, c.oid) = top
                        AND NOT EXISTS (SELECT FROM pg_trigger WHERE tgrelid = c.oid AND tgname = '{name}') LOOP
            EXECUTE format('CREATE TRIGGER {name} BEFORE INSERT OR UPDATE OR DELETE OR TRUNCATE ON %s'
                           ' FOR EACH STATEMENT EXECUTE FUNCTION {name}.name_actor()', target.leaf);
        END LOOP;
        described := described || description;
    END LOOP;
    PERFORM {name}.report(json_build_object(
        'tables', described, 'gone', gone::int8[],
        'empty', ARRAY(SELECT relation::int8 FROM pg_locks WHERE pid = pg_backend_pid() AND mode = 'AccessExclusiveLock'
                       AND CASE WHEN relation = ANY (touched) THEN pg_relation_size(relation) = 0 END)));
EXCEPTION WHEN OTHERS THEN
    -- The application's statement must go through. The capture reads the catalog instead.
    RAISE WARNING 'The Coppice capture {name} could not follow this statement: %', SQLERRM;
    PERFORM pg_logical_emit_message(true, '{name}.poll', '');
END
$body$;

REVOKE ALL ON FUNCTION {name}.describe(oid), {name}.report(json), {name}.publish(json), {name}.on_ddl() FROM PUBLIC;
DROP EVENT TRIGGER IF EXISTS {name}_ddl;
DROP EVENT TRIGGER IF EXISTS {name}_drop;
DROP EVENT TRIGGER IF EXISTS {name}_rewrite;
CREATE EVENT TRIGGER {name}_ddl ON ddl_command_end EXECUTE FUNCTION {name}.on_ddl();
CREATE EVENT TRIGGER {name}_drop ON sql_drop EXECUTE FUNCTION {name}.on_ddl();
CREATE EVENT TRIGGER {name}_rewrite ON table_rewrite EXECUTE FUNCTION {name}.on_ddl();
ALTER EVENT TRIGGER {name}_ddl ENABLE ALWAYS;
ALTER EVENT TRIGGER {name}_drop ENABLE ALWAYS;
ALTER EVENT TRIGGER {name}_rewrite ENABLE ALWAYS
