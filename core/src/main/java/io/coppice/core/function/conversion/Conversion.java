package io.coppice.core.function.conversion;

import io.coppice.core.aggregate.StateColumns;
import io.coppice.core.bounds.Bounds;
import io.coppice.core.bounds.BoundsRule;
import io.coppice.core.bounds.Range;
import io.coppice.core.bounds.Ranges;
import io.coppice.core.error.CoppiceException;
import io.coppice.core.error.ErrorCode;
import io.coppice.core.expression.Column;
import io.coppice.core.expression.Expression;
import io.coppice.core.expression.Implementation;
import io.coppice.core.expression.Kernel;
import io.coppice.core.expression.Literal;
import io.coppice.core.function.declaration.CallSite;
import io.coppice.core.function.declaration.Elementwise;
import io.coppice.core.function.kernel.Kernels;
import io.coppice.core.function.kernel.Rules;
import io.coppice.core.type.DataType;
import io.coppice.core.type.Kind;
import io.coppice.core.type.Lane;
import io.coppice.core.vector.Scratch;
import io.coppice.core.vector.Vectors;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/// How values of one type become another. NULLs are the caller's business.
record Conversion(Kernel kernel, BoundsRule rule, boolean mayThrow, int cost) {
    static final Conversion NONE = new Conversion(Kernels.IDENTITY, Rules.SAME, false, 0);

    /// What becomes of a value that the target cannot hold.
    enum Mode {
        /// ClickHouse's cast: integers wrap, and bad text is an error.
        CAST,
        /// Always an error.
        ASSIGN,
        /// As a cast, but bad text gives the target's default: NULL if it is nullable.
        OR_DEFAULT
    }

    /// @param zone the zone in which a timestamp source is read, or `null` for the session's
    static Conversion of(
            DataType from, DataType to, Mode mode, @Nullable ZoneId zone, CallSite call) {
        if (from.kind() == Kind.NOTHING) {
            return new Conversion(
                    (_, rows, scratch) -> Vectors.defaults(to, rows, scratch),
                    BoundsRule.UNKNOWN,
                    false,
                    0);
        }
        Conversion ofDocuments = DocumentConversions.of(from, to, mode, call);
        if (ofDocuments != null) {
            return ofDocuments;
        }
        if (from.kind() == Kind.FIXED_STRING && to.kind() != Kind.FIXED_STRING) {
            return FixedStrings.TO_STRING.then(
                    DataType.STRING, of(DataType.STRING, to, mode, zone, call));
        }
        if ((from.kind() == Kind.PROVIDED || to.isProvided()) && !from.base().equals(to.base())) {
            return throughText(from, to, mode, zone, call);
        }
        if (from.isBigNumber() && to.kind() == Kind.STRING) {
            return TextConversions.printing(from, call.environment().sessionZone());
        }
        if (from.equals(to.stored().bare())
                || StateColumns.areInterchangeable(from, to)
                || (from.lane() == Lane.BYTES && to.kind() == Kind.STRING)) {
            return NONE;
        }
        if (from.kind() == Kind.STRING
                || from.kind() == Kind.FIXED_STRING
                || (from.isJson() && !to.isState())) {
            boolean rounds =
                    mode == Mode.ASSIGN
                            && to.holds(DataType::isAnyDecimal)
                            && !call.isFirstEdition();
            return TextConversions.parsing(to.stored(), mode, rounds, call.sessionZoneFor(to));
        }
        if (to.kind() == Kind.STRING) {
            DataType shown = from.isDateTime() ? from.withZone(zone) : from;
            return TextConversions.printing(shown, call.sessionZoneFor(shown));
        }
        if (from.isBigNumber() || to.isBigNumber()) {
            return BigConversions.of(from, to.bare(), mode, call);
        }
        if (from.isEnum() && to.isEnum()) {
            ZoneId any = call.environment().sessionZone();
            return new Conversion(
                    Kernels.chain(
                            TextConversions.printing(from, any).kernel,
                            TextConversions.parsing(to, Mode.CAST, false, any).kernel),
                    BoundsRule.UNKNOWN,
                    true,
                    30);
        }
        if (from.isAddress() || to.isAddress()) {
            return AddressConversions.of(from, to.stored().bare(), mode, call);
        }
        if (isScalarNumber(from) && isScalarNumber(to)) {
            return NumberConversions.of(from, to.bare(), mode == Mode.ASSIGN, zone, call);
        }
        if (!from.isState()
                && (from.kind() == to.kind()
                        || (from.lane() == Lane.LIST && to.lane() == Lane.LIST))
                && (from.elements().size() == to.elements().size() || sharesNames(from, to))) {
            return nested(from, to, mode, call);
        }
        throw impossible(from, to);
    }

    /// Only its own dialect knows more of a provided type than its text.
    private static Conversion throughText(
            DataType from, DataType to, Mode mode, @Nullable ZoneId zone, CallSite call) {
        Conversion printing =
                from.kind() == Kind.PROVIDED
                        ? TextConversions.printing(from, call.sessionZone())
                        : of(from, DataType.STRING, mode, zone, call);
        return printing.then(
                DataType.STRING,
                to.isProvided()
                        ? TextConversions.parsing(
                                to,
                                mode,
                                true,
                                to.kind() == Kind.PROVIDED
                                        ? call.sessionZone()
                                        : call.environment().sessionZone())
                        : of(DataType.STRING, to, mode, zone, call));
    }

    static CoppiceException impossible(DataType from, DataType to) {
        return new CoppiceException(
                ErrorCode.CANNOT_CONVERT_TYPE, "There is no conversion from " + from + " to " + to);
    }

    private static boolean isScalarNumber(DataType type) {
        return type.isNumber() || (type.lane() == Lane.LONG && type.kind() != Kind.NOTHING);
    }

    /// Such tuples are matched by name, and a field that the source lacks gets its default.
    private static boolean sharesNames(DataType from, DataType to) {
        return !Collections.disjoint(from.fieldNames(), to.fieldNames());
    }

    private static Conversion nested(DataType from, DataType to, Mode mode, CallSite call) {
        call.sessionZoneFor(from);
        call.sessionZoneFor(to);
        List<Column> columns = Elementwise.columns(from);
        List<Expression> casts = new ArrayList<>();

        for (int i = 0; i < to.elements().size(); i++) {
            DataType wanted = to.elements().get(i);
            int source =
                    sharesNames(from, to) ? from.fieldNames().indexOf(to.fieldNames().get(i)) : i;
            casts.add(
                    source < 0
                            ? new Literal(
                                    wanted.stored(),
                                    Vectors.defaults(wanted, 1, Scratch.HEAP).flat(Scratch.HEAP))
                            : call.call(
                                    mode == Mode.ASSIGN ? "_assign" : "_cast",
                                    columns.get(source),
                                    CallSite.witness(wanted)));
        }
        casts.forEach(call::evaluates);
        Kernel kernel = Elementwise.kernel(from, casts);
        BoundsRule rule =
                keepsValues(from, to.stored())
                        ? arguments -> Bounds.of(arguments[0].range(), false)
                        : from.lane() == Lane.LIST
                                ? arguments ->
                                        Bounds.of(
                                                arguments[0].range() instanceof Range.Lists lists
                                                        ? lists.withElements(null)
                                                        : Range.ANY,
                                                false)
                                : BoundsRule.UNKNOWN;
        return new Conversion(kernel, rule, casts.stream().anyMatch(Expression::mayThrow), 20);
    }

    /// Whether two types differ at most in modifiers that let every value stay as it is.
    private static boolean keepsValues(DataType from, DataType to) {
        if (!from.isComposite()) {
            return from.base().equals(to.base());
        }
        return from.lane() == to.lane()
                && from.fieldNames().equals(to.fieldNames())
                && from.elements().size() == to.elements().size()
                && IntStream.range(0, from.elements().size())
                        .allMatch(i -> {
                            DataType source = from.elements().get(i);
                            DataType target = to.elements().get(i);
                            return (target.nullable() || !source.nullable())
                                    && keepsValues(source, target);
                        });
    }

    /// This conversion, and then another from its result type.
    Conversion then(DataType middle, Conversion next) {
        return new Conversion(
                Kernels.chain(kernel, next.kernel),
                arguments -> {
                    Bounds first = rule.apply(arguments);
                    return next.rule.apply(
                            new Bounds[] {
                                first.range() instanceof Range.Any
                                        ? Bounds.of(Ranges.all(middle), false)
                                        : first
                            });
                },
                mayThrow || next.mayThrow,
                cost + next.cost);
    }

    Expression bind(CallSite call, DataType type) {
        return call.returns(type)
                .form(Implementation.Form.STRICT)
                .computes(kernel)
                .mayThrow(mayThrow)
                .costs(cost)
                .bounds(rule);
    }
}
