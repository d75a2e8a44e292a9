package io.coppice.sql.dialect;

import io.coppice.core.error.CoppiceException;
import io.coppice.core.error.ErrorCode;
import io.coppice.core.type.DataType;
import io.coppice.sql.syntax.ColumnNames;
import io.coppice.sql.syntax.ExpressionSyntax;
import io.coppice.sql.syntax.Logins;
import io.coppice.sql.syntax.Position;
import java.util.List;
import java.util.function.IntUnaryOperator;
import org.antlr.v4.runtime.Token;
import org.jspecify.annotations.Nullable;

/// The dialect of HTTP, the shell and the Java API.
public record ClickHouseDialect() implements Dialect {
    @Override
    public String name() {
        return "clickhouse";
    }

    @Override
    public List<Token> tokens(String sql, Position start) {
        return ClickHouseLexer.tokens(sql, start);
    }

    @Override
    public String spelled(String canonical) {
        return canonical;
    }

    @Override
    public @Nullable IntUnaryOperator statementEnds(byte[] script, int length) {
        return null;
    }

    @Override
    public boolean isStandard() {
        return false;
    }

    @Override
    public @Nullable Typing typing(Typing.Place place) {
        return null;
    }

    @Override
    public String columnName(ExpressionSyntax item) {
        return Logins.hidden(ColumnNames.of(item));
    }

    @Override
    public DataType enumeration(String name, List<String> labels) {
        throw new CoppiceException(
                ErrorCode.NOT_IMPLEMENTED, "ClickHouse's dialect has no named types");
    }

    @Override
    public List<String> labels(DataType enumeration) {
        return List.of();
    }
}
