package io.coppice.sql.bind;

import io.coppice.core.expression.Expression;
import io.coppice.core.expression.Literal;
import io.coppice.core.function.Casts;
import io.coppice.core.function.declaration.CommonTypes;
import io.coppice.core.type.DataType;
import io.coppice.core.type.JsonType;
import io.coppice.core.type.Kind;
import io.coppice.core.type.Lane;
import io.coppice.sql.dialect.Operand;
import io.coppice.sql.dialect.Typing;
import io.coppice.sql.syntax.ExpressionSyntax;
import io.coppice.sql.syntax.Position;
import io.coppice.sql.syntax.SqlText;
import io.coppice.sql.syntax.TypeSyntax;
import java.util.List;
import java.util.Locale;
import java.util.Optional;

/// Binds `CAST(x AS type)` and `x::type`.
final class CastBinder {
    private final Binding binding;
    private final ExpressionBinder binder;

    CastBinder(Binding binding, ExpressionBinder binder) {
        this.binding = binding;
        this.binder = binder;
    }

    Expression bind(ExpressionSyntax.Cast cast) {
        String conversion = "::" + SqlText.of(cast.type());
        Typing typing = binding.typing();
        Optional<DataType> own =
                typing == null
                        ? Optional.empty()
                        : ErrorPositions.at(
                                cast.type().position(),
                                () -> Optional.ofNullable(typing.type(cast.type())));
        if (typing != null && own.isPresent()) {
            Operand value = binder.operand(withElementsCast(cast));
            return binding.typed(cast.position(), () -> typing.cast(value, own.get()));
        }
        if (binding.defines(conversion)) {
            return binder.defined(conversion, List.of(binder.bind(cast.value())), cast.position());
        }
        DataType type = TypeResolver.resolve(cast.type(), TypeResolver.Usage.CAST);

        if (TypeResolver.leavesDigitsOpen(cast.type())) {
            return toAnyNumeric(binder.bind(cast.value(), type), type, cast.position());
        }
        return toType(cast, type);
    }

    /// `x::numeric`, which changes no exact number. So one that its usual type might not hold gets
    /// a type of its own.
    private Expression toAnyNumeric(Expression given, DataType usual, Position position) {
        Expression value = binding.exact().of(given);
        if (value.type().isBigNumber()) {
            return value;
        }
        DataType own =
                value instanceof Literal text && text.type().kind() == Kind.STRING && !text.isNull()
                        ? ExactNumbers.typeOf(text.stringValue())
                        : value.type().isDecimal() ? value.type().bare() : null;
        boolean exceeds =
                own != null
                        && (own.scale() > usual.scale()
                                || CommonTypes.wholeDigits(own) > CommonTypes.wholeDigits(usual));
        DataType type =
                (own != null && exceeds ? own : usual).withNullable(value.type().nullable());
        return ErrorPositions.at(position, () -> Casts.assign(value, type, binding.context()));
    }

    private Expression toType(ExpressionSyntax.Cast cast, DataType type) {
        // A Float64 on the way would lose digits that the Decimal can hold.
        Expression given =
                type.isAnyDecimal() && cast.value() instanceof ExpressionSyntax.FloatLiteral number
                        ? Literal.of(number.text())
                        : binder.bind(
                                cast.value(),
                                binding.typing() == null
                                                || cast.value()
                                                        instanceof ExpressionSyntax.Parameter
                                        ? type
                                        : null);
        Expression value =
                type.holds(part -> part.isDecimal() || part.isBigNumber())
                        ? binding.exact().towards(type, given)
                        : binding.exact().asFloat(given);
        boolean standardName = namesStandardType(cast.type(), type);
        if (standardName && type.isAnyDecimal() && !type.nullable()) {
            // The standard's cast rounds, where ClickHouse's cuts.
            return ErrorPositions.at(
                    cast.position(),
                    () ->
                            Casts.assign(
                                    value,
                                    type.withNullable(value.type().nullable()),
                                    binding.context()));
        }
        if (value.type().nullable()
                && binder.settings().has(Quirk.CAST_KEEPS_NULL)
                && !type.isComposite()
                && TypeResolver.canBeNull(type)) {
            standardName = true;
        }
        if (!value.type().nullable()
                || type.nullable()
                || !TypeResolver.canBeNull(type)
                || !(standardName || type.base() instanceof JsonType)) {
            return binding.cast(value, type, cast.position());
        }
        // The standard's types all hold NULL. Unlike a cast to Nullable, theirs still refuses bad
        // text.
        return value.type().lane() == Lane.BYTES
                ? ErrorPositions.at(
                        cast.position(),
                        () -> Casts.assign(value, type.withNullable(true), binding.context()))
                : binding.cast(value, type.withNullable(true), cast.position());
    }

    /// Whether a cast is the standard's, which keeps NULL and rounds, rather than ClickHouse's,
    /// which refuses NULL and cuts. Only letter case tells `decimal` from `Decimal`.
    private static boolean namesStandardType(TypeSyntax written, DataType type) {
        String name = written.name();
        return !name.equals(type.kind().sqlName())
                && (name.equals(name.toLowerCase(Locale.ROOT))
                        || name.equals(name.toUpperCase(Locale.ROOT)));
    }

    /// In `ARRAY[1, 'NaN']::float8[]`, the cast gives each element its type.
    private static ExpressionSyntax withElementsCast(ExpressionSyntax.Cast cast) {
        if (!(cast.value() instanceof ExpressionSyntax.Call array
                        && array.name().equals("array")
                        && cast.type().name().equals("Array")
                        && cast.type().arguments().getFirst()
                                instanceof TypeSyntax.Nested(TypeSyntax element))
                || element.name().equals("Array")
                || array.arguments().stream()
                        .noneMatch(ExpressionSyntax.StringLiteral.class::isInstance)) {
            return cast.value();
        }
        return new ExpressionSyntax.Call(
                "array",
                array.arguments().stream()
                        .<ExpressionSyntax>map(
                                item -> new ExpressionSyntax.Cast(item, element, item.position()))
                        .toList(),
                array.position());
    }
}
