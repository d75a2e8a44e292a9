package io.coppice.capture;

import static org.assertj.core.api.Assertions.assertThat;

import io.coppice.capture.source.SourceUrl;
import java.util.Objects;
import org.junit.jupiter.api.Test;

class PostgresDictionaryTest extends CaptureFixture {
    @Test
    void theTableFunctionReadsTypedRowsAndLogsNoPassword() {
        source.run(
                "CREATE TABLE items (id int NOT NULL, name text, paid bool, at timestamptz, price numeric(9, 2), tags text[], doc jsonb); INSERT INTO items VALUES (1, E'a\\tb\\\\N', true, '2024-01-02 03:04:05+01', 9.5, '{x,\"y z\"}', '[1]'), (2, NULL, NULL, NULL, NULL, NULL, NULL); INSERT INTO items (id) SELECT generate_series(3, 20000)");
        SourceUrl url = SourceUrl.parse(source.url());
        String password = Objects.requireNonNullElse(url.password(), "unused");
        String items =
                "postgresql('%s:%d', '%s', 'items', '%s', '%s')"
                        .formatted(url.host(), url.port(), url.database(), url.user(), password);
        assertThat(
                        coppice.rows(
                                "SELECT id, name = 'a\\tb\\\\N', paid, toString(at, 'UTC'), price * 2, tags[2], doc FROM "
                                        + items
                                        + " WHERE id < 2"))
                .containsExactly("1|1|true|2024-01-02 02:04:05.000000|19|y z|[1]");
        assertThat(coppice.value("SELECT count() FROM " + items)).isEqualTo("20000");
        assertThat(coppice.value("SELECT count(name) FROM " + items)).isEqualTo("1");
        assertThat(coppice.rows("SELECT id FROM " + items + " LIMIT 1")).hasSize(1);
        assertThat(coppice.rows("SELECT query FROM system.query_log"))
                .noneMatch(query -> query.contains("'items'"));
    }

    @Test
    void aDictionaryReadsItsSourceAndShowsNoPassword() {
        source.run(
                "CREATE TABLE plans (id int, name text, paid bool, since timestamptz, price numeric); INSERT INTO plans VALUES (1, 'it''s', true, '2024-01-02 03:04:05+01', 9.5), (2, NULL, false, NULL, NULL), (3, 'x', true, NULL, 1)");
        SourceUrl url = SourceUrl.parse(source.url());
        coppice.run(
                "CREATE DICTIONARY plans (id UInt64, name String DEFAULT 'none', paid UInt8, since Nullable(DateTime), price Decimal(9, 2)) PRIMARY KEY id SOURCE(POSTGRESQL(HOST '%s' PORT %d USER '%s' PASSWORD '%s' DB '%s' TABLE 'plans' WHERE 'id < 3')) LIFETIME(0) LAYOUT(HASHED())"
                        .formatted(
                                url.host(),
                                url.port(),
                                url.user(),
                                Objects.requireNonNullElse(url.password(), "unused"),
                                url.database()));
        assertThat(
                        coppice.rows(
                                "SELECT id, dictGet(plans, 'name', id), paid, toString(since), price FROM plans WHERE id = 1"))
                .containsExactly("1|it\\'s|1|2024-01-02 02:04:05|9.5");
        source.run("UPDATE plans SET name = 'basic' WHERE id = 2");
        assertThat(coppice.rows("SELECT dictGet(plans, 'name', 2), dictHas(plans, 3)"))
                .containsExactly("none|0");
        coppice.run("SYSTEM RELOAD DICTIONARY plans");
        assertThat(coppice.value("SELECT dictGet(plans, 'name', 2)")).isEqualTo("basic");
        assertThat(coppice.value("SHOW CREATE DICTIONARY plans"))
                .contains("SECRET")
                .doesNotContain("PASSWORD");
        assertThat(coppice.rows("SELECT query FROM system.query_log"))
                .noneMatch(query -> query.contains("PASSWORD"));
    }
}
