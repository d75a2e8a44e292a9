package io.coppice.engine.relation;

import static java.util.Objects.requireNonNull;

import io.coppice.core.error.CoppiceException;
import io.coppice.core.error.ErrorCode;
import io.coppice.core.expression.Column;
import io.coppice.core.expression.Evaluator;
import io.coppice.core.expression.Expression;
import io.coppice.core.expression.Literal;
import io.coppice.core.function.Casts;
import io.coppice.core.function.FunctionContext;
import io.coppice.core.function.FunctionRegistry;
import io.coppice.core.type.DataType;
import io.coppice.core.type.Field;
import io.coppice.core.vector.Batch;
import io.coppice.core.vector.BatchBuilder;
import io.coppice.engine.catalog.Declarations;
import io.coppice.engine.catalog.Defaults;
import io.coppice.engine.catalog.TableEngines;
import io.coppice.engine.lookup.KeyedRows;
import io.coppice.engine.lookup.LoadedDictionaries;
import io.coppice.engine.operator.Executor;
import io.coppice.engine.settings.Settings;
import io.coppice.engine.source.BatchSource;
import io.coppice.engine.source.StoredSource;
import io.coppice.engine.spi.DictionarySource;
import io.coppice.engine.statement.SessionState;
import io.coppice.engine.statement.StatementContext;
import io.coppice.sql.bind.Environment;
import io.coppice.sql.bind.Lookup;
import io.coppice.sql.bind.TypeResolver;
import io.coppice.sql.parse.Parser;
import io.coppice.sql.plan.Assignment;
import io.coppice.sql.plan.Plan;
import io.coppice.sql.plan.Plans;
import io.coppice.sql.plan.Table;
import io.coppice.sql.syntax.DictionarySyntax;
import io.coppice.sql.syntax.ExpressionSyntax;
import io.coppice.sql.syntax.QuerySyntax;
import io.coppice.storage.schema.TableDefinition;
import io.coppice.storage.table.TableVersion;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;

/// Loads dictionaries. One is loaded when it is first used, and again by the first statement that
/// finds it older than its LIFETIME.
///
/// All users share what is loaded. So the source's query is a statement of its own, with default
/// settings and the rights of the user who created the dictionary.
public record Dictionaries(StatementContext context) {
    /// The ids of those that this thread is loading, one for the other.
    private static final ScopedValue<List<Long>> LOADING = ScopedValue.newInstance();

    Table table(TableDefinition dictionary) {
        KeyedRows rows = rows(dictionary);
        return new BatchSource(dictionary.qualifiedName(), rows.fields(), rows.rows());
    }

    /// For a statement that needs only its columns, it has no rows.
    KeyedRows rows(TableDefinition dictionary) {
        DictionarySyntax syntax = syntax(dictionary);
        if (context.isDescribing() || context.needsOnlyColumns()) {
            return keyed(
                    dictionary,
                    new BatchBuilder(fields(syntax).stream().map(Field::type).toList(), 0).build());
        }
        return context.services()
                .dictionaries()
                .find(dictionary.id())
                .filter(loaded ->
                        loaded.rows().owner().qualifiedName().equals(dictionary.qualifiedName())
                                && !syntax.layout().endsWith("DIRECT")
                                && (syntax.lifetime() == 0
                                        || loaded.at()
                                                .plusSeconds(syntax.lifetime())
                                                .isAfter(Instant.now())))
                .map(LoadedDictionaries.Loaded::rows)
                .orElseGet(() -> load(dictionary));
    }

    public static DictionarySyntax syntax(TableDefinition table) {
        DictionarySyntax syntax = Declarations.dictionary(table);
        if (syntax == null) {
            throw new CoppiceException(
                    ErrorCode.BAD_ARGUMENTS, table.qualifiedName() + " is no dictionary");
        }
        return syntax;
    }

    public static List<Field> fields(DictionarySyntax syntax) {
        return syntax.attributes().stream()
                .map(column ->
                        new Field(
                                column.name(),
                                TypeResolver.column(
                                        requireNonNull(column.type()),
                                        column.nullability(),
                                        TypeResolver.Usage.CLICKHOUSE_TABLE)))
                .toList();
    }

    /// Checks what a dictionary says of its key and its defaults.
    public void check(TableDefinition dictionary) {
        context.needOnlyColumns();
        KeyedRows _ = rows(dictionary);
    }

    public KeyedRows load(TableDefinition dictionary) {
        List<Long> outer = LOADING.orElse(List.of());
        if (outer.contains(dictionary.id())) {
            throw new CoppiceException(
                    ErrorCode.TOO_DEEP_RECURSION,
                    "The dictionary " + dictionary.qualifiedName() + " reads itself");
        }
        Instant start = Instant.now();
        Environment.StoredView source = Declarations.view(dictionary);
        try (StatementContext own =
                new StatementContext(
                        context.services(),
                        new SessionState(
                                context.definerOf(dictionary),
                                context.files(),
                                false,
                                Settings.DEFAULT),
                        source.database(),
                        Settings.DEFAULT,
                        null,
                        StatementEnvironment::new)) {
            own.query().follow(context.query());
            List<Batch> read = new ArrayList<>();
            ScopedValue.where(LOADING, Plans.concat(outer, List.of(dictionary.id())))
                    .run(() ->
                            own.asDefinerOf(
                                    dictionary,
                                    () -> read.add(new Dictionaries(own).read(dictionary))));
            KeyedRows rows = keyed(dictionary, read.getFirst());
            context.services().dictionaries().forgetDropped(context.services().store().peek());
            context.services()
                    .dictionaries()
                    .put(
                            dictionary.id(),
                            new LoadedDictionaries.Loaded(
                                    rows, start, Duration.between(start, Instant.now())));
            return rows;
        } catch (CoppiceException failure) {
            throw new CoppiceException(
                    failure.code(),
                    "Cannot load the dictionary "
                            + dictionary.qualifiedName()
                            + ": "
                            + failure.getMessage(),
                    failure);
        }
    }

    private KeyedRows keyed(TableDefinition dictionary, Batch rows) {
        DictionarySyntax syntax = syntax(dictionary);
        List<Field> fields = fields(syntax);
        List<String> names = fields.stream().map(Field::name).toList();
        if (!names.containsAll(syntax.key()) || Set.copyOf(names).size() < names.size()) {
            throw new CoppiceException(
                    ErrorCode.BAD_ARGUMENTS,
                    "A dictionary lists each column once, those of its PRIMARY KEY too");
        }
        return new KeyedRows(
                Lookup.IN_DICTIONARY,
                dictionary,
                fields,
                syntax.key().stream().map(names::indexOf).toList(),
                rows,
                defaults(syntax));
    }

    private List<Literal> defaults(DictionarySyntax syntax) {
        List<Literal> defaults = new ArrayList<>();
        for (Field field : fields(syntax)) {
            ExpressionSyntax given = syntax.attributes().get(defaults.size()).defaultValue();
            defaults.add(
                    given == null
                            ? Defaults.ofType(field.type())
                            : Evaluator.constant(
                                    Casts.assign(
                                            Defaults.value(
                                                    given,
                                                    List.of(),
                                                    field.type(),
                                                    context.environment()),
                                            field.type(),
                                            context.functionContext())));
        }
        return defaults;
    }

    private Table fetched(DictionarySource source, DictionarySyntax syntax) {
        context.rights().requireAdmin();
        List<Field> fields = fields(syntax);
        return new BatchSource(
                syntax.source(),
                fields.stream()
                        .map(field -> new Field(field.name(), DataType.STRING.withNullable(true)))
                        .toList(),
                source.read(syntax.options(), fields, context));
    }

    /// The source's rows in the dictionary's types. NULL gives a column that cannot hold it its
    /// default.
    private Batch read(TableDefinition dictionary) {
        if (!syntax(dictionary).source().matches("CLICKHOUSE|FILE")
                && context.services()
                        .extensions()
                        .dictionarySource(syntax(dictionary).source())
                        .isEmpty()) {
            throw new CoppiceException(
                    ErrorCode.NOT_IMPLEMENTED, "Only the coppice command can read its source");
        }
        Environment.StoredView source = Declarations.view(dictionary);
        QuerySyntax query = Parser.query(source.query());
        Plan rows =
                context.services()
                        .extensions()
                        .dictionarySource(syntax(dictionary).source())
                        .map(other ->
                                context.binder()
                                        .planAlone(fetched(other, syntax(dictionary)), query))
                        .orElseGet(() -> context.binder().planIn(source.database(), query))
                        .plan();
        FunctionContext functions = context.functionContext();
        List<Assignment> values = new ArrayList<>();
        for (Literal otherwise : defaults(syntax(dictionary))) {
            Column given = rows.output().get(values.size());
            DataType type = otherwise.type();
            Expression value =
                    type.nullable() || !given.type().nullable()
                            ? given
                            : FunctionRegistry.builtIn()
                                    .call(
                                            "ifNull",
                                            List.of(
                                                    Casts.assign(
                                                            given,
                                                            type.withNullable(true),
                                                            functions),
                                                    otherwise),
                                            functions);
            values.add(
                    new Assignment(
                            new Column(-1 - values.size(), given.name(), type),
                            Casts.assign(value, type, functions)));
        }
        return new Executor(context.query()).collect(new Plan.Project(rows, values));
    }

    /// The rows of a table with the engine Join, as this statement sees them.
    KeyedRows ofJoin(TableVersion table) {
        if (!Declarations.engine(table.definition()).equals(TableEngines.JOIN)
                || table.schema().uniqueKey().isEmpty()) {
            throw new CoppiceException(
                    ErrorCode.ILLEGAL_TYPE_OF_ARGUMENT,
                    "joinGet needs a table with the engine Join(ANY, LEFT, ...), and "
                            + table.definition().qualifiedName()
                            + " is none");
        }
        List<Column> columns = table.schema().columns();
        return new KeyedRows(
                Lookup.IN_JOIN,
                table.definition(),
                columns.stream().map(column -> new Field(column.name(), column.type())).toList(),
                table.schema().uniqueKey().stream().map(columns::indexOf).toList(),
                new Executor(context.query())
                        .collect(
                                Plans.scanOf(
                                        new StoredSource(
                                                context.isDescribing()
                                                        ? table.withParts(List.of())
                                                        : table),
                                        columns)),
                columns.stream().map(column -> Defaults.ofType(column.type())).toList());
    }
}
