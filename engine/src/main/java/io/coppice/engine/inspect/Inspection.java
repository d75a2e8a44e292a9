package io.coppice.engine.inspect;

import io.coppice.core.error.ErrorCode;
import io.coppice.core.expression.Literal;
import io.coppice.core.type.DataType;
import io.coppice.engine.catalog.Catalog;
import io.coppice.engine.catalog.Declarations;
import io.coppice.engine.statement.StatementContext;
import io.coppice.engine.system.ColumnDescription;
import io.coppice.sql.bind.Names;
import io.coppice.sql.parse.Parser;
import io.coppice.sql.syntax.Quoting;
import io.coppice.sql.syntax.Relation;
import io.coppice.sql.syntax.Statement;
import io.coppice.sql.syntax.TableName;
import io.coppice.storage.table.TableVersion;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/// SHOW, EXISTS and DESCRIBE.
final class Inspection {
    private static final List<String> DESCRIPTION =
            List.of(
                    "name",
                    "type",
                    "default_type",
                    "default_expression",
                    "comment",
                    "codec_expression",
                    "ttl_expression");

    private Inspection() {}

    static void showDatabases(Statement.ShowDatabases show, StatementContext context) {
        context.answer(
                Parser.query(
                        "SELECT name FROM system.databases WHERE "
                                + condition(show.filter())
                                + " ORDER BY name"));
    }

    static void showTables(Statement.ShowTables show, StatementContext context) {
        Catalog catalog = context.catalog();
        String database =
                catalog.database(Objects.requireNonNullElse(show.database(), catalog.current()));
        context.answer(
                Parser.query(
                        "SELECT name"
                                + (show.full() ? ", engine" : "")
                                + " FROM system.tables WHERE database = "
                                + Quoting.string(database)
                                + " AND "
                                + condition(show.filter())
                                + " ORDER BY name"));
    }

    private static String condition(Statement.@Nullable NameFilter filter) {
        return filter == null
                ? "true"
                : "name"
                        + (filter.negated() ? " NOT" : "")
                        + (filter.ignoreCase() ? " ILIKE " : " LIKE ")
                        + Quoting.string(filter.pattern());
    }

    static void showCreateTable(Statement.ShowCreateTable show, StatementContext context) {
        if (context.catalog().isSystem(show.name())) {
            throw show.name()
                    .position()
                    .error(
                            ErrorCode.NOT_IMPLEMENTED,
                            "No statement creates a system table. Use DESCRIBE.");
        }
        context.results()
                .answerValue(
                        "statement",
                        Literal.of(
                                Declarations.createStatement(
                                        context.catalog().tableOrView(show.name()).definition(),
                                        context.environment())));
    }

    static void showCreateDatabase(Statement.ShowCreateDatabase show, StatementContext context) {
        context.results()
                .answerValue(
                        "statement",
                        Literal.of(
                                "CREATE DATABASE "
                                        + Quoting.name(context.catalog().database(show.name()))
                                        + "\nENGINE = Atomic"));
    }

    static void existsTable(Statement.ExistsTable exists, StatementContext context) {
        Catalog catalog = context.catalog();
        boolean found =
                catalog.isSystem(exists.name())
                        ? !exists.viewsOnly()
                                && Names.match(
                                                exists.name().name(),
                                                context.services()
                                                        .extensions()
                                                        .systemTables()
                                                        .names())
                                        .isPresent()
                        : catalog.find(exists.name())
                                .filter(table ->
                                        !exists.viewsOnly()
                                                || Declarations.isView(table.definition()))
                                .isPresent();
        answerWhether(found, context);
    }

    static void existsDatabase(Statement.ExistsDatabase exists, StatementContext context) {
        answerWhether(context.catalog().findDatabase(exists.name()).isPresent(), context);
    }

    private static void answerWhether(boolean found, StatementContext context) {
        context.results().answerValue("result", Literal.of(DataType.UINT8, found ? 1 : 0));
    }

    static void describe(Statement.Describe describe, StatementContext context) {
        context.needOnlyColumns();
        Optional<TableVersion> stored =
                describe.relation() instanceof Relation.Named(TableName name)
                        ? context.catalog().find(name)
                        : Optional.empty();
        List<ColumnDescription> columns =
                stored.filter(table -> !Declarations.isView(table.definition()))
                        .map(ColumnDescription::of)
                        .orElseGet(() ->
                                context.binder().describe(describe.relation()).stream()
                                        .map(ColumnDescription::of)
                                        .toList());
        context.results()
                .answerText(
                        DESCRIPTION,
                        columns.stream()
                                .map(column ->
                                        List.of(
                                                column.field().name(),
                                                column.field().type().toString(),
                                                column.defaultKind(),
                                                column.defaultExpression(),
                                                column.comment(),
                                                column.codecs(),
                                                column.ttl()))
                                .toList());
    }
}
