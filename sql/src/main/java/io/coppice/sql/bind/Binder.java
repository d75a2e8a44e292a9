package io.coppice.sql.bind;

import static java.util.Objects.requireNonNull;

import io.coppice.core.error.ErrorCode;
import io.coppice.core.expression.Column;
import io.coppice.core.expression.Evaluator;
import io.coppice.core.expression.Expression;
import io.coppice.core.expression.Literal;
import io.coppice.core.type.DataType;
import io.coppice.core.type.Field;
import io.coppice.sql.dialect.Dialect;
import io.coppice.sql.dialect.Typing;
import io.coppice.sql.plan.Assignment;
import io.coppice.sql.plan.Plan;
import io.coppice.sql.plan.Plans;
import io.coppice.sql.plan.Query;
import io.coppice.sql.plan.Table;
import io.coppice.sql.syntax.ExpressionSyntax;
import io.coppice.sql.syntax.Position;
import io.coppice.sql.syntax.QuerySyntax;
import io.coppice.sql.syntax.Relation;
import io.coppice.sql.syntax.Statement;
import io.coppice.sql.syntax.TableName;
import io.coppice.sql.syntax.Transformer;
import io.coppice.sql.syntax.TypeSyntax;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/// Turns the syntax of one statement into plans and expressions.
///
/// Scalar, IN and EXISTS subqueries are run on the way, and become constants. So they skip data
/// just as literals do.
public final class Binder {
    private final Binding binding;
    private final Surroundings top;

    /// For text in the session's dialect.
    public Binder(Environment environment) {
        this(environment, environment.dialect());
    }

    public Binder(Environment environment, Dialect dialect) {
        this.binding = new Binding(environment, dialect);
        this.top =
                Surroundings.of(environment.functionContext().database(), environment.settings());
    }

    /// The optimised plan of a query, ready to run.
    public Query plan(QuerySyntax syntax) {
        Query query = bind(syntax);
        if (query.names().isEmpty()) {
            throw syntax.position()
                    .error(
                            ErrorCode.NOT_IMPLEMENTED,
                            "Only a subquery may select no column. Name what to select.");
        }
        return optimised(query);
    }

    /// The same for a client. If the query has totals, they are its last row, and the plan has one
    /// more column than there are names: 1 in that row, and 0 in the others.
    public Query planWithTotals(QuerySyntax syntax) {
        QuerySyntax totals = Totals.of(syntax);
        if (totals == null) {
            return plan(syntax);
        }
        Query rows = bind(syntax);
        return optimised(
                new Query(
                        Totals.appended(rows, bind(totals), binding, syntax.position()),
                        rows.names()));
    }

    /// The optimised plan of a query whose rows go into columns of these types.
    public Plan planInto(QuerySyntax syntax, List<DataType> columns) {
        Query query = bind(syntax);
        List<Assignment> values = new ArrayList<>();
        for (Column given : query.plan().output()) {
            values.add(
                    binding.assign(
                            given.name(),
                            values.size() < columns.size()
                                    ? towards(columns.get(values.size()), given, syntax.position())
                                    : given));
        }
        return optimised(new Query(new Plan.Project(query.plan(), values), query.names())).plan();
    }

    /// The rows of an INSERT whose query is nothing but VALUES, for columns of these types.
    public InsertedValues values(Statement.InsertSelect insert, List<DataType> columns) {
        return new InsertedValues(
                binding,
                top.with((QuerySyntax.Select) insert.query()),
                requireNonNull(insert.values()),
                columns,
                insert.columns().isEmpty());
    }

    /// The optimised query of a statement's changes: see [MergeBinder] for its columns.
    public Query planChanges(Statement.Merge merge, ChangedTable table) {
        return optimised(new MergeBinder(merge, table, binding, top).bind());
    }

    /// The optimised query of what an INSERT returns.
    ///
    /// @param written will have the rows that it wrote
    public Query planReturning(Statement.InsertSelect insert, Table written) {
        FromBinder tables = new FromBinder(binding, top, Map.of(), Set.of());
        ScopedPlan rows =
                tables.scan(
                        written,
                        Plans.concat(
                                insert.alias() != null
                                        ? List.of(List.of(insert.alias()))
                                        : tables.qualifiers(insert.table()),
                                List.of(List.of("new"))));
        return optimised(
                SelectBinder.after(
                        List.of(),
                        QuerySyntax.Select.of(insert.returning(), null),
                        rows,
                        binding,
                        top));
    }

    private Expression towards(DataType column, Column value, Position position) {
        Typing typing = binding.typing();
        return typing == null
                ? binding.exact().towards(column, value)
                : binding.typed(position, () -> typing.assigned(binding.operand(value), column));
    }

    /// The type that a name means for a column of a standard table, if the dialect has it as its
    /// own.
    public @Nullable DataType ownType(TypeSyntax written) {
        Typing typing = binding.typing();
        return typing == null
                ? null
                : ErrorPositions.at(
                                written.position(), () -> Optional.ofNullable(typing.type(written)))
                        .orElse(null);
    }

    private Query optimised(Query query) {
        return new Query(binding.optimised(query.plan()), query.names());
    }

    /// The optimised plan of a query whose names are in `database`, with `first` in place of the
    /// leftmost table in its FROM.
    public Query planOver(Environment.StoredTable first, String database, QuerySyntax syntax) {
        binding.replace(requireNonNull(firstTable(syntax)), first);
        return planIn(database, syntax);
    }

    /// The optimised plan of a query of the engine's own on one table, which no setting changes.
    public Query planAlone(Table table, QuerySyntax syntax) {
        binding.replace(requireNonNull(firstTable(syntax)), new Environment.StoredTable(table));
        return optimised(
                QueryBinder.bind(
                        syntax, binding, Surroundings.of(top.database(), QuerySettings.DEFAULT)));
    }

    /// The leftmost table in FROM, through any subqueries and WITH queries. Null if anything else
    /// is there.
    public static @Nullable TableName firstTable(QuerySyntax syntax) {
        List<QuerySyntax.NamedQuery> visible = new ArrayList<>();
        QuerySyntax query = syntax;
        while (query instanceof QuerySyntax.Select select
                && select.from() != null
                && !select.from().first().isFinal()) {
            visible.addAll(select.withQueries());
            switch (select.from().first().relation()) {
                case Relation.Derived derived -> query = derived.query();
                case Relation.Named(TableName name) -> {
                    int place =
                            name.database() != null
                                    ? -1
                                    : visible.stream()
                                            .map(named -> named.name().toLowerCase(Locale.ROOT))
                                            .toList()
                                            .lastIndexOf(name.name().toLowerCase(Locale.ROOT));
                    if (place < 0) {
                        return name;
                    }
                    if (visible.get(place).recursive()) {
                        return null;
                    }
                    query = visible.get(place).query();
                    visible.subList(place, visible.size()).clear();
                }
                default -> {
                    return null;
                }
            }
        }
        return null;
    }

    /// The optimised plan of a stored query, whose names are in `database`.
    public Query planIn(String database, QuerySyntax syntax) {
        Surroundings own = Surroundings.of(database, top.settings().inView());
        return optimised(
                binding.inView(
                        binding.dialect(), database, () -> QueryBinder.bind(syntax, binding, own)));
    }

    /// The plan of a query as it was written.
    public Query bind(QuerySyntax syntax) {
        return QueryBinder.bind(syntax, binding, top);
    }

    /// What a table at an earlier time stands for.
    public Environment.Stored versioned(Relation.Versioned table) {
        return new PastTables(binding, top).versioned(table);
    }

    /// The columns of a table, a view, a table function or a subquery, without the hidden ones.
    public List<Field> describe(Relation relation) {
        return bind(QuerySyntax.Select.allOf(relation)).fields();
    }

    /// Some columns, and the names that may stand before theirs.
    ///
    /// @param qualifiedOnly whether a bare name means none of them
    public record Row(
            List<List<String>> qualifiers,
            List<Column> columns,
            boolean qualifiedOnly,
            List<TextSearch> textSearches) {
        public Row(List<List<String>> qualifiers, List<Column> columns, boolean qualifiedOnly) {
            this(qualifiers, columns, qualifiedOnly, List.of());
        }
    }

    /// The names of the columns of some rows that `*` or `COLUMNS(...)` stands for.
    public List<String> matched(ExpressionSyntax.Star matcher, List<Row> rows) {
        if (!matcher.transformers().stream().allMatch(Transformer.Except.class::isInstance)) {
            throw matcher.position()
                    .error(
                            ErrorCode.SYNTAX_ERROR,
                            "A list of columns takes EXCEPT, but no APPLY or REPLACE.");
        }
        return new Matchers(binding, binder(matcher, scope(rows)))
                .expand(matcher).stream().map(Matchers.Match::column).toList();
    }

    /// A condition over some rows side by side, as in DELETE and ON CONFLICT.
    public Expression condition(ExpressionSyntax syntax, List<Row> rows) {
        return binder(syntax, scope(rows)).condition(syntax, "WHERE");
    }

    /// A value that is assigned to a column.
    public Expression assigned(ExpressionSyntax syntax, List<Row> rows) {
        return binder(syntax, scope(rows)).scalar(syntax, "an assignment");
    }

    /// The same, where a parameter takes the column's type, and nothing wraps.
    public Expression assigned(ExpressionSyntax syntax, List<Row> rows, DataType column) {
        return stored(
                Overflows.FAIL,
                column,
                () -> binder(syntax, scope(rows)).assigned(syntax, "an assignment", column));
    }

    private Expression stored(Overflows rule, DataType column, Supplier<Expression> value) {
        return binding.exact().towards(column, binding.storing(rule, value));
    }

    private Scope scope(List<Row> rows) {
        rows.forEach(row -> binding.heed(row.textSearches, Scope.of(row.columns)));
        return new Scope(
                rows.stream()
                        .flatMap(row ->
                                row.columns.stream()
                                        .map(column ->
                                                new Scope.Entry(
                                                        row.qualifiers,
                                                        column.name(),
                                                        column,
                                                        row.qualifiedOnly
                                                                ? Scope.Visibility.QUALIFIED
                                                                : Scope.Visibility.NORMAL)))
                        .toList(),
                1);
    }

    /// A key, an index or a TTL over these columns. It is stored as it is bound, and so may hold no
    /// lambda either.
    public Expression key(ExpressionSyntax syntax, List<Column> columns) {
        return ofDefinition(syntax, columns)
                .withoutSubqueries()
                .withoutLambdas()
                .scalar(syntax, "a key, an index or a TTL");
    }

    /// An expression over one row of these columns that is kept with a table. It may hold no
    /// subquery, whose answer could change.
    public Expression expression(ExpressionSyntax syntax, List<Column> columns) {
        return ofDefinition(syntax, columns)
                .withoutSubqueries()
                .scalar(syntax, "a table's definition");
    }

    /// The DEFAULT of a column.
    public Expression defaultValue(ExpressionSyntax syntax, List<Column> columns, DataType column) {
        return stored(
                Overflows.FAIL_IN_ARITHMETIC,
                column,
                () ->
                        ofDefinition(syntax, columns)
                                .withoutSubqueries()
                                .assigned(syntax, "a table's definition", column));
    }

    /// A value of VALUES.
    public Literal constant(ExpressionSyntax syntax, DataType column) {
        Expression value =
                stored(
                        Overflows.FAIL_IN_ARITHMETIC,
                        column,
                        () -> binder(syntax, Scope.EMPTY).assigned(syntax, "a constant", column));
        return value instanceof Literal literal
                ? literal
                : ErrorPositions.at(syntax.position(), () -> Evaluator.constant(value));
    }

    public Literal constant(ExpressionSyntax syntax) {
        return binder(syntax, Scope.EMPTY).constant(syntax, "a constant");
    }

    private ExpressionBinder binder(ExpressionSyntax syntax, Scope scope) {
        return binder(syntax, scope, top);
    }

    /// What is kept with a table means the same under all settings.
    private ExpressionBinder ofDefinition(ExpressionSyntax syntax, List<Column> columns) {
        return binder(
                syntax, Scope.of(columns), Surroundings.of(top.database(), QuerySettings.DEFAULT));
    }

    private ExpressionBinder binder(
            ExpressionSyntax syntax, Scope scope, Surroundings surroundings) {
        scope.entries().forEach(entry -> binding.reserve(entry.column()));
        return new ExpressionBinder(binding, surroundings, scope, Aliases.in(List.of(syntax)));
    }
}
