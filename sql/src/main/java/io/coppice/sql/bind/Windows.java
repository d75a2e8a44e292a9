package io.coppice.sql.bind;

import io.coppice.core.error.ErrorCode;
import io.coppice.core.error.Suggestions;
import io.coppice.core.expression.Column;
import io.coppice.core.expression.Expression;
import io.coppice.core.expression.Literal;
import io.coppice.core.function.declaration.CommonTypes;
import io.coppice.core.type.DataType;
import io.coppice.sql.dialect.Operand;
import io.coppice.sql.dialect.Typing;
import io.coppice.sql.plan.Frame;
import io.coppice.sql.plan.Plan;
import io.coppice.sql.plan.Plans;
import io.coppice.sql.plan.SortKey;
import io.coppice.sql.plan.WindowCall;
import io.coppice.sql.plan.WindowCall.Anchor;
import io.coppice.sql.plan.WindowCall.Ranking;
import io.coppice.sql.syntax.ColumnNames;
import io.coppice.sql.syntax.ExpressionSyntax;
import io.coppice.sql.syntax.Position;
import io.coppice.sql.syntax.TableSyntax;
import io.coppice.sql.syntax.WindowSyntax;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/// Binds and gathers the window functions of one SELECT. Those with the same partition and order
/// share one sort.
final class Windows {
    private static final Map<String, Ranking> RANKINGS =
            Map.of(
                    "rownumber",
                    Ranking.ROW_NUMBER,
                    "rank",
                    Ranking.RANK,
                    "denserank",
                    Ranking.DENSE_RANK,
                    "percentrank",
                    Ranking.PERCENT_RANK,
                    "cumedist",
                    Ranking.CUME_DIST);
    private static final Set<String> OTHERS =
            Set.of("ntile", "lag", "lead", "laginframe", "leadinframe", "nthvalue");

    /// Past any partition, and safe to add to a row's number.
    static final long FARTHEST = Integer.MAX_VALUE;

    private record Layout(List<Expression> partition, List<SortKey> order) {}

    private final Binding binding;
    private final ExpressionBinder binder;
    private final Map<String, WindowSyntax> named = new LinkedHashMap<>();
    private final Map<Layout, List<WindowCall>> calls = new LinkedHashMap<>();
    private final Set<Column> targets = new HashSet<>();

    Windows(Binding binding, ExpressionBinder binder) {
        this.binding = binding;
        this.binder = binder;
    }

    private static String plain(String name) {
        return name.toLowerCase(Locale.ROOT).replace("_", "");
    }

    /// Whether the function means nothing without OVER.
    static boolean needsOver(String name) {
        return RANKINGS.containsKey(plain(name)) || OTHERS.contains(plain(name));
    }

    void declare(List<WindowSyntax.Named> windows, Position position) {
        for (WindowSyntax.Named window : windows) {
            if (named.put(window.name(), complete(window.window(), position)) != null) {
                throw position.error(
                        ErrorCode.BAD_ARGUMENTS, "WINDOW defines " + window.name() + " twice.");
            }
        }
    }

    boolean areAmong(Set<Column> columns) {
        return !Collections.disjoint(targets, columns);
    }

    /// The window with what it takes over from a named one.
    private WindowSyntax complete(WindowSyntax window, Position position) {
        String name = window.base();
        if (name == null) {
            return window;
        }
        WindowSyntax base =
                Names.match(name, named.keySet())
                        .map(named::get)
                        .orElseThrow(() ->
                                position.error(
                                        ErrorCode.BAD_ARGUMENTS,
                                        "Unknown window "
                                                + name
                                                + "."
                                                + Suggestions.hint(name, named.keySet())));
        boolean ordered = !window.orderBy().isEmpty();
        if (!window.partitionBy().isEmpty()
                || (ordered && !base.orderBy().isEmpty())
                || (base.frame() != null && (ordered || window.frame() != null))) {
            throw position.error(
                    ErrorCode.BAD_ARGUMENTS,
                    "A window that builds on "
                            + name
                            + " can add only the ORDER BY and the frame that it lacks.");
        }
        return new WindowSyntax(
                null,
                base.partitionBy(),
                ordered ? window.orderBy() : base.orderBy(),
                window.frame() == null ? base.frame() : window.frame());
    }

    Expression add(ExpressionSyntax.Over over) {
        Position position = over.position();
        WindowSyntax window = complete(over.window(), position);
        List<SortKey> order =
                window.orderBy().stream()
                        .map(item ->
                                new SortKey(
                                        key(item.value()), item.descending(), item.nullsFirst()))
                        .toList();
        Layout layout =
                new Layout(
                        window.partitionBy().stream()
                                .flatMap(key -> TableSyntax.keyParts(key).stream())
                                .map(this::key)
                                .toList(),
                        order.stream().map(binding::ordered).toList());
        Frame frame = new FrameBinder(binding, binder, order, position).bind(window.frame());
        String name = plain(over.function().name());
        if (!needsOver(name) && !name.equals("firstvalue") && !name.equals("lastvalue")) {
            return binder.aggregates()
                    .overWindow(
                            over.function(),
                            binder,
                            bound ->
                                    add(
                                            new WindowCall(
                                                    bound.target(),
                                                    new WindowCall.Aggregated(bound.function()),
                                                    binding.guarded(bound, position).arguments(),
                                                    bound.condition(),
                                                    frame),
                                            layout,
                                            position));
        }
        Column result = add(bind(over, frame), layout, position);
        Typing typing = binding.typing();
        return typing == null ? result : typing.borrowed(over.function().name(), result);
    }

    private Column add(WindowCall call, Layout layout, Position position) {
        List<Expression> read =
                Plans.concat(
                        Plans.concat(call.inputs(), layout.partition),
                        layout.order.stream().map(SortKey::value).toList());
        if (read.stream().anyMatch(binder::readsWindow)) {
            throw position.error(
                    ErrorCode.ILLEGAL_AGGREGATION,
                    "A window function cannot read another. Compute the inner one in a subquery.");
        }
        if (!calls.containsKey(layout)) {
            binding.countJoin(position);
        }
        calls.computeIfAbsent(layout, _ -> new ArrayList<>()).add(call);
        targets.add(call.target());
        return call.target();
    }

    private Expression key(ExpressionSyntax syntax) {
        Expression key = binder.bind(syntax);
        ErrorPositions.comparable(
                key.type(), "a window's PARTITION BY or ORDER BY", syntax.position());
        return key;
    }

    private WindowCall bind(ExpressionSyntax.Over over, Frame frame) {
        ExpressionSyntax.AggregateCall call = over.function();
        String name = plain(call.name());
        String title = ColumnNames.of(over);

        if (call.distinct() || call.filter() != null || !call.parameters().isEmpty()) {
            throw call.position()
                    .error(
                            ErrorCode.BAD_ARGUMENTS,
                            call.name() + " takes no parameters, DISTINCT or FILTER.");
        }
        Ranking ranking = RANKINGS.get(name);
        if (ranking != null) {
            checkCount(call, 0, 0);
            DataType type =
                    ranking == Ranking.PERCENT_RANK || ranking == Ranking.CUME_DIST
                            ? DataType.FLOAT64
                            : DataType.UINT64;
            return new WindowCall(
                    binding.column(title, type), ranking, List.of(), null, Frame.WHOLE_PARTITION);
        }
        return switch (name) {
            case "ntile" -> {
                checkCount(call, 1, 1);
                Expression buckets = varying(call, 0, 1);
                yield new WindowCall(
                        binding.column(title, DataType.UINT64.withNullable(buckets != null)),
                        new WindowCall.Tile(buckets == null ? number(call, 0, 1) : 0),
                        buckets == null ? List.of() : List.of(buckets),
                        null,
                        Frame.WHOLE_PARTITION);
            }
            case "firstvalue", "lastvalue" -> {
                checkCount(call, 1, 1);
                yield pick(
                        over,
                        name.equals("firstvalue") ? Anchor.FRAME_START : Anchor.FRAME_END,
                        0,
                        true,
                        frame);
            }
            case "nthvalue" -> {
                checkCount(call, 2, 2);
                Expression place = varying(call, 1, 1);
                yield place == null
                        ? pick(over, Anchor.FRAME_START, number(call, 1, 1) - 1, true, frame)
                        : stepping(
                                pick(over, Anchor.FRAME_START, 0, true, frame),
                                binding.call(
                                        "minus",
                                        call.position(),
                                        place,
                                        Literal.of(DataType.INT64, 1)));
            }
            default -> {
                checkCount(call, 1, 3);
                Expression own = call.arguments().size() > 1 ? varying(call, 1, 0) : null;
                long steps = own != null ? 0 : call.arguments().size() > 1 ? number(call, 1, 0) : 1;
                boolean inFrame = name.endsWith("inframe");
                WindowCall picked =
                        pick(
                                over,
                                Anchor.THIS_ROW,
                                name.startsWith("lag") ? -steps : steps,
                                !inFrame,
                                inFrame ? frame : Frame.WHOLE_PARTITION);
                yield own == null
                        ? picked
                        : stepping(
                                picked,
                                name.startsWith("lag")
                                        ? binding.call("negate", call.position(), own)
                                        : own);
            }
        };
    }

    /// The standard's argument for a number of rows, unless it is a constant of at least some size.
    private @Nullable Expression varying(
            ExpressionSyntax.AggregateCall call, int index, long least) {
        Typing typing = binding.typing();
        if (typing == null) {
            return null;
        }
        Operand written = binder.operand(call.arguments().get(index));
        Expression value =
                binding.typed(call.position(), () -> typing.assigned(written, DataType.INT32));
        return value instanceof Literal number && !number.isNull() && number.longValue() >= least
                ? null
                : binding.cast(
                        value,
                        DataType.INT64.withNullable(value.type().nullable()),
                        call.position());
    }

    /// A pick whose steps each row has for itself.
    private WindowCall stepping(WindowCall pick, Expression steps) {
        return new WindowCall(
                binding.column(pick.target().name(), pick.target().type().withNullable(true)),
                pick.function(),
                List.of(pick.arguments().getFirst(), steps, pick.arguments().getLast()),
                pick.condition(),
                pick.frame());
    }

    private WindowCall pick(
            ExpressionSyntax.Over over,
            Anchor anchor,
            long steps,
            boolean nullIfAbsent,
            Frame frame) {
        Position position = over.position();
        boolean usesNulls = binding.dialect().isStandard() || binder.settings().windowUseNulls();
        boolean passesNulls =
                over.ignoresNulls()
                        || (!usesNulls
                                && !over.respectsNulls()
                                && over.function().name().matches("(?i)(first|last)_?value"));
        List<ExpressionSyntax> arguments = over.function().arguments();
        Typing typing = binding.typing();
        List<Expression> unified =
                typing == null || arguments.size() < 3
                        ? null
                        : ErrorPositions.at(
                                position,
                                () ->
                                        typing.unified(
                                                binder.operands(
                                                        List.of(
                                                                arguments.getFirst(),
                                                                arguments.getLast())),
                                                over.function().name()));
        Expression value = unified != null ? unified.getFirst() : binder.bind(arguments.getFirst());
        DataType own =
                value.type()
                        .withNullable(
                                value.type().nullable()
                                        || (nullIfAbsent
                                                && usesNulls
                                                && TypeResolver.canBeNull(value.type())));
        Expression absent =
                unified != null
                        ? unified.getLast()
                        : arguments.size() > 2
                                ? binding.exact().beside(own, binder.bind(arguments.getLast()))
                                : Literals.defaultOf(own);
        DataType type =
                ErrorPositions.at(position, () -> CommonTypes.ofValues(List.of(value, absent)));
        return new WindowCall(
                binding.column(ColumnNames.of(over), type),
                new WindowCall.Pick(anchor, steps),
                List.of(binding.cast(value, type, position), binding.cast(absent, type, position)),
                passesNulls ? binding.call("isNotNull", position, value) : null,
                frame);
    }

    private static void checkCount(ExpressionSyntax.AggregateCall call, int fewest, int most) {
        if (call.arguments().size() < fewest || call.arguments().size() > most) {
            throw call.position()
                    .error(
                            ErrorCode.NUMBER_OF_ARGUMENTS_DOESNT_MATCH,
                            call.name()
                                    + " takes "
                                    + (fewest == most ? "" : fewest + " to ")
                                    + most
                                    + " arguments.");
        }
    }

    private long number(ExpressionSyntax.AggregateCall call, int index, long least) {
        String place = "Argument " + (index + 1) + " of " + call.name();
        long number = binder.count(call.arguments().get(index), place);
        if (number < least) {
            throw call.position()
                    .error(ErrorCode.BAD_ARGUMENTS, place + " must be at least " + least + ".");
        }
        return Math.min(number, FARTHEST);
    }

    /// Puts the windows on top of the plan. All see the same rows, so any `arrayJoin` that one
    /// reads comes first.
    void compute(Stages stages, Position position) {
        UnaryOperator<Expression> current = expression -> stages.current(expression, position);
        List<Plan> windows =
                calls.entrySet().stream()
                        .map(entry ->
                                Plans.withExpressions(
                                        new Plan.Window(
                                                new Plan.OneRow(),
                                                entry.getKey().partition,
                                                entry.getKey().order,
                                                entry.getValue()),
                                        current))
                        .toList();
        windows.forEach(window -> stages.add(window.mapInputs(_ -> stages.plan()), Map.of()));
    }
}
