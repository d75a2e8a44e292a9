package io.coppice.sql.bind;

import static java.util.Objects.requireNonNull;

import io.coppice.core.error.CoppiceException;
import io.coppice.core.error.ErrorCode;
import io.coppice.core.expression.Column;
import io.coppice.core.expression.Evaluator;
import io.coppice.core.expression.Expression;
import io.coppice.core.expression.Literal;
import io.coppice.core.function.FunctionRegistry;
import io.coppice.core.function.collection.Lambdas;
import io.coppice.core.type.DataType;
import io.coppice.core.type.Kind;
import io.coppice.sql.dialect.Dialect;
import io.coppice.sql.dialect.Operand;
import io.coppice.sql.dialect.Typing;
import io.coppice.sql.parse.Parser;
import io.coppice.sql.plan.Assignment;
import io.coppice.sql.plan.Plan;
import io.coppice.sql.plan.Plans;
import io.coppice.sql.plan.Query;
import io.coppice.sql.syntax.ArrayText;
import io.coppice.sql.syntax.ExpressionSyntax;
import io.coppice.sql.syntax.Limits;
import io.coppice.sql.syntax.Position;
import io.coppice.sql.syntax.QuerySyntax;
import io.coppice.sql.syntax.Relation;
import io.coppice.sql.syntax.SqlText;
import io.coppice.sql.syntax.TableName;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/// Binds the expressions of one SELECT. An aggregate, a window function or a [Deferred] value
/// becomes the column that will hold its result.
final class ExpressionBinder {

    private final Binding binding;
    private final Scope scope;
    private final Surroundings surroundings;
    private final NameResolver names;
    private final Aggregates aggregates;
    private final Deferred deferred;
    private final Set<ExpressionSyntax> joinable =
            Collections.newSetFromMap(new IdentityHashMap<>());
    private final Set<ExpressionSyntax> decisive =
            Collections.newSetFromMap(new IdentityHashMap<>());
    private final Set<Column> enclosing;
    private @Nullable Windows windows;
    private @Nullable GroupingSets groupingSets;
    private boolean allowsSubqueries = true;
    private boolean allowsLambdas = true;
    private List<String> lastSubqueryNames = List.of();

    /// Where the binder is, if an aggregate cannot stand there.
    private @Nullable String scalarPlace;

    ExpressionBinder(
            Binding binding,
            Surroundings surroundings,
            Scope scope,
            Map<String, ExpressionSyntax> aliases) {
        this.binding = binding;
        this.scope = scope;
        this.surroundings = surroundings;
        this.names = new NameResolver(binding, surroundings, scope, aliases);
        this.aggregates = new Aggregates(binding);
        this.deferred = new Deferred(binding);
        this.enclosing = new HashSet<>(surroundings.enclosingColumns());
    }

    /// For an expression that is stored once it is bound, which a lambda cannot be.
    ExpressionBinder withoutLambdas() {
        allowsLambdas = false;
        return this;
    }

    ExpressionBinder withoutSubqueries() {
        allowsSubqueries = false;
        return this;
    }

    QuerySettings settings() {
        return surroundings.settings();
    }

    NameResolver names() {
        return names;
    }

    Aggregates aggregates() {
        return aggregates;
    }

    /// Allows what only a SELECT can compute: window functions, correlated subqueries and
    /// `arrayJoin`.
    Windows openSelect() {
        windows = new Windows(binding, this);
        return windows;
    }

    /// Lets each IN of a SELECT's filter become a join. One with an alias or in a lambda may not,
    /// since it may be needed where no join can stand.
    void allowJoinsIn(ExpressionSyntax filter) {
        if (filter instanceof ExpressionSyntax.In) {
            joinable.add(filter);
        } else if (!(filter instanceof ExpressionSyntax.Aliased
                || filter instanceof ExpressionSyntax.Lambda)) {
            filter.children().forEach(this::allowJoinsIn);
        }
    }

    /// Notes the parts of a filter for which NULL does just what false does.
    private void noteDecisive(ExpressionSyntax filter) {
        decisive.add(filter);
        if (filter instanceof ExpressionSyntax.Call call
                && (call.name().equals("and") || call.name().equals("or"))) {
            call.arguments().forEach(this::noteDecisive);
        }
    }

    /// Whether a test may give false for NULL.
    boolean needsOnlyTruth(ExpressionSyntax test) {
        return decisive.contains(test);
    }

    /// A plan that can grow by what this binder's expressions need.
    Stages stagesOver(Plan rows) {
        return new Stages(binding, rows, deferred, enclosing);
    }

    boolean canDefer() {
        return windows != null;
    }

    boolean mayJoin(ExpressionSyntax.In in) {
        return joinable.contains(in);
    }

    Deferred deferred() {
        return deferred;
    }

    /// The place for a value that needs an operator of its own, or a refusal.
    Deferred defer(String what, Position position) {
        if (windows == null) {
            throw position.error(
                    ErrorCode.NOT_IMPLEMENTED,
                    what
                            + " cannot be used in "
                            + scalarPlace
                            + " here, only in the clauses of a SELECT that follow FROM.");
        }
        return deferred;
    }

    void groupBy(GroupingSets sets) {
        groupingSets = sets;
    }

    /// A column that `*` stands for.
    Expression selected(Expression column) {
        return groupingSets == null || !allowsAggregates()
                ? column
                : groupingSets.above(column, true);
    }

    /// Whether the keys of grouping sets mean their values in the result.
    boolean seesGroups() {
        return groupingSets != null && allowsAggregates();
    }

    /// Whether the value comes from an aggregate or a window function.
    boolean readsAggregate(Expression value) {
        return aggregates.areAmong(deferred.reach(value)) || readsWindow(value);
    }

    boolean readsWindow(Expression value) {
        return windows != null && windows.areAmong(deferred.reach(value));
    }

    /// A constant number of rows.
    long count(ExpressionSyntax syntax, String clause) {
        return count(rows(syntax, clause), syntax, clause);
    }

    /// The same in LIMIT or OFFSET, where to the standard NULL is as if the clause were absent.
    long count(@Nullable ExpressionSyntax syntax, String clause, long absent) {
        if (syntax == null) {
            return absent;
        }
        Literal count = rows(syntax, clause);
        return count.isNull() && binding.dialect().isStandard()
                ? absent
                : count(count, syntax, clause);
    }

    private Literal rows(ExpressionSyntax syntax, String clause) {
        Literal count = constant(syntax, clause, DataType.INT64);
        Typing typing = binding.typing();
        return typing == null || count.type().isInteger()
                ? count
                : ErrorPositions.at(
                        syntax.position(),
                        () ->
                                Evaluator.constant(
                                        typing.assigned(Operand.of(count), DataType.INT64)));
    }

    private static long count(Literal count, ExpressionSyntax syntax, String clause) {
        if (!count.isNull()
                && count.type().isInteger()
                && (count.longValue() >= 0 || !count.type().isSignedInteger())) {
            return count.longValue() < 0 ? Long.MAX_VALUE : count.longValue();
        }
        if (!count.isNull()
                && count.type().isFloat()
                && count.doubleValue() >= 0
                && count.doubleValue() % 1 == 0) {
            return (long) count.doubleValue();
        }
        throw syntax.position()
                .error(
                        ErrorCode.BAD_ARGUMENTS,
                        clause
                                + " needs a whole number that is not negative, not "
                                + SqlText.of(syntax)
                                + ".");
    }

    boolean allowsAggregates() {
        return scalarPlace == null;
    }

    /// Binds an expression that may hold no aggregate.
    Expression scalar(ExpressionSyntax syntax, String place) {
        return scalar(syntax, place, null);
    }

    Expression scalar(ExpressionSyntax syntax, String place, @Nullable DataType expected) {
        String outer = scalarPlace;
        scalarPlace = place;
        Expression result = bind(syntax, expected);
        scalarPlace = outer;
        return result;
    }

    /// Binds a value that is written for a column. ClickHouse's dialect leaves it to the caller to
    /// convert it.
    Expression assigned(ExpressionSyntax syntax, String place, DataType column) {
        if (syntax instanceof ExpressionSyntax.Call call
                && call.name().equals(ExpressionSyntax.IN_DIALECT)) {
            return binding.inDialect(
                    dialectOf(call), () -> assigned(call.arguments().getLast(), place, column));
        }
        Typing typing = binding.typing();
        if (typing == null) {
            return scalar(
                    syntax, place, syntax instanceof ExpressionSyntax.Parameter ? column : null);
        }
        Operand value = scalarOperand(syntax, place);
        return binding.typed(syntax.position(), () -> typing.assigned(value, column));
    }

    /// Binds an operand that may hold no aggregate.
    Operand scalarOperand(ExpressionSyntax syntax, String place) {
        String outer = scalarPlace;
        scalarPlace = place;
        Operand result = operand(syntax);
        scalarPlace = outer;
        return result;
    }

    /// Binds an expression for a [Typing], which may yet decide its type.
    Operand operand(ExpressionSyntax syntax) {
        return switch (syntax) {
            case ExpressionSyntax.StringLiteral text -> new Operand.Untyped(Literals.of(text));
            case ExpressionSyntax.Parameter parameter -> binding.operand(parameter);
            case ExpressionSyntax.NamedArgument named ->
                    new Operand.Named(named.name(), operand(named.value()));
            case ExpressionSyntax.Call row
                    when row.name().equals("tuple") || row.name().equals("row") ->
                    new Operand.Row(fields(row.arguments()));
            default -> Operand.of(bind(syntax));
        };
    }

    /// The fields of a written row, in which `t.*` stands for several.
    List<Operand> fields(List<ExpressionSyntax> syntax) {
        List<Operand> fields = new ArrayList<>();
        for (ExpressionSyntax each : syntax) {
            ExpressionSyntax record = WholeRows.expanded(each);
            if (each instanceof ExpressionSyntax.Star) {
                new Matchers(binding, this)
                        .expand(each)
                        .forEach(match -> fields.add(Operand.of(selected(match.value()))));
            } else if (record != null) {
                fields.addAll(
                        Operand.of(
                                Assignment.values(
                                        WholeRows.fields(bind(record), binding, each.position()))));
            } else {
                fields.add(operand(each));
            }
        }
        return fields;
    }

    List<Operand> operands(List<ExpressionSyntax> syntax) {
        List<Operand> operands = new ArrayList<>();
        for (ExpressionSyntax each : syntax) {
            operands.add(operand(each));
        }
        return operands;
    }

    Expression condition(ExpressionSyntax syntax, String clause) {
        noteDecisive(syntax);
        return asCondition(scalar(syntax, clause, DataType.BOOL), clause, syntax.position());
    }

    Expression asCondition(Expression value, String clause, Position position) {
        Typing typing = binding.typing();
        if (typing != null) {
            return binding.typed(position, () -> typing.condition(Operand.of(value), clause));
        }
        DataType type = value.type();
        if (type.isInteger() || type.kind() == Kind.NOTHING) {
            return value;
        }
        if (type.isAnyNumber()) {
            return binding.call("notEquals", position, value, Literal.of(DataType.UINT8, 0));
        }
        throw position.error(
                ErrorCode.ILLEGAL_TYPE_OF_ARGUMENT,
                clause
                        + " needs a condition, not a value of type "
                        + type
                        + ". Compare the value with something.");
    }

    Literal constant(ExpressionSyntax syntax, String place) {
        return constant(syntax, place, null);
    }

    Literal constant(ExpressionSyntax syntax, String place, @Nullable DataType expected) {
        Expression value = scalar(syntax, place, expected);
        if (!value.columns().isEmpty()) {
            throw syntax.position()
                    .error(ErrorCode.ILLEGAL_COLUMN, "A column cannot be used in " + place + ".");
        }
        return value instanceof Literal literal
                ? literal
                : ErrorPositions.at(syntax.position(), () -> Evaluator.constant(value));
    }

    /// Binds an expression in a place that calls for a type. Only an untyped value takes it.
    Expression bind(ExpressionSyntax syntax, @Nullable DataType expected) {
        if (syntax instanceof ExpressionSyntax.Parameter parameter) {
            return binding.parameter(parameter, expected);
        }
        Typing typing = binding.typing();
        if (typing != null) {
            return expected != null && syntax instanceof ExpressionSyntax.StringLiteral
                    ? binding.typed(
                            syntax.position(), () -> typing.assigned(operand(syntax), expected))
                    : bind(syntax);
        }
        if (expected != null
                && expected.kind() == Kind.ARRAY
                && UntypedValues.isArrayText(syntax)) {
            String text = ((ExpressionSyntax.StringLiteral) syntax).text();
            return binding.cast(
                    ErrorPositions.at(syntax.position(), () -> Literal.of(ArrayText.respell(text))),
                    expected,
                    syntax.position());
        }
        return bind(syntax);
    }

    Expression bind(ExpressionSyntax syntax) {
        Position position = syntax.position();
        binding.count(1, position);
        binding.enterExpression(1, position);
        Typing typing = binding.typing();
        Expression result =
                switch (syntax) {
                    case ExpressionSyntax.Constant constant -> literal(constant);
                    case ExpressionSyntax.Parameter parameter -> binding.parameter(parameter, null);
                    case ExpressionSyntax.Name name -> names.resolve(name, this);
                    case ExpressionSyntax.Aliased aliased -> names.define(aliased, this);
                    case ExpressionSyntax.Call call -> call(call);
                    case ExpressionSyntax.AggregateCall call -> aggregate(call);
                    case ExpressionSyntax.Cast cast -> new CastBinder(binding, this).bind(cast);
                    case ExpressionSyntax.Between between ->
                            typing == null
                                    ? between(between)
                                    : new TypedCalls(binding, this, typing).between(between);
                    case ExpressionSyntax.Case choice ->
                            typing == null
                                    ? choice(choice)
                                    : new TypedCalls(binding, this, typing).choice(choice);
                    case ExpressionSyntax.In in -> new InBinder(binding, this).bind(in);
                    case ExpressionSyntax.Subquery subquery ->
                            Subqueries.scalar(subquery(subquery.query()), this, binding, position);
                    case ExpressionSyntax.Exists exists ->
                            Subqueries.exists(subquery(exists.query()), this, binding, position);
                    case ExpressionSyntax.Over over -> window(over);
                    case ExpressionSyntax.Lambda _ ->
                            throw position.error(
                                    ErrorCode.SYNTAX_ERROR,
                                    "A lambda can stand only in a call such as arrayMap.");
                    case ExpressionSyntax.NamedArgument _ ->
                            throw position.error(
                                    ErrorCode.SYNTAX_ERROR,
                                    "Only a table function takes name => value.");
                    case ExpressionSyntax.Star star ->
                            typing == null ? onlyMatch(star) : wholeRow(star);
                };
        binding.leaveExpression(1);
        if (typing != null
                && (syntax instanceof ExpressionSyntax.Case
                        || (syntax instanceof ExpressionSyntax.Call call
                                && call.name().equals("multiIf")))) {
            deferred.noteGuards(result, position);
        }
        return groupingSets != null && allowsAggregates()
                ? groupingSets.above(
                        result,
                        syntax instanceof ExpressionSyntax.Name
                                || syntax instanceof ExpressionSyntax.Aliased)
                : result;
    }

    private Expression onlyMatch(ExpressionSyntax.Star star) {
        List<Matchers.Match> matches = new Matchers(binding, this).expand(star);
        if (matches.size() != 1) {
            throw star.position()
                    .error(
                            ErrorCode.NUMBER_OF_COLUMNS_DOESNT_MATCH,
                            SqlText.of(star)
                                    + " stands for "
                                    + matches.size()
                                    + " columns, where one value is needed.");
        }
        return selected(matches.getFirst().value());
    }

    private Expression wholeRow(ExpressionSyntax.Star star) {
        Expression row = names.wholeRow(star.qualifier(), this, star.position());
        if (row == null) {
            throw star.position()
                    .error(
                            ErrorCode.UNKNOWN_IDENTIFIER,
                            "No table in FROM is named "
                                    + String.join(".", star.qualifier())
                                    + ".");
        }
        return row;
    }

    private Expression literal(ExpressionSyntax.Constant constant) {
        Typing typing = binding.typing();
        return typing != null
                        && (constant instanceof ExpressionSyntax.IntegerLiteral
                                || constant instanceof ExpressionSyntax.FloatLiteral)
                ? ErrorPositions.at(constant.position(), () -> typing.number(constant))
                : binding.exact().written(constant);
    }

    Plan subquery(QuerySyntax query) {
        if (!allowsSubqueries) {
            throw query.position()
                    .error(
                            ErrorCode.BAD_ARGUMENTS,
                            "A subquery cannot be used in " + scalarPlace + ".");
        }
        Scope seen =
                !seesGroups()
                        ? scope
                        : new Scope(
                                scope.entries().stream()
                                        .map(entry ->
                                                entry.with(
                                                        (Column) selected(entry.column()),
                                                        entry.visibility()))
                                        .toList(),
                                scope.tables());
        Query bound = QueryBinder.bind(query, binding, surroundings.inside(seen, this));
        lastSubqueryNames = bound.names();
        return bound.plan();
    }

    /// The names of the columns of the subquery that was bound last.
    List<String> lastSubqueryNames() {
        return lastSubqueryNames;
    }

    private Expression call(ExpressionSyntax.Call call) {
        // An expression is as deep as its calls, so this method's frame is kept small.
        Expression special = notOfRegistry(call);
        if (special != null) {
            return special;
        }
        List<Expression> arguments = new ArrayList<>();
        for (ExpressionSyntax argument : call.arguments()) {
            if (isUnknownAndRuledOut(call, arguments)) {
                return bind(call.arguments().get(3 - arguments.size()));
            }
            arguments.add(binding.typing() == null ? bind(argument) : lent(argument));
        }
        return applied(call, arguments);
    }

    /// Whether the next argument of an `if` is a name of nothing, in the branch that a constant
    /// condition rules out.
    private boolean isUnknownAndRuledOut(ExpressionSyntax.Call call, List<Expression> bound) {
        return call.arguments().size() == 3
                && !bound.isEmpty()
                && call.name().equals("if")
                && binding.typing() == null
                && bound.getFirst() instanceof Literal condition
                && condition.type().isInteger()
                && (!condition.isNull() && condition.longValue() != 0) == (bound.size() == 2)
                && call.arguments().get(bound.size()) instanceof ExpressionSyntax.Name name
                && name.parts().size() == 1
                && !names.knows(name);
    }

    private Expression lent(ExpressionSyntax argument) {
        return requireNonNull(binding.typing()).lent(operand(argument));
    }

    /// Null for a call of one of the engine's functions whose arguments need no type from it. A
    /// function of CREATE FUNCTION. Its body sees its arguments, and no column or alias of the
    /// caller.
    private Expression userFunction(ExpressionSyntax.Lambda function, ExpressionSyntax.Call call) {
        if (function.parameters().size() != call.arguments().size()) {
            throw call.position()
                    .error(
                            ErrorCode.NUMBER_OF_ARGUMENTS_DOESNT_MATCH,
                            call.name() + " takes " + function.parameters().size() + " arguments.");
        }
        Map<String, Expression> arguments = new HashMap<>();
        for (String parameter : function.parameters()) {
            arguments.put(parameter, bind(call.arguments().get(arguments.size())));
        }
        return names.withArguments(arguments, () -> bind(function.body()));
    }

    private @Nullable Expression notOfRegistry(ExpressionSyntax.Call call) {
        String name = call.name();
        Position position = call.position();
        Expression rewritten = binding.dialect().isStandard() ? null : shorthand(call);
        if (rewritten != null) {
            return rewritten;
        }
        if (name.regionMatches(true, 0, "system$", 0, 7)) {
            List<Literal> constants =
                    call.arguments().stream().map(argument -> constant(argument, name)).toList();
            return ErrorPositions.at(
                    position, () -> binding.environment().systemFunction(name, constants));
        }
        if (name.equals(ExpressionSyntax.IN_DIALECT)) {
            return inDialect(call);
        }
        if (name.equals(ExpressionSyntax.VIEW_PARAMETER) && call.arguments().size() == 1) {
            return binding.viewArgument(
                    constant(call.arguments().getFirst(), name).stringValue(), position);
        }
        if (binding.typing() == null && LookupBinder.binds(name)) {
            return new LookupBinder(binding, this, surroundings.database(), call).bind();
        }
        ExpressionSyntax.Lambda own =
                binding.typing() == null ? binding.environment().userFunction(name) : null;
        if (own != null) {
            return userFunction(own, call);
        }
        if (binding.typing() == null && isStandardOperator(name)) {
            return binding.inDialect(Dialect.named(Dialect.STANDARD), () -> call(call));
        }
        Typing typing = binding.typing();
        if (typing != null && Quantifiers.isQuantified(call)) {
            return new Quantifiers(binding, this, typing, position).bind(call);
        }
        if (typing != null && (name.equals("tuple") || name.equals("row"))) {
            return binding.typed(position, () -> typing.call(name, fields(call.arguments())));
        }
        Typing.Role role = typing == null ? null : typing.role(name);
        if (typing != null && role != null) {
            return role == Typing.Role.AGGREGATE
                    ? aggregate(ExpressionSyntax.AggregateCall.of(call))
                    : new TypedCalls(binding, this, typing).call(call, role);
        }
        Expression special = special(call);
        if (special != null) {
            return special;
        }
        if (binding.defines(name)) {
            DataType expected = name.equalsIgnoreCase("generate_series") ? DataType.INT64 : null;
            return defined(
                    name,
                    call.arguments().stream().map(argument -> bind(argument, expected)).toList(),
                    position);
        }
        String identity = FunctionRegistry.builtIn().identityOf(name);
        if (identity == null) {
            return aggregate(ExpressionSyntax.AggregateCall.of(call));
        }
        if (call.arguments().stream()
                .anyMatch(
                        typing == null
                                ? UntypedValues::isUntyped
                                : ExpressionSyntax.Parameter.class::isInstance)) {
            return UntypedValues.call(
                    new ExpressionSyntax.Call(identity, call.arguments(), position), this, binding);
        }
        return null;
    }

    /// Binds a call that has a matcher among its arguments, or a lambda by its name. Null for any
    /// other.
    private @Nullable Expression shorthand(ExpressionSyntax.Call call) {
        Position position = call.position();
        List<ExpressionSyntax> arguments = call.arguments();
        if (arguments.stream().anyMatch(Matchers::isMatcher)) {
            return new Matchers(binding, this)
                    .within(
                            arguments,
                            all -> call(new ExpressionSyntax.Call(call.name(), all, position)));
        }
        ExpressionSyntax.Lambda own = names.lambda(call.name());
        if (own != null) {
            return applyLambda(own, arguments.stream().map(this::bind).toList(), position);
        }
        ExpressionSyntax.Lambda passed =
                arguments.size() > 1
                                && arguments.getFirst() instanceof ExpressionSyntax.Name name
                                && name.parts().size() == 1
                        ? names.lambda(name.last())
                        : null;
        return passed == null
                ? null
                : call(
                        new ExpressionSyntax.Call(
                                call.name(),
                                Plans.concat(
                                        List.of(passed), arguments.subList(1, arguments.size())),
                                position));
    }

    Expression applyLambda(
            ExpressionSyntax.Lambda lambda, List<Expression> arguments, Position position) {
        if (lambda.parameters().size() != arguments.size()) {
            throw position.error(
                    ErrorCode.NUMBER_OF_ARGUMENTS_DOESNT_MATCH,
                    "The lambda takes "
                            + lambda.parameters().size()
                            + " arguments, not "
                            + arguments.size()
                            + ".");
        }
        Map<String, Expression> values = new HashMap<>();
        IntStream.range(0, arguments.size())
                .forEach(i -> values.put(lambda.parameters().get(i), arguments.get(i)));
        return names.withValues(values, () -> bind(lambda.body()));
    }

    /// A value that sorts by a locale's rules, as do the strings inside it.
    private Expression collated(Expression value, Literal locale, Position position) {
        DataType type = value.type();
        if (type.kind() == Kind.TUPLE) {
            return binding.call(
                    "tuple",
                    position,
                    WholeRows.fields(value, binding, position).stream()
                            .map(field -> collated(field.value(), locale, position))
                            .toList());
        }
        if (type.kind() == Kind.ARRAY) {
            Column element = binding.column("x", type.element());
            return Lambdas.map(
                    List.of(element), collated(element, locale, position), List.of(value));
        }
        Typing standard = requireNonNull(binding.typing(Dialect.named(Dialect.STANDARD)));
        return type.kind() != Kind.STRING
                ? value
                : binding.typed(
                        position,
                        () ->
                                standard.call(
                                        "collate",
                                        Operand.of(
                                                List.of(
                                                        value,
                                                        Literal.of(
                                                                locale.stringValue()
                                                                                .replace('_', '-')
                                                                        + "-x-icu")))));
    }

    private Expression applied(ExpressionSyntax.Call call, List<Expression> arguments) {
        String identity = requireNonNull(FunctionRegistry.builtIn().identityOf(call.name()));
        Position position = call.position();
        Typing typing = binding.typing();
        Typing owner = typing == null ? binding.typingFor(arguments) : null;
        if (owner != null && TypedCalls.isLeftToOwner(identity, arguments)) {
            return new TypedCalls(binding, this, owner).ofBound(identity, arguments, position);
        }
        Expression result =
                binding.call(
                        identity, position, binding.withTextIndex(identity, position, arguments));
        return typing == null ? result : typing.borrowed(identity, result);
    }

    /// Whether a name is that of an operator that only the standard's dialect has.
    private static boolean isStandardOperator(String name) {
        return (!Character.isLetterOrDigit(name.charAt(0)) && name.charAt(0) != '_')
                || name.equals(ExpressionSyntax.QUANTIFIED_ANY)
                || name.equals(ExpressionSyntax.QUANTIFIED_ALL);
    }

    /// Binds a call of a function that is written in SQL.
    Expression defined(String name, List<Expression> arguments, Position position) {
        List<DataType> types = arguments.stream().map(Expression::type).toList();
        ExpressionSyntax body =
                ErrorPositions.at(position, () -> binding.environment().definition(name, types));
        try {
            return binding.withArguments(
                    arguments, () -> binding.inDialect(Dialect.STORED, () -> bind(body)));
        } catch (CoppiceException failure) {
            // The place inside the body would mean nothing to the caller.
            throw position.error(
                    failure.code(),
                    name
                            + ": "
                            + failure.getMessage().replaceFirst("^Line \\d+, column \\d+: ", ""));
        }
    }

    /// Binds the calls that are more than functions of their arguments' values. Null for any other.
    private @Nullable Expression special(ExpressionSyntax.Call call) {
        Position position = call.position();
        if (!call.arguments().isEmpty()
                && call.arguments().getFirst() instanceof ExpressionSyntax.Lambda lambda) {
            if (!allowsLambdas) {
                throw position.error(
                        ErrorCode.NOT_IMPLEMENTED,
                        "A lambda cannot be used in " + scalarPlace + ".");
            }
            return LambdaBinder.bind(call, lambda, this, binding);
        }
        Expression named = TypeNamingCalls.bind(call, this, binding);
        if (named != null) {
            return named;
        }
        return switch (call.name().toLowerCase(Locale.ROOT)) {
            case ExpressionSyntax.COLLATED ->
                    call.arguments().size() == 2
                                    && call.arguments().getLast()
                                            instanceof ExpressionSyntax.StringLiteral locale
                            ? collated(
                                    bind(call.arguments().getFirst()),
                                    Literal.of(locale.text()),
                                    position)
                            : null;
            case "rownumberinallblocks" ->
                    call.arguments().isEmpty()
                            ? bind(
                                    Parser.expression(
                                            "toUInt64(row_number() OVER () - 1)",
                                            position,
                                            Dialect.STORED))
                            : null;

            case "hascolumnintable" -> hasColumn(call);
            // It only lets ClickHouse skip granules, so any superset of the matching rows is an
            // answer.
            case "indexhint" -> {
                call.arguments().forEach(this::bind);
                yield Literal.of(DataType.TRUTH, 1);
            }
            case "getsetting", "queryid", "query_id", "initialqueryid", "initial_query_id" ->
                    binding.typing() != null
                            ? null
                            : bind(
                                    new ExpressionSyntax.Call(
                                            call.name().equalsIgnoreCase("getSetting")
                                                    ? "system$setting"
                                                    : "system$query_id",
                                            call.arguments(),
                                            position));
            case "getsubcolumn" ->
                    call.arguments().size() == 2
                            ? new Subcolumns(binding, position)
                                    .named(
                                            bind(call.arguments().getFirst()),
                                            constant(call.arguments().getLast(), call.name()))
                            : null;
            // ClickHouse gives each block's dictionary, which has the same distinct values.
            case "lowcardinalitykeys" ->
                    call.arguments().size() == 1 ? bind(call.arguments().getFirst()) : null;
            case "arrayofrows" -> Subqueries.array(call, this, binding);
            case "grouping" -> grouping(call);
            case MergeBinder.ACTION ->
                    Optional.ofNullable(scope.row(List.of(MergeBinder.ACTION)))
                            .map(Scope.Entry::column)
                            .orElse(null);
            case "arrayjoin", "unnest" -> element(call, null);
            case "json_array_elements", "jsonb_array_elements" -> element(call, "jsonElements");
            case "regexp_split_to_table" -> element(call, "regexp_split_to_array");
            case "rollup", "cube", "grouping sets" ->
                    throw position.error(
                            ErrorCode.SYNTAX_ERROR, call.name() + " can stand only in GROUP BY.");
            default -> Generators.call(call, scope, this, binding);
        };
    }

    private Expression hasColumn(ExpressionSyntax.Call call) {
        List<Literal> names =
                call.arguments().stream().map(argument -> constant(argument, call.name())).toList();
        if (names.size() != 3
                || names.stream()
                        .anyMatch(name -> name.isNull() || name.type().kind() != Kind.STRING)) {
            throw call.position()
                    .error(
                            ErrorCode.BAD_ARGUMENTS,
                            "Write hasColumnInTable('database', 'table', 'column').");
        }
        Scope columns =
                new FromBinder(binding, surroundings, Map.of(), Set.of())
                        .bind(
                                QuerySyntax.Select.allOf(
                                                new Relation.Named(
                                                        new TableName(
                                                                names.get(0).stringValue(),
                                                                names.get(1).stringValue(),
                                                                call.position())))
                                        .from())
                        .scope();
        String wanted = names.get(2).stringValue();
        return Literal.of(
                DataType.TRUTH,
                !wanted.startsWith("_part") && columns.names().contains(wanted) ? 1 : 0);
    }

    /// A function that gives a row for each element of its argument, or of the array that `maker`
    /// makes of its arguments.
    private Expression element(ExpressionSyntax.Call call, @Nullable String maker) {
        Position position = call.position();
        List<Expression> arguments = call.arguments().stream().map(this::bind).toList();
        if (maker == null && arguments.size() != 1) {
            throw position.error(
                    ErrorCode.NUMBER_OF_ARGUMENTS_DOESNT_MATCH, call.name() + " takes one array.");
        }
        Expression array =
                maker == null ? arguments.getFirst() : binding.call(maker, position, arguments);
        if (names.readsParameter(array)) {
            throw position.error(
                    ErrorCode.BAD_ARGUMENTS,
                    call.name() + " cannot read the parameter of a lambda.");
        }
        Deferred later = defer(call.name(), position);
        return call.name().equalsIgnoreCase("arrayJoin")
                ? later.separateElement(array, position)
                : later.element(array, position);
    }

    private Expression grouping(ExpressionSyntax.Call call) {
        ExpressionBinder outer = surroundings.outer();
        if (outer != null && binding.dialect().isStandard() && readsOnlyOuterColumns(call)) {
            Expression result = outer.grouping(call);
            enclosing.addAll(result.columns());
            return result;
        }
        if (groupingSets == null && allowsAggregates() && binding.dialect().isStandard()) {
            // A plain GROUP BY has all its keys in every row.
            call.arguments().forEach(this::bind);
            return Literal.of(DataType.INT32, 0);
        }
        if (groupingSets == null || !allowsAggregates()) {
            throw call.position()
                    .error(
                            ErrorCode.ILLEGAL_AGGREGATION,
                            "grouping can stand only where an aggregate can, and needs ROLLUP, CUBE or GROUPING SETS.");
        }
        Expression bits =
                groupingSets.absent(
                        call.arguments().stream().map(this::bind).toList(), call.position());
        return binding.dialect().isStandard() && call.arguments().size() < Integer.SIZE
                ? binding.cast(bits, DataType.INT32, call.position())
                : bits;
    }

    private Expression window(ExpressionSyntax.Over over) {
        if (windows == null || scalarPlace != null) {
            throw over.position()
                    .error(
                            ErrorCode.ILLEGAL_AGGREGATION,
                            "A window function cannot be used in "
                                    + scalarPlace
                                    + ". Use QUALIFY, or a subquery.");
        }
        if (hasMatcher(over.function())) {
            return new Matchers(binding, this)
                    .within(
                            over.function().arguments(),
                            all ->
                                    window(
                                            new ExpressionSyntax.Over(
                                                    over.function().withArguments(all),
                                                    over.ignoresNulls(),
                                                    over.respectsNulls(),
                                                    over.window(),
                                                    over.position())));
        }
        return windows.add(over);
    }

    private boolean hasMatcher(ExpressionSyntax.AggregateCall call) {
        return !binding.dialect().isStandard()
                && call.arguments().stream().anyMatch(Matchers::isMatcher);
    }

    private Expression aggregate(ExpressionSyntax.AggregateCall call) {
        if (hasMatcher(call)) {
            return new Matchers(binding, this)
                    .within(call.arguments(), all -> aggregate(call.withArguments(all)));
        }
        ExpressionBinder outer = surroundings.outer();
        if (outer != null && binding.dialect().isStandard() && readsOnlyOuterColumns(call)) {
            Expression result = outer.aggregate(call);
            enclosing.addAll(result.columns());
            return result;
        }
        if (scalarPlace != null && aggregates.isAggregateHere(call.name())) {
            throw call.position()
                    .error(
                            ErrorCode.ILLEGAL_AGGREGATION,
                            "The aggregate function "
                                    + call.name()
                                    + " cannot be used in "
                                    + scalarPlace
                                    + (scalarPlace.equals("WHERE") ? ". Use HAVING." : "."));
        }
        if (seesGroups()
                && call.withinGroup()
                && call.arguments().stream()
                        .anyMatch(argument -> !bind(argument).columns().isEmpty())) {
            throw call.position()
                    .error(
                            ErrorCode.NOT_IMPLEMENTED,
                            "With grouping sets, the arguments before WITHIN GROUP must be constants.");
        }
        return aggregates.add(call, this);
    }

    /// Such an aggregate is one of the enclosing query.
    private boolean readsOnlyOuterColumns(ExpressionSyntax call) {
        List<ExpressionSyntax.Name> read = new ArrayList<>();
        Set<Column> free = new HashSet<>();
        Deque<ExpressionSyntax> open = new ArrayDeque<>(call.children());
        while (!open.isEmpty()) {
            ExpressionSyntax next = open.pop();
            if (next instanceof ExpressionSyntax.Name name) {
                read.add(name);
            } else if (next instanceof ExpressionSyntax.Subquery subquery) {
                free.addAll(Plans.freeColumns(subquery(subquery.query())));
            } else if (next instanceof ExpressionSyntax.Exists exists) {
                free.addAll(Plans.freeColumns(subquery(exists.query())));
            }
            open.addAll(next.children());
        }
        return !(read.isEmpty() && free.isEmpty())
                && names.areOuter(read)
                && enclosing.containsAll(free);
    }

    private Expression between(ExpressionSyntax.Between between) {
        Position position = between.position();
        boolean negated = between.negated();
        Expression value = repeated(between.value(), 2);
        return binding.call(
                negated ? "or" : "and",
                position,
                binding.call(
                        negated ? "less" : "greaterOrEquals",
                        position,
                        value,
                        bind(between.low(), UntypedValues.like(value))),
                binding.call(
                        negated ? "greater" : "lessOrEquals",
                        position,
                        value,
                        bind(between.high(), UntypedValues.like(value))));
    }

    private Expression choice(ExpressionSyntax.Case choice) {
        List<ExpressionSyntax> branches = choice.branches();
        Expression operand = repeated(choice.operand(), branches.size() / 2);
        List<Expression> arguments = new ArrayList<>();
        for (int i = 0; i < branches.size(); i++) {
            boolean isWhen = i % 2 == 0 && i < branches.size() - 1;
            Expression branch = bind(branches.get(i), isWhen ? UntypedValues.like(operand) : null);
            arguments.add(
                    isWhen
                            ? binding.call("equals", branches.get(i).position(), operand, branch)
                            : branch);
        }
        return binding.call("multiIf", choice.position(), arguments);
    }

    /// Binds an operand that will occur several times, and counts each.
    Expression repeated(ExpressionSyntax syntax, int times) {
        int before = binding.nodes();
        Expression value = bind(syntax);
        long more = (long) (binding.nodes() - before) * (times - 1);
        binding.count(Math.clamp(more, 0, Limits.EXPANDED_NODES), syntax.position());
        return value;
    }

    private Expression inDialect(ExpressionSyntax.Call call) {
        return binding.inDialect(dialectOf(call), () -> bind(call.arguments().getLast()));
    }

    private static Dialect dialectOf(ExpressionSyntax.Call call) {
        if (call.arguments().size() != 2
                || !(call.arguments().getFirst() instanceof ExpressionSyntax.StringLiteral name)) {
            throw call.position()
                    .error(ErrorCode.BAD_ARGUMENTS, "Write inDialect('name', expression).");
        }
        return ErrorPositions.at(name.position(), () -> Dialect.named(name.text()));
    }
}
