package io.coppice.engine.file;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.Arrays;
import java.util.HexFormat;
import java.util.Map;
import org.junit.jupiter.api.Test;

class NativeTest extends FolderFixture {
    private static final String LOW_CARDINALITY =
            "SELECT CAST(arrayJoin(['x', NULL, 'x', '']) AS LowCardinality(Nullable(String))) AS s";

    private static byte[] written(String sql) {
        return folder.run(sql, "Native", new byte[0]);
    }

    private static void insert(String table, byte[] data) {
        byte[] _ = folder.run("INSERT INTO " + table + " FORMAT Native", "TSV", data);
    }

    /// A block with one column, named `a`.
    private static byte[] block(String rows, String type, String values) {
        HexFormat hex = HexFormat.of();
        return hex.parseHex(
                "01"
                        + rows
                        + "0161"
                        + hex.toHexDigits((byte) type.length())
                        + hex.formatHex(type.getBytes(UTF_8))
                        + values.replace(" ", ""));
    }

    @Test
    void writesADictionaryWithItsKeysForNullAndTheDefault() {
        assertThat(HexFormat.of().formatHex(written(LOW_CARDINALITY)))
                .endsWith(
                        "0100000000000000 0006000000000000 0300000000000000 00000178 0400000000000000 02000201"
                                .replace(" ", ""));
        assertThat(
                        new String(
                                written(
                                        LOW_CARDINALITY
                                                + " SETTINGS low_cardinality_allow_in_native_format = 0"),
                                UTF_8))
                .contains("Nullable(String)")
                .doesNotContain("LowCardinality");
    }

    @Test
    void manyBlocksWithDictionariesComeBack() {
        String columns =
                "(n UInt64, few LowCardinality(String), many LowCardinality(Nullable(String)), m Map(LowCardinality(String), Array(LowCardinality(UInt16))), e Nullable(Enum8('a' = 5))) ORDER BY n";
        folder.ask("CREATE TABLE coded " + columns);
        folder.ask("CREATE TABLE copied " + columns);
        folder.ask(
                "INSERT INTO coded SELECT number, toString(number % 300), if(number % 7 = 0, NULL, toString(number)), map(toString(number % 3), range(number % 3)), if(number % 2 = 0, 'a', NULL) FROM numbers(150000)");
        insert("copied", written("SELECT * FROM coded"));
        assertThat(written("SELECT toString(tuple(*)) FROM copied ORDER BY n"))
                .isEqualTo(written("SELECT toString(tuple(*)) FROM coded ORDER BY n"));
    }

    @Test
    void matchesColumnsByNameConvertsThemAndFillsInDefaults() {
        folder.ask("CREATE TABLE named (a Int64, b String, c Int64 DEFAULT a + 1) ORDER BY a");
        insert("named", written("SELECT 'x' AS b, toUInt8(200) AS a"));
        assertThat(folder.ask("SELECT * FROM named").strip()).isEqualTo("200\tx\t201");
    }

    @Test
    void refusesDataThatIsCutOffAnywhere() {
        folder.ask("CREATE TABLE cut (s Nullable(String)) ORDER BY tuple()");
        byte[] whole = written(LOW_CARDINALITY);
        for (int length = 1; length < whole.length; length++) {
            byte[] part = Arrays.copyOf(whole, length);
            assertThatThrownBy(() -> insert("cut", part))
                    .hasMessageContaining("the data ends inside it");
        }
        assertThat(folder.ask("SELECT count() FROM cut").strip()).isEqualTo("0");
    }

    @Test
    void namesWhatIsWrongWithABlock() {
        folder.ask("CREATE TABLE bad (a String) ORDER BY a");
        String one = "0100000000000000";
        Map.of(
                        "3 is no value of Enum8",
                        block("01", "Enum8('x' = 1)", "03"),
                        "2 is no value of Bool",
                        block("01", "Bool", "02"),
                        "1000000000 is no value of Decimal(9, 2)",
                        block("01", "Decimal(9, 2)", "00ca9a3b"),
                        "an array ends before it starts",
                        block("02", "Array(UInt8)", one + "0000000000000000 07"),
                        "the code 1 is beyond its 1 keys",
                        block(
                                "01",
                                "LowCardinality(String)",
                                one + "0006000000000000" + one + "00" + one + "01"),
                        "it is larger than the limit of 1 GiB",
                        block("ffffffff0f", "UInt8", ""),
                        "its type cannot be read",
                        block("01", "Quaternion", "00"))
                .forEach((problem, data) ->
                        assertThatThrownBy(() -> insert("bad", data))
                                .hasMessageContainingAll("block 1, column a: " + problem));
    }
}
