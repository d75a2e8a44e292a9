package io.coppice.postgres.reply;

import io.coppice.core.type.DataType;
import io.coppice.core.type.Field;
import io.coppice.core.type.Kind;
import io.coppice.postgres.type.PostgresType;
import io.coppice.postgres.type.PostgresType.Base;
import io.coppice.postgres.wire.SqlStateException;
import java.util.List;

/// A column as the client is told of it.
public record ResultColumn(String name, PostgresType type, int oid, int modifier) {
    /// A row holds its number of values in 16 bits.
    private static final int MOST = Short.MAX_VALUE;

    /// The columns of a result.
    ///
    /// @param varying whether the statement has parameters, on whose values a number's scale may
    ///   depend
    public static List<ResultColumn> of(List<Field> fields, boolean varying) {
        if (fields.size() > MOST) {
            throw new SqlStateException("54011", "A result may have at most " + MOST + " columns");
        }
        return fields.stream()
                .map(field ->
                        new ResultColumn(
                                field.name(),
                                PostgresType.of(field.type()),
                                PostgresType.oidOf(field.type()),
                                varying ? -1 : PostgresType.modifier(field.type())))
                .toList();
    }

    /// Whether a client that expects this column can be sent values of the type.
    public boolean holds(DataType actual) {
        PostgresType own = PostgresType.of(actual);
        if (type.equals(own)) {
            return modifier < 0 || modifier == PostgresType.modifier(actual);
        }
        return actual.kind() == Kind.NOTHING
                || type.equals(PostgresType.TEXT)
                || (actual.isInteger()
                        && own.base() != Base.BOOL
                        && !type.array()
                        && switch (type.base()) {
                            case INT4 -> own.base() == Base.INT2;
                            case INT8, NUMERIC -> true;
                            default -> false;
                        });
    }
}
