package io.coppice.engine.dml;

import static java.util.Objects.requireNonNull;

import io.coppice.core.error.CoppiceException;
import io.coppice.core.error.ErrorCode;
import io.coppice.core.expression.Column;
import io.coppice.core.vector.Batch;
import io.coppice.core.vector.BytesVector;
import io.coppice.core.vector.Scratch;
import io.coppice.engine.operator.Executor;
import io.coppice.engine.source.StoredSource;
import io.coppice.engine.statement.StatementContext;
import io.coppice.sql.bind.Binder;
import io.coppice.sql.dialect.Dialect;
import io.coppice.sql.parse.Parser;
import io.coppice.sql.plan.Query;
import io.coppice.sql.syntax.ExpressionSyntax;
import io.coppice.sql.syntax.PartChoice;
import io.coppice.sql.syntax.Quoting;
import io.coppice.storage.merge.Matches;
import io.coppice.storage.part.Part;
import io.coppice.storage.table.TableVersion;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;

/// OPTIMIZE ... DEDUPLICATE. Of the rows of a partition that agree in some columns, the first
/// stays.
public final class Duplicates {
    private Duplicates() {}

    /// Stages the removal, from parts that have just been written whole.
    ///
    /// @param by names of columns, and matchers
    public static void remove(
            TableVersion table,
            PartChoice parts,
            List<ExpressionSyntax> by,
            StatementContext context) {
        Set<Column> compared =
                new LinkedHashSet<>(
                        Assignments.columns(
                                table.definition(),
                                Assignments.names(by, table.definition(), context).stream()
                                        .distinct()
                                        .toList()));
        if (by.getFirst() instanceof ExpressionSyntax.Star star && star.isPlain()) {
            compared.addAll(table.schema().placingColumns());
        }
        if (compared.isEmpty() || !compared.containsAll(table.schema().placingColumns())) {
            throw by.getFirst()
                    .position()
                    .error(
                            ErrorCode.BAD_ARGUMENTS,
                            "DEDUPLICATE BY needs all columns of the sort key and the partition key.");
        }
        TableVersion chosen = table.withParts(PartChoices.of(parts, table, context));
        Query repeated =
                new Binder(context.environment(), Dialect.STORED)
                        .planAlone(
                                new StoredSource(chosen),
                                Parser.query(
                                        "SELECT _part, _part_offset FROM rows QUALIFY row_number() OVER (PARTITION BY "
                                                + compared.stream()
                                                        .map(column ->
                                                                Quoting.backticked(column.name()))
                                                        .collect(Collectors.joining(", "))
                                                + " ORDER BY _part, _part_offset) > 1"));
        if (new StoredSource(chosen).storedColumns().size() < table.schema().columns().size() + 2) {
            throw new CoppiceException(
                    ErrorCode.NOT_IMPLEMENTED,
                    "DEDUPLICATE needs a table without columns named _part and _part_offset");
        }
        Map<String, Part> byName = new HashMap<>();
        chosen.parts().forEach(part -> byName.put(part.entry().name(), part));
        Matches matches = new Matches(table);
        // The parts were just written whole, so a row's offset is its number.
        new Executor(context.query())
                .stream(
                        repeated.plan(),
                        batch -> {
                            Batch flat = batch.flat(Scratch.HEAP);
                            long[] numbers = flat.column(1).longs(Scratch.HEAP);
                            for (int row = 0; row < flat.rows(); row++) {
                                boolean _ =
                                        matches.add(
                                                requireNonNull(
                                                        byName.get(
                                                                ((BytesVector) flat.column(0))
                                                                        .string(row))),
                                                (int) numbers[row]);
                            }
                        });
        context.writes().rewriter(table).delete(matches);
    }
}
