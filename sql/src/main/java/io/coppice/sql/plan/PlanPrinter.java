package io.coppice.sql.plan;

import io.coppice.core.expression.Call;
import io.coppice.core.expression.Column;
import io.coppice.core.expression.Evaluator;
import io.coppice.core.expression.Expression;
import io.coppice.core.expression.Literal;
import io.coppice.core.function.Casts;
import io.coppice.core.function.FunctionContext;
import io.coppice.core.type.DataType;
import io.coppice.core.type.Kind;
import io.coppice.core.vector.ListVector;
import io.coppice.sql.syntax.Quoting;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/// Prints a plan for EXPLAIN, one operator a line, each above its indented inputs.
public final class PlanPrinter {
    private static final int LONGEST_EXPRESSION = 1000;
    private static final int SHOWN_ELEMENTS = 8;

    private final Function<Plan.Scan, List<String>> details;
    private final List<String> lines = new ArrayList<>();
    private final List<SharedPlan> shared = new ArrayList<>();

    private PlanPrinter(Function<Plan.Scan, List<String>> details) {
        this.details = details;
    }

    /// The lines of a plan, with those that `details` gives under each scan.
    public static List<String> lines(Plan plan, Function<Plan.Scan, List<String>> details) {
        PlanPrinter printer = new PlanPrinter(details);
        printer.print(plan, "");
        // Printing one may show that there is another.
        for (int i = 0; i < printer.shared.size(); i++) {
            SharedPlan next = printer.shared.get(i);
            printer.lines.add("Compute " + printer.name(next));
            printer.print(next.plan(), "  ");
        }
        return printer.lines;
    }

    /// An expression for people to read. Long lists and expressions are cut short.
    public static String text(Expression expression) {
        StringBuilder out = new StringBuilder();
        append(expression, out);
        return out.length() > LONGEST_EXPRESSION
                ? out.substring(0, LONGEST_EXPRESSION) + "..."
                : out.toString();
    }

    private void print(Plan plan, String indent) {
        lines.add(indent + headline(plan).stripTrailing());
        if (plan instanceof Plan.Scan scan) {
            scan.conjuncts().forEach(conjunct -> lines.add(indent + "  Where: " + text(conjunct)));
            if (!(scan.table() instanceof SharedPlan)) {
                details.apply(scan).forEach(line -> lines.add(indent + "  " + line));
            }
        }
        for (Plan input : plan.inputs()) {
            print(input, indent + "  ");
        }
    }

    private String name(Table table) {
        if (!(table instanceof SharedPlan plan)) {
            return table.name();
        }
        if (!shared.contains(plan)) {
            shared.add(plan);
        }
        return table.name() + " " + (shared.indexOf(plan) + 1);
    }

    private String headline(Plan plan) {
        return switch (plan) {
            case Plan.Scan scan ->
                    "Scan "
                            + name(scan.table())
                            + " ("
                            + list(scan.output(), Column::name, ", ")
                            + ")";
            case Plan.OneRow _ -> "OneRow";
            case Plan.Filter filter ->
                    "Filter " + list(filter.conjuncts(), PlanPrinter::text, " AND ");
            case Plan.Project project ->
                    "Project " + list(project.assignments(), PlanPrinter::assignment, ", ");
            case Plan.Aggregate aggregate -> {
                String keys = list(aggregate.keys(), PlanPrinter::assignment, ", ");
                String calls = list(aggregate.calls(), call -> call.target().name(), ", ");
                yield calls.isEmpty()
                        ? "Distinct " + keys
                        : "Aggregate " + calls + (keys.isEmpty() ? "" : " BY " + keys);
            }
            case Plan.Join join -> join(join);
            case Plan.Sort sort ->
                    "Sort "
                            + list(sort.keys(), PlanPrinter::sortKey, ", ")
                            + (sort.limit() < 0 ? "" : " (first " + sort.limit() + ")");
            case Plan.Limit limit ->
                    "Limit "
                            + (limit.offset() + limit.limit() == Long.MAX_VALUE
                                    ? "ALL"
                                    : limit.limit())
                            + (limit.offset() == 0 ? "" : " OFFSET " + limit.offset());
            case Plan.Union _ -> "Union";
            case Plan.LimitBy limit ->
                    "Limit "
                            + limit.limit()
                            + (limit.offset() == 0 ? "" : " OFFSET " + limit.offset())
                            + " BY "
                            + list(limit.keys(), PlanPrinter::text, ", ");
            case Plan.Fill fill -> "Fill " + text(fill.key().value());
            case Plan.Window window ->
                    "Window " + list(window.calls(), call -> call.target().name(), ", ");
            case Plan.Unnest unnest ->
                    (unnest.keepsEmpty() ? "Left " : "")
                            + "Array Join "
                            + list(Assignment.values(unnest.arrays()), PlanPrinter::text, ", ");
            case Plan.Expand expand -> "Expand to " + expand.copies().size() + " grouping sets";
        };
    }

    private static String join(Plan.Join join) {
        List<String> conditions = new ArrayList<>();
        for (int i = 0; i < join.leftKeys().size(); i++) {
            conditions.add(text(join.leftKeys().get(i)) + " = " + text(join.rightKeys().get(i)));
        }
        if (join.residual() != null) {
            conditions.add(text(join.residual()));
        }
        return "Join "
                + join.kind().name().replace('_', ' ')
                + (conditions.isEmpty() ? "" : " ON " + String.join(" AND ", conditions));
    }

    private static String assignment(Assignment assignment) {
        String value = text(assignment.value());
        return value.equals(assignment.target().name())
                ? value
                : value + " AS " + assignment.target().name();
    }

    private static String sortKey(SortKey key) {
        return text(key.value())
                + (key.descending() ? " DESC" : "")
                + (key.nullsFirst() ? " NULLS FIRST" : "");
    }

    private static <T> String list(List<T> items, Function<T, String> printer, String separator) {
        return items.stream().map(printer).collect(Collectors.joining(separator));
    }

    private static void append(Expression expression, StringBuilder out) {
        switch (expression) {
            case Column column -> out.append(column.name());
            case Literal literal -> out.append(literal(literal));
            case Call call when call.name().equals("_cast") || call.name().equals("_assign") -> {
                append(call.arguments().getFirst(), out.append("CAST("));
                out.append(" AS ").append(call.type()).append(')');
            }
            case Call call when call.name().equals("_notNull") ->
                    append(call.arguments().getFirst(), out);
            case Call call -> {
                // A library's identity also holds its name and the types of the parameters.
                out.append(call.name().replaceFirst("^\\w+\\.(.+)\\(.*", "$1")).append('(');
                for (int i = 0;
                        i < call.arguments().size() && out.length() <= LONGEST_EXPRESSION;
                        i++) {
                    out.append(i > 0 ? ", " : "");
                    append(call.arguments().get(i), out);
                }
                if (call.lambda() != null) {
                    append(call.lambda(), out.append(" -> "));
                }
                out.append(')');
            }
        }
    }

    private static String literal(Literal literal) {
        DataType type = literal.type();
        if (literal.isNull()) {
            return "NULL";
        }
        if (literal.value() instanceof ListVector list) {
            int length = list.length(0);
            return IntStream.range(0, Math.min(length, SHOWN_ELEMENTS))
                    .mapToObj(i -> literal(Literal.ofRow(type.element(), list.elements(), i)))
                    .collect(
                            Collectors.joining(
                                    ", ",
                                    "[",
                                    length > SHOWN_ELEMENTS
                                            ? ", ... " + length + " values]"
                                            : "]"));
        }
        if (type.kind() == Kind.NOTHING || type.kind() == Kind.INTERVAL) {
            return literal + " " + type;
        }
        FunctionContext utc = FunctionContext.inZone(ZoneOffset.UTC);
        String text = Evaluator.constant(Casts.cast(literal, DataType.STRING, utc)).stringValue();
        return type.isAnyNumber() || type.kind() == Kind.TUPLE ? text : Quoting.string(text);
    }
}
