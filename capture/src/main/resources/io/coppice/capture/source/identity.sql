-- Gives tables REPLICA IDENTITY FULL, and takes it back.
--
-- What a table had before is remembered by a function `identity_OID()`. A table of ours would be in the way: pg_dump must be able to
-- read every table, and a publication of all tables would send its rows to subscribers that lack it.
CREATE OR REPLACE FUNCTION {name}.forget(fact text, relation oid) RETURNS void LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $body$
BEGIN
    IF to_regproc(format('{name}.%s_%s', fact, relation)) IS NOT NULL THEN
        EXECUTE format('DROP FUNCTION {name}.%s_%s()', fact, relation);
    END IF;
END
$body$;

CREATE OR REPLACE FUNCTION {name}.remember(fact text, relation oid, value text) RETURNS void LANGUAGE plpgsql
SET search_path = pg_catalog, pg_temp AS $body$
BEGIN
    EXECUTE format('CREATE OR REPLACE FUNCTION {name}.%s_%s() RETURNS text LANGUAGE sql AS %L', fact, relation, format('SELECT %L', value));
END
$body$;

CREATE OR REPLACE FUNCTION {name}.recall(fact text, relation oid, OUT value text) LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $body$
BEGIN
    IF to_regproc(format('{name}.%s_%s', fact, relation)) IS NOT NULL THEN
        EXECUTE format('SELECT {name}.%s_%s()', fact, relation) INTO value;
    END IF;
END
$body$;

-- Whether another's publication has the table's updates or deletes, and so depends on its identity.
CREATE OR REPLACE FUNCTION {name}.is_published(relation oid) RETURNS bool LANGUAGE sql SET search_path = pg_catalog, pg_temp AS $body$
    SELECT EXISTS (
        SELECT FROM pg_publication p, pg_get_publication_tables(p.pubname) t
        WHERE (p.pubupdate OR p.pubdelete) AND p.pubname !~ '^coppice_\w*_[0-9a-f]{8}$'
          AND (t.relid = relation OR t.relid IN (SELECT a.relid::oid FROM pg_partition_ancestors(relation) a)))
$body$;

CREATE OR REPLACE FUNCTION {name}.set_full_identity(relation oid) RETURNS void LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $body$
DECLARE
    earlier text;
BEGIN
    EXECUTE format('LOCK TABLE ONLY %s', relation::regclass);
    earlier := (SELECT CASE relreplident WHEN 'i' THEN coalesce(pg_get_replica_identity_index(oid)::oid::text, 'n') ELSE relreplident::text END
                FROM pg_class WHERE oid = relation);
    IF earlier = 'f' AND {publishes} AND EXISTS (SELECT FROM pg_attribute WHERE attrelid = relation AND attgenerated = 'v') THEN
        RAISE EXCEPTION 'pgoutput cannot send the updates of %, which has REPLICA IDENTITY FULL and a virtual column', relation::regclass;
    ELSIF earlier = 'f' THEN
        RETURN;
    END IF;
    -- With FULL, PostgreSQL refuses updates where a publication has a list of columns, or lacks the generated ones.
    IF pg_get_replica_identity_index(relation) IS NOT NULL AND {name}.is_published(relation) THEN
        RAISE EXCEPTION 'another publication relies on the replica identity of %', relation::regclass;
    END IF;
    PERFORM {name}.remember('identity', relation, earlier);
    EXECUTE format('ALTER TABLE ONLY %s REPLICA IDENTITY FULL', relation::regclass);
END
$body$;

CREATE OR REPLACE FUNCTION {name}.restore_identity(relation oid) RETURNS void LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $body$
DECLARE
    earlier text := {name}.recall('identity', relation);
    keyed bool := EXISTS (SELECT FROM pg_index WHERE indrelid = relation AND indisprimary AND indimmediate);
BEGIN
    PERFORM {name}.forget('identity', relation);
    -- Another capture shares the identity, and restores it in its turn.
    IF EXISTS (SELECT FROM pg_proc p JOIN pg_namespace n ON n.oid = p.pronamespace
               WHERE p.proname = 'identity_' || relation AND n.nspname ~ '^coppice_\w*_[0-9a-f]{8}$') THEN
        RETURN;
    END IF;
    -- A publication that has come since would refuse the updates of a table without an identity.
    IF earlier IS NOT NULL AND EXISTS (SELECT FROM pg_class WHERE oid = relation AND relreplident = 'f')
       AND ((earlier = 'd' AND keyed) OR NOT {name}.is_published(relation)) THEN
        EXECUTE format('ALTER TABLE ONLY %s REPLICA IDENTITY %s', relation::regclass, coalesce(
            (SELECT format('USING INDEX %I', c.relname) FROM pg_index i JOIN pg_class c ON c.oid = i.indexrelid
             WHERE i.indrelid = relation AND i.indexrelid::text = earlier),
            CASE earlier WHEN 'n' THEN 'NOTHING' ELSE 'DEFAULT' END));
    END IF;
END
$body$
