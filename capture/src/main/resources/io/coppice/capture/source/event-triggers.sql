-- Any role may emit a message, so the triggers' messages carry a token that only their owner can read. It lies in a materialized
-- view, which pg_dump neither locks nor reads.
DROP MATERIALIZED VIEW IF EXISTS {name}.token;
CREATE MATERIALIZED VIEW {name}.token AS SELECT current_setting('{name}.token', true) AS token;

-- The slot is not there in a database that was restored from a dump, or once it has been given up.
CREATE OR REPLACE FUNCTION {name}.is_live() RETURNS bool LANGUAGE sql SET search_path = pg_catalog, pg_temp AS $body$
    SELECT EXISTS (SELECT FROM pg_replication_slots WHERE starts_with(slot_name, '{name}') AND database = current_database())
$body$;

CREATE OR REPLACE FUNCTION {name}.report(news json) RETURNS void LANGUAGE sql SET search_path = pg_catalog, pg_temp AS $body$
    SELECT pg_logical_emit_message(true, '{name}.ddl', token || news::text) FROM {name}.token;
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
        wanted := CASE WHEN (leaf ->> 'updates')::bool THEN '{name}' ELSE '{name}_inserts' END;
        CONTINUE WHEN leaf ->> 'publication' = wanted;
        IF leaf ->> 'publication' <> '' THEN
            EXECUTE format('ALTER PUBLICATION %I DROP TABLE ONLY %I.%I', leaf ->> 'publication', leaf ->> 'schema', leaf ->> 'name');
        END IF;
        EXECUTE format('ALTER PUBLICATION %I ADD TABLE ONLY %I.%I', wanted, leaf ->> 'schema', leaf ->> 'name');
    END LOOP;
END
$body$;

-- Takes the tables that belong to no described one out of the publications.
CREATE OR REPLACE FUNCTION {name}.withdraw(relations oid[], described json[]) RETURNS void LANGUAGE plpgsql
SET search_path = pg_catalog, pg_temp AS $body$
DECLARE
    target record;
BEGIN
    FOR target IN SELECT p.pubname, r.prrelid::regclass AS leaf FROM pg_publication_rel r JOIN pg_publication p ON p.oid = r.prpubid
                  WHERE p.pubname IN ('{name}', '{name}_inserts') AND r.prrelid = ANY (relations) AND r.prrelid NOT IN (
                      SELECT (leaf ->> 'oid')::oid FROM unnest(described) d, json_array_elements(d -> 'leaves') leaf) LOOP
        EXECUTE format('ALTER PUBLICATION %I DROP TABLE ONLY %s', target.pubname, target.leaf);
    END LOOP;
END
$body$;

-- Gives the leaves that lack an identity a full one. Only those in `locked` are altered, so the statement waits for no further lock.
CREATE OR REPLACE FUNCTION {name}.identify(description json, locked oid[]) RETURNS bool LANGUAGE plpgsql
SET search_path = pg_catalog, pg_temp AS $body$
DECLARE
    leaf oid;
    altered bool := false;
BEGIN
    FOR leaf IN SELECT (l ->> 'oid')::oid FROM json_array_elements(description -> 'leaves') l
                WHERE l ->> 'identity' = 'NONE' AND (l ->> 'oid')::oid = ANY (locked) LOOP
        BEGIN
            PERFORM {name}.set_full_identity(leaf);
            altered := true;
        EXCEPTION WHEN OTHERS THEN
            -- The table's next copy tries again, and reports the reason.
        END;
    END LOOP;
    RETURN altered;
END
$body$;

-- Hands a full identity of ours over to an application that asks for one itself, and takes it back from a table that has got a key.
CREATE OR REPLACE FUNCTION {name}.release(locked oid[]) RETURNS void LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $body$
DECLARE
    target record;
BEGIN
    FOR target IN SELECT oid, relname, relreplident, earlier FROM pg_class, {name}.recall('identity', oid) earlier
                  WHERE oid = ANY (locked) AND earlier IS NOT NULL LOOP
        IF target.relreplident <> 'f' OR EXISTS (
                SELECT FROM regexp_split_to_table(lower(current_query()), ';') command
                WHERE command ~ 'replica\s+identity\s+full' AND strpos(command, lower(target.relname)) > 0) THEN
            PERFORM {name}.forget('identity', target.oid);
        ELSIF target.earlier = 'd' AND EXISTS (SELECT FROM pg_index WHERE indrelid = target.oid AND indisprimary AND indimmediate) THEN
            PERFORM {name}.restore_identity(target.oid);
        END IF;
    END LOOP;
END
$body$;

-- Arranges and describes the followed tables that hold the rows of some relations.
--
-- `touched` are the relations that a statement has changed, `mentioned` others whose description it has changed, and `gone` those
-- that it has dropped. What an extension's script creates becomes part of the extension, so nothing is remembered within one.
CREATE OR REPLACE FUNCTION {name}.follow(touched oid[], mentioned oid[], gone oid[], remembers bool, altering bool) RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $body$
DECLARE
    config jsonb := {name}.settings();
    locked oid[] := ARRAY(SELECT relation FROM pg_locks
                          WHERE pid = pg_backend_pid() AND mode = 'AccessExclusiveLock' AND relation = ANY (touched));
    described json[] := '{}';
    hidden oid[] := '{}';
    top oid;
    description json;
    target regclass;
BEGIN
    PERFORM {name}.forget(fact, o) FROM unnest(gone) o, unnest(ARRAY['identity', 'follows']) fact;
    IF remembers AND altering THEN
        PERFORM {name}.release(locked);
    END IF;
    FOR top IN WITH RECURSIVE above(oid) AS (
                   SELECT unnest(touched || mentioned) UNION SELECT inhparent FROM above JOIN pg_inherits ON inhrelid = above.oid)
               SELECT oid FROM above ORDER BY 1 LOOP
        description := {name}.describe(top);
        IF description IS NULL THEN
            hidden := hidden || top;
            CONTINUE;
        END IF;
        IF NOT coalesce((config -> 'known' ->> top::text)::bool, (config ->> 'all')::bool OR {name}.recall('follows', top) IS NOT NULL) THEN
            CONTINUE WHEN config -> 'known' ->> top::text IS NOT NULL
                OR jsonb_build_array(description ->> 'schema', description ->> 'name') NOT IN (SELECT jsonb_array_elements(config -> 'names'));
            IF remembers THEN
                PERFORM {name}.remember('follows', top, '');
            END IF;
        END IF;
        IF remembers AND jsonb_build_array(description ->> 'schema', description ->> 'name')
                         NOT IN (SELECT jsonb_array_elements(config -> 'appendOnly')) THEN
            IF {name}.identify(description, locked) THEN
                description := {name}.describe(top);
            END IF;
        END IF;
        IF {publishes} THEN
            PERFORM {name}.publish(description);
            description := {name}.describe(top);
        END IF;
        FOR target IN SELECT c.oid FROM pg_class c
                      WHERE (config ->> 'tracksActor')::bool AND c.oid = ANY (touched) AND c.relkind IN ('r', 'p')
                        AND (coalesce(pg_partition_root(c.oid)::oid, c.oid) = top
                             OR c.oid IN (SELECT (l ->> 'oid')::oid FROM json_array_elements(description -> 'leaves') l))
                        AND NOT EXISTS (SELECT FROM pg_trigger WHERE tgrelid = c.oid AND tgname = '{name}') LOOP
            EXECUTE format('CREATE TRIGGER {name} BEFORE INSERT OR UPDATE OR DELETE OR TRUNCATE ON %s'
                           ' FOR EACH STATEMENT EXECUTE FUNCTION {name}.name_actor()', target);
        END LOOP;
        described := described || description;
    END LOOP;
    PERFORM {name}.withdraw(touched, described);
    -- A table that inherits is a leaf of several, and what was arranged for a later one shows in the earlier ones too.
    IF cardinality(described) > 1 THEN
        described := ARRAY(SELECT {name}.describe((d ->> 'oid')::oid) FROM unnest(described) d);
    END IF;
    PERFORM {name}.report(json_build_object(
        'tables', described, 'gone', gone::int8[], 'hidden', hidden::int8[],
        'empty', ARRAY(SELECT o::int8 FROM unnest(locked) o WHERE pg_relation_size(o) = 0)));
END
$body$;

CREATE OR REPLACE FUNCTION {name}.on_ddl() RETURNS event_trigger LANGUAGE plpgsql SECURITY DEFINER
SET search_path = pg_catalog, pg_temp SET jit = off SET client_min_messages = warning AS $body$
DECLARE
    live bool := {name}.is_live();
    touched oid[] := '{}';
    mentioned oid[] := '{}';
    gone oid[] := '{}';
    remembers bool := true;
    own text;
BEGIN
    IF NOT (live OR {publishes}) THEN
        RETURN;
    ELSIF TG_EVENT = 'table_rewrite' THEN
        IF live AND (SELECT relpersistence = 'p' FROM pg_class WHERE oid = pg_event_trigger_table_rewrite_oid()) THEN
            PERFORM {name}.report(json_build_object('rewritten', ARRAY[pg_event_trigger_table_rewrite_oid()::int8]));
        END IF;
        RETURN;
    ELSIF TG_EVENT = 'sql_drop' THEN
        IF NOT EXISTS (SELECT FROM pg_event_trigger_dropped_objects() WHERE classid = 'pg_class'::regclass AND NOT is_temporary)
           OR TG_TAG = 'ALTER TABLE' THEN
            RETURN;
        END IF;
        gone := ARRAY(SELECT objid FROM pg_event_trigger_dropped_objects() WHERE object_type = 'table');
        remembers := TG_TAG <> 'DROP EXTENSION' AND current_query() !~* '\mextension\M';
    ELSE
        touched := ARRAY(SELECT c.oid FROM pg_event_trigger_ddl_commands() d JOIN pg_class c ON c.oid = d.objid
                         WHERE d.classid = 'pg_class'::regclass AND c.relkind IN ('r', 'p', 'f') AND c.relpersistence <> 't');
        remembers := NOT EXISTS (SELECT FROM pg_event_trigger_ddl_commands() WHERE in_extension);
        IF TG_TAG IN ('ALTER SCHEMA', 'ALTER TYPE', 'ALTER EXTENSION') THEN
            mentioned := ARRAY(
                SELECT c.oid FROM pg_event_trigger_ddl_commands() d JOIN pg_class c ON c.relnamespace = d.objid
                WHERE d.classid = 'pg_namespace'::regclass AND c.relkind IN ('r', 'p')
                UNION
                SELECT m.objid FROM pg_event_trigger_ddl_commands() d JOIN pg_depend m ON m.refclassid = d.classid AND m.refobjid = d.objid
                WHERE d.classid = 'pg_extension'::regclass AND m.classid = 'pg_class'::regclass
                UNION
                SELECT a.attrelid FROM pg_event_trigger_ddl_commands() d, pg_type y, pg_attribute a
                WHERE d.classid = 'pg_type'::regclass AND d.objid IN (y.oid, y.typelem, y.typbasetype) AND a.atttypid = y.oid);
        ELSIF TG_TAG IN ('ALTER TABLE', 'ALTER FOREIGN TABLE') AND touched <> '{}' THEN
            -- NO INHERIT does not name the parent, and locks it only lightly.
            mentioned := ARRAY(SELECT c.oid FROM pg_locks k JOIN pg_class c ON c.oid = k.relation
                               WHERE k.pid = pg_backend_pid() AND c.relhassubclass AND c.relkind = 'r' AND c.relpersistence <> 't');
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
    ELSIF NOT live THEN
        PERFORM {name}.withdraw(touched, '{}');
        RETURN;
    END IF;

    -- Our own statements fire this trigger too. No other role can make the value that tells them.
    SELECT encode(sha256(convert_to(token || pg_current_xact_id(), 'UTF8')), 'hex') INTO own FROM {name}.token;
    IF own IS NULL THEN
        RAISE EXCEPTION 'its token is gone. Run ALTER CAPTURE ... RESYNC';
    ELSIF current_setting('{name}.working', true) IS DISTINCT FROM own THEN
        PERFORM set_config('{name}.working', own, true);
        PERFORM {name}.follow(touched, mentioned, gone, remembers, TG_TAG = 'ALTER TABLE');
        PERFORM set_config('{name}.working', '', true);
    END IF;
EXCEPTION WHEN OTHERS THEN
    -- The application's statement must go through. The capture reads the catalog instead.
    RAISE WARNING 'The Coppice capture {name} could not follow this statement: %', SQLERRM;
    PERFORM pg_logical_emit_message(true, '{name}.poll', '');
END
$body$;

REVOKE ALL ON FUNCTION {name}.report(json), {name}.on_ddl() FROM PUBLIC;
CREATE EVENT TRIGGER {name}_ddl ON ddl_command_end EXECUTE FUNCTION {name}.on_ddl();
CREATE EVENT TRIGGER {name}_drop ON sql_drop EXECUTE FUNCTION {name}.on_ddl();
CREATE EVENT TRIGGER {name}_rewrite ON table_rewrite EXECUTE FUNCTION {name}.on_ddl();
ALTER EVENT TRIGGER {name}_ddl ENABLE ALWAYS;
ALTER EVENT TRIGGER {name}_drop ENABLE ALWAYS;
ALTER EVENT TRIGGER {name}_rewrite ENABLE ALWAYS
