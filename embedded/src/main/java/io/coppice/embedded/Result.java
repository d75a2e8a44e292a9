package io.coppice.embedded;

import io.coppice.core.type.BigNumberType;
import java.util.List;
import org.jspecify.annotations.Nullable;

/// A statement's rows, a batch at a time. Closing it early cancels the rest.
public final class Result implements AutoCloseable {
    private final Run run;
    private final List<Column> columns;

    /// A column of a result.
    ///
    /// @param type as SQL spells it, such as `Nullable(DateTime64(3))`
    /// @param javaType what [Rows#getObject] gives
    /// @param precision the digits of a decimal, and else 0
    /// @param scale the digits after the point of a decimal or a time, and else 0
    public record Column(
            String name,
            String type,
            Class<?> javaType,
            boolean nullable,
            int precision,
            int scale) {}

    Result(Run run) {
        this.run = run;
        columns =
                run.awaitFields().stream()
                        .map(field ->
                                new Column(
                                        field.name(),
                                        field.type().toString(),
                                        JavaValues.classOf(field.type()),
                                        field.type().nullable(),
                                        field.type().base() instanceof BigNumberType big
                                                ? big.precision()
                                                : field.type().precision(),
                                        field.type().scale()))
                        .toList();
    }

    /// The columns, or none if the statement gives no rows.
    public List<Column> columns() {
        return columns;
    }

    /// The next batch, or `null` at the end. An error that comes late is thrown here.
    public @Nullable Rows next() {
        return run.next();
    }

    /// The rows that a statement without columns wrote.
    public long writtenRows() {
        return columns.isEmpty() ? run.awaitEnd() : 0;
    }

    @Override
    public void close() {
        run.abandon();
    }
}
