package io.coppice.capture;

import static org.assertj.core.api.Assertions.assertThat;

import io.coppice.storage.repair.Repair;
import io.coppice.storage.table.Change;
import io.coppice.testing.Postgres;
import org.junit.jupiter.api.Test;

/// Captures whose stored state is not as this release left it.
class CaptureUpgradeTest extends CaptureFixture {
    /// Leaves of a capture's state what format version 1 had, where pgoutput was the default.
    private static String asVersion1(String state) {
        return state.replace("\"version\":\"4\"", "\"version\":\"1\"")
                .replace(
                        "\"plugin\":\"PGOUTPUT\",\"outdated\":\"false\",\"generated\":\"false\",",
                        "")
                .replace("\"plugin\":\"pgoutput\"", "")
                .replaceAll(",\"(traces|last)\":\\{[^}]*}", "")
                .replaceAll(",\"(since|place|replaces|timeline|verified)\":\"[^\"]*\"", "");
    }

    @Test
    void aCaptureOfVersion1LeavesItsPublicationsWithNoGap() {
        use(Postgres.shared(Postgres.NEWEST).newDatabase());
        source.run(CUSTOMERS);
        coppice.capture(source.url(), "SETTINGS plugin = 'pgoutput'");
        coppice.run("ALTER CAPTURE shop PAUSE");
        source.run(
                "CREATE TABLE "
                        + coppice.value("SELECT slot FROM system.captures")
                        + ".settings (token text)",
                "DELETE FROM customers WHERE id = 1",
                "ALTER TABLE customers RENAME TO clients",
                "UPDATE clients SET name = 'Bob'");
        coppice.edit(transaction ->
                transaction
                        .snapshot()
                        .state()
                        .forEach((key, state) ->
                                transaction.stage(new Change.SetState(key, asVersion1(state)))));
        coppice.restart();
        coppice.run("ALTER CAPTURE shop RESUME");
        coppice.assertEqualsSource();

        assertThat(coppice.rows("SELECT kind FROM shop._changes ORDER BY event_ts"))
                .containsExactly("snapshot", "snapshot", "delete", "update");
        assertThat(tableState("clients", "gaps")).isEqualTo("[]");
        assertThat(
                        source.rows(
                                "SELECT plugin, failover FROM pg_replication_slots WHERE database = current_database()"))
                .containsExactly("test_decoding|t");
        assertThat(
                        source.rows(
                                "SELECT pubname FROM pg_publication UNION ALL SELECT tablename FROM pg_tables WHERE schemaname LIKE 'coppice%'"))
                .isEmpty();
    }

    @Test
    void aTableThatARepairLeftInDoubtIsUnknownUntilItIsCopiedAgain() {
        source.run(CUSTOMERS);
        coppice.capture(source.url(), "");
        String time = now();
        coppice.sync();
        coppice.edit(transaction ->
                transaction.stage(
                        new Change.SetState(
                                Repair.markOf(
                                        transaction.snapshot().table("shop", "customers").id()),
                                "rows were lost")));
        coppice.assertRefuses("SELECT * FROM shop.customers", "repaired", "RESYNC");
        coppice.restart();
        coppice.assertRefuses("SYSTEM SYNC CAPTURE shop", "repaired", "RESYNC");
        coppice.run("ALTER CAPTURE shop RESYNC");
        coppice.assertEqualsSource();
        coppice.assertRefuses(
                "SELECT * FROM shop.customers FOR SYSTEM_TIME AS OF " + time, "repaired");
    }
}
