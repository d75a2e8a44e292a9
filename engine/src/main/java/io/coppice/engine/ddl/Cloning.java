package io.coppice.engine.ddl;

import io.coppice.core.error.CoppiceException;
import io.coppice.core.error.ErrorCode;
import io.coppice.engine.catalog.Catalog;
import io.coppice.engine.catalog.Declarations;
import io.coppice.engine.catalog.ReplicaName;
import io.coppice.engine.catalog.Sharding;
import io.coppice.engine.catalog.TableSettings;
import io.coppice.engine.source.StoredSource;
import io.coppice.engine.statement.StatementContext;
import io.coppice.sql.bind.Environment;
import io.coppice.sql.parse.Parser;
import io.coppice.sql.syntax.QuerySyntax;
import io.coppice.sql.syntax.Relation;
import io.coppice.sql.syntax.Setting;
import io.coppice.sql.syntax.Statement;
import io.coppice.sql.syntax.TableName;
import io.coppice.sql.syntax.TableSyntax;
import io.coppice.storage.schema.TableDefinition;
import io.coppice.storage.table.Change;
import io.coppice.storage.table.TableLock;
import io.coppice.storage.table.TableVersion;
import io.coppice.storage.transfer.Clones;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/// CREATE TABLE ... CLONE. A table that is replaced by its own past stays the same table, so that
/// is one more change in its history.
final class Cloning {
    private Cloning() {}

    static void cloneTable(Statement.CloneTable clone, StatementContext context) {
        if (Catalog.TEMPORARY.equals(clone.name().database())) {
            Creation.openTemporaryDatabase(context);
        }
        if (Creation.isSettled(clone.name(), clone.orReplace(), clone.ifNotExists(), context)) {
            return;
        }
        TableName place = context.environment().place(clone.source());
        TableVersion source = context.readable(context.catalog().table(place));
        Relation.Versioned past = clone.past();
        if (past != null && !past.period().isMoment()) {
            throw past.position()
                    .error(
                            ErrorCode.BAD_ARGUMENTS,
                            "A clone is of one time. Write FOR SYSTEM_TIME AS OF, AT or BEFORE.");
        }
        TableVersion rows = rows(source, past, context);
        if (rows == null) {
            copy(clone, context);
            return;
        }
        TableVersion old = Creation.existing(clone.name(), context);
        TableDefinition target =
                past != null && old != null && old.id() == source.id()
                        ? revert(clone.name(), rows.definition(), context)
                        : create(clone.name(), rows.definition(), context);
        Clones.stage(context.writes().work(), rows, target);
        context.writes().commitCreation(clone.ifNotExists());
    }

    /// The parts that hold just what a query would see, unless a provider shows them otherwise.
    private static @Nullable TableVersion rows(
            TableVersion source, Relation.@Nullable Versioned past, StatementContext context) {
        TableDefinition own = source.definition();
        if (past == null
                && (Sharding.isOf(own)
                        || !Declarations.keepsRows(own)
                        || Declarations.engine(own).matches("Set|Join"))) {
            return source;
        }
        Environment.Stored found =
                past == null
                        ? context.environment().find(own.database(), own.name())
                        : context.binder().versioned(past);
        return found instanceof Environment.StoredTable(StoredSource stored, _)
                ? stored.table()
                : null;
    }

    /// A captured table's files also hold its past, which must stay under its rights and its
    /// erasure.
    private static void copy(Statement.CloneTable clone, StatementContext context) {
        Relation source = clone.past() == null ? new Relation.Named(clone.source()) : clone.past();
        TableSyntax plain =
                ((Statement.CreateTable) Parser.command("CREATE TABLE t").statement()).definition();
        Creation.createTable(
                new Statement.CreateTable(
                        clone.name(),
                        clone.orReplace(),
                        clone.ifNotExists(),
                        plain,
                        QuerySyntax.Select.allOf(source),
                        null),
                context);
    }

    private static TableDefinition create(
            TableName name, TableDefinition source, StatementContext context) {
        TableSyntax syntax = Declarations.syntax(source);
        if (Sharding.isOf(source) || !Declarations.keepsRows(source)) {
            // These name other tables, which takes the rights that creating them does.
            throw new CoppiceException(
                    ErrorCode.NOT_IMPLEMENTED,
                    source.qualifiedName()
                            + " stores no rows. To get another like it, write CREATE TABLE name AS "
                            + source.qualifiedName());
        }
        if (source.isReplicated()) {
            context.notice("The clone is a table of this server alone, and is not replicated");
            syntax = ReplicaName.removedFrom(syntax);
        }
        return Creation.stage(name, source.schema(), Declarations.ofTable(syntax), context);
    }

    /// Empties a table, and gives it an earlier definition with today's retention.
    private static TableDefinition revert(
            TableName name, TableDefinition earlier, StatementContext context) {
        TableDefinition now =
                context.lock(name, _ -> Set.of(TableLock.MARK, TableLock.REWRITE, TableLock.FENCE))
                        .definition();
        List<Setting> retention =
                Declarations.syntax(now).settings().stream()
                        .filter(setting -> setting.name().equals(TableSyntax.HISTORY_RETENTION))
                        .toList();
        TableSyntax syntax = Declarations.syntax(earlier);
        TableDefinition target =
                now.withSchema(earlier.schema().withNextId(now.schema().nextId()))
                        .withProperties(
                                Declarations.redefined(
                                        now,
                                        syntax.withSettings(
                                                TableSettings.merged(
                                                        syntax.settings(), retention))));
        context.transaction().stage(new Change.TruncateTable(now.id()));
        context.transaction().stage(new Change.AlterTable(now, target));
        return target;
    }
}
