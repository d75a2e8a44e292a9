package io.coppice.sql.bind;

import io.coppice.core.function.Casts;
import io.coppice.core.type.Lane;
import java.util.Locale;
import io.coppice.core.function.declaration.CallSite;
import io.coppice.sql.parse.Parser;
import io.coppice.core.error.ErrorCode;
import io.coppice.core.expression.Evaluator;
import io.coppice.core.expression.Expression;
import io.coppice.core.expression.Literal;
import io.coppice.core.function.FunctionRegistry;
import io.coppice.core.type.DataType;
import io.coppice.core.type.Kind;
import io.coppice.sql.plan.Plan;
import io.coppice.sql.syntax.ExpressionSyntax;
import io.coppice.sql.syntax.Limits;
import io.coppice.sql.syntax.Position;
import io.coppice.sql.syntax.QuerySyntax;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/// Binds the expressions of one SELECT. An aggregate call becomes the column that will hold its
/// result.
final class ExpressionBinder {
    private final Binding binding;
    private final Scope scope;
    private final Surroundings surroundings;
    private final NameResolver names;
    private final Aggregates aggregates;
    private boolean allowsSubqueries = true;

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
    }

    ExpressionBinder withoutSubqueries() {
        allowsSubqueries = false;
        return this;
    }

    NameResolver names() {
        return names;
    }

    Aggregates aggregates() {
        return aggregates;
    }

    boolean allowsAggregates() {
        return scalarPlace == null;
    }

    /// Binds an expression that may hold no aggregate.
    Expression scalar(ExpressionSyntax syntax, String place) {
        String outer = scalarPlace;
        scalarPlace = place;
        Expression result = bind(syntax);
        scalarPlace = outer;
        return result;
    }

    Expression condition(ExpressionSyntax syntax, String clause) {
        return asCondition(scalar(syntax, clause), clause, syntax.position());
    }

    Expression asCondition(Expression value, String clause, Position position) {
        DataType type = value.type();
        if (type.isInteger() || type.kind() == Kind.NOTHING) {
            return value;
        }
        if (type.isNumber()) {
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
        Expression value = scalar(syntax, place);
        if (!value.columns().isEmpty()) {
            throw syntax.position()
                    .error(ErrorCode.ILLEGAL_COLUMN, "A column cannot be used in " + place + ".");
        }
        return value instanceof Literal literal
                ? literal
                : Failures.at(syntax.position(), () -> Evaluator.constant(value));
    }

    Expression bind(ExpressionSyntax syntax) {
        Position position = syntax.position();
        binding.count(1, position);
        binding.enterExpression(1, position);
        Expression result =
                switch (syntax) {
                    case ExpressionSyntax.Constant constant -> Literals.of(constant);
                    case ExpressionSyntax.Name name -> names.resolve(name, this);
                    case ExpressionSyntax.Aliased aliased -> names.define(aliased, this);
                    case ExpressionSyntax.Call call -> call(call);
                    case ExpressionSyntax.AggregateCall call -> aggregate(call);
                    case ExpressionSyntax.Cast cast -> cast(cast);
                    case ExpressionSyntax.Between between -> between(between);
                    case ExpressionSyntax.Case choice -> choice(choice);
                    case ExpressionSyntax.In in -> new InBinder(binding, this).bind(in);
                    case ExpressionSyntax.Subquery subquery ->
                            Subqueries.scalar(subquery(subquery.query()), binding, position);
                    case ExpressionSyntax.Exists exists ->
                            Subqueries.exists(subquery(exists.query()), binding);
                    case ExpressionSyntax.NamedArgument _ -> throw position.error(ErrorCode.SYNTAX_ERROR, "Only a table function takes name => value."); case ExpressionSyntax.Star _ ->
                            throw position.error(
                                    ErrorCode.SYNTAX_ERROR, "* can stand only in a select list.");
                };
        binding.leaveExpression(1);
        return result;
    }

    Plan subquery(QuerySyntax query) {
        if (!allowsSubqueries) {
            throw query.position()
                    .error(
                            ErrorCode.BAD_ARGUMENTS,
                            "A subquery cannot be used in " + scalarPlace + ".");
        }
        return QueryBinder.bind(query, binding, surroundings.inside(scope)).plan();
    }

    private Expression call(ExpressionSyntax.Call call) {
        String name = call.name();
        Position position = call.position();
        if (name.regionMatches(true, 0, "system$", 0, 7)) {
            List<Literal> constants =
                    call.arguments().stream().map(argument -> constant(argument, name)).toList();
            return Failures.at(
                    position, () -> binding.environment().systemFunction(name, constants));
        }
        Expression generated = Generators.call(call, scope, this, binding); if (generated != null) { return generated; }
if (name.equalsIgnoreCase("JSONExtract")) { return jsonExtract(call); }
if (!FunctionRegistry.builtIn().contains(name)) {
            return aggregate(
                    new ExpressionSyntax.AggregateCall(
                            name, List.of(), false, call.arguments(), null, position));
        }
        List<Expression> arguments = new ArrayList<>();
        for (ExpressionSyntax argument : call.arguments()) {
            arguments.add(bind(argument));
        }
        return binding.call(name, position, arguments);
    }

    /// `JSONExtract(json, path..., 'Type')`, whose type only this module can read.
private Expression jsonExtract(ExpressionSyntax.Call call) {
List<Expression> arguments = new ArrayList<>(); call.arguments().forEach(argument -> arguments.add(bind(argument)));
if (arguments.size() < 2 || !(arguments.removeLast() instanceof Literal name) || name.isNull() || name.type().kind() != Kind.STRING) { throw call.position().error(ErrorCode.ILLEGAL_TYPE_OF_ARGUMENT, "The last argument of JSONExtract names a type, as in JSONExtract(json, 'key', 'Int64')."); }
arguments.add(1, CallSite.witness(TypeResolver.resolve(Parser.type(name.stringValue()), TypeResolver.Dialect.CAST)));
return binding.call("_JSONExtract", call.position(), arguments); }

private Expression aggregate(ExpressionSyntax.AggregateCall call) {
        if (scalarPlace != null && Aggregates.isAggregate(call.name())) {
            throw call.position()
                    .error(
                            ErrorCode.ILLEGAL_AGGREGATION,
                            "The aggregate function "
                                    + call.name()
                                    + " cannot be used in "
                                    + scalarPlace
                                    + (scalarPlace.equals("WHERE") ? ". Use HAVING." : "."));
        }
        return aggregates.add(call, this);
    }

    private Expression cast(ExpressionSyntax.Cast cast) {
        DataType type = TypeResolver.resolve(cast.type(), TypeResolver.Dialect.CAST);
        // A Float64 on the way would lose digits that the Decimal can hold.
        Expression value =
                type.isDecimal() && cast.value() instanceof ExpressionSyntax.FloatLiteral number
                        ? Literal.of(number.text())
                        : bind(cast.value());
        String name = cast.type().name();
boolean standardName = !name.equals(type.kind().sqlName()) && (name.equals(name.toLowerCase(Locale.ROOT)) || name.equals(name.toUpperCase(Locale.ROOT)));
if (!value.type().nullable() || type.nullable() || !TypeResolver.canBeNull(type) || !(standardName || type.isJson())) { return binding.cast(value, type, cast.position()); }
// The standard's types all hold NULL. Unlike a cast to Nullable, theirs still refuses bad text.
return value.type().lane() == Lane.BYTES ? Failures.at(cast.position(), () -> Casts.assign(value, type.withNullable(true), binding.context())) : binding.cast(value, type.withNullable(true), cast.position());
    }

    private Expression between(ExpressionSyntax.Between between) {
        Position position = between.position();
        boolean negated = between.negated();
        Expression value = repeated(between.value(), 2);
        return binding.call(
                negated ? "or" : "and",
                position,
                binding.call(
                        negated ? "less" : "greaterOrEquals", position, value, bind(between.low())),
                binding.call(
                        negated ? "greater" : "lessOrEquals",
                        position,
                        value,
                        bind(between.high())));
    }

    private Expression choice(ExpressionSyntax.Case choice) {
        List<ExpressionSyntax> branches = choice.branches();
        Expression operand = repeated(choice.operand(), branches.size() / 2);
        List<Expression> arguments = new ArrayList<>();
        for (int i = 0; i < branches.size(); i++) {
            Expression branch = bind(branches.get(i));
            boolean isWhen = i % 2 == 0 && i < branches.size() - 1;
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
}
