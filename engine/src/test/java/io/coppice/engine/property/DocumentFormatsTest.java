package io.coppice.engine.property;

import static org.assertj.core.api.Assertions.assertThat;

import io.coppice.engine.catalog.Declarations;
import io.coppice.engine.session.Engine;
import io.coppice.sql.bind.Environment;
import io.coppice.storage.FakeDisk;
import io.coppice.storage.schema.TableDefinition;
import io.coppice.storage.schema.TableSchema;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/// Documents and dynamic values on their way through files, and in definitions of the first
/// release.
class DocumentFormatsTest {
    private static final String COLUMNS =
            "(id Int32, j JSON(t Int8, max_dynamic_paths = 3), d Dynamic, v Variant(UInt64, String, Array(UInt64)), a Array(JSON), n Nullable(JSON)) ORDER BY id";

    @ParameterizedTest
    @ValueSource(strings = {"Native", "RowBinaryWithNamesAndTypes"})
    void valuesKeepTheirTypes(String format, @TempDir Path directory) {
        try (Coppice database = new Coppice(directory)) {
            database.run("CREATE TABLE a " + COLUMNS);
            database.run("CREATE TABLE b " + COLUMNS);
            database.run(
                    """
                    INSERT INTO a FORMAT JSONEachRow
                    {"id": 1, "j": {"t": 2, "a": 1, "b": [1.5, null], "c": {"d": "2020-01-01"}, "e": [{"x": 1}], "g": 2.0}, "d": "x", "v": [1], "a": [{"k": 1}, {}], "n": {"a": 1}}
                    {"id": 2, "j": {"a": "s"}, "d": [1, 2], "v": "s"}
                    {"id": 3, "v": 7}\
                    """);
            String file = "file('" + directory.resolve("rows") + "', '" + format + "')";
            database.run("INSERT INTO FUNCTION " + file + " SELECT * FROM a");
            database.run("INSERT INTO b SELECT * FROM " + file);
            String query =
                    "SELECT *, JSONAllPathsWithTypes(j), dynamicType(d), variantType(v) FROM % ORDER BY id";
            assertThat(database.run(query.replace("%", "b")))
                    .hasSize(3)
                    .isEqualTo(database.run(query.replace("%", "a")));
        }
    }

    /// The bytes are those that ClickHouse writes.
    @Test
    void readsClickHousesRowBinary() {
        try (Coppice database = new Coppice(Engine.open(new FakeDisk(), Path.of("/data")))) {
            assertThat(
                            database.run(
                                    "SELECT * FROM format(RowBinary, 'j JSON(t Int8), d Dynamic, e Dynamic, v Variant(String, UInt8)', unhex('"
                                            + "0401740201621E230A0100010000000000000001631E3000800210000000010101640A010000000000000001610A0100000000000000150178000101'))"))
                    .containsExactly("{\"a\":1,\"b\":[1],\"c\":[{\"d\":1}],\"t\":2}\tx\t\\N\t1");
        }
    }

    @Test
    void aViewOfTheFirstReleaseStillCastsToText() {
        String query = "SELECT CAST(x AS Nullable(JSON)), 'AS JSON)' FROM t";
        TableSchema schema = TableSchema.NONE;
        Map<String, String> first = Map.of("version", "1", "query", query, "database", "default");
        Map<String, String> today =
                Declarations.ofView(new Environment.StoredView("default", query), null);
        assertThat(Declarations.view(new TableDefinition(1, "default", "v", schema, first)).query())
                .isEqualTo(query.replace("(JSON)", "(json)"));
        assertThat(Declarations.view(new TableDefinition(1, "default", "v", schema, today)).query())
                .isEqualTo(query);
    }
}
