package io.coppice.capture;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.coppice.core.error.CoppiceException;
import io.coppice.core.error.ErrorCode;
import org.junit.jupiter.api.Test;

/// Who may read a capture's past, its log of changes and its partitions.
class CaptureRightsTest extends CaptureFixture {
    private static final String PAST =
            "SELECT name FROM shop.customers FOR SYSTEM_TIME ALL ORDER BY name";
    private static final String LOG = "SELECT count() > 0 FROM shop._changes";

    private void follow() {
        source.run(
                CUSTOMERS,
                "CREATE TABLE sales (id int PRIMARY KEY) PARTITION BY RANGE (id)",
                "CREATE TABLE low PARTITION OF sales FOR VALUES FROM (0) TO (9)",
                "INSERT INTO sales VALUES (1), (2)");
        coppice.capture(source.url(), "");
        change("UPDATE customers SET name = name || '2'");
        coppice.run("CREATE USER ann");
    }

    private void denied(String... statements) {
        for (String sql : statements) {
            assertThatThrownBy(() -> coppice.rowsAs("ann", sql))
                    .as(sql)
                    .isInstanceOfSatisfying(
                            CoppiceException.class,
                            refusal ->
                                    assertThat(refusal.code()).isEqualTo(ErrorCode.ACCESS_DENIED));
        }
    }

    @Test
    void thePastNeedsItsOwnRight() {
        follow();
        coppice.run("GRANT SELECT ON shop.* TO ann");
        assertThat(coppice.rowsAs("ann", PAST)).containsExactly("Ada", "Ada2", "Bo", "Bo2");
        assertThat(coppice.rowsAs("ann", LOG)).containsExactly("1");
        String history =
                coppice.value(
                        "SELECT table FROM system.parts WHERE startsWith(table, '_history_')");
        coppice.run("REVOKE HISTORY ON shop.* FROM ann");
        assertThat(coppice.rowsAs("ann", "SELECT name FROM shop.customers ORDER BY id"))
                .containsExactly("Ada2", "Bo2");
        denied(
                PAST,
                LOG,
                "SELECT * FROM shop." + history,
                "SELECT * FROM merge('shop', '_changes')",
                "ADVISE TABLE shop." + history);
        assertThat(
                        coppice.rowsAs(
                                "ann",
                                "SELECT table FROM system.parts WHERE startsWith(table, '_')"))
                .isEmpty();
        coppice.run(
                "REVOKE ALL ON shop.* FROM ann",
                "GRANT SELECT(name), HISTORY ON shop.customers TO ann");
        assertThat(coppice.rowsAs("ann", PAST)).containsExactly("Ada", "Ada2", "Bo", "Bo2");
        denied(LOG, "SELECT id FROM shop.customers FOR SYSTEM_TIME ALL", "SELECT * FROM shop.low");
        coppice.assertRefuses("GRANT SELECT ON shop._changes TO ann", "whole database");
    }

    @Test
    void aPolicyHoldsForEachVersionOfARow() {
        follow();
        coppice.run(
                "GRANT READ ON shop.* TO ann",
                "CREATE ROW POLICY p ON shop.customers USING id = 1 TO ann");
        assertThat(coppice.rowsAs("ann", PAST)).containsExactly("Ada", "Ada2");
        assertThat(coppice.rowsAs("ann", "SELECT count() FROM shop.low")).containsExactly("2");
        coppice.run("CREATE ROW POLICY p ON shop.sales USING id = 1 TO ann");
        assertThat(coppice.rowsAs("ann", "SELECT id FROM shop.sales")).containsExactly("1");
        denied(LOG, "SELECT * FROM shop.low");
    }
}
