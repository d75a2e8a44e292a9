package io.coppice.engine.ddl;

import static java.util.Objects.requireNonNull;

import io.coppice.core.error.CoppiceException;
import io.coppice.core.error.ErrorCode;
import io.coppice.core.expression.Column;
import io.coppice.core.expression.Evaluator;
import io.coppice.core.expression.Expression;
import io.coppice.core.expression.Literal;
import io.coppice.core.function.Casts;
import io.coppice.core.function.FunctionContext;
import io.coppice.core.function.FunctionRegistry;
import io.coppice.core.type.DataType;
import io.coppice.core.type.Kind;
import io.coppice.engine.catalog.Catalog;
import io.coppice.engine.catalog.ColumnRules;
import io.coppice.engine.catalog.Declarations;
import io.coppice.engine.catalog.DeclaredProjections;
import io.coppice.engine.catalog.Defaults;
import io.coppice.engine.catalog.TableDesign;
import io.coppice.engine.catalog.TableProperties;
import io.coppice.engine.dml.Assignments;
import io.coppice.engine.statement.StatementContext;
import io.coppice.sql.bind.TypeResolver;
import io.coppice.sql.parse.Parser;
import io.coppice.sql.syntax.Alteration;
import io.coppice.sql.syntax.ColumnAssignment;
import io.coppice.sql.syntax.ExpressionSyntax;
import io.coppice.sql.syntax.Position;
import io.coppice.sql.syntax.TableSyntax;
import io.coppice.sql.syntax.TableSyntax.ColumnDefinition;
import io.coppice.sql.syntax.TableSyntax.Nullability;
import io.coppice.storage.merge.Matches;
import io.coppice.storage.schema.TableDefinition;
import io.coppice.storage.schema.TableSchema;
import io.coppice.storage.table.TableVersion;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/// ADD, DROP, RENAME and MODIFY COLUMN. Parts are rewritten only for a new type, and for a new
/// column whose default differs from row to row.
final class ColumnChanges {
    private ColumnChanges() {}

    static void add(Alteration.AddColumn add, TableVersion table, StatementContext context) {
        ColumnDefinition written =
                TableDesign.withStoredType(
                        add.column(),
                        Declarations.syntax(table.definition()),
                        context.environment());
        TableSchema schema = table.schema();
        ColumnRules before = ColumnRules.of(table.definition());
        if (before.all().stream().anyMatch(column -> column.name().equals(written.name()))) {
            if (add.ifNotExists()) {
                return;
            }
            throw written.position()
                    .error(
                            ErrorCode.DUPLICATE_COLUMN,
                            "The table "
                                    + table.definition().qualifiedName()
                                    + " already has a column "
                                    + written.name()
                                    + ".");
        }
        var syntax = Declarations.syntax(table.definition());
        DataType type = TableDesign.typeOf(written, syntax, before.all(), context.environment());
        TableSyntax wider =
                placed(TableDesign.canonical(written, type, syntax), add.placement(), table);
        if (!written.origin().isStored()) {
            Alterations.redefine(table, _ -> wider, context);
            return;
        }
        if (written.defaultValue() == null
                && syntax.engine() == null
                && !type.nullable()
                && type.elements().isEmpty()
                && table.liveRows() > 0) {
            throw written.position()
                    .error(
                            ErrorCode.CANNOT_INSERT_NULL_IN_ORDINARY_COLUMN,
                            "The table has rows, so the NOT NULL column "
                                    + written.name()
                                    + " needs a DEFAULT.");
        }
        int place = storedPlace(written.name(), wider);
        ColumnRules rules =
                new ColumnRules(
                        wider, schema.withColumn(place, written.name(), type, null).columns());
        Column added = rules.columns().get(place);
        FunctionContext functions = context.functionContext();
        Expression given =
                written.defaultValue() == null
                        ? rules.fill(added, functions)
                        : requireNonNull(
                                Defaults.overStored(rules, context.environment()).get(added));
        Expression value =
                requireNonNull(rules.keepingNested(Map.of(added, given), functions).get(added));
        Literal constant =
                value.deterministic() && value.columns().isEmpty()
                        ? Evaluator.constant(value)
                        : null;
        TableDefinition changed =
                Alterations.redefine(
                        table,
                        schema.withColumn(place, written.name(), type, constant),
                        wider,
                        context);
        if (constant == null) {
            context.writes()
                    .rewriter(table)
                    .change(
                            table.parts(),
                            changed,
                            Map.of(changed.schema().columns().get(place), value));
        }
    }

    /// The name of a Nested column stands for all its arrays.
    static void drop(Alteration.DropColumn drop, TableVersion table, StatementContext context) {
        List<Column> arrays =
                table.schema().columns().stream()
                        .filter(column ->
                                column.name().startsWith(drop.name() + ".")
                                        && column.type().kind() == Kind.ARRAY)
                        .toList();
        Column named = find(table, drop.name(), drop.ifExists() || !arrays.isEmpty());
        for (Column column : named == null ? arrays : List.of(named)) {
            drop(column, context.transaction().table(table.id()), context);
        }
    }

    private static void drop(Column column, TableVersion table, StatementContext context) {
        var syntax = Declarations.syntax(table.definition());
        List<ColumnDefinition> definitions =
                syntax.declared().stream()
                        .filter(other -> !other.name().equals(column.name()))
                        .toList();
        if (definitions.isEmpty()
                || table.schema().placingColumns().contains(column)
                || table.schema().uniqueKey().contains(column)) {
            throw new CoppiceException(
                    ErrorCode.ALTER_OF_COLUMN_IS_FORBIDDEN,
                    "The column "
                            + column.name()
                            + " cannot be dropped, since it is "
                            + (definitions.isEmpty() ? "the last" : "part of a key"));
        }
        try {
            MaterializedViews.checkAround(
                    Alterations.redefine(
                            table,
                            table.schema().withoutColumn(column),
                            syntax.withDeclared(definitions),
                            context),
                    context);
        } catch (CoppiceException failure) {
            throw new CoppiceException(
                    ErrorCode.ALTER_OF_COLUMN_IS_FORBIDDEN,
                    "The column "
                            + column.name()
                            + " cannot be dropped, since a key, an index, a projection, a default, the TTL, the engine or a materialized view needs it. "
                            + failure.getMessage().replaceFirst("Line \\d+, column \\d+: ", ""),
                    failure);
        }
    }

    static void rename(
            Alteration.RenameColumn rename, TableVersion table, StatementContext context) {
        Column column = find(table, rename.from(), rename.ifExists());
        if (column == null) {
            return;
        }
        List<Column> columns = ColumnRules.of(table.definition()).all();
        if (columns.stream().anyMatch(other -> other.name().equals(rename.to()))) {
            throw new CoppiceException(
                    ErrorCode.DUPLICATE_COLUMN,
                    "The table "
                            + table.definition().qualifiedName()
                            + " already has a column "
                            + rename.to());
        }
        // Every name is spelt exactly, since the new one may differ from another only in case.
        UnaryOperator<String> renamed =
                name ->
                        Assignments.findAmong(columns, name)
                                .map(found -> found.equals(column) ? rename.to() : found.name())
                                .orElse(name);
        var syntax =
                TableProperties.renamed(
                        Declarations.syntax(table.definition())
                                .mapExpressions(expression -> Parser.renamed(expression, renamed)),
                        renamed);
        List<TableSyntax.Projection> projections =
                syntax.extras().projections().stream()
                        .map(each ->
                                DeclaredProjections.renamed(
                                        each, expression -> Parser.renamed(expression, renamed)))
                        .toList();
        syntax = syntax.withExtras(syntax.extras().withProjections(projections));
        List<ColumnDefinition> definitions = new ArrayList<>(syntax.declared());
        definitions.set(
                columns.indexOf(column),
                definitions.get(columns.indexOf(column)).named(Catalog.checkedName(rename.to())));
        int place = table.schema().columns().indexOf(column);
        List<TableSyntax.Expiry> ttl =
                syntax.ttl().stream()
                        .map(rule ->
                                new TableSyntax.Expiry(
                                        rule.time(),
                                        rule.where(),
                                        rule.groupBy(),
                                        rule.totals().stream()
                                                .map(total ->
                                                        new ColumnAssignment(
                                                                renamed.apply(total.column()),
                                                                total.value(),
                                                                total.position()))
                                                .toList(),
                                        rule.destination()))
                        .toList();
        MaterializedViews.checkAround(
                Alterations.redefine(
                        table,
                        place < 0
                                ? table.schema()
                                : table.schema().withColumnAs(column, rename.to(), place),
                        syntax.withDeclared(definitions).withTtl(ttl),
                        context),
                context);
    }

    static void removeProperty(
            Alteration.RemoveProperty remove, TableVersion table, StatementContext context) {
        Column column = find(table, remove.column(), remove.ifExists());
        if (column == null) {
            return;
        }
        ColumnDefinition old = ColumnRules.of(table.definition()).definition(column);
        ColumnDefinition plain =
                switch (remove.property()) {
                    case "CODEC" -> old.withNotes(old.comment(), List.of());
                    case "COMMENT" -> old.withNotes(null, old.codecs());
                    case "TTL" -> old.withTtl(null);
                    default ->
                            old.origin().name().equals(remove.property())
                                    ? old.withValue(TableSyntax.Origin.DEFAULT, null)
                                    : old;
                };
        if (plain.equals(old)) {
            throw new CoppiceException(
                    ErrorCode.BAD_ARGUMENTS,
                    "The column " + column.name() + " has no " + remove.property() + " to remove");
        }
        if (old.origin().isStored() == plain.origin().isStored()) {
            Alterations.redefine(table, _ -> placed(plain, null, table), context);
        } else {
            replace(column, plain, null, table, context);
        }
    }

    /// For a column that begins or ceases to be stored.
    private static void replace(
            Column column,
            ColumnDefinition changed,
            Alteration.@Nullable Placement placement,
            TableVersion table,
            StatementContext context) {
        List<Column> all = ColumnRules.of(table.definition()).all();
        int place = all.indexOf(column);
        drop(column, table, context);
        add(
                new Alteration.AddColumn(
                        changed,
                        false,
                        false,
                        placement != null
                                ? placement
                                : new Alteration.Placement(
                                        place == 0 ? null : all.get(place - 1).name())),
                context.transaction().table(table.id()),
                context);
    }

    static void modify(
            Alteration.ModifyColumn modify, TableVersion table, StatementContext context) {
        ColumnDefinition written =
                TableDesign.withStoredType(
                        modify.column(),
                        Declarations.syntax(table.definition()),
                        context.environment());
        Column column = find(table, written.name(), modify.ifExists());
        if (column == null) {
            return;
        }
        TableSchema schema = table.schema();
        var syntax = Declarations.syntax(table.definition());
        ColumnRules before = ColumnRules.of(table.definition());
        ColumnDefinition old = before.definition(column);
        boolean keepsValue =
                written.defaultValue() == null && written.origin() == TableSyntax.Origin.DEFAULT;
        ColumnDefinition merged =
                new ColumnDefinition(
                        column.name(),
                        written.type() != null ? written.type() : old.type(),
                        written.nullability() != Nullability.UNSTATED
                                        || becomesNullable(written, syntax)
                                ? written.nullability()
                                : old.nullability(),
                        keepsValue
                                ? old.defaultValue()
                                : written.defaultValue() instanceof ExpressionSyntax.NullLiteral
                                                && written.origin() == TableSyntax.Origin.DEFAULT
                                        ? null
                                        : written.defaultValue(),
                        written.comment() != null ? written.comment() : old.comment(),
                        written.codecs().isEmpty() ? old.codecs() : written.codecs(),
                        written.position(),
                        keepsValue ? old.origin() : written.origin(),
                        written.ttl() != null ? written.ttl() : old.ttl());
        if (merged.origin().isStored() != old.origin().isStored()) {
            replace(column, merged, modify.placement(), table, context);
            return;
        }
        DataType type =
                written.type() == null && written.nullability() == Nullability.UNSTATED
                        ? column.type()
                        : TableDesign.typeOf(merged, syntax, before.all(), context.environment());
        TableSyntax revised =
                placed(TableDesign.canonical(merged, type, syntax), modify.placement(), table);
        if (!merged.origin().isStored()) {
            MaterializedViews.checkAround(
                    Alterations.redefine(table, schema, revised, context), context);
            return;
        }
        int place = storedPlace(column.name(), revised);
        if (type.equals(column.type()) && modify.using() == null) {
            TableDefinition changed =
                    Alterations.redefine(
                            table,
                            schema.withColumnAs(column, column.name(), place),
                            revised,
                            context);
            DataType declared = ColumnRules.of(changed).declared(column);
            if (declared.limitsLength()
                    && !declared.equals(ColumnRules.of(table.definition()).declared(column))) {
                checkLengths(table, column, declared, context);
            }
            return;
        }
        checkRetype(column, type, schema, syntax.engine() != null);
        // Statistics belong to an id and a type, so the column gets a new id.
        TableDefinition changed =
                Alterations.redefine(
                        table,
                        schema.withoutColumn(column).withColumn(place, column.name(), type, null),
                        revised,
                        context);
        ColumnRules rules = ColumnRules.of(changed);
        Column retyped = changed.schema().columns().get(place);
        FunctionContext functions = context.functionContext();
        try {
            context.writes()
                    .rewriter(table)
                    .change(
                            table.parts(),
                            changed,
                            rules.keepingNested(
                                    Map.of(
                                            retyped,
                                            Casts.assign(
                                                    converted(modify, table, column, type, context),
                                                    rules.declared(retyped),
                                                    functions)),
                                    functions));
        } catch (CoppiceException failure) {
            throw new CoppiceException(
                    failure.code(),
                    "Cannot change the column "
                            + column.name()
                            + " to "
                            + type
                            + ": "
                            + failure.getMessage(),
                    failure);
        }
        MaterializedViews.checkAround(changed, context);
    }

    /// Gives a column a type that holds the same values.
    static void retype(Column column, DataType type, TableVersion table, StatementContext context) {
        modify(
                new Alteration.ModifyColumn(
                        new ColumnDefinition(
                                column.name(),
                                TypeResolver.syntaxOf(type),
                                Nullability.UNSTATED,
                                null,
                                null,
                                List.of(),
                                Position.START),
                        false,
                        null),
                table,
                context);
    }

    /// What fills a column of a new type: the value of USING, or else the old one, as the session's
    /// dialect assigns it.
    private static Expression converted(
            Alteration.ModifyColumn modify,
            TableVersion table,
            Column column,
            DataType type,
            StatementContext context) {
        if (modify.using() == null && !context.settings().dialect().isStandard()) {
            return column;
        }
        return context.binder()
                .assigned(
                        modify.using() != null
                                ? modify.using()
                                : new ExpressionSyntax.Name(
                                        List.of(column.name()), modify.column().position()),
                        List.of(
                                Assignments.row(
                                        table.definition(), null, table.schema().columns())),
                        type);
    }

    /// Whether a column is given a type such as `Nullable(Int32)`, which ends its NOT NULL.
    private static boolean becomesNullable(ColumnDefinition column, TableSyntax table) {
        return column.type() != null
                && TypeResolver.resolve(column.type(), TypeResolver.Usage.of(table)).nullable();
    }

    /// No part is rewritten for a new length, so every value must fit as it is.
    private static void checkLengths(
            TableVersion table, Column column, DataType declared, StatementContext context) {
        FunctionContext functions = context.functionContext();
        Expression shortened =
                FunctionRegistry.builtIn()
                        .call(
                                "isDistinctFrom",
                                List.of(Casts.assign(column, declared, functions), column),
                                functions);
        if (Matches.find(table, List.of(shortened), context.query()::checkAlive).rows() > 0) {
            throw new CoppiceException(
                    ErrorCode.VALUE_IS_TOO_LONG,
                    "With the blanks at their ends, some values of "
                            + column.name()
                            + " are too long for the new type. Trim them with UPDATE first");
        }
    }

    private static void checkRetype(
            Column column, DataType type, TableSchema schema, boolean hasEngine) {
        DataType old = column.type();
        boolean widens =
                !type.nullable()
                        && old.isInteger()
                        && type.isInteger()
                        && type.bits() > old.bits()
                        && (type.isSignedInteger() || !old.isSignedInteger());
        if (schema.partitionBy().stream().anyMatch(key -> key.columns().contains(column))
                || (hasEngine && schema.placingColumns().contains(column))
                || (schema.uniqueKey().contains(column) && !widens)) {
            throw new CoppiceException(
                    ErrorCode.ALTER_OF_COLUMN_IS_FORBIDDEN,
                    "The column "
                            + column.name()
                            + " is part of a key, so its type cannot change. Copy the rows to a new table");
        }
    }

    private static @Nullable Column find(TableVersion table, String name, boolean ifExists) {
        Column column =
                Assignments.findAmong(ColumnRules.of(table.definition()).all(), name).orElse(null);
        return column != null || ifExists ? column : Assignments.column(table.definition(), name);
    }

    /// The table's definition with a column in the place that is asked for, or else in its old
    /// place or at the end.
    private static TableSyntax placed(
            ColumnDefinition column, Alteration.@Nullable Placement placement, TableVersion table) {
        TableSyntax syntax = Declarations.syntax(table.definition());
        List<ColumnDefinition> all = new ArrayList<>(syntax.declared());
        List<String> names = new ArrayList<>(all.stream().map(ColumnDefinition::name).toList());
        int place = names.indexOf(column.name());
        if (place >= 0) {
            all.remove(place);
            names.remove(place);
        }
        if (placement != null) {
            String after = placement.after();
            boolean isColumn = names.contains(after) || column.name().equals(after);
            String before =
                    after == null
                            ? null
                            : names.reversed().stream()
                                    .filter(name ->
                                            name.equals(after)
                                                    || (!isColumn && name.startsWith(after + ".")))
                                    .findFirst()
                                    .orElseGet(
                                            () -> requireNonNull(find(table, after, false)).name());
            place = column.name().equals(before) ? place : names.indexOf(before) + 1;
        }
        all.add(place < 0 ? all.size() : place, column);
        return syntax.withDeclared(all);
    }

    private static int storedPlace(String name, TableSyntax table) {
        return table.columns().stream().map(ColumnDefinition::name).toList().indexOf(name);
    }

    /// Whether an action adds a part of a Nested column IF NOT EXISTS, and the table has that
    /// column.
    static boolean addsKnownNested(Alteration action, TableSchema table) {
        if (!(action instanceof Alteration.AddColumn add && add.nested() && add.ifNotExists())) {
            return false;
        }
        String prefix = add.column().name().substring(0, add.column().name().indexOf('.') + 1);
        return table.columns().stream().anyMatch(column -> column.name().startsWith(prefix));
    }
}
