package io.coppice.sql.dialect;

import io.coppice.core.function.FunctionRegistry;
import io.coppice.core.type.DataType;
import io.coppice.sql.syntax.ExpressionSyntax;
import io.coppice.sql.syntax.Position;
import io.coppice.sql.syntax.TypeSyntax;
import java.util.List;
import java.util.Locale;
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
    public boolean ordersWholeSetOperation() {
        return false;
    }

    @Override
    public @Nullable String function(String name) {
        return FunctionRegistry.builtIn().identityOf(name);
    }

    @Override
    public String epochFunction() {
        return "toUnixTimestamp";
    }

    @Override
    public ExpressionSyntax.Cast cast(ExpressionSyntax value, TypeSyntax type, Position position) {
        return new ExpressionSyntax.Cast(value, type, position);
    }

    /// ClickHouse's own names have mixed case, which is all that tells `Decimal` from `decimal`.
    @Override
    public boolean namesStandardType(TypeSyntax written, DataType type) {
        String name = written.name();
        return !name.equals(type.kind().sqlName())
                && (name.equals(name.toLowerCase(Locale.ROOT))
                        || name.equals(name.toUpperCase(Locale.ROOT)));
    }

    @Override
    public boolean aliasHidesColumn() {
        return true;
    }

    @Override
    public boolean definitionHidesBuiltIn() {
        return false;
    }

    @Override
    public DataType resultType(ExpressionSyntax item, DataType computed) {
        return computed;
    }
}
