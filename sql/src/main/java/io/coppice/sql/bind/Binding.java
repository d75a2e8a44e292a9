package io.coppice.sql.bind;

import io.coppice.core.error.CoppiceException;
import io.coppice.core.error.ErrorCode;
import io.coppice.core.expression.Call;
import io.coppice.core.expression.Column;
import io.coppice.core.expression.Expression;
import io.coppice.core.expression.Literal;
import io.coppice.core.function.Casts;
import io.coppice.core.function.FunctionContext;
import io.coppice.core.function.FunctionRegistry;
import io.coppice.core.type.DataType;
import io.coppice.core.type.ProvidedType;
import io.coppice.core.vector.Batch;
import io.coppice.sql.dialect.Dialect;
import io.coppice.sql.dialect.Operand;
import io.coppice.sql.dialect.Typing;
import io.coppice.sql.optimise.Optimiser;
import io.coppice.sql.plan.AggregateCall;
import io.coppice.sql.plan.Assignment;
import io.coppice.sql.plan.Plan;
import io.coppice.sql.plan.PlanShapes;
import io.coppice.sql.plan.Plans;
import io.coppice.sql.plan.SortKey;
import io.coppice.sql.plan.Table;
import io.coppice.sql.syntax.ExpressionSyntax;
import io.coppice.sql.syntax.Limits;
import io.coppice.sql.syntax.Position;
import io.coppice.sql.syntax.QuerySyntax;
import io.coppice.sql.syntax.TableName;
import java.util.HashMap;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/// What all parts of binding one statement share: the environment, the column ids, and the count of
/// work that holds the statement to its [Limits].
final class Binding {
    /// What one SELECT counts for, in nodes, beside its columns and expressions.
    private static final int NODES_OF_QUERY = 40;

    private final Environment environment;
    private FunctionContext context;
    private final IdentityHashMap<Call, Long> sizes = new IdentityHashMap<>();
    private Map<String, Literal> viewArguments = Map.of();
    private Map<String, Expression> functionArguments = Map.of();
    private final IdentityHashMap<TableName, Environment.StoredTable> replaced =
            new IdentityHashMap<>(1);
    // Two mentions of a table are one object, so that plans over them can be equal.
    private final Map<List<Object>, Environment.Stored> found = new HashMap<>();
    private final IdentityHashMap<Table, Table> finals = new IdentityHashMap<>(1);
    private final PlanShapes shapes = new PlanShapes();
    private final Map<Integer, Batch> answers = new HashMap<>();
    private final Map<Integer, Table> heldAnswers = new HashMap<>();
    private final IdentityHashMap<QuerySyntax.NamedQuery, Table> materialized =
            new IdentityHashMap<>(1);
    private final Map<Column, Operand> openColumns = new HashMap<>();
    private final Set<Column> paddedColumns = new HashSet<>();
    private final Set<Column> domainKeys = new HashSet<>();
    private final Map<Expression, TextSearch> textSearches = new HashMap<>(0);
    private final HeldQueries heldQueries;
    private final ExactNumbers exact;
    private Overflows overflows = Overflows.WRAP;
    private int nextColumnId;
    private int nodes;
    private int expressionDepth;
    private int deepest;
    private int queryDepth;
    private int addedOperators;
    private boolean inView;
    private Dialect dialect;

    /// Whether any of the statement is in the standard dialect, if only a view.
    private boolean isEverStandard;

    private String database;
    private final Map<List<Object>, Typing> typings = new HashMap<>(2);
    private @Nullable List<Expression> arguments;

    Binding(Environment environment, Dialect dialect) {
        isEverStandard = dialect.isStandard();
        this.dialect = dialect;
        this.environment = environment;
        this.context = environment.functionContext();
        this.database = context.database();
        this.exact = new ExactNumbers(context);
        this.heldQueries = new HeldQueries(environment, shapes);
    }

    Environment environment() {
        return environment;
    }

    FunctionContext context() {
        return context;
    }

    ExactNumbers exact() {
        return exact;
    }

    /// Binds a value that is written for a column.
    Expression storing(Overflows rule, Supplier<Expression> value) {
        overflows = rule;
        try {
            return value.get();
        } finally {
            overflows = Overflows.WRAP;
        }
    }

    Column column(String name, DataType type) {
        return new Column(nextColumnId++, name, type);
    }

    /// Keeps new columns from getting the id of one that a table brought along, and so from being
    /// taken for it.
    void reserve(Column foreign) {
        nextColumnId = Math.max(nextColumnId, foreign.id() + 1);
    }

    Assignment assign(String name, Expression value) {
        Column target = column(name, value.type());
        // A text index reaches through subqueries and views.
        TextSearch search = textSearches.isEmpty() ? null : textSearches.get(value);
        if (search != null) {
            textSearches.put(target, search);
        }
        return new Assignment(target, value);
    }

    /// Makes a table's text indexes known for the columns of one mention of it.
    void heed(List<TextSearch> searches, Scope table) {
        searches.forEach(
                search -> textSearches.put(TableTraits.over(table, search.indexed()), search));
    }

    /// A call's arguments, with what a text index adds to them.
    List<Expression> withTextIndex(String function, Position position, List<Expression> arguments) {
        TextSearch search =
                arguments.size() == 2 && TextSearch.concerns(function)
                        ? textSearches.get(arguments.getFirst())
                        : null;
        return search == null ? arguments : search.spelledOut(function, arguments, position, this);
    }

    Expression call(String name, Position position, Expression... arguments) {
        return call(name, position, List.of(arguments));
    }

    Expression call(String name, Position position, List<Expression> arguments) {
        Expression result =
                ErrorPositions.at(position, () -> apply(name, exact.meeting(name, arguments)));
        // A function may stand for several that repeat its arguments, and nesting multiplies that.
        if (size(result) > Limits.EXPANDED_NODES) {
            throw tooLarge(position);
        }
        return result;
    }

    private Expression apply(String name, List<Expression> arguments) {
        Expression result = FunctionRegistry.builtIn().call(name, arguments, context);
        exact.follow(name, arguments, result);
        return checked(name, arguments, result);
    }

    /// A view means the same wherever it is read.
    private Expression checked(String name, List<Expression> arguments, Expression call) {
        Expression wide =
                inView
                        ? null
                        : overflows.widened(name, arguments, call.type(), context).orElse(null);
        if (wide == null) {
            return call;
        }
        Expression fitted = Casts.assign(wide, call.type(), context);
        if (wide.type().isDecimal() && !arguments.getFirst().type().isDecimal()) {
            // The column may hold more than the call's own type does, as UInt64 does of `n - 1`.
            exact.add(fitted, wide);
        }
        return fitted;
    }

    /// The nodes of an expression.
    long size(Expression expression) {
        if (!(expression instanceof Call call)) {
            return 1;
        }
        Long known = sizes.get(call);
        if (known != null) {
            return known;
        }
        long size = 1;
        for (Expression argument : call.arguments()) {
            size += size(argument);
        }
        sizes.put(call, size);
        return size;
    }

    Expression cast(Expression value, DataType type, Position position) {
        return value.type().equals(type)
                ? value
                : ErrorPositions.at(
                        position,
                        () -> checked("_cast", List.of(value), Casts.cast(value, type, context)));
    }

    /// The rows of a subquery. One that the statement repeats runs once.
    Batch run(Plan plan) {
        return answers.computeIfAbsent(
                shapes.of(plan),
                _ -> {
                    heldQueries.holdFor(plan, this::optimised);
                    return environment.run(optimised(plan));
                });
    }

    /// The same as a table, which can spill. Null if the statement runs nothing.
    @Nullable Table hold(Plan plan) {
        return heldAnswers.computeIfAbsent(
                shapes.of(plan),
                _ -> {
                    heldQueries.holdFor(plan, this::optimised);
                    return environment.hold(Optimiser.shared(optimised(plan)));
                });
    }

    /// A WITH query's rows, which are computed once for all its mentions.
    Plan materialized(QuerySyntax.NamedQuery named, Plan plan) {
        Table rows = materialized.computeIfAbsent(named, _ -> hold(plan));
        return rows == null ? plan : Plans.scanOf(rows, plan.output());
    }

    /// Notes a column of a select list that is a string in quotes, NULL or a parameter without a
    /// type. A UNION or an INSERT may yet give it a type.
    void leaveOpen(Column column, Operand value) {
        openColumns.put(column, value);
    }

    Operand operand(Column selected) {
        return openColumns.getOrDefault(selected, Operand.of(selected));
    }

    /// The columns that an outer join fills where a side has no row.
    Set<Column> paddedColumns() {
        return paddedColumns;
    }

    /// Whether names mean just what the standard says. A stored view may also use what its dialect
    /// once took.
    boolean hasStrictNames() {
        return dialect.isStandard() && !inView;
    }

    /// Some values in one type, but for nullability.
    List<Expression> unified(List<Operand> values, String construct, Position position) {
        Typing typing = typing();
        if (typing != null) {
            return ErrorPositions.at(position, () -> typing.unified(values, construct));
        }
        List<Expression> met =
                exact.meeting(
                        "coalesce",
                        values.stream()
                                .map(value ->
                                        value instanceof Operand.Untyped open
                                                ? open.text()
                                                : ((Operand.Typed) value).value())
                                .toList());
        DataType type =
                ErrorPositions.at(
                        position,
                        () ->
                                Casts.commonType(
                                        met.stream().map(Expression::type).distinct().toList()));
        return met.stream().map(value -> cast(value, type, position)).toList();
    }

    /// The type that holds all of some values which differ only in nullability.
    static DataType holding(List<Expression> values) {
        return values.getFirst()
                .type()
                .withNullable(values.stream().anyMatch(value -> value.type().nullable()));
    }

    Plan optimised(Plan plan) {
        Plan better =
                Optimiser.optimise(
                        heldQueries.substituted(plan),
                        context,
                        isEverStandard,
                        environment::checkAlive);
        for (Plan.Scan scan : Plans.scans(better)) {
            scan.table().checkRead(scan.sources().values());
        }
        return better;
    }

    /// Makes later names be looked up anew and the clock be read anew, as they must be once other
    /// rights hold.
    void forgetTables() {
        found.clear();
        typings.clear();
        context = environment.functionContext();
    }

    HeldQueries heldQueries() {
        return heldQueries;
    }

    /// Binds one of any number of values, each of which has the statement's limits to itself and is
    /// then forgotten.
    Expression apart(Supplier<Expression> value) {
        int before = nodes;
        Expression result = value.get();
        nodes = before;
        sizes.clear();
        return result;
    }

    /// To the standard, an aggregate's arguments are computed only for the rows that pass its
    /// FILTER.
    AggregateCall guarded(AggregateCall call, Position position) {
        Expression condition = call.condition();
        return condition == null || !dialect.isStandard()
                ? call
                : new AggregateCall(
                        call.target(),
                        call.function(),
                        call.arguments().stream()
                                .map(value ->
                                        !value.mayThrow()
                                                ? value
                                                : cast(
                                                        call(
                                                                "if",
                                                                position,
                                                                condition,
                                                                value,
                                                                Literals.defaultOf(value.type())),
                                                        value.type(),
                                                        position))
                                .toList(),
                        condition);
    }

    /// The keys of the groupings that give a [DomainPusher] its values.
    Set<Column> domainKeys() {
        return domainKeys;
    }

    int nodes() {
        return nodes;
    }

    void count(int more, Position position) {
        environment.checkAlive();
        nodes += more;
        if (nodes > Limits.EXPANDED_NODES) {
            throw tooLarge(position);
        }
    }

    private static CoppiceException tooLarge(Position position) {
        return position.error(
                ErrorCode.TOO_BIG_AST,
                "With its aliases, WITH queries and views expanded, the statement is too large: the limit is "
                        + Limits.EXPANDED_NODES
                        + " nodes. Compute repeated parts once, in a subquery or a table.");
    }

    /// Goes down into an expression. [#leaveExpression] undoes it.
    void enterExpression(int levels, Position position) {
        expressionDepth += levels;
        deepest = Math.max(deepest, expressionDepth);
        if (expressionDepth > Limits.EXPRESSION_DEPTH) {
            throw position.error(
                    ErrorCode.TOO_DEEP_AST,
                    "With its aliases expanded, the expression is too deep: the limit is "
                            + Limits.EXPRESSION_DEPTH
                            + " levels.");
        }
    }

    void leaveExpression(int levels) {
        expressionDepth -= levels;
    }

    /// Starts to measure the height of an expression. Give the result to [#heightSince].
    int markHeight() {
        int before = deepest;
        deepest = expressionDepth;
        return before;
    }

    int heightSince(int mark) {
        int height = deepest - expressionDepth;
        deepest = Math.max(deepest, mark);
        return height;
    }

    void enterQuery(int levels, Position position) {
        count(NODES_OF_QUERY * levels, position);
        queryDepth += levels;
        if (queryDepth > Limits.QUERY_DEPTH) {
            throw position.error(
                    ErrorCode.TOO_DEEP_SUBQUERIES,
                    "Subqueries, views and joins are nested too deeply: the limit is "
                            + Limits.QUERY_DEPTH
                            + " levels. A view that reads itself also gives this error.");
        }
    }

    /// Counts an operator that an expression adds to the plan, which deepens it as a join does.
    void countJoin(Position position) {
        if (++addedOperators > Limits.QUERY_DEPTH) {
            throw position.error(
                    ErrorCode.TOO_DEEP_SUBQUERIES,
                    "A statement may have at most "
                            + Limits.QUERY_DEPTH
                            + " correlated subqueries, different windows and calls of arrayJoin.");
        }
    }

    void leaveQuery(int levels) {
        queryDepth -= levels;
    }

    /// Has one mention of a table, known by its identity, stand for another.
    void replace(TableName mention, Environment.StoredTable table) {
        replaced.put(mention, table);
    }

    Environment.Stored find(String given, TableName name) {
        TableName place = locate(given, name);
        String owner = place.databaseOr(given);
        Environment.StoredTable table = replaced.get(name);
        return table != null
                ? table
                : found.computeIfAbsent(
                        List.of(owner, place.name()), _ -> environment.find(owner, place.name()));
    }

    boolean hasTable(String given, TableName name) {
        try {
            Environment.Stored _ = find(given, name);
            return true;
        } catch (CoppiceException failure) {
            if (failure.code() != ErrorCode.UNKNOWN_TABLE) {
                throw failure;
            }
            return false;
        }
    }

    /// Where a table is, given the database that its name has or implies.
    TableName locate(String given, TableName name) {
        return environment.locate(
                name, name.database() == null ? given : database, inView, dialect());
    }

    @Nullable Table asFinal(Table table) {
        return finals.computeIfAbsent(table, Table::asFinal);
    }

    Environment.Stored tableFunction(String name, List<Literal> arguments) {
        return found.computeIfAbsent(
                List.of(name, arguments),
                _ -> new Environment.StoredTable(environment.tableFunction(name, arguments)));
    }

    /// A parameter of the statement or, in the body of a function, an argument.
    Expression parameter(ExpressionSyntax.Parameter parameter, @Nullable DataType expected) {
        return arguments != null
                ? arguments.get(parameter.number() - 1)
                : ErrorPositions.at(
                        parameter.position(),
                        () -> environment.parameter(parameter.number(), expected));
    }

    /// Binds the body of a function that is written in SQL.
    Expression withArguments(List<Expression> given, Supplier<Expression> body) {
        List<Expression> outer = arguments;
        arguments = given;
        try {
            return body.get();
        } finally {
            arguments = outer;
        }
    }

    /// Binds the body of a function of CREATE FUNCTION, whose subqueries see its arguments too.
    Expression inFunction(Map<String, Expression> given, Supplier<Expression> body) {
        Map<String, Expression> outer = functionArguments;
        functionArguments = given;
        try {
            return body.get();
        } finally {
            functionArguments = outer;
        }
    }

    @Nullable Expression functionArgument(ExpressionSyntax.Name name) {
        return name.parts().size() == 1 ? functionArguments.get(name.last()) : null;
    }

    /// Binds a view that is called with values for its `{name:Type}`.
    ScopedPlan withViewArguments(Map<String, Literal> given, Supplier<ScopedPlan> view) {
        Map<String, Literal> outer = viewArguments;
        viewArguments = given;
        try {
            return view.get();
        } finally {
            viewArguments = outer;
        }
    }

    Literal viewArgument(String name, Position position) {
        Literal value = viewArguments.get(name);
        if (value == null) {
            throw position.error(
                    ErrorCode.UNKNOWN_QUERY_PARAMETER,
                    "The parameter "
                            + name
                            + " has no value. "
                            + (inView
                                    ? "Call the view as name(" + name + " = value)."
                                    : "Give it as param_" + name + "."));
        }
        return value;
    }

    /// The dialect of the text that is being bound.
    Dialect dialect() {
        return dialect;
    }

    /// The rules for the expressions of the text that is being bound, unless it is ClickHouse's.
    @Nullable Typing typing() {
        return typing(dialect);
    }

    @Nullable Typing typing(Dialect chosen) {
        return !chosen.isStandard()
                ? null
                : typings.computeIfAbsent(
                        List.of(chosen, database),
                        _ -> {
                            String own = database;
                            return chosen.typing(
                                    new Typing.Place(
                                            context,
                                            environment.collation(own),
                                            name -> environment.namedType(own, name)));
                        });
    }

    /// The typing of the dialect that has provided the type of one of the values, if any has.
    @Nullable Typing typingFor(List<Expression> values) {
        for (Expression value : values) {
            if (value.type().base() instanceof ProvidedType provided) {
                return typing(Dialect.named(provided.dialect()));
            }
        }
        return null;
    }

    /// Has a typing make an expression, at a place and within the statement's limits.
    Expression typed(Position position, Supplier<Expression> work) {
        Expression result = ErrorPositions.at(position, work);
        if (size(result) > Limits.EXPANDED_NODES) {
            throw tooLarge(position);
        }
        return result;
    }

    /// The key by which the engine sorts as the dialect does.
    SortKey ordered(SortKey key) {
        Typing typing = typing();
        return typing == null ? key : typing.ordered(key);
    }

    /// A parameter of the statement or an argument, whose type may be open.
    Operand operand(ExpressionSyntax.Parameter parameter) {
        return arguments != null || environment.hasType(parameter.number())
                ? Operand.of(parameter(parameter, null))
                : new Operand.Open(type -> environment.parameter(parameter.number(), type));
    }

    /// Whether a name means a function that is written in SQL.
    boolean defines(String function) {
        return environment.defines(function)
                && (dialect.isStandard()
                        || arguments != null
                        || !FunctionRegistry.builtIn().contains(function));
    }

    <T> T inDialect(Dialect chosen, Supplier<T> body) {
        isEverStandard |= chosen.isStandard();
        Dialect outer = dialect;
        dialect = chosen;
        try {
            return body.get();
        } finally {
            dialect = outer;
        }
    }

    /// Binds a stored query, which means the same for every client.
    <T> T inView(Dialect written, String itsDatabase, Supplier<T> body) {
        boolean outer = inView;
        String outerDatabase = database;
        inView = true;
        database = itsDatabase;
        Map<String, Expression> outerArguments = functionArguments;
        functionArguments = Map.of();
        try {
            return inDialect(written, body);
        } finally {
            inView = outer;
            database = outerDatabase;
            functionArguments = outerArguments;
        }
    }
}
