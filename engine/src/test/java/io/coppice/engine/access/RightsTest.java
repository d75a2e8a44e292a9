package io.coppice.engine.access;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class RightsTest {
    private static final String IDS = "SELECT id FROM hr.staff ORDER BY id";

    @TempDir Path directory;
    private Office office;

    @BeforeEach
    void open() {
        office = new Office(directory);
        office.run(
                "CREATE DATABASE hr",
                "CREATE TABLE hr.staff (id UInt32, name String, city String, salary UInt32, yearly ALIAS salary * 12) ENGINE = ReplacingMergeTree ORDER BY id",
                "INSERT INTO hr.staff SELECT * FROM values((1, 'ann', 'Oslo', 10), (2, 'bo', 'Oslo', 20), (3, 'cy', 'Rome', 30))",
                "CREATE TABLE hr.other ORDER BY n AS SELECT 7 AS n",
                "CREATE USER ann, bo");
    }

    @AfterEach
    void close() {
        office.close();
    }

    private void gives(String sql, String rows) {
        assertThat(office.as("ann", sql)).as(sql).isEqualTo(rows);
    }

    private void denied(String... statements) {
        for (String sql : statements) {
            assertThat(office.as("ann", sql)).as(sql).contains("ACCESS_DENIED");
        }
    }

    @Test
    void whoeverFeedsAViewLearnsNothingOfTheTablesThatItJoins() {
        office.run(
                "CREATE DATABASE gate",
                "CREATE TABLE gate.visits (id UInt32, floor String) ORDER BY id",
                "CREATE MATERIALIZED VIEW gate.floors ORDER BY n AS SELECT toUInt8(floor) AS n FROM gate.visits",
                "CREATE MATERIALIZED VIEW gate.names ORDER BY n AS SELECT toUInt8(name) AS n FROM gate.visits JOIN hr.staff USING id",
                "GRANT WRITE ON gate.* TO ann");
        gives("INSERT INTO gate.visits SELECT 9, '1'", "");
        assertThat(office.as("ann", "INSERT INTO gate.visits SELECT 9, 'roof'")).contains("'roof'");
        assertThat(office.as("ann", "INSERT INTO gate.visits SELECT 3, '1'"))
                .contains("gate.names")
                .doesNotContain("'cy'");
    }

    @Test
    void rolesGiveRightsWhileTheyAreEnabled() {
        office.run(
                "CREATE ROLE reader, senior",
                "GRANT SELECT ON hr.staff TO reader",
                "GRANT reader TO senior",
                "GRANT senior TO ann");
        gives(IDS, "1 2 3");
        gives("SHOW ENABLED ROLES", "reader senior");
        gives("SET ROLE NONE", "");
        denied(IDS, "GRANT reader TO bo", "CREATE ROLE mine", "SET DEFAULT ROLE NONE TO bo");
        assertThat(office.as("ann", "SET ROLE reader")).contains("SET_NON_GRANTED_ROLE");
        gives("SET ROLE DEFAULT", "");
        office.run("ALTER ROLE senior RENAME TO elder");
        gives("SHOW GRANTS", "GRANT elder TO ann");
        gives(IDS, "1 2 3");
        office.run("ALTER USER ann DEFAULT ROLE NONE");
        denied(IDS);
        gives("SET ROLE elder", "");
        gives(IDS, "1 2 3");
        assertThat(office.as("default", "GRANT elder TO reader")).contains("would hold itself");
        assertThat(office.users().withoutPassword("reader")).isNull();
        office.run("DROP ROLE reader");
        denied(IDS);
    }

    @Test
    void aGrantOnATableShowsNoOther() {
        office.run("GRANT SELECT, INSERT ON hr.staff TO ann");
        gives("SHOW TABLES FROM hr", "staff");
        gives("DELETE FROM hr.staff WHERE id = 3", "");
        gives(IDS, "1 2");
        assertThat(office.as("ann", "SELECT * FROM hr.other"))
                .isEqualTo(office.as("ann", "SELECT * FROM hr.otter").replace("otter", "other"));
        denied(
                "SELECT * FROM hr.other",
                "DESCRIBE hr.other",
                "INSERT INTO hr.other SELECT 1",
                "DROP TABLE hr.staff",
                "SELECT * FROM merge('hr', '')",
                "SELECT * FROM hr.staff FOR SYSTEM_TIME ALL");
        office.run("REVOKE ALL ON hr.* FROM ann");
        denied(IDS);
    }

    @Test
    void aGrantOnColumnsRefusesEveryUseOfTheOthers() {
        office.run("GRANT SELECT(id, NAME), INSERT ON hr.staff TO ann");
        gives(
                "SHOW GRANTS",
                "GRANT WRITE ON hr.staff TO ann GRANT SELECT(id, name) ON hr.staff TO ann");
        gives(
                "SELECT table, column FROM system.grants WHERE access_type = 'SELECT'",
                "staff id staff name");
        gives("SELECT name FROM hr.staff FINAL WHERE id = 2", "bo");
        gives("SELECT count() FROM hr.staff", "3");
        denied(
                "SELECT * FROM hr.staff",
                "SELECT yearly FROM hr.staff",
                "SELECT _part FROM hr.staff",
                "SELECT id FROM hr.staff ORDER BY salary",
                "EXPLAIN SELECT id FROM hr.staff WHERE salary > 1",
                "SELECT count() FROM hr.staff a JOIN hr.staff b USING (city)",
                "SELECT id FROM hr.staff SETTINGS additional_table_filters = {'hr.staff': 'salary > 10'}",
                "DELETE FROM hr.staff WHERE salary > 10",
                "ADVISE TABLE hr.staff",
                "CHECK TABLE hr.staff");
        office.run("REVOKE SELECT(name) ON hr.staff FROM ann");
        denied("SELECT name FROM hr.staff");
    }

    @Test
    void aRowPassesOnePermissivePolicyAndAllRestrictiveOnes() {
        office.run(
                "GRANT SELECT ON hr.* TO ann, bo",
                "CREATE ROW POLICY own ON hr.staff USING name = system$user() TO ann");
        gives(IDS, "1");
        assertThat(office.as("bo", IDS)).isEmpty();
        assertThat(office.as("default", IDS)).isEqualTo("1 2 3");
        office.run(
                "CREATE ROLE south, junior",
                "GRANT south, junior TO ann",
                "CREATE ROW POLICY rome ON hr.staff FOR SELECT USING id + 4 IN (SELECT n FROM hr.other) TO south");
        gives(IDS, "1 3");
        office.run("CREATE ROW POLICY low ON hr.staff USING salary < 30 AS RESTRICTIVE TO junior");
        gives(IDS, "1");
        gives("SET ROLE south", "");
        gives(IDS, "1");
        office.run("ALTER ROW POLICY low ON hr.staff USING salary > 10");
        gives(IDS, "3");
        office.run("DROP ROW POLICY own, rome, low ON hr.staff");
        gives(IDS, "1 2 3");
        assertThat(office.as("default", "CREATE ROW POLICY p ON hr.staf USING 1 TO ann"))
                .contains("UNKNOWN_TABLE");
        assertThat(office.as("default", "CREATE ROW POLICY p ON hr.staff USING cty = 1 TO ann"))
                .contains("UNKNOWN_IDENTIFIER");
    }

    @Test
    void noOtherWayLeadsToHiddenRows() {
        office.run(
                "GRANT ADMIN ON hr.* TO ann",
                "CREATE MATERIALIZED VIEW hr.feed TO hr.staff AS SELECT toUInt32(n) AS id FROM hr.other",
                "CREATE ROW POLICY own ON hr.staff USING name = system$user() TO ann");
        gives("SELECT id FROM merge('hr', '^staff')", "1");
        gives("SELECT id FROM hr.staff WHERE intDiv(1, salary - 20) = 0", "1");
        gives("CREATE VIEW hr.mine SQL SECURITY DEFINER AS SELECT id FROM hr.staff", "");
        gives("SELECT * FROM hr.mine", "1");
        gives(
                "CREATE DICTIONARY hr.names (id UInt64, name String) PRIMARY KEY id SOURCE(CLICKHOUSE(DB 'hr' TABLE 'staff')) LAYOUT(FLAT()) LIFETIME(0)",
                "");
        gives("SELECT dictHas('hr.names', 1), dictHas('hr.names', 2)", "1 0");
        denied(
                "SELECT * FROM hr.feed",
                "SELECT _part_offset FROM hr.staff",
                "UPDATE hr.staff SET city = '' WHERE id = 2",
                "TRUNCATE TABLE hr.staff",
                "ALTER TABLE hr.staff MODIFY COLUMN name UInt8",
                "RENAME TABLE hr.staff TO hr.free",
                "BACKUP DATABASE hr TO File('b')",
                "BACKUP TABLE hr.staff TO File('b')",
                "DROP ROW POLICY own ON hr.staff",
                "CREATE MATERIALIZED VIEW hr.copy ORDER BY id POPULATE AS SELECT id FROM hr.staff",
                "CREATE VIEW hr.theirs DEFINER = default AS SELECT id FROM hr.staff",
                "SELECT system$clustering_information('hr.staff')");
        assertThat(office.as("default", "RENAME TABLE hr.staff TO hr.free"))
                .contains("escape the row policy");
    }

    @Test
    void aViewCannotCollectTheRowsOfThoseWhoUseIt() {
        office.run(
                "CREATE DATABASE own",
                "GRANT ADMIN ON own.* TO ann",
                "GRANT WRITE ON own.* TO bo",
                "GRANT SELECT ON hr.staff TO ann, bo",
                "CREATE ROW POLICY own ON hr.staff USING name = system$user() TO ann, bo");
        gives("CREATE TABLE own.bait (n UInt8) ORDER BY n", "");
        gives(
                "CREATE MATERIALIZED VIEW own.seen ORDER BY name AS SELECT name FROM own.bait, hr.staff",
                "");
        assertThat(office.as("bo", "INSERT INTO own.bait SELECT 1")).isEmpty();
        gives("SELECT * FROM own.seen", "ann");
    }

    @Test
    void aConditionThatCannotFailReachesTheScan() {
        office.run(
                "GRANT SELECT ON hr.* TO ann",
                "CREATE ROW POLICY p ON hr.staff USING city = 'Oslo' TO ann");
        String forced = " SETTINGS force_primary_key = 1";
        gives("SELECT name FROM hr.staff WHERE id = 2" + forced, "bo");
        assertThat(office.as("ann", "SELECT name FROM hr.staff WHERE intDiv(2, id) = 1" + forced))
                .contains("INDEX_NOT_USED");
    }

    @Test
    void limitsCountOnlyTheRowsThatTheUserSees() {
        office.run(
                "GRANT SELECT ON hr.* TO ann",
                "CREATE ROW POLICY p ON hr.staff USING city = 'Oslo' TO ann");
        gives(IDS + " SETTINGS max_rows_to_read = 2", "1 2");
        assertThat(office.as("ann", IDS + " SETTINGS max_rows_to_read = 1"))
                .contains("TOO_MANY_ROWS");
    }

    @Test
    void aViewReadsWithItsDefinersRightsAndTellsNothingElse() {
        office.run(
                "GRANT SELECT ON hr.staff TO bo",
                "CREATE VIEW hr.oslo DEFINER = bo SQL SECURITY DEFINER AS SELECT id, name FROM hr.staff WHERE city = 'Oslo' AND salary < (SELECT max(salary) FROM hr.staff)",
                "CREATE VIEW hr.plain SQL SECURITY INVOKER AS SELECT id FROM hr.staff",
                "CREATE DEFINER = CURRENT_USER VIEW hr.broken AS SELECT toInt8(city) AS n FROM hr.staff",
                "GRANT SELECT ON TABLE hr.oslo, hr.plain, hr.broken TO ann");
        gives("SELECT name FROM hr.oslo WHERE throwIf(name = 'cy') = 0 ORDER BY id", "ann bo");
        gives(
                "SELECT count() FROM hr.oslo SETTINGS additional_table_filters = {'hr.staff': 'salary > 10'}",
                "2");
        denied("SELECT * FROM hr.plain", "SELECT * FROM hr.oslo, hr.staff");
        assertThat(office.as("ann", "EXPLAIN ANALYZE SELECT * FROM hr.oslo"))
                .contains("Guarded")
                .doesNotContain("salary", "Subquery");
        assertThat(office.as("ann", "SELECT * FROM hr.broken"))
                .contains("only an administrator")
                .doesNotContain("Oslo");
        assertThat(office.as("default", "SHOW CREATE VIEW hr.oslo"))
                .contains("DEFINER = bo SQL SECURITY DEFINER");
        assertThat(office.as("default", "DROP USER bo")).contains("Drop the view first");
        assertThat(
                        office.as(
                                "default",
                                "CREATE OR REPLACE VIEW hr.broken SQL SECURITY DEFINER AS SELECT * FROM hr.broken"))
                .contains("reads itself");
        office.run("REVOKE SELECT ON hr.staff FROM bo");
        denied("SELECT * FROM hr.oslo");
    }

    @Test
    void allSurvivesARestartAndASaving(@TempDir Path other) {
        office.run(
                "CREATE ROLE `a b/c`, spare",
                "GRANT SELECT(id) ON hr.staff TO `a b/c`",
                "GRANT `a b/c`, spare TO ann",
                "SET DEFAULT ROLE ALL EXCEPT spare TO ann",
                "GRANT READ ON hr.* TO spare",
                "REVOKE HISTORY ON hr.* FROM spare",
                "ALTER USER bo IDENTIFIED BY 'x'",
                "CREATE ROW POLICY p ON hr.* USING id != 2 AND 'a b' != '' TO ALL EXCEPT bo, default");
        office.close();
        office = new Office(directory);
        gives(IDS, "1 3");
        denied("SELECT name FROM hr.staff");
        gives(
                "SHOW GRANTS FOR spare",
                "GRANT READ ON hr.* TO spare REVOKE HISTORY ON hr.* FROM spare");
        try (Office copy = new Office(other)) {
            SavedAccounts saved =
                    SavedAccounts.parse(new SavedAccounts(office.users().accounts()).text(false));
            copy.users()
                    .change(accounts -> {
                        assertThat(saved.addUsersTo(accounts))
                                .singleElement()
                                .asString()
                                .contains("ann");
                        saved.addPoliciesTo(accounts);
                    });
            assertThat(copy.users().get("ann").rights())
                    .isEqualTo(office.users().get("ann").rights());
            assertThat(copy.users().get("bo").verifier())
                    .isNotNull()
                    .isNotEqualTo(office.users().get("bo").verifier());
        }
    }
}
