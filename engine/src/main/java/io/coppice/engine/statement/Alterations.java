package io.coppice.engine.statement;

import static java.util.Objects.requireNonNull;

import io.coppice.core.error.CoppiceException;
import io.coppice.core.error.ErrorCode;
import io.coppice.core.error.Suggestions;
import io.coppice.engine.catalog.Declarations;
import io.coppice.engine.catalog.Indexes;
import io.coppice.engine.source.StoredSource;
import io.coppice.sql.bind.Binder;
import io.coppice.sql.syntax.Alteration;
import io.coppice.sql.syntax.Statement;
import io.coppice.sql.syntax.TableDefinition.IndexDefinition;
import io.coppice.storage.schema.SkipIndex;
import io.coppice.storage.schema.TableDefinition;
import io.coppice.storage.schema.TableSchema;
import io.coppice.storage.table.Change;
import io.coppice.storage.table.TableVersion;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/// ALTER TABLE. Each action sees those before it, and all are one commit.
final class Alterations {
    private Alterations() {}

    static void alter(Statement.AlterTable alter, StatementContext context) {
        long id = context.lockForRewrite(alter.table()).definition().id();
        for (Alteration alteration : alter.alterations()) {
            TableVersion table = requireNonNull(context.transaction().snapshot().table(id));
            switch (alteration) {
                case Alteration.DeleteRows delete ->
                        context.rewriter(table)
                                .delete(
                                        context.binder()
                                                .condition(
                                                        delete.where(),
                                                        List.of(
                                                                new Binder.Row(
                                                                        List.of(),
                                                                        new StoredSource(table)
                                                                                .storedColumns(),
                                                                        false))),
                                        context.functionContext());
                case Alteration.AddIndex add -> addIndex(add, table.definition(), context);
                case Alteration.DropIndex drop -> dropIndex(drop, table.definition(), context);
                case Alteration.MaterializeIndex materialize ->
                        // A rewritten part gets all indexes, so the first of a name brings the
                        // others.
                        find(table.definition(), materialize.name(), materialize.ifExists())
                                .ifPresent(context.rewriter(table)::materialize);
                default ->
                        throw new CoppiceException(
                                ErrorCode.NOT_IMPLEMENTED, "This ALTER is not supported");
            }
        }
        context.commit();
    }

    private static void addIndex(
            Alteration.AddIndex add, TableDefinition table, StatementContext context) {
        if (add.ifNotExists() && !Indexes.named(table.schema(), add.index().name()).isEmpty()) {
            return;
        }
        redefine(
                table,
                Indexes.add(table.schema(), add.index()),
                indexes -> Stream.concat(indexes, Stream.of(add.index())),
                context);
    }

    private static void dropIndex(
            Alteration.DropIndex drop, TableDefinition table, StatementContext context) {
        if (find(table, drop.name(), drop.ifExists()).isPresent()) {
            redefine(
                    table,
                    table.schema().withoutIndex(drop.name()),
                    indexes -> indexes.filter(index -> !index.name().equals(drop.name())),
                    context);
        }
    }

    private static Optional<SkipIndex> find(TableDefinition table, String name, boolean ifExists) {
        Optional<SkipIndex> index = Indexes.named(table.schema(), name).stream().findFirst();
        if (index.isEmpty() && !ifExists) {
            List<String> known =
                    table.schema().indexes().stream()
                            .map(SkipIndex::name)
                            .filter(each -> !each.isEmpty())
                            .toList();
            throw new CoppiceException(
                    ErrorCode.BAD_ARGUMENTS,
                    "The table "
                            + table.qualifiedName()
                            + " has no index "
                            + name
                            + "."
                            + Suggestions.hint(name, known));
        }
        return index;
    }

    private static void redefine(
            TableDefinition table,
            TableSchema schema,
            UnaryOperator<Stream<IndexDefinition>> edit,
            StatementContext context) {
        var syntax = Declarations.syntax(table);
        Map<String, String> properties =
                Declarations.ofTable(
                        syntax.withIndexes(edit.apply(syntax.indexes().stream()).toList()));
        context.transaction()
                .stage(
                        new Change.AlterTable(
                                table,
                                new TableDefinition(
                                        table.id(),
                                        table.database(),
                                        table.name(),
                                        schema,
                                        properties)));
    }
}
