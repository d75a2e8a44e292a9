package io.coppice.sql.syntax;

import java.math.BigInteger;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/// An expression as written. Operators are already calls of ClickHouse's functions: `a + 1` is
/// `plus(a, 1)`, and a chain of AND, of OR or of `||` is one call.
public sealed interface ExpressionSyntax {
    /// The call that stands for `ARRAY(subquery)`.
    String ARRAY_OF_ROWS = "arrayOfRows";

    /// The calls that stand for `x < ANY (set)` and `x < ALL (set)`. Their arguments are the
    /// operator's name as a string, the value, and an array or a subquery.
    String QUANTIFIED_ANY = "quantifiedAny";

    String QUANTIFIED_ALL = "quantifiedAll";

    /// The call in `x IN anyOf(array)`, which is the standard's `x = ANY (array)`.
    String ANY_OF = "anyOf";

    /// The call that `{name:Type}` stands for in a view, under a cast. Its argument is the name.
    String VIEW_PARAMETER = "viewParameter";

    /// The call in `inDialect('postgresql', x)`, which means what `x` does in that dialect.
    String IN_DIALECT = "inDialect";

    /// The call that stands for `x COLLATE 'locale'` in ORDER BY.
    String COLLATED = "collated";

    Position position();

    /// The direct operands. The inside of a subquery is not among them.
    default List<ExpressionSyntax> children() {
        return switch (this) {
            case Call call -> call.arguments();
            case AggregateCall call -> {
                List<ExpressionSyntax> children = new ArrayList<>(call.parameters());
                children.addAll(call.arguments());
                call.order().forEach(key -> children.add(key.value()));
                if (call.filter() != null) {
                    children.add(call.filter());
                }
                yield children;
            }
            case Aliased aliased -> List.of(aliased.value());
            case NamedArgument named -> List.of(named.value());
            case Lambda lambda -> List.of(lambda.body());
            case Over over ->
                    Stream.concat(
                                    over.function().children().stream(),
                                    over.window().expressions().stream())
                            .toList();
            case Cast cast -> List.of(cast.value());
            case Between between -> List.of(between.value(), between.low(), between.high());
            case In in -> List.of(in.value(), in.set());
            case Case choice -> {
                List<ExpressionSyntax> children = new ArrayList<>(List.of(choice.operand()));
                children.addAll(choice.branches());
                yield children;
            }
            case Constant _, Parameter _, Name _, Star _, Subquery _, Exists _ -> List.of();
        };
    }

    /// A literal.
    sealed interface Constant extends ExpressionSyntax {}

    /// A whole number from the least Int64 to the greatest UInt64.
    record IntegerLiteral(BigInteger value, Position position) implements Constant {}

    /// Any other number. Its text is kept, since a Decimal may hold more digits than a Float64.
    record FloatLiteral(double value, String text, Position position) implements Constant {}

    /// A string. Each char of `bytes` is one byte, since escapes can spell bytes that are no UTF-8.
    record StringLiteral(String bytes, Position position) implements Constant {
        public static StringLiteral of(String text, Position position) {
            byte[] encoded = text.getBytes(StandardCharsets.UTF_8);
            return new StringLiteral(new String(encoded, StandardCharsets.ISO_8859_1), position);
        }

        public byte[] toBytes() {
            return bytes.getBytes(StandardCharsets.ISO_8859_1);
        }

        public String text() {
            return new String(toBytes(), StandardCharsets.UTF_8);
        }
    }

    record BooleanLiteral(boolean value, Position position) implements Constant {}

    record NullLiteral(Position position) implements Constant {}

    /// `$1`: a value that comes apart from the statement.
    record Parameter(int number, Position position) implements ExpressionSyntax {}

    /// A column or an alias, perhaps behind its table and database.
    record Name(List<String> parts, Position position) implements ExpressionSyntax {
        public String last() {
            return parts.getLast();
        }
    }

    /// Several columns: `*`, `t.*`, `COLUMNS('pattern')` or `COLUMNS(a, b)`.
    ///
    /// @param chosen the arguments of COLUMNS, or none for a star
    record Star(
            List<String> qualifier,
            List<ExpressionSyntax> chosen,
            List<Transformer> transformers,
            Position position)
            implements ExpressionSyntax {
        public Star(List<String> qualifier, Position position) {
            this(qualifier, List.of(), List.of(), position);
        }

        public boolean isPlain() {
            return chosen.isEmpty() && transformers.isEmpty();
        }
    }

    /// A call of a scalar or an aggregate function. `count(*)` has no arguments.
    record Call(String name, List<ExpressionSyntax> arguments, Position position)
            implements ExpressionSyntax {}

    /// A call with parameters, DISTINCT, ORDER BY or FILTER, which only an aggregate function
    /// takes.
    ///
    /// @param withinGroup whether the order stands in WITHIN GROUP, and not among the arguments
    record AggregateCall(
            String name,
            List<ExpressionSyntax> parameters,
            boolean distinct,
            List<ExpressionSyntax> arguments,
            List<QuerySyntax.SortItem> order,
            boolean withinGroup,
            @Nullable ExpressionSyntax filter,
            Position position)
            implements ExpressionSyntax {
        public AggregateCall withArguments(List<ExpressionSyntax> others) {
            return new AggregateCall(
                    name, parameters, distinct, others, order, withinGroup, filter, position);
        }

        public static AggregateCall of(Call call) {
            return new AggregateCall(
                    call.name(),
                    List.of(),
                    false,
                    call.arguments(),
                    List.of(),
                    false,
                    null,
                    call.position());
        }
    }

    record Aliased(ExpressionSyntax value, String alias, Position position)
            implements ExpressionSyntax {}

    /// `name => value`, among the arguments of a table function.
    record NamedArgument(String name, ExpressionSyntax value, Position position)
            implements ExpressionSyntax {}

    /// `(a, b) -> body`, as the first argument of a function of arrays.
    record Lambda(List<String> parameters, ExpressionSyntax body, Position position)
            implements ExpressionSyntax {}

    /// `function(...) [IGNORE NULLS | RESPECT NULLS] OVER window`.
    record Over(
            AggregateCall function,
            boolean ignoresNulls,
            boolean respectsNulls,
            WindowSyntax window,
            Position position)
            implements ExpressionSyntax {}

    record Cast(ExpressionSyntax value, TypeSyntax type, Position position)
            implements ExpressionSyntax {}

    record Between(
            ExpressionSyntax value,
            ExpressionSyntax low,
            ExpressionSyntax high,
            boolean negated,
            Position position)
            implements ExpressionSyntax {}

    /// The set is a tuple, an array, a subquery, the name of a table, or one value.
    record In(ExpressionSyntax value, ExpressionSyntax set, boolean negated, Position position)
            implements ExpressionSyntax {}

    /// `CASE operand WHEN ...`. The branches are WHEN and THEN in turn, and last the ELSE. A CASE
    /// without an operand is a call of `multiIf`.
    record Case(ExpressionSyntax operand, List<ExpressionSyntax> branches, Position position)
            implements ExpressionSyntax {}

    record Subquery(QuerySyntax query, Position position) implements ExpressionSyntax {}

    record Exists(QuerySyntax query, Position position) implements ExpressionSyntax {}
}
