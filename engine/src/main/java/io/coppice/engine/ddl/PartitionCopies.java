package io.coppice.engine.ddl;

import io.coppice.core.error.CoppiceException;
import io.coppice.core.error.ErrorCode;
import io.coppice.core.expression.Column;
import io.coppice.engine.catalog.Declarations;
import io.coppice.engine.catalog.Sharding;
import io.coppice.engine.dml.Inserts;
import io.coppice.engine.dml.PartChoices;
import io.coppice.engine.source.StoredSource;
import io.coppice.engine.statement.StatementContext;
import io.coppice.sql.plan.Plans;
import io.coppice.sql.plan.Query;
import io.coppice.sql.syntax.Alteration;
import io.coppice.sql.syntax.PartChoice;
import io.coppice.sql.syntax.SqlText;
import io.coppice.sql.syntax.TableSyntax;
import io.coppice.storage.part.DiskPart;
import io.coppice.storage.part.Part;
import io.coppice.storage.table.TableLock;
import io.coppice.storage.table.TableVersion;
import io.coppice.storage.transfer.Detached;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;

/// REPLACE PARTITION FROM, ATTACH PARTITION FROM and MOVE PARTITION TO TABLE. A part's file is
/// linked where it means the same in both tables, and else its rows are written anew. No
/// materialized view is fed.
final class PartitionCopies {
    private PartitionCopies() {}

    static void copy(Alteration.CopyPartition copy, TableVersion table, StatementContext context) {
        TableVersion source = context.readable(context.throughView(copy.from()));
        checkAlike(source, table);
        List<Part> parts = PartChoices.of(copy.parts(), source, context);
        if (copy.replaces()) {
            if (copy.parts() instanceof PartChoice.All) {
                throw new CoppiceException(
                        ErrorCode.NOT_IMPLEMENTED,
                        "REPLACE PARTITION takes one partition. To replace all, use EXCHANGE TABLES");
            }
            PartMoves.drop(copy.parts(), table, context);
        }
        add(parts, source, table, context);
    }

    static void move(Alteration.MovePartition move, TableVersion table, StatementContext context) {
        context.catalog().requireWrite(context.throughView(move.to()).definition());
        TableVersion target =
                context.lock(move.to(), _ -> Set.of(TableLock.INSERT, TableLock.MARK));
        checkAlike(table, target);
        if (target.id() != table.id()) {
            // The second lock may have brought a later state.
            TableVersion source = context.transaction().table(table.id());
            add(PartChoices.of(move.parts(), source, context), source, target, context);
            PartMoves.drop(move.parts(), source, context);
        }
    }

    private static void checkAlike(TableVersion source, TableVersion target) {
        for (TableVersion table : List.of(source, target)) {
            if (!Declarations.keepsRows(table.definition()) || Sharding.isOf(table.definition())) {
                throw new CoppiceException(
                        ErrorCode.NOT_IMPLEMENTED,
                        table.definition().qualifiedName() + " has no parts of its own");
            }
        }
        Function<TableVersion, Set<String>> columns =
                table ->
                        table.schema().columns().stream()
                                .map(column -> column.name() + " " + column.type())
                                .collect(Collectors.toSet());
        Function<TableVersion, List<String>> partitions =
                table ->
                        TableSyntax.keyParts(Declarations.syntax(table.definition()).partitionBy())
                                .stream()
                                .map(SqlText::of)
                                .toList();
        boolean sameColumns = columns.apply(source).equals(columns.apply(target));
        if (!sameColumns || !partitions.apply(source).equals(partitions.apply(target))) {
            throw new CoppiceException(
                    ErrorCode.INCOMPATIBLE_COLUMNS,
                    source.definition().qualifiedName()
                            + " and "
                            + target.definition().qualifiedName()
                            + " differ in their "
                            + (sameColumns ? "partition keys" : "columns")
                            + ". Use INSERT ... SELECT");
        }
    }

    private static void add(
            List<Part> parts, TableVersion source, TableVersion target, StatementContext context) {
        List<Column> columns = source.schema().columns();
        List<String> names = columns.stream().map(Column::name).toList();
        boolean fits =
                Detached.fits(source.schema(), target.schema())
                        && source.schema().sortKeys().equals(target.schema().sortKeys())
                        && source.schema().granularity() == target.schema().granularity()
                        && !source.definition().isReplicated()
                        && !target.definition().isReplicated();
        // One at a time, so that of two rows with one key the later stays the later.
        for (Part part :
                parts.stream()
                        .sorted(Comparator.comparingLong(each -> each.entry().arrival()))
                        .toList()) {
            if (fits && part instanceof DiskPart file) {
                context.services().detached().link(context.writes().work(), target.id(), file);
            } else {
                long _ =
                        Inserts.fill(
                                target.definition(),
                                names,
                                new Query(
                                        Plans.scanOf(
                                                new StoredSource(source.withParts(List.of(part))),
                                                columns),
                                        names),
                                context);
            }
        }
    }
}
