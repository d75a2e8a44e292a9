package io.coppice.sql.bind;

import static org.assertj.core.api.Assertions.assertThat;

import io.coppice.core.type.DataType;
import io.coppice.sql.bind.TypeResolver.Usage;
import io.coppice.sql.parse.Parser;
import io.coppice.sql.syntax.SqlText;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class TypeResolverTest {
    private static DataType resolve(String name, Usage dialect) {
        return TypeResolver.resolve(Parser.type(name), dialect);
    }

    @ParameterizedTest
    @CsvSource({
        "int8, Int8, Int64",
        "Int8, Int8, Int8",
        "float, Float32, Float64",
        "timestamp, DateTime, DateTime64(6)",
        "date, Date, Date32",
        "varchar(20), String, String",
        "INT[], Array(Int32), Array(Int32)"
    })
    void readsANameByItsDialect(String name, String clickHouse, String standard) {
        assertThat(resolve(name, Usage.CLICKHOUSE_TABLE)).hasToString(clickHouse);
        assertThat(resolve(name, Usage.STANDARD_TABLE)).hasToString(standard);
        assertThat(resolve(name, Usage.CAST)).hasToString(standard);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "LowCardinality(Nullable(String))",
                "Array(date)",
                "timestamp(3)",
                "Enum8('a\\'' = -1)",
                "DateTime64(3, 'Europe/Rome')"
            })
    void spellsATypeSoThatItResolvesAgain(String name) {
        assertThat(SqlText.of(TypeResolver.syntaxOf(resolve(name, Usage.CAST)))).isEqualTo(name);
    }
}
