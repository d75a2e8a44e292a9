package io.coppice.engine.ddl;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.coppice.core.error.CoppiceException;
import io.coppice.core.error.ErrorCode;
import io.coppice.core.expression.Column;
import io.coppice.core.type.DataType;
import io.coppice.core.type.Field;
import io.coppice.engine.catalog.Declarations;
import io.coppice.engine.catalog.NamedTypes;
import io.coppice.engine.catalog.TableDesign;
import io.coppice.engine.statement.StatementContext;
import io.coppice.sql.dialect.Dialect;
import io.coppice.sql.parse.Parser;
import io.coppice.sql.syntax.Position;
import io.coppice.sql.syntax.Quoting;
import io.coppice.sql.syntax.Right;
import io.coppice.sql.syntax.Statement;
import io.coppice.sql.syntax.TableName;
import io.coppice.storage.table.Change;
import io.coppice.storage.table.Snapshot;
import io.coppice.storage.table.TableLock;
import io.coppice.storage.table.TableVersion;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;

/// CREATE, ALTER and DROP TYPE, which are for enums.
final class TypeStatements {
    private static final int LONGEST_LABEL = 63;

    private TypeStatements() {}

    static void create(Statement.CreateType create, StatementContext context) {
        TableName holder = NamedTypes.holderOf(create.name());
        if (context.catalog().snapshot().table(context.catalog().databaseFor(holder), holder.name())
                != null) {
            throw new CoppiceException(
                    ErrorCode.TABLE_ALREADY_EXISTS,
                    "The type " + create.name() + " already exists");
        }
        stage(holder, enumeration(create.name(), create.labels()), context);
        context.commit();
    }

    /// A column's type holds the labels, so each column of the type is changed too.
    static void addLabel(Statement.AddLabel add, StatementContext context) {
        TableVersion holder = holder(add.type(), context);
        DataType old = NamedTypes.heldBy(holder);
        List<String> labels = new ArrayList<>(Dialect.named(Dialect.STANDARD).labels(old));
        if (add.ifNotExists() && labels.contains(add.label())) {
            return;
        }
        if (add.neighbour() != null && !labels.contains(add.neighbour())) {
            throw new CoppiceException(
                    ErrorCode.BAD_ARGUMENTS,
                    "The type " + add.type() + " has no label " + Quoting.string(add.neighbour()));
        }
        labels.add(
                add.neighbour() == null
                        ? labels.size()
                        : labels.indexOf(add.neighbour()) + (add.before() ? 0 : 1),
                add.label());
        DataType changed = enumeration(add.type(), labels);
        for (TableVersion user : users(holder, context)) {
            context.rights().require(Right.ADMIN, user.definition().database());
            long id =
                    context.lock(
                                    nameOf(user),
                                    _ -> Set.of(TableLock.MARK, TableLock.REWRITE, TableLock.FENCE))
                            .id();
            for (Column column : context.transaction().table(id).schema().columns()) {
                if (column.type().holds(part -> part.bare().equals(old))) {
                    ColumnChanges.retype(
                            column,
                            replaced(column.type(), old, changed),
                            context.transaction().table(id),
                            context);
                }
            }
        }
        stage(nameOf(holder), changed, context);
        context.commit();
    }

    static void drop(Statement.DropType drop, StatementContext context) {
        for (TableName name : drop.names()) {
            if (drop.ifExists() && context.catalog().find(NamedTypes.holderOf(name)).isEmpty()) {
                continue;
            }
            TableVersion holder = holder(name, context);
            List<TableVersion> users = users(holder, context);
            if (!users.isEmpty()) {
                throw new CoppiceException(
                        ErrorCode.BAD_ARGUMENTS,
                        "The type "
                                + name
                                + " cannot be dropped, since "
                                + users.getFirst().definition().qualifiedName()
                                + " has a column of it. Drop that first");
            }
            context.transaction().stage(new Change.DropTable(holder.id()));
        }
        context.commit();
    }

    private static TableVersion holder(TableName type, StatementContext context) {
        return context.catalog()
                .find(NamedTypes.holderOf(type))
                .orElseThrow(() ->
                        new CoppiceException(
                                ErrorCode.UNKNOWN_TYPE, "The type " + type + " does not exist"));
    }

    /// The tables with a column of the type. Where another database has the same type, its tables
    /// use their own.
    private static List<TableVersion> users(TableVersion holder, StatementContext context) {
        DataType type = NamedTypes.heldBy(holder);
        return context.catalog().tables().stream()
                .filter(table ->
                        !NamedTypes.isHolder(table)
                                && table.schema().types().stream()
                                        .anyMatch(column ->
                                                column.holds(part -> part.bare().equals(type))))
                .filter(table -> {
                    String database = table.definition().database();
                    Snapshot snapshot = context.catalog().snapshot();
                    return database.equals(holder.definition().database())
                            || (snapshot.table(database, holder.definition().name()) == null
                                    && context.services().extensions().databaseProviders().stream()
                                            .noneMatch(
                                                    provider -> provider.owns(database, snapshot)));
                })
                .toList();
    }

    private static DataType replaced(DataType type, DataType old, DataType changed) {
        return type.bare().equals(old)
                ? changed.withNullable(type.nullable())
                : type.elements().isEmpty()
                        ? type
                        : type.withElements(
                                type.elements().stream()
                                        .map(part -> replaced(part, old, changed))
                                        .toList());
    }

    private static DataType enumeration(TableName name, List<String> labels) {
        if (Set.copyOf(labels).size() < labels.size()
                || labels.stream()
                        .anyMatch(label -> label.getBytes(UTF_8).length > LONGEST_LABEL)) {
            throw new CoppiceException(
                    ErrorCode.BAD_ARGUMENTS,
                    "The labels of "
                            + name
                            + " must all differ, and have at most "
                            + LONGEST_LABEL
                            + " bytes");
        }
        return Dialect.named(Dialect.STANDARD).enumeration(name.name(), List.copyOf(labels));
    }

    private static TableName nameOf(TableVersion table) {
        return new TableName(
                table.definition().database(), table.definition().name(), Position.START);
    }

    private static void stage(TableName holder, DataType type, StatementContext context) {
        Statement.CreateTable bare =
                (Statement.CreateTable) Parser.command("CREATE TABLE t").statement();
        TableDesign design =
                TableDesign.ofResult(
                        bare.definition(),
                        List.of(new Field("value", type)),
                        context.environment());
        Creation.stage(holder, design.schema(), Declarations.ofTable(design.syntax()), context);
    }
}
