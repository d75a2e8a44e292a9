package io.coppice.engine.ddl;

import io.coppice.core.error.CoppiceException;
import io.coppice.core.error.ErrorCode;
import io.coppice.core.expression.Column;
import io.coppice.engine.dml.Inserts;
import io.coppice.engine.dml.PartChoices;
import io.coppice.engine.source.StoredSource;
import io.coppice.engine.statement.StatementContext;
import io.coppice.sql.bind.Binder;
import io.coppice.sql.dialect.Dialect;
import io.coppice.sql.parse.Parser;
import io.coppice.sql.plan.Query;
import io.coppice.sql.syntax.Alteration;
import io.coppice.sql.syntax.PartChoice;
import io.coppice.sql.syntax.Quoting;
import io.coppice.storage.part.Part;
import io.coppice.storage.schema.TableDefinition;
import io.coppice.storage.table.Change;
import io.coppice.storage.table.InsertTokens;
import io.coppice.storage.table.TableVersion;
import io.coppice.storage.transfer.Detached;
import io.coppice.storage.transfer.LoosePart;
import io.coppice.storage.transfer.Shadow;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiPredicate;

/// DROP, DETACH, ATTACH and FREEZE of partitions and parts.
final class PartMoves {
    private PartMoves() {}

    static void drop(PartChoice choice, TableVersion table, StatementContext context) {
        List<Part> parts = PartChoices.of(choice, table, context);
        parts.forEach(part -> context.transaction().remove(table.id(), part));
        forgetTokens(choice, parts, table, context);
    }

    /// Loading a partition again must not count as a retry.
    private static void forgetTokens(
            PartChoice choice, List<Part> parts, TableVersion table, StatementContext context) {
        if (!(choice instanceof PartChoice.ByName)) {
            parts.stream()
                    .map(part -> part.entry().partitionId())
                    .distinct()
                    .forEach(id ->
                            context.transaction().stage(new Change.ForgetTokens(table.id(), id)));
        } else {
            InsertTokens.forgetRetries(context.transaction(), table, parts);
        }
    }

    static void detach(PartChoice choice, TableVersion table, StatementContext context) {
        Detached detached = tidied(context);
        List<Part> parts = PartChoices.of(choice, table, context);
        if (!parts.isEmpty()) {
            detached.detach(context.writes().work(), table, parts);
            forgetTokens(choice, parts, table, context);
        }
    }

    static void dropDetached(PartChoice choice, TableVersion table, StatementContext context) {
        Detached detached = tidied(context);
        remaining(choice, table, context)
                .forEach(part -> detached.remove(context.transaction(), table.id(), part));
    }

    static void attach(PartChoice choice, TableVersion table, StatementContext context) {
        Detached detached = tidied(context);
        for (LoosePart loose : remaining(choice, table, context)) {
            LoosePart.Opened opened = loose.open(context.services().store().disk());
            try {
                if (Detached.fits(opened.schema(), table.schema())) {
                    detached.link(context.writes().work(), table.id(), opened.part());
                } else {
                    insert(loose, opened, table.definition(), context);
                }
            } finally {
                opened.part().close();
            }
            detached.remove(context.transaction(), table.id(), loose);
        }
    }

    /// Those that no earlier action of the statement has taken.
    private static List<LoosePart> remaining(
            PartChoice choice, TableVersion table, StatementContext context) {
        return PartChoices.detached(choice, table, context).stream()
                .filter(part ->
                        !Detached.isLeaving(context.transaction().snapshot(), table.id(), part))
                .toList();
    }

    /// Inserts a part's rows, by the names of its columns. A column that has been renamed since has
    /// the same id and type.
    private static void insert(
            LoosePart loose,
            LoosePart.Opened opened,
            TableDefinition table,
            StatementContext context) {
        List<Column> unmatched = new ArrayList<>(table.schema().columns());
        List<Column> left = new ArrayList<>(opened.schema().columns());
        Map<String, String> sources = new LinkedHashMap<>();
        for (BiPredicate<Column, Column> same :
                List.<BiPredicate<Column, Column>>of(
                        (a, b) -> a.name().equals(b.name()),
                        (a, b) -> a.equals(b) && a.type().equals(b.type()))) {
            for (Column column : List.copyOf(unmatched)) {
                left.stream()
                        .filter(other -> same.test(column, other))
                        .findFirst()
                        .ifPresent(other -> {
                            sources.put(column.name(), Quoting.name(other.name()));
                            left.remove(other);
                            unmatched.remove(column);
                        });
            }
        }
        if (!left.isEmpty() && !unmatched.isEmpty()) {
            throw new CoppiceException(
                    ErrorCode.INCOMPATIBLE_COLUMNS,
                    "The part "
                            + loose.name()
                            + " has the columns "
                            + left
                            + " where "
                            + table.qualifiedName()
                            + " has "
                            + unmatched
                            + ". Attach it to a table with its columns");
        }
        Query rows =
                new Binder(context.environment(), Dialect.STORED)
                        .planAlone(
                                new StoredSource(
                                        TableVersion.of(
                                                table.withSchema(opened.schema()),
                                                List.of(opened.part()))),
                                Parser.query(
                                        "SELECT "
                                                + String.join(", ", sources.values())
                                                + " FROM part"));
        long _ = Inserts.fill(table, List.copyOf(sources.keySet()), rows, context);
    }

    /// The folder, once all earlier statements' moves are complete.
    private static Detached tidied(StatementContext context) {
        context.refuseInBlock("Moving files");
        context.transaction().awaitSeen();
        context.services().detached().tidy();
        context.writes().afterCommit(context.services().detached()::tidy);
        return context.services().detached();
    }

    static void freeze(Alteration.Freeze freeze, TableVersion table, StatementContext context) {
        context.refuseInBlock("FREEZE");
        if (freeze.name() != null && !freeze.name().matches("\\w[\\w.-]{0,199}")) {
            throw new CoppiceException(
                    ErrorCode.BAD_ARGUMENTS,
                    "The name of a frozen copy has 1 to 200 letters, digits, '_', '-' and '.', and starts with neither of the last two");
        }
        Path _ =
                Shadow.freeze(
                        context.writes().work(),
                        table,
                        PartChoices.of(freeze.parts(), table, context),
                        freeze.name());
    }
}
