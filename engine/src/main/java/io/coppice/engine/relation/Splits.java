package io.coppice.engine.relation;

import io.coppice.core.error.CoppiceException;
import io.coppice.core.error.ErrorCode;
import io.coppice.core.expression.Literal;
import io.coppice.core.type.DataType;
import io.coppice.core.type.Field;
import io.coppice.core.vector.Batch;
import io.coppice.core.vector.VectorBuilder;
import io.coppice.engine.catalog.Declarations;
import io.coppice.engine.source.BatchSource;
import io.coppice.engine.source.StoredSource;
import io.coppice.engine.spi.PlanningContext;
import io.coppice.engine.spi.QueryArgument;
import io.coppice.sql.optimise.Optimiser;
import io.coppice.sql.plan.Plan;
import io.coppice.sql.plan.Table;
import io.coppice.sql.syntax.QuerySyntax;
import io.coppice.sql.syntax.Quoting;
import io.coppice.storage.scan.Morsel;
import io.coppice.storage.scan.ScanReport;
import io.coppice.storage.schema.TableSchema;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;

/// `splits('SELECT ... FROM t WHERE ...', rows)`: conditions that cut what the query would read
/// into pieces of about so many rows, found from statistics alone. Under one lease, each row that
/// the query keeps meets exactly one. What cannot be cut, such as a view or FINAL, is one piece.
final class Splits {
    private static final int MOST = 1_000_000;
    private static final List<Field> FIELDS =
            List.of(new Field("condition", DataType.STRING), new Field("rows", DataType.UINT64));

    private final long wanted;
    private final VectorBuilder conditions = new VectorBuilder(DataType.STRING, 0);
    private final VectorBuilder sizes = new VectorBuilder(DataType.UINT64, 0);
    private int count;

    // The open piece: its parts, its start in the first of them, and its end in the last.
    private final List<String> parts = new ArrayList<>();
    private long start;
    private long end;
    private long rows;

    private Splits(long wanted) {
        this.wanted = wanted;
    }

    static Table of(List<Literal> arguments, PlanningContext context) {
        if (arguments.size() != 2
                || arguments.get(1).isNull()
                || !arguments.get(1).type().isInteger()
                || arguments.get(1).longValue() < 1) {
            throw QueryArgument.usage();
        }
        QueryArgument query = QueryArgument.of(arguments.getFirst());
        Plan plan = context.binder().plan(query.syntax()).plan();
        while (plan instanceof Plan.Project || plan instanceof Plan.Filter) {
            plan = plan.inputs().getFirst();
        }
        Splits splits = new Splits(arguments.get(1).longValue());
        if (plan instanceof Plan.Scan scan
                && scan.table() instanceof StoredSource source
                && !source.isFinal()
                && source.storedColumns()
                        .containsAll(List.of(TableSchema.PART, TableSchema.PART_OFFSET))
                && namesItsTable(query, context)) {
            ScanReport _ = source.survey(scan, context.query(), splits::add);
        } else {
            splits.rows = (long) Optimiser.estimatedRows(plan);
        }
        splits.finish();
        return new BatchSource(
                "splits",
                FIELDS,
                new Batch(List.of(splits.conditions.build(), splits.sizes.build()), splits.count));
    }

    /// A view hides the columns that the conditions name.
    private static boolean namesItsTable(QueryArgument query, PlanningContext context) {
        return query.syntax() instanceof QuerySyntax.Select select
                && select.withQueries().isEmpty()
                && query.firstTable(context.catalog())
                        .filter(table -> !Declarations.isView(table))
                        .isPresent();
    }

    private void add(Morsel granule) {
        if (rows >= wanted) {
            close(condition());
        }
        String part = granule.part().entry().name();
        long first = granule.part().file().firstRow(granule.granule());
        start = parts.isEmpty() ? first : start;
        if (parts.isEmpty() || !parts.getLast().equals(part)) {
            parts.add(part);
        }
        end = first + granule.rows();
        rows += granule.rows();
    }

    private void finish() {
        close(count == 0 ? "1" : condition());
    }

    private String condition() {
        String first =
                "_part = " + Quoting.string(parts.getFirst()) + " AND _part_offset >= " + start;
        String before = " AND _part_offset < " + end;
        if (parts.size() == 1) {
            return first + before;
        }
        return first
                + " OR _part = "
                + Quoting.string(parts.getLast())
                + before
                + (parts.size() == 2
                        ? ""
                        : parts.subList(1, parts.size() - 1).stream()
                                .map(Quoting::string)
                                .collect(Collectors.joining(", ", " OR _part IN (", ")")));
    }

    private void close(String condition) {
        if (++count > MOST) {
            throw new CoppiceException(
                    ErrorCode.BAD_ARGUMENTS,
                    "That would be more than " + MOST + " splits. Ask for larger ones");
        }
        conditions.appendString(condition);
        sizes.appendLong(rows);
        parts.clear();
        rows = 0;
    }
}
