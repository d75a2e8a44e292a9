package io.coppice.sql.bind;

import io.coppice.core.error.CoppiceException;
import io.coppice.core.error.ErrorCode;
import io.coppice.core.expression.Evaluator;
import io.coppice.core.expression.Literal;
import io.coppice.core.function.Casts;
import io.coppice.core.function.FunctionContext;
import io.coppice.core.type.DataType;
import io.coppice.core.type.Lane;
import io.coppice.sql.dialect.Dialect;
import io.coppice.sql.parse.Parser;
import io.coppice.sql.syntax.ExpressionSyntax;
import io.coppice.sql.syntax.Position;
import io.coppice.sql.syntax.TableName;
import java.util.ArrayList;
import java.util.List;

/// Reads the tables and the times that statements about the past are given.
public final class HistoryArguments {
    public static final DataType TIME = DataType.timestamp(6, null);

    private HistoryArguments() {}

    /// A date, a time or its text as a [#TIME].
    ///
    /// @param taker what the user wrote it for
    public static Literal time(Literal given, String taker, FunctionContext context) {
        DataType type = given.type();
        if (given.isNull() || !(type.isDate() || type.isDateTime() || type.lane() == Lane.BYTES)) {
            throw new CoppiceException(
                    ErrorCode.ILLEGAL_TYPE_OF_ARGUMENT,
                    taker
                            + " takes a date or a time, such as '2019-01-11 10:00:00', and not "
                            + given);
        }
        return Evaluator.constant(Casts.cast(given, TIME, context));
    }

    /// A string with the names of tables as SQL spells them, with commas between.
    public static List<TableName> tables(
            Literal given, String taker, Position position, Dialect dialect) {
        CoppiceException refusal =
                new CoppiceException(
                        ErrorCode.BAD_ARGUMENTS,
                        taker
                                + " takes the name of a table, such as 'shop.orders', and not "
                                + given);
        if (given.isNull() || given.type().lane() != Lane.BYTES) {
            throw refusal;
        }
        ExpressionSyntax parsed;
        try {
            parsed = Parser.expression("names(" + given.stringValue() + ")", position, dialect);
        } catch (CoppiceException _) {
            throw refusal;
        }
        if (!(parsed instanceof ExpressionSyntax.Call list)
                || !list.name().equals("names")
                || list.arguments().isEmpty()) {
            throw refusal;
        }
        List<TableName> tables = new ArrayList<>();
        for (ExpressionSyntax item : list.arguments()) {
            if (!(item instanceof ExpressionSyntax.Name name) || name.parts().size() > 3) {
                throw refusal;
            }
            tables.add(TableName.of(name.parts(), position, false));
        }
        return tables;
    }

    /// The same for one table.
    static TableName table(Literal given, String taker, Position position, Dialect dialect) {
        List<TableName> tables = tables(given, taker, position, dialect);
        if (tables.size() > 1) {
            throw new CoppiceException(
                    ErrorCode.BAD_ARGUMENTS, taker + " takes one table, and not " + given);
        }
        return tables.getFirst();
    }
}
