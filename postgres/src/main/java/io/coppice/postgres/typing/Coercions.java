package io.coppice.postgres.typing;

import static io.coppice.core.function.declaration.RuleName.FEW_VALUES;
import static io.coppice.core.function.declaration.RuleName.PIECEWISE;
import static io.coppice.postgres.routine.Routine.routine;

import io.coppice.core.error.CoppiceException;
import io.coppice.core.error.ErrorCode;
import io.coppice.core.expression.Call;
import io.coppice.core.expression.Expression;
import io.coppice.core.expression.Literal;
import io.coppice.core.function.FunctionContext;
import io.coppice.core.function.declaration.CallSite;
import io.coppice.core.function.declaration.Elementwise;
import io.coppice.core.function.declaration.FunctionEnvironment;
import io.coppice.core.function.kernel.RowKernels;
import io.coppice.core.type.BigNumberType;
import io.coppice.core.type.DataType;
import io.coppice.core.type.Kind;
import io.coppice.core.vector.ListVector;
import io.coppice.core.vector.Scratch;
import io.coppice.core.vector.Vector;
import io.coppice.core.vector.Vectors;
import io.coppice.postgres.function.json.ConstantPaths;
import io.coppice.postgres.function.number.Numerics;
import io.coppice.postgres.function.time.TimeRoutines;
import io.coppice.postgres.routine.CastContext;
import io.coppice.postgres.routine.Collations;
import io.coppice.postgres.routine.Relabelling;
import io.coppice.postgres.routine.Routine;
import io.coppice.postgres.routine.Row;
import io.coppice.postgres.type.NumericType;
import io.coppice.postgres.type.PostgresType;
import io.coppice.postgres.type.PostgresType.Base;
import io.coppice.postgres.type.TextType;
import io.coppice.postgres.value.Encoder;
import io.coppice.postgres.value.TextValues;
import io.coppice.postgres.value.ValueInput;
import io.coppice.sql.dialect.Operand;
import java.time.ZoneId;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;

/// Converts values from one type to another.
final class Coercions {
    private static final String NESTED = "_convert(any,any,text)";

    private final FunctionEnvironment environment;

    Coercions(FunctionEnvironment environment) {
        this.environment = environment;
    }

    static List<Routine> routines() {
        return List.of(
                Relabelling.ROUTINE,
                routine("_convert(any, any, text) any")
                        .is("An array or a record, with its elements converted.")
                        .binds(
                                FEW_VALUES,
                                call -> {
                                    Coercions inner = new Coercions(call.environment());
                                    CastContext context = CastContext.valueOf(call.constantText(2));
                                    DataType target = Routine.target(call);
                                    return Relabelling.as(
                                            call.environment(),
                                            Elementwise.bind(
                                                    call,
                                                    element ->
                                                            inner.held(
                                                                    element,
                                                                    target.elements()
                                                                            .get(element.id()),
                                                                    context)),
                                            target);
                                }),
                routine("_input(text, any) any")
                        .is("The value that a text spells.")
                        .binds(FEW_VALUES, Coercions::input),
                routine("_output(any) text")
                        .is("The text of a value.")
                        .binds(PIECEWISE, Coercions::output));
    }

    private static FunctionContext context(FunctionEnvironment environment, ZoneId zone) {
        return new FunctionContext(zone, environment.now(), environment.database());
    }

    private static ZoneId zoneFor(CallSite call, DataType type) {
        return type.holds(part ->
                part.kind() == Kind.PROVIDED && !(part.base() instanceof NumericType))
                ? call.sessionZone()
                : call.sessionZoneFor(type);
    }

    private static Expression input(CallSite call) {
        DataType type = Routine.target(call);
        Expression atPath = ConstantPaths.read(call, type);
        return atPath == null ? reading(call, type) : Call.fused(atPath, () -> reading(call, type));
    }

    private static Expression reading(CallSite call, DataType type) {
        FunctionContext context = context(call.environment(), zoneFor(call, type));
        return call.returns(type)
                .mayThrow(true)
                .costs(20)
                .computes(
                        Row.kernel(
                                call,
                                type,
                                () -> {
                                    ValueInput input = ValueInput.of(type, context);
                                    return (row, out) ->
                                            input.read(row.bytes(0), row.start(0), row.end(0), out);
                                }))
                .readingTime(zoneFor(call, type));
    }

    private static Expression output(CallSite call) {
        DataType type = call.type(0);
        if ((type.isInteger() && PostgresType.of(type).base() != Base.BOOL)
                || type.kind() == Kind.UUID
                || type.isJson()) {
            return call.call("toString", call.argument(0));
        }
        if (type.kind() == Kind.STRING && PostgresType.of(type).base() != Base.BYTEA) {
            return Relabelling.as(call.environment(), call.argument(0), DataType.STRING);
        }
        ZoneId zone = zoneFor(call, type);
        return call.returns(DataType.STRING)
                .costs(20)
                .mayThrow(!type.isNumber())
                .computes((arguments, rows, scratch) -> {
                    Encoder text = TextValues.of(type, zone);
                    Vector values = arguments[0].flat(scratch);
                    return RowKernels.text(
                            rows, 16L * rows, scratch, (row, out) -> text.write(values, row, out));
                })
                .unbounded();
    }

    static boolean exists(PostgresType from, PostgresType to, CastContext context) {
        if (from.equals(to)) {
            return true;
        }
        if (from.array() && to.array()) {
            return exists(from.base().single(), to.base().single(), context);
        }
        Routine declared =
                from.array() || to.array() ? null : Routines.cast(from.base(), to.base());
        CastContext least =
                declared != null
                        ? declared.context()
                        : isText(to)
                                ? CastContext.ASSIGNMENT
                                : isText(from) ? CastContext.EXPLICIT : null;
        return least != null && least.compareTo(context) <= 0;
    }

    private static boolean isText(PostgresType type) {
        return !type.array() && type.base().isText();
    }

    /// An operand's type, unless that is open.
    Optional<PostgresType> typeOf(Operand operand) {
        return switch (operand) {
            case Operand.Typed(Expression value) when value.type().kind() == Kind.NOTHING ->
                    Optional.empty();
            case Operand.Typed(Expression value) -> Optional.of(PostgresType.of(value.type()));
            case Operand.Named named -> typeOf(named.value());
            case Operand.Row _ -> Optional.of(Base.RECORD.single());
            case Operand.Untyped _, Operand.Open _ -> Optional.empty();
        };
    }

    /// An operand where nothing gives it a type.
    Expression settled(Operand operand) {
        return switch (operand) {
            case Operand.Typed(Expression value) -> canonical(value);
            case Operand.Row row ->
                    environment.call("tuple", row.fields().stream().map(this::settled).toList());
            case Operand.Named _ ->
                    throw new CoppiceException(
                            ErrorCode.SYNTAX_ERROR, "This call takes no name => value");
            case Operand.Untyped _, Operand.Open _ -> read(operand, DataType.STRING);
        };
    }

    /// A value of one of ClickHouse's types as PostgreSQL's holds it.
    private Expression canonical(Expression value) {
        DataType type = value.type();
        DataType wanted = canonical(type);
        if (type.kind() == Kind.INTERVAL) {
            return TimeRoutines.fromEngine(environment, value);
        }
        return Numerics.narrowed(wanted.bare().equals(type.bare()) ? value : engine(value, wanted));
    }

    private static DataType canonical(DataType type) {
        if (type.isProvided()
                || type.isDecimal()
                || type.truth()
                || type.kind() == Kind.NOTHING
                || type.kind() == Kind.INTERVAL) {
            return type;
        }
        if (type.base() instanceof BigNumberType big && big.precision() > 0) {
            return NumericType.of(big.precision(), big.scale()).withNullable(type.nullable());
        }
        if (type.kind() == Kind.ARRAY || type.kind() == Kind.TUPLE) {
            return type.withElements(type.elements().stream().map(Coercions::canonical).toList());
        }
        return (type.kind() == Kind.UINT64
                        ? DataType.decimal(20, 0)
                        : PostgresType.of(type).usual())
                .withNullable(type.nullable());
    }

    /// The engine's own conversion, which for a value that fits changes only how it is held.
    Expression engine(Expression value, DataType target) {
        DataType wanted = target.bare().withNullable(value.type().nullable());
        return value.type().bare().equals(target.bare())
                ? value
                : environment.call("_cast", List.of(value, CallSite.witness(wanted)));
    }

    /// An open operand in a type. Text is read at once, so that a fault in it is found before any
    /// row.
    private Expression read(Operand operand, DataType type) {
        if (operand instanceof Operand.Open open) {
            return canonical(open.value().apply(type));
        }
        Literal text =
                operand instanceof Operand.Untyped untyped
                        ? untyped.text()
                        : Literal.nullOf(DataType.NOTHING);
        PostgresType base = PostgresType.of(type);
        // A length is applied afterwards, as the place asks.
        DataType plain =
                base.base().isText() || base.base() == Base.NUMERIC
                        ? PostgresType.withInnermost(type, base.base().single().usual())
                        : type;
        return text.isNull()
                ? Literal.nullOf(type.bare())
                : Numerics.narrowed(
                        ValueInput.constant(
                                text.bytesValue(),
                                plain,
                                context(environment, environment.sessionZone())));
    }

    private Expression typed(Operand operand, DataType ifOpen) {
        return operand instanceof Operand.Named named
                ? typed(named.value(), ifOpen)
                : typeOf(operand).isPresent() ? settled(operand) : read(operand, ifOpen);
    }

    /// An operand in a type of PostgreSQL, with whatever length or precision it has.
    Expression to(Operand operand, PostgresType target, CastContext context) {
        if (typeOf(operand).equals(Optional.of(target))) {
            return typed(operand, DataType.STRING);
        }
        DataType usual = target.usual();
        return converted(typed(operand, usual), usual, context);
    }

    /// An operand in exactly a type, but for nullability and an array's dimensions. A string keeps
    /// its collation.
    Expression exactly(Operand operand, DataType target, CastContext context) {
        return fitted(converted(typed(operand, target), target, context), target, context);
    }

    /// A value in exactly a type, but for its own nullability.
    Expression held(Expression value, DataType target, CastContext context) {
        Expression result = exactly(Operand.of(value), target, context);
        if (result instanceof Literal constant
                && target.kind() == Kind.ARRAY
                && (constant.isNull() || ((ListVector) constant.value()).length(0) == 0)) {
            return constant.isNull()
                    ? Literal.nullOf(target)
                    : Literal.ofRow(
                            target.bare(), Vectors.defaults(target.bare(), 1, Scratch.HEAP), 0);
        }
        result = Collations.applied(environment, result, TextType.of(target));
        if (target.kind() == Kind.ARRAY && depth(result.type()) != depth(target)) {
            throw new CoppiceException(
                    ErrorCode.NOT_IMPLEMENTED,
                    "An array of "
                            + depth(result.type())
                            + " dimensions cannot take the place of one of "
                            + depth(target)
                            + ": they are part of its type");
        }
        return target.isComposite() && !result.type().bare().equals(target.bare())
                ? environment.call(
                        "_assign",
                        List.of(
                                result,
                                CallSite.witness(target.withNullable(result.type().nullable()))))
                : engine(result, target);
    }

    private static int depth(DataType type) {
        return type.kind() == Kind.ARRAY ? 1 + depth(type.element()) : 0;
    }

    /// Changes a value's type of PostgreSQL, if the target has another.
    private Expression converted(Expression value, DataType target, CastContext context) {
        PostgresType from = PostgresType.of(value.type());
        PostgresType to = PostgresType.of(target);
        if (from.array()
                && to.array()
                && PostgresType.innermost(value.type()).kind() == Kind.NOTHING) {
            return engine(
                    value,
                    PostgresType.withInnermost(value.type(), PostgresType.innermost(target)));
        }
        if (from.equals(to)) {
            return value;
        }
        if (!exists(from, to, context)) {
            throw new CoppiceException(
                    context == CastContext.EXPLICIT
                            ? ErrorCode.CANNOT_CONVERT_TYPE
                            : ErrorCode.TYPE_MISMATCH,
                    "A value of type "
                            + from.sqlName()
                            + " cannot be "
                            + (context == CastContext.EXPLICIT ? "cast to " : "used as ")
                            + to.sqlName());
        }
        if (from.array() && to.array()) {
            return nested(
                    value,
                    PostgresType.withInnermost(value.type(), PostgresType.innermost(target)),
                    context);
        }
        Routine declared =
                from.array() || to.array() ? null : Routines.cast(from.base(), to.base());
        if (declared != null) {
            return apply(declared, value, target.isBigNumber() ? NumericType.ANY : target, context);
        }
        return isText(to)
                ? converted(Routine.call(environment, "_output(any)", value), target, context)
                : value instanceof Literal text
                        ? read(new Operand.Untyped(text), target)
                        : Routine.call(
                                environment,
                                "_input(text,any)",
                                value,
                                CallSite.witness(target.bare()));
    }

    /// Applies a target's length or precision to a value of its type of PostgreSQL.
    private Expression fitted(Expression value, DataType target, CastContext context) {
        DataType inner = PostgresType.innermost(target);
        Base base = PostgresType.of(target).base();
        DataType wanted =
                PostgresType.withInnermost(
                        value.type(),
                        base.isText()
                                ? TextType.of(inner)
                                        .collated(
                                                TextType.of(value.type()).collation(),
                                                TextType.of(value.type()).explicit())
                                        .type()
                                : inner);
        if (value.type().bare().equals(wanted.bare())) {
            return value;
        }
        if (wanted.isComposite()) {
            if (wanted.elements().size() != value.type().elements().size()) {
                throw CommonType.mismatch(
                        List.of(value.type(), wanted), "records with other numbers of fields");
            }
            return nested(value, wanted, context);
        }
        if (wanted.isBigNumber()) {
            // The numeric has the column's scale, so its text is exact.
            DataType rounded =
                    NumericType.of(BigNumberType.MAX_DIGITS + wanted.scale(), wanted.scale());
            return environment.call(
                    "_assign", List.of(fitted(value, rounded, context), CallSite.witness(wanted)));
        }
        if (base == Base.ENUM) {
            return Routine.call(
                    environment, "_input(text,any)", value, CallSite.witness(wanted.bare()));
        }
        Routine declared = Routines.cast(base, base);
        return declared != null ? apply(declared, value, wanted, context) : engine(value, wanted);
    }

    private Expression apply(Routine cast, Expression value, DataType target, CastContext context) {
        return Routine.call(
                environment,
                cast.signature().key(),
                value,
                CallSite.witness(target.bare()),
                context.literal());
    }

    private Expression nested(Expression value, DataType target, CastContext context) {
        return Routine.call(
                environment,
                NESTED,
                value,
                CallSite.witness(nullableAs(value.type(), target).bare()),
                context.literal());
    }

    /// A type whose elements are nullable just where those of a model are.
    private static DataType nullableAs(DataType model, DataType type) {
        return model.elements().size() != type.elements().size()
                ? type.withNullable(model.nullable())
                : type.withElements(
                                IntStream.range(0, type.elements().size())
                                        .mapToObj(i ->
                                                nullableAs(
                                                        model.elements().get(i),
                                                        type.elements().get(i)))
                                        .toList())
                        .withNullable(model.nullable());
    }

    /// Some operands in their common type of PostgreSQL, each with its own length or precision.
    List<Expression> alike(List<Operand> operands, String construct) {
        List<Expression> known =
                operands.stream()
                        .filter(operand -> typeOf(operand).isPresent())
                        .map(this::settled)
                        .toList();
        List<DataType> types = known.stream().map(Expression::type).distinct().toList();
        PostgresType common =
                known.isEmpty()
                        ? PostgresType.TEXT
                        : CommonType.of(types.stream().map(PostgresType::of).toList());
        if (common == null) {
            throw CommonType.mismatch(types, construct);
        }
        DataType target =
                common.base() == Base.ENUM || common.base() == Base.RECORD
                        ? types.getFirst()
                        : common.usual();
        return operands.stream()
                .map(operand -> converted(typed(operand, target), target, CastContext.IMPLICIT))
                .toList();
    }

    /// Some operands in one type, but for nullability.
    List<Expression> unified(List<Operand> operands, String construct) {
        List<Expression> values = alike(operands, construct);
        List<DataType> types =
                values.stream().filter(value -> !isEmpty(value)).map(Expression::type).toList();
        DataType common =
                types.isEmpty() ? values.getFirst().type() : CommonType.held(types, construct);
        return values.stream()
                .map(value ->
                        value instanceof Literal constant && constant.isNull()
                                ? Literal.nullOf(common)
                                : held(value, common, CastContext.IMPLICIT))
                .toList();
    }

    /// Whether it is NULL or an array without elements, and so fits any length, precision and
    /// dimensions.
    static boolean isEmpty(Expression value) {
        return value instanceof Literal constant
                && (constant.isNull()
                        || (constant.value() instanceof ListVector list && list.length(0) == 0));
    }
}
