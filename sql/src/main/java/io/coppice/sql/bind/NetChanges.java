package io.coppice.sql.bind;

import io.coppice.core.error.ErrorCode;
import io.coppice.core.expression.Column;
import io.coppice.core.expression.Expression;
import io.coppice.core.expression.Literal;
import io.coppice.core.function.Casts;
import io.coppice.core.function.FunctionContext;
import io.coppice.core.type.DataType;
import io.coppice.core.type.Kind;
import io.coppice.core.type.Likeness;
import io.coppice.sql.plan.Assignment;
import io.coppice.sql.plan.Frame;
import io.coppice.sql.plan.Plan;
import io.coppice.sql.plan.Plans;
import io.coppice.sql.plan.Query;
import io.coppice.sql.plan.SortKey;
import io.coppice.sql.plan.WindowCall;
import io.coppice.sql.syntax.Position;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/// Plans `changes(table, from, to)` over a table's versions.
///
/// One scan reads the versions that began or ended in the span. Each is _old_ if it was valid at
/// `from`, _new_ if it is valid at `to`, and otherwise _passing_. A row is what has one key, or
/// without a key all the same values. Since there can be several such at a time, the versions of
/// each kind are numbered, and those with the same number belong together:
///
/// | old | new | the change | was last made by whoever |
/// |---|---|---|---|
/// | no | yes | insert | began the new one |
/// | yes | yes | update, or none if they are the same | began the new one |
/// | yes | no | delete | ended the last passing one, or else the old one |
final class NetChanges {
    private static final DataType TEXT = DataType.STRING.withNullable(true);

    private final Binding binding;
    private final Position position;
    private final ScopedPlan versions;
    private final List<Scope.Entry> columns;
    private final List<Scope.Entry> key;

    /// What is computed for each version, and what is taken from a row's earliest one.
    private final List<Assignment> computed = new ArrayList<>();

    private final List<WindowCall> picks = new ArrayList<>();
    private final Map<String, Expression> outputs = new LinkedHashMap<>();

    NetChanges(Binding binding, Position position, ScopedPlan versions, List<String> keyNames) {
        this.binding = binding;
        this.position = position;
        this.versions = versions;
        columns =
                versions.scope().entries().stream()
                        .filter(entry -> entry.visibility() == Scope.Visibility.NORMAL)
                        .toList();
        List<Scope.Entry> found =
                keyNames.stream()
                        .flatMap(
                                name -> columns.stream().filter(entry -> entry.name().equals(name)))
                        .toList();
        key = found.size() == keyNames.size() ? found : List.of();
    }

    Query plan(Literal from, Literal to) {
        Column validFrom = required("valid_from");
        Column validTo = required("valid_to");
        Expression began =
                call("and", call("greater", validFrom, from), call("lessOrEquals", validFrom, to));
        Expression ended =
                call("and", call("greater", validTo, from), call("lessOrEquals", validTo, to));
        Column isOld = compute("is_old", call("lessOrEquals", validFrom, from));
        Column isNew =
                compute("is_new", call("ifNull", call("greater", validTo, to), Literal.of(true)));
        List<List<Column>> exact = columns.stream().map(this::compared).toList();
        List<Expression> identity =
                List.copyOf(
                        key.isEmpty()
                                ? exact.stream().flatMap(List::stream).toList()
                                : key.stream().map(Scope.Entry::column).toList());
        Plan rows =
                Plans.extend(
                        new Plan.Filter(versions.plan(), List.of(call("or", began, ended))),
                        computed);
        if (key.isEmpty()) {
            rows = new Plan.Filter(rows, List.of(call("or", isOld, isNew)));
        }

        WindowCall number = rowNumber();
        rows =
                new Plan.Window(
                        rows,
                        Plans.concat(identity, List.of(isOld, isNew)),
                        List.of(new SortKey(validTo, true, true)),
                        List.of(number));

        Column hadOld = earliest(isOld);
        Expression isUpdate = call("and", hadOld, isNew);
        key.forEach(entry -> outputs.put(entry.name(), entry.column()));
        output(
                "change",
                call(
                        "multiIf",
                        isUpdate,
                        Literal.of("update"),
                        isNew,
                        Literal.of("insert"),
                        Literal.of("delete")));
        List<Expression> changed = new ArrayList<>();
        List<Expression> reasons = new ArrayList<>(List.of(call("notEquals", hadOld, isNew)));
        for (int i = 0; i < columns.size() && !key.isEmpty(); i++) {
            List<Expression> differences =
                    exact.get(i).stream()
                            .map(value -> call("isDistinctFrom", earliest(value), value))
                            .toList();
            Expression differs = call("and", isUpdate, any(differences));
            reasons.add(differs);
            changed.add(
                    call(
                            "if",
                            differs,
                            call("array", Literal.of(columns.get(i).name())),
                            noNames()));
        }
        output(
                "changed_columns",
                changed.isEmpty() ? noNames() : binding.call("arrayConcat", position, changed));
        for (Scope.Entry entry : columns) {
            output("old_" + entry.name(), when(hadOld, earliest(entry.column())));
            output("new_" + entry.name(), when(isNew, entry.column()));
        }
        output("changed_at", call("if", isNew, validFrom, call("assumeNotNull", validTo)));
        output("xid", either(isNew, "xid", DataType.INT64));
        output("actor", either(isNew, "actor", TEXT));
        output("reason", either(isNew, "reason", TEXT));

        WindowCall place = rowNumber();
        rows =
                new Plan.Window(
                        rows,
                        Plans.concat(identity, List.of(number.target())),
                        List.of(new SortKey(isNew, true, false), new SortKey(isOld, false, false)),
                        Plans.concat(picks, List.of(place)));
        rows =
                new Plan.Filter(
                        rows,
                        List.of(
                                call("equals", place.target(), Literal.of(DataType.UINT64, 1)),
                                any(reasons)));
        List<Assignment> values = new ArrayList<>();
        outputs.forEach((name, value) -> values.add(binding.assign(name, value)));
        return new Query(new Plan.Project(rows, values), List.copyOf(outputs.keySet()));
    }

    private Expression any(List<Expression> conditions) {
        return conditions.size() == 1
                ? conditions.getFirst()
                : binding.call("or", position, conditions);
    }

    /// What is all equal only where two values of a column are the same in every way.
    private List<Column> compared(Scope.Entry entry) {
        List<Scope.Entry> twins =
                hidden().stream()
                        .filter(twin ->
                                twin.name().equals(Environment.Changed.exactName(entry.name())))
                        .toList();
        return (twins.isEmpty() ? List.of(entry) : twins)
                .stream()
                        .map(Scope.Entry::column)
                        .map(value ->
                                equalsExactly(value.type())
                                        ? value
                                        : compute(
                                                entry.name(),
                                                Casts.cast(
                                                        value,
                                                        TEXT,
                                                        FunctionContext.inZone(ZoneOffset.UTC))))
                        .toList();
    }

    /// As values, 1.0 equals 1.00, NaN equals nothing, and tuples with NULL do not compare. Such
    /// types go by their text, which is in UTC since a local time can occur twice.
    private static boolean equalsExactly(DataType type) {
        return type.kind() == Kind.ARRAY
                ? equalsExactly(type.element())
                : !type.isFloat() && !type.isComposite() && !type.hasKey(Likeness.EQUALITY);
    }

    private List<Scope.Entry> hidden() {
        return versions.scope().entries().stream()
                .filter(entry -> entry.visibility() == Scope.Visibility.HIDDEN)
                .toList();
    }

    /// A hidden column, which has more underscores where the table's own columns took its name.
    private Optional<Column> hidden(String name) {
        return hidden().stream()
                .filter(entry -> entry.name().matches("_+" + name))
                .min(Comparator.comparingInt(entry -> entry.name().length()))
                .map(Scope.Entry::column);
    }

    private Column required(String name) {
        return hidden(name)
                .orElseThrow(() ->
                        position.error(
                                ErrorCode.BAD_ARGUMENTS,
                                "The table's versions have no column _" + name));
    }

    /// What a version says of the transaction that began it, or else of the one that ended it.
    private Expression either(Column began, String name, DataType type) {
        Literal unknown = Literal.nullOf(type);
        return call(
                "if",
                began,
                hidden(name).<Expression>map(column -> column).orElse(unknown),
                hidden("ended_" + name).<Expression>map(column -> column).orElse(unknown));
    }

    private Expression when(Expression condition, Expression value) {
        DataType type = value.type().withNullable(true);
        return call("if", condition, binding.cast(value, type, position), Literals.defaultOf(type));
    }

    private static Literal noNames() {
        return Literals.defaultOf(DataType.array(DataType.STRING));
    }

    private void output(String name, Expression value) {
        if (outputs.putIfAbsent(name, value) != null) {
            output("_" + name, value);
        }
    }

    private Column compute(String name, Expression value) {
        computed.add(binding.assign(name, value));
        return computed.getLast().target();
    }

    private Column earliest(Column value) {
        for (WindowCall pick : picks) {
            if (pick.arguments().getFirst().equals(value)) {
                return pick.target();
            }
        }
        picks.add(
                new WindowCall(
                        binding.column("first_" + value.name(), value.type()),
                        new WindowCall.Pick(WindowCall.Anchor.FRAME_END, 0),
                        List.of(value, Literals.defaultOf(value.type())),
                        null,
                        Frame.WHOLE_PARTITION));
        return picks.getLast().target();
    }

    private WindowCall rowNumber() {
        return new WindowCall(
                binding.column("row_number", DataType.UINT64),
                WindowCall.Ranking.ROW_NUMBER,
                List.of(),
                null,
                Frame.WHOLE_PARTITION);
    }

    private Expression call(String function, Expression... arguments) {
        return binding.call(function, position, arguments);
    }
}
