package io.coppice.engine.catalog;

import static java.util.Objects.requireNonNull;

import io.coppice.core.expression.Column;
import io.coppice.core.expression.Expression;
import io.coppice.core.expression.Literal;
import io.coppice.core.function.FunctionContext;
import io.coppice.core.function.FunctionRegistry;
import io.coppice.core.function.declaration.CallSite;
import io.coppice.core.type.DataType;
import io.coppice.sql.bind.TypeResolver;
import io.coppice.sql.bind.TypeResolver.Usage;
import io.coppice.sql.plan.Plans;
import io.coppice.sql.syntax.TableSyntax;
import io.coppice.sql.syntax.TableSyntax.ColumnDefinition;
import io.coppice.sql.syntax.TableSyntax.Nullability;
import io.coppice.storage.schema.NestedColumns;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/// What a table asks of the values that are written into its columns, beyond their types. The rules
/// are read from its CREATE statement, so a table that was stored without one stays without.
public record ColumnRules(TableSyntax syntax, List<Column> columns) {
    /// The id of the first declared column, if it is not stored. No stored one has an id this high.
    private static final int UNSTORED_IDS = 1 << 28;

    public static ColumnRules of(io.coppice.storage.schema.TableDefinition table) {
        return new ColumnRules(Declarations.syntax(table), table.schema().columns());
    }

    /// The rules of a Distributed table together with those of the table on its shards. It keeps
    /// its own defaults.
    public ColumnRules inFrontOf(ColumnRules shard) {
        List<ColumnDefinition> merged = new ArrayList<>();
        for (Column column : columns) {
            ColumnDefinition own = definition(column);
            merged.add(
                    shard.columns.stream()
                            .filter(other ->
                                    other.name().equals(column.name())
                                            && other.type().equals(column.type()))
                            .findFirst()
                            .map(shard::definition)
                            .map(theirs ->
                                    own.withType(
                                            theirs.type(),
                                            own.nullability() == Nullability.NOT_NULL
                                                    ? own.nullability()
                                                    : theirs.nullability()))
                            .orElse(own));
        }
        return new ColumnRules(
                shard.syntax.withColumns(merged).withExtras(syntax.extras()), columns);
    }

    /// Whether the table has neither ENGINE nor ORDER BY.
    public boolean isStandard() {
        return Usage.of(syntax) == Usage.STANDARD_TABLE;
    }

    /// The type to convert a column's values to. In a standard table, its integers round.
    public DataType target(DataType type) {
        return isStandard() ? type.rounding() : type;
    }

    /// The same, with the greatest lengths of the column's strings.
    public DataType declared(Column column) {
        return TypeResolver.withLengths(target(column.type()), definition(column).type());
    }

    /// Whether NULL is an error for the column, rather than a way to ask for its default.
    public boolean refusesNull(Column column) {
        return !column.type().nullable()
                && (isStandard() || definition(column).nullability() == Nullability.NOT_NULL);
    }

    /// The columns that are not stored, and come from there.
    public List<Column> unstored(TableSyntax.Origin origin) {
        return syntax.extras().unstored().entrySet().stream()
                .filter(entry -> entry.getValue().origin() == origin)
                .map(entry ->
                        new Column(
                                UNSTORED_IDS + entry.getKey(),
                                entry.getValue().name(),
                                TypeResolver.column(
                                        requireNonNull(entry.getValue().type()),
                                        entry.getValue().nullability(),
                                        Usage.of(syntax))))
                .toList();
    }

    /// The stored columns, and then the EPHEMERAL ones: all that an insert has values for.
    public List<Column> inserted() {
        return syntax.extras().unstored().isEmpty()
                ? columns
                : Plans.concat(columns, unstored(TableSyntax.Origin.EPHEMERAL));
    }

    /// All columns, in the order of their declaration.
    public List<Column> all() {
        if (syntax.extras().unstored().isEmpty()) {
            return columns;
        }
        Map<String, Column> byName = new HashMap<>();
        Plans.concat(inserted(), unstored(TableSyntax.Origin.ALIAS))
                .forEach(column -> byName.put(column.name(), column));
        return syntax.declared().stream()
                .map(column -> requireNonNull(byName.get(column.name())))
                .toList();
    }

    /// The columns that `*` shows, and that an INSERT without names fills.
    public List<Column> ordinary() {
        return columns.stream()
                .filter(column -> definition(column).origin() == TableSyntax.Origin.DEFAULT)
                .toList();
    }

    public ColumnDefinition definition(Column column) {
        if (column.id() >= UNSTORED_IDS) {
            return requireNonNull(syntax.extras().unstored().get(column.id() - UNSTORED_IDS));
        }
        // Most columns are where their id says, which spares a wide table a search for each.
        int id = column.id();
        return syntax.columns()
                .get(
                        id < columns.size() && columns.get(id).id() == id
                                ? id
                                : columns.indexOf(column));
    }

    /// Some columns' new values, made to fail where they leave nested arrays of unequal lengths.
    public Map<Column, Expression> keepingNested(
            Map<Column, Expression> values, FunctionContext context) {
        Map<Column, Expression> checked = new LinkedHashMap<>(values);
        for (NestedColumns nested : NestedColumns.among(columns)) {
            Column model =
                    nested.members().stream()
                            .min(Comparator.comparing(values::containsKey))
                            .orElseThrow();
            for (Column member : nested.members()) {
                if (!member.equals(model)) {
                    checked.computeIfPresent(
                            member,
                            (_, value) ->
                                    FunctionRegistry.builtIn()
                                            .call(
                                                    "_asLongAs",
                                                    List.of(
                                                            value,
                                                            values.getOrDefault(model, model),
                                                            Literal.of(member.name()),
                                                            Literal.of(model.name())),
                                                    context));
                }
            }
        }
        return checked;
    }

    /// What the rows so far get in a new column without a DEFAULT.
    public Expression fill(Column added, FunctionContext context) {
        return NestedColumns.among(columns).stream()
                .filter(nested -> nested.members().contains(added))
                .flatMap(nested -> nested.members().stream())
                .filter(member -> !member.equals(added))
                .findFirst()
                .map(sibling ->
                        FunctionRegistry.builtIn()
                                .call(
                                        "_defaultsFor",
                                        List.of(sibling, CallSite.witness(added.type().element())),
                                        context))
                .orElseGet(() -> Defaults.ofType(added.type()));
    }
}
