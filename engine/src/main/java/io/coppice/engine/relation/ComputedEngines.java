package io.coppice.engine.relation;

import static java.util.Objects.requireNonNull;

import io.coppice.core.error.CoppiceException;
import io.coppice.core.error.ErrorCode;
import io.coppice.core.expression.Literal;
import io.coppice.core.regex.Regex;
import io.coppice.core.regex.RegexMatcher;
import io.coppice.core.type.Field;
import io.coppice.core.type.Kind;
import io.coppice.engine.catalog.Declarations;
import io.coppice.engine.catalog.TableEngines;
import io.coppice.engine.catalog.Traits;
import io.coppice.engine.source.RandomSource;
import io.coppice.engine.spi.Extension;
import io.coppice.engine.spi.PlanningContext;
import io.coppice.engine.spi.TableProvider;
import io.coppice.sql.bind.Environment;
import io.coppice.sql.bind.Names;
import io.coppice.sql.bind.TypeResolver;
import io.coppice.sql.syntax.ExpressionSyntax;
import io.coppice.sql.syntax.Position;
import io.coppice.sql.syntax.Relation;
import io.coppice.sql.syntax.Right;
import io.coppice.sql.syntax.Statement;
import io.coppice.sql.syntax.TableName;
import io.coppice.sql.syntax.TableSyntax;
import io.coppice.storage.schema.TableDefinition;
import io.coppice.storage.table.TableVersion;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/// Provides the tables whose rows are those of others, or are made as they are read: Merge, Buffer
/// and GenerateRandom.
public final class ComputedEngines implements Extension, TableProvider {
    @Override
    public List<TableProvider> tableProviders() {
        return List.of(this);
    }

    @Override
    public Environment.@Nullable Stored read(TableVersion table, PlanningContext context) {
        TableDefinition own = table.definition();
        if (!TableEngines.isComputed(Declarations.engine(own))) {
            return null;
        }
        TableSyntax.Engine engine = requireNonNull(Declarations.syntax(own).engine());
        List<Field> fields =
                table.schema().columns().stream()
                        .map(column -> new Field(column.name(), column.type()))
                        .toList();
        if (engine.name().equals(TableEngines.GENERATE_RANDOM)) {
            return new Environment.StoredTable(
                    RandomSource.of(
                            fields,
                            engine.arguments().stream().map(context.binder()::constant).toList()));
        }
        String database = TableEngines.text(engine, 0);
        List<TableName> tables =
                engine.name().equals(TableEngines.BUFFER)
                        ? List.of(
                                new TableName(
                                        database, TableEngines.text(engine, 1), Position.START))
                        : matching(database, TableEngines.text(engine, 1), context).stream()
                                .filter(name ->
                                        !(own.database().equals(name.database())
                                                && own.name().equals(name.name())))
                                .toList();
        return new Environment.Merged(tables, fields, Traits.of(own, context.environment()));
    }

    static List<TableName> matching(String database, String pattern, PlanningContext context) {
        String found = context.catalog().database(database);
        context.rights().require(Right.SELECT, found);
        RegexMatcher matcher = Regex.compile(pattern, 0).matcher();
        try {
            return context.listed().stream()
                    .map(listed -> listed.table().definition())
                    .filter(table -> {
                        byte[] name = table.name().getBytes(StandardCharsets.UTF_8);
                        return table.database().equals(found)
                                && matcher.matches(name, 0, name.length);
                    })
                    .map(TableDefinition::name)
                    .sorted()
                    .map(name -> new TableName(found, name, Position.START))
                    .toList();
        } finally {
            matcher.close();
        }
    }

    /// The definition with its database and its tables as strings, and without a list of columns
    /// theirs.
    @Override
    public Statement.CreateTable complete(Statement.CreateTable create, PlanningContext context) {
        TableSyntax.Engine written = create.definition().engine();
        String engine =
                written == null
                        ? null
                        : Names.match(
                                        written.name(),
                                        List.of(TableEngines.MERGE, TableEngines.BUFFER))
                                .orElse(null);
        if (written == null || engine == null) {
            return create;
        }
        List<ExpressionSyntax> arguments = new ArrayList<>(written.arguments());
        boolean merges = engine.equals(TableEngines.MERGE);
        if (merges && arguments.size() == 1) {
            arguments.addFirst(ExpressionSyntax.StringLiteral.of("", written.position()));
        }
        if (arguments.size() < 2
                || (merges ? arguments.size() > 2 : text(arguments.get(1), context).isEmpty())) {
            throw written.position()
                    .error(
                            ErrorCode.BAD_ARGUMENTS,
                            merges
                                    ? "Write Merge(database, 'pattern of table names')."
                                    : "Write Buffer(database, table, ...).");
        }
        String named = text(arguments.getFirst(), context);
        String database =
                named.isEmpty()
                        ? context.catalog().current()
                        : context.catalog().findDatabase(named).orElse(named);
        String tables = text(arguments.get(1), context);
        if (merges) {
            Regex _ = Regex.compile(tables, 0);
        }
        arguments.set(0, ExpressionSyntax.StringLiteral.of(database, written.position()));
        arguments.set(1, ExpressionSyntax.StringLiteral.of(tables, written.position()));
        TableSyntax definition =
                create.definition()
                        .withEngine(new TableSyntax.Engine(engine, arguments, written.position()));
        boolean bare =
                definition.columns().isEmpty()
                        && create.asTable() == null
                        && create.asSelect() == null;
        if (bare && merges) {
            definition =
                    definition.withColumns(
                            context
                                    .binder()
                                    .describe(
                                            new Relation.TableFunction(
                                                    "merge", arguments, written.position()))
                                    .stream()
                                    .map(field ->
                                            new TableSyntax.ColumnDefinition(
                                                    field.name(),
                                                    TypeResolver.syntaxOf(field.type()),
                                                    TableSyntax.Nullability.UNSTATED,
                                                    null,
                                                    null,
                                                    List.of(),
                                                    written.position()))
                                    .toList());
        }
        return new Statement.CreateTable(
                create.name(),
                create.orReplace(),
                create.ifNotExists(),
                definition,
                create.asSelect(),
                bare && !merges
                        ? new TableName(database, tables, written.position())
                        : create.asTable());
    }

    private static String text(ExpressionSyntax argument, PlanningContext context) {
        Literal value =
                argument instanceof ExpressionSyntax.Name word
                        ? Literal.of(word.last())
                        : context.binder().constant(argument);
        if (value.isNull() || value.type().kind() != Kind.STRING) {
            throw argument.position()
                    .error(ErrorCode.BAD_ARGUMENTS, "The engine takes a name or a string here.");
        }
        return value.stringValue();
    }

    @Override
    public void checkFeed(TableDefinition table) {
        if (TableEngines.isComputed(Declarations.engine(table))
                && !Declarations.engine(table).equals(TableEngines.BUFFER)) {
            throw new CoppiceException(
                    ErrorCode.NOT_IMPLEMENTED,
                    table.qualifiedName()
                            + " takes no inserts, so it cannot feed a materialized view");
        }
    }
}
