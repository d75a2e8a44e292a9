package io.coppice.capture;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.coppice.capture.change.Changes;
import io.coppice.capture.change.LogRows;
import io.coppice.capture.mirror.Writes;
import io.coppice.capture.state.CaptureState;
import io.coppice.capture.stream.SourceTransaction;
import io.coppice.core.error.CoppiceException;
import io.coppice.core.error.ErrorCode;
import io.coppice.testing.Postgres;
import java.util.HexFormat;
import java.util.List;
import org.junit.jupiter.api.Test;

/// When an undo is refused, and when its script fails. [UndoRandomTest] has what succeeds.
class UndoTest extends UndoFixture {
    private static final String ORDERS =
            "CREATE TABLE orders (id int PRIMARY KEY, customer int REFERENCES customers ON DELETE CASCADE, code int UNIQUE); INSERT INTO orders VALUES (1, 1, 1), (2, 2, 2)";

    private static String undo(String xid) {
        return "undo_transaction('shop', " + xid + ")";
    }

    private void assertFails(String script, String phrase) {
        List<String> before = checksums();
        assertThat(psql(script, "")).contains("Nothing was undone", phrase);
        assertThat(checksums()).isEqualTo(before);
    }

    private void assertRefuses(String call, String... phrases) {
        coppice.assertRefuses("SELECT * FROM " + call, phrases);
    }

    @Test
    void aScriptChangesNothingIfARowHasChangedAgain() {
        source.run(
                CUSTOMERS, ORDERS, "CREATE TABLE bag AS SELECT 1 AS n FROM generate_series(1, 3)");
        coppice.capture(source.url(), "");
        String script =
                script(
                        undo(
                                commit(
                                        "UPDATE orders SET code = 7 WHERE id = 1; DELETE FROM customers WHERE id = 2; INSERT INTO customers VALUES (3, 'Cy')")));
        assertThat(script).contains("'public.orders': 1 to insert, 1 to update, 0 to delete");
        for (List<String> later :
                List.of(
                        List.of(
                                "UPDATE orders SET code = 8",
                                "has changed again",
                                "UPDATE orders SET code = 7"),
                        List.of(
                                "INSERT INTO customers VALUES (2, 'Bo')",
                                "must be unique",
                                "DELETE FROM customers WHERE id = 2"),
                        List.of(
                                "INSERT INTO orders VALUES (9, 1, 1)",
                                "must be unique",
                                "DELETE FROM orders WHERE id = 9"),
                        List.of(
                                "INSERT INTO orders VALUES (9, 3, 9)",
                                "refers to a row",
                                "DELETE FROM orders WHERE id = 9"),
                        List.of(
                                "ALTER TABLE orders ADD note text",
                                "new column",
                                "ALTER TABLE orders DROP note"))) {
            source.run(later.get(0));
            assertFails(script, later.get(1));
            source.run(later.get(2));
        }
        assertFails(
                "\\set ON_ERROR_ROLLBACK on\n" + script.replace("'Bo', 't'", "'Bo', 'x'"),
                "has not run");
        assertThat(psql(script, "")).isEmpty();
        assertThat(
                        source.rows(
                                "SELECT name, code FROM customers c LEFT JOIN orders o ON customer = c.id ORDER BY 1"))
                .containsExactly("Ada|1", "Bo|2");

        String copies = script(undo(commit("DELETE FROM bag WHERE ctid = '(0,1)'")));
        assertThat(psql(copies, "")).isEmpty();
        assertFails(copies, "has changed again");
        assertThat(source.value("SELECT count(*) FROM bag")).isEqualTo("3");
    }

    @Test
    void aConditionChoosesRowsByTheirOldOrNewValues() {
        source.run(CUSTOMERS, ORDERS);
        coppice.capture(source.url(), "");
        String since = now();
        source.run(
                "UPDATE customers SET name = upper(name)",
                "INSERT INTO customers VALUES (3, 'Cy'), (4, 'Di')",
                "DELETE FROM orders");
        source.run("ALTER TABLE customers RENAME name TO title");
        coppice.beginSessionsWith("SET dialect = 'postgresql'");
        String role = "clerk_of_" + source.name;
        source.run(
                "CREATE ROLE " + role,
                "GRANT SELECT, INSERT, UPDATE, DELETE ON customers, orders TO " + role);
        String script =
                String.join(
                        "\n",
                        coppice
                                .rows(
                                        "SELECT encode(convert_to(line, 'UTF8'), 'hex') FROM undo_since('shop.Customers', "
                                                + since
                                                + ", $$title IN ('Ada', 'Cy')$$)")
                                .stream()
                                .map(line -> new String(HexFormat.of().parseHex(line), UTF_8))
                                .toList());
        assertThat(psql(script, "-c role=" + role)).isEmpty();
        assertThat(source.rows("SELECT title FROM customers ORDER BY id"))
                .containsExactly("Ada", "BO", "Di");
        assertThat(source.rows("SELECT * FROM orders")).isEmpty();
    }

    @Test
    void aLargeTransactionIsUndoneByAnOwnerWhoIsNoSuperuser() {
        ordinaryRole();
        source.run(
                CUSTOMERS,
                ORDERS,
                "CREATE INDEX ON orders (customer)",
                "INSERT INTO customers SELECT generate_series(3, 1500)",
                "INSERT INTO orders SELECT id, id, id FROM customers WHERE id > 2",
                "CREATE TRIGGER quiet BEFORE UPDATE ON orders FOR EACH ROW EXECUTE FUNCTION suppress_redundant_updates_trigger()",
                "ALTER TABLE customers ADD rank int UNIQUE; UPDATE customers SET rank = id");
        coppice.capture(source.url(), "");
        List<String> before = checksums();
        String xid =
                commit(
                        "DELETE FROM customers WHERE id > 1200; UPDATE customers SET rank = -rank; UPDATE customers SET rank = 1201 + rank; UPDATE orders SET code = NULL");
        assertThat(psql(script(undo(xid)), "-c role=owner_of_" + source.name)).isEmpty();
        assertThat(checksums()).isEqualTo(before);
    }

    @Test
    void triggersFireOnlyIfAskedTo() {
        source.run(
                CUSTOMERS,
                "CREATE FUNCTION shout() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN NEW.name = upper(NEW.name); RETURN NEW; END $$",
                "CREATE TRIGGER shout BEFORE UPDATE ON customers FOR EACH ROW EXECUTE FUNCTION shout()");
        coppice.capture(source.url(), "");
        List<String> before = checksums();
        String script = script(undo(commit("UPDATE customers SET name = 'x'")));
        assertThat(psql(script, "-c coppice.fire_triggers=on"))
                .contains("Nothing was undone: a trigger");
        assertThat(psql(script, "")).isEmpty();
        assertThat(checksums()).isEqualTo(before);
    }

    @Test
    void whatCannotBeExactIsRefused() {
        source.run(
                CUSTOMERS,
                "CREATE TABLE staff (id int PRIMARY KEY, salary int); CREATE TABLE t (id int PRIMARY KEY, a int); INSERT INTO t VALUES (1, 1)",
                "CREATE TABLE sales (id int PRIMARY KEY) PARTITION BY RANGE (id); CREATE TABLE low PARTITION OF sales DEFAULT; INSERT INTO sales VALUES (1)",
                "CREATE TABLE animals (id int PRIMARY KEY); CREATE TABLE birds () INHERITS (animals)");
        coppice.capture(
                source.url(), "TABLES (customers, t, sales, animals, staff EXCEPT (salary))");
        String since = now();
        assertRefuses(
                undo(commit("INSERT INTO staff VALUES (1, 1)")), "leaves out its column salary");
        assertRefuses(undo(commit("INSERT INTO birds VALUES (1)")), "public.birds", "not followed");
        assertRefuses(undo("3"), "no change of a transaction 3");
        assertRefuses("undo_since('shop.t', '2001-01-01')", "history begins");
        assertRefuses("undo_since('shop.t', '2999-01-01')", "yet to come");
        assertRefuses("undo_since('shop._changes', " + since + ")", "not a table that");
        assertRefuses("undo_transaction('default', 1)", "not a capture's");
        assertRefuses("undo_transaction('shop')", "Write undo_transaction");
        assertThat(script("undo_since('shop.t', " + since + ")")).contains("nothing to undo");

        String ada = commit("UPDATE customers SET name = 'x' WHERE id = 1");
        String bo = commit("UPDATE customers SET name = 'y' WHERE id = 2");
        coppice.run("ALTER CAPTURE shop ERASE FROM customers WHERE id = 1");
        assertRefuses(undo(ada), "erased");
        assertRefuses("undo_since('shop.customers', " + since + ")", "erased");
        assertThat(script(undo(bo + " + 4294967296"))).contains("'Bo'");
        String time = coppice.value("SELECT event_ts FROM shop._changes WHERE xid = " + bo);
        assertThat(script(undo(bo + ", '" + time + "'"))).contains("'Bo'");
        assertRefuses(undo(bo + ", " + since), "that committed at");

        String update = commit("UPDATE t SET a = 2");
        source.run("ALTER TABLE t DROP a", "DROP TABLE low");
        assertRefuses(undo(update), "column a was dropped");
        assertRefuses("undo_since('shop.sales', " + since + ")", "no longer has");
        assertRefuses(
                undo(
                        commit(
                                "ALTER TABLE t REPLICA IDENTITY FULL, ALTER id TYPE int USING id + 1; DELETE FROM t")),
                "cannot be put back exactly");
        coppice.run("ALTER CAPTURE shop PAUSE");
        assertRefuses("undo_since('shop.t', " + since + ")", "paused");
    }

    @Test
    void anIdThatWasUsedTwiceNeedsItsCommitTime() {
        source.run(CUSTOMERS);
        coppice.capture(source.url(), "");
        String xid = commit("DELETE FROM customers");
        coppice.sync();
        String time =
                coppice.value("SELECT event_ts FROM shop._changes WHERE kind = 'delete' LIMIT 1");
        // A real wraparound takes days, so the log is given what one would have left.
        coppice.edit(transaction -> {
            Changes earlier = new Changes();
            earlier.addTruncate(
                    new SourceTransaction(Long.parseLong(xid), 0, 0, 0),
                    new CaptureState(transaction.snapshot(), "shop").tables().getFirst().shape());
            try (Writes writes = new Writes(transaction.store())) {
                new LogRows()
                        .write(
                                earlier,
                                batch ->
                                        writes.append(
                                                transaction
                                                        .snapshot()
                                                        .table("shop", LogRows.TABLE)
                                                        .id(),
                                                batch));
                writes.commit();
            }
        });
        assertRefuses(undo(xid), "Several transactions", "1970-01-01", time);
        assertThat(run(undo(xid + ", '" + time + " UTC'"))).isEmpty();
        assertThat(source.value("SELECT count(*) FROM customers")).isEqualTo("2");
    }

    @Test
    void aNumberThatWal2jsonMayHaveLostIsRefused() {
        source.run(
                "CREATE TABLE t (id int PRIMARY KEY, x float8); INSERT INTO t VALUES (1, 'NaN'), (2, NULL)");
        coppice.capture(source.url(), "SETTINGS plugin = 'wal2json'");
        List<String> before = checksums();
        assertThat(run(undo(commit("UPDATE t SET x = 0.1")))).isEmpty();
        assertThat(checksums()).isEqualTo(before);
        assertRefuses(undo(commit("DELETE FROM t")), "wal2json sends NaN");
    }

    @Test
    void bytesThatAreNoTextGoBackAsTheyWere() {
        use(Postgres.shared().newDatabase("TEMPLATE template0 ENCODING 'SQL_ASCII' LOCALE 'C'"));
        source.run("CREATE TABLE t (v text); INSERT INTO t VALUES (E'a\\xff\\xc3\\xa9\\xc3')");
        coppice.capture(source.url(), "");
        assertThat(run(undo(commit("DELETE FROM t")))).isEmpty();

        assertThat(source.value("SELECT convert_to(v, 'SQL_ASCII')::text FROM t"))
                .isEqualTo("\\x61ffc3a9c3");
    }

    @Test
    void itNeedsTheWholePastOfEveryTable() {
        source.run(CUSTOMERS, ORDERS);
        coppice.capture(source.url(), "");
        String since = "SELECT count() > 1 FROM undo_since('shop.customers', " + now() + ")";
        String transaction = "SELECT count() > 1 FROM " + undo(commit("DELETE FROM customers"));
        coppice.run("CREATE USER ann", "GRANT SELECT, HISTORY ON shop.customers TO ann");
        assertThat(coppice.rowsAs("ann", since)).containsExactly("1");
        assertThatThrownBy(() -> coppice.rowsAs("ann", transaction))
                .hasMessageContaining("every table")
                .hasMessageNotContaining("orders");
        coppice.run("GRANT SELECT, HISTORY ON shop.orders TO ann");
        assertThat(coppice.rowsAs("ann", transaction)).containsExactly("1");
        for (String limit :
                List.of(
                        "REVOKE HISTORY ON shop.customers FROM ann",
                        "REVOKE ALL ON shop.customers FROM ann; GRANT SELECT(id, name), HISTORY ON shop.customers TO ann",
                        "GRANT SELECT ON shop.customers TO ann; CREATE ROW POLICY p ON shop.customers USING id = 1 TO ann")) {
            coppice.run(limit.split("; "));
            for (String sql : List.of(since, transaction)) {
                assertThatThrownBy(() -> coppice.rowsAs("ann", sql))
                        .isInstanceOfSatisfying(
                                CoppiceException.class,
                                refusal ->
                                        assertThat(refusal.code())
                                                .isEqualTo(ErrorCode.ACCESS_DENIED));
            }
        }
    }
}
