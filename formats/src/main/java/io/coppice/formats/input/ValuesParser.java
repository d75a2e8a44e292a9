package io.coppice.formats.input;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.coppice.core.error.CoppiceException;
import io.coppice.core.expression.Evaluator;
import io.coppice.core.expression.Literal;
import io.coppice.core.function.Casts;
import io.coppice.core.function.FunctionContext;
import io.coppice.core.text.NumberParser;
import io.coppice.core.type.DataType;
import io.coppice.core.type.Field;
import io.coppice.core.type.Kind;
import io.coppice.core.vector.VectorBuilder;
import io.coppice.formats.spelling.RespelledValue;
import io.coppice.formats.spelling.SpelledColumn;
import io.coppice.formats.text.ByteSearch;
import io.coppice.formats.text.Chunk;
import io.coppice.formats.text.RecordEnds;
import io.coppice.formats.text.TextDialect;
import io.coppice.formats.text.ValuesText;
import java.util.List;
import java.util.function.BiFunction;

/// Reads rows such as `(1, 'a'), (2, upper('b'))`. A plain literal is read directly, and anything
/// else is handed to SQL as a constant expression.
final class ValuesParser {
    private final TextDialect dialect;
    private final List<Integer> targets;
    private final BiFunction<String, DataType, Literal> constants;
    private final Chunk chunk;
    private final byte[] bytes;
    private final RowCollector rows;
    private final RespelledValue respelled = new RespelledValue(0);
    private long row;

    /// @param targets for each value of a row, the column that it fills, or -1
    ValuesParser(
            TextDialect dialect,
            List<Integer> targets,
            BiFunction<String, DataType, Literal> constants,
            Chunk chunk,
            RowCollector rows) {
        this.dialect = dialect;
        this.targets = targets;
        this.constants = constants;
        this.chunk = chunk;
        this.bytes = chunk.bytes;
        this.rows = rows;
        this.row = chunk.firstRecord;
    }

    void parse() {
        for (int at = skipBlanks(chunk.start); at < chunk.end; at = skipBlanks(at + 1)) {
            if (bytes[at] == '(') {
                at = readRow(at);
                row++;
            } else if (bytes[at] != ',' && bytes[at] != ';') {
                throw error(
                        at,
                        "",
                        "expected '(', but found " + TextDialect.shown(bytes, at, chunk.end));
            }
        }
    }

    /// Returns where the row's closing bracket is.
    private int readRow(int open) {
        int at = open;
        int count = 0;
        while (at < chunk.end && bytes[at] != ')' && bytes[at] != ']' && bytes[at] != '}') {
            int start = skipBlanks(at + 1);
            if (count == targets.size() && start < chunk.end && bytes[start] == ')') {
                at = start;
                break;
            }
            int column = count < targets.size() ? targets.get(count) : -1;
            at =
                    column < 0
                            ? ValuesText.endOfGroup(bytes, start, chunk.end, true)
                            : readValue(start, column);
            count++;
        }
        if (at >= chunk.end || bytes[at] != ')') {
            throw error(
                    open,
                    "",
                    "a bracket or a quote is never closed in "
                            + TextDialect.shown(bytes, open, chunk.end));
        }
        if (count != targets.size()) {
            throw error(
                    open,
                    "",
                    "expected "
                            + targets.size()
                            + " values, but found "
                            + count
                            + " in "
                            + TextDialect.shown(bytes, open, at + 1));
        }
        rows.endRow();
        return at;
    }

    /// Returns where the comma or the bracket after the value is.
    private int readValue(int start, int column) {
        VectorBuilder target = rows.builders[column];
        int before = target.size();
        // A bare word or number is no string, nor a date: `1+1` and `2024-01-01` are sums.
        boolean plain =
                start < chunk.end
                        && (bytes[start] == '\''
                                || target.type().isAnyNumber()
                                || (target.type().isDynamic() && isNumber(start))
                                || bytes[start] == '{'
                                || (bytes[start] == '['
                                        && target.type().kind() == Kind.ARRAY
                                        && target.type().element().isAnyNumber())
                                || (!target.type().elements().isEmpty()
                                        && endOfLiteral(target.type(), start) > 0));
        if (plain && target.type().isDateTime() && bytes[start] == '\'') {
            checkTime(start, column);
        }
        int end = plain ? rows.readers[column].readQuoted(bytes, start, chunk.end, target) : -1;
        int after = end < 0 ? chunk.end : skipBlanks(end);
        if (after < chunk.end && (bytes[after] == ',' || bytes[after] == ')')) {
            return after;
        }
        if (plain) {
            target.truncate(before);
        }
        int stop = ValuesText.endOfGroup(bytes, start, chunk.end, true);
        if (stop < chunk.end) {
            readExpression(start, stop, column);
        }
        return stop;
    }

    /// Where an array or a tuple ends whose elements are all quoted, NULL or of a number type; else
    /// -1.
    private int endOfLiteral(DataType type, int start) {
        if (start >= chunk.end) {
            return -1;
        }
        boolean array = type.kind() == Kind.ARRAY;
        if (bytes[start] == '\'') {
            return RecordEnds.closingQuote(bytes, start, chunk.end) + 1;
        }
        if (!array && type.kind() != Kind.TUPLE) {
            int end = ValuesText.endOfGroup(bytes, start, chunk.end, true);
            return type.isAnyNumber()
                            || type.kind() == Kind.BOOL
                            || bytes[start] == '{'
                            || NumberParser.isWord(bytes, start, end, "null")
                    ? end
                    : -1;
        }
        if (bytes[start] != (array ? '[' : '(')) {
            return -1;
        }
        int at = skipBlanks(start + 1);
        for (int element = 0; at < chunk.end && bytes[at] != (array ? ']' : ')'); element++) {
            int end =
                    array || element < type.elements().size()
                            ? endOfLiteral(type.elements().get(array ? 0 : element), at)
                            : -1;
            if (end <= at || end >= chunk.end) {
                return -1;
            }
            at = skipBlanks(end);
            at = at < chunk.end && bytes[at] == ',' ? skipBlanks(at + 1) : at;
        }
        return at + 1;
    }

    /// A number in quotes is text, and so no count of seconds since 1970 unless it is a plausible
    /// one.
    private void checkTime(int start, int column) {
        int end = Math.min(chunk.end, RecordEnds.closingQuote(bytes, start, chunk.end));
        if (SpelledColumn.isTooFewSeconds(bytes, start + 1, end, true, respelled)) {
            throw error(
                    start,
                    ", column " + rows.fields.get(column).name(),
                    TextDialect.unreadable(bytes, start + 1, end, rows.fields.get(column).type())
                            + SpelledColumn.TOO_FEW_SECONDS);
        }
    }

    private void readExpression(int start, int stop, int column) {
        Field field = rows.fields.get(column);
        String sql = new String(bytes, start, stop - start, UTF_8).strip();
        if (sql.equalsIgnoreCase("DEFAULT")) {
            return;
        }
        String problem;
        try {
            Literal value =
                    sql.equalsIgnoreCase("NULL")
                            ? Literal.nullOf(DataType.NULL)
                            : constants.apply(sql, field.type());
            if (!value.isNull()) {
                FunctionContext context = FunctionContext.inZone(dialect.settings().zone());
                rows.builders[column].appendRow(
                        Evaluator.constant(Casts.assign(value, field.type(), context)).value(), 0);
                return;
            }
            if (rows.addNull(column)) {
                return;
            }
            problem = rows.nullRefusal(column);
        } catch (CoppiceException refused) {
            String place = place(start, ", column " + field.name());
            throw new CoppiceException(
                    refused.code(),
                    dialect.error(
                                    place,
                                    "cannot take "
                                            + TextDialect.shown(bytes, start, stop)
                                            + " as "
                                            + field.type()
                                            + ". "
                                            + refused.getMessage())
                            .getMessage(),
                    refused);
        }
        throw error(start, ", column " + field.name(), problem);
    }

    private boolean isNumber(int start) {
        int stop = ValuesText.endOfGroup(bytes, start, chunk.end, true);
        return new NumberParser().float64(bytes, start, stop);
    }

    private int skipBlanks(int from) {
        return ValuesText.skipBlanks(bytes, from, chunk.end);
    }

    private String place(int at, String column) {
        return "line "
                + (chunk.firstLine + ByteSearch.count(bytes, chunk.start, at, '\n'))
                + ", row "
                + row
                + column;
    }

    private CoppiceException error(int at, String column, String problem) {
        return dialect.error(place(at, column), problem);
    }
}
