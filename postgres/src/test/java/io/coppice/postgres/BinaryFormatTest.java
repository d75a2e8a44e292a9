package io.coppice.postgres;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.coppice.core.error.CoppiceException;
import io.coppice.core.expression.Literal;
import io.coppice.core.function.FunctionContext;
import io.coppice.core.text.TextBuffer;
import io.coppice.core.type.DataType;
import io.coppice.core.type.Kind;
import io.coppice.core.vector.VectorBuilder;
import io.coppice.postgres.type.PostgresType;
import io.coppice.postgres.value.BinaryInput;
import io.coppice.postgres.value.BinaryValues;
import io.coppice.postgres.value.ParameterReader;
import io.coppice.postgres.value.ValueInput;
import java.sql.SQLException;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/// The binary format of every type, against the bytes that a real PostgreSQL sends.
class BinaryFormatTest {
    private static final FunctionContext CONTEXT = FunctionContext.inZone(ZoneOffset.UTC);

    @RegisterExtension final SharedServer server = new SharedServer();

    @Test
    void everyValueHasPostgresBytesAndIsReadBackFromThem() throws SQLException {
        Map<String, List<String>> samples = new LinkedHashMap<>(Expressions.SAMPLES);
        samples.put("int8[]", List.of("{{1,2},{3,NULL}}", "{{{7}}}"));
        samples.put("daterange[]", List.of("{empty,\"[2024-01-01,)\"}"));
        samples.put("nummultirange", List.of("{}", "{(,1.50],[3,NaN)}"));
        samples.put(
                "timestamptz(3)",
                List.of("0044-03-15 12:00:00.1239Z BC", "infinity", "20000-01-01Z"));
        try (Judge judge = new Judge(server)) {
            samples.forEach((name, texts) -> {
                String send =
                        judge.askPostgres(
                                        "SELECT typsend FROM pg_type WHERE oid = '"
                                                + name
                                                + "'::regtype")
                                .rows()
                                .getFirst()
                                .getFirst();
                for (String text : texts) {
                    String sql =
                            "SELECT encode("
                                    + send
                                    + "('"
                                    + text.replace("'", "''")
                                    + "'::"
                                    + name
                                    + "), 'hex')";
                    check(
                            Expressions.typeOf(name),
                            text,
                            HexFormat.of()
                                    .parseHex(judge.askPostgres(sql).rows().getFirst().getFirst()));
                }
            });
        }
    }

    @Test
    void clickHousesDialectGetsParametersInItsOwnTypes() {
        assertThat(forClickHouse("timestamp", "2024-01-01 01:00"))
                .isEqualTo(Literal.of(DataType.timestamp(6, null), 1_704_067_200_000_000L));
        assertThat(forClickHouse("varchar", "a")).isEqualTo(Literal.of("a"));
        assertThat(forClickHouse("numeric[]", "{1.5,NULL,2.25}").type().element().bare())
                .isEqualTo(DataType.decimal(38, 2));
    }

    private static Literal forClickHouse(String type, String text) {
        ZoneId zone = ZoneId.of("Europe/Rome");
        return ParameterReader.forClickHouse(
                ParameterReader.read(
                        PostgresType.named(type), text.getBytes(UTF_8), false, null, zone),
                zone);
    }

    private static void check(DataType wanted, String text, byte[] theirs) {
        Literal value = ValueInput.constant(text.getBytes(UTF_8), wanted, CONTEXT);
        DataType type = value.type();
        TextBuffer ours = new TextBuffer();
        BinaryValues.of(type, PostgresType.of(type), ZoneOffset.UTC).write(value.value(), 0, ours);
        assertThat(ours.toByteArray()).as("%s as %s", text, type).isEqualTo(theirs);

        ValueInput input = BinaryInput.of(type, CONTEXT);
        VectorBuilder read = new VectorBuilder(type, 1);
        input.read(theirs, 0, theirs.length, read);
        assertThat(new Literal(type, read.build())).as("%s as %s", text, type).isEqualTo(value);
        if (type.kind() != Kind.STRING
                && !type.isJson()
                && !PostgresType.of(type).name().equals("jsonpath")) {
            assertThatThrownBy(() ->
                            input.read(theirs, 0, theirs.length - 1, new VectorBuilder(type, 1)))
                    .as("a cut %s", type)
                    .isInstanceOf(CoppiceException.class);
        }
    }
}
