package io.coppice.engine.system;

import io.coppice.core.type.DataType;
import io.coppice.core.type.Field;
import io.coppice.engine.catalog.ColumnRules;
import io.coppice.sql.syntax.Quoting;
import io.coppice.sql.syntax.SqlText;
import io.coppice.sql.syntax.TableSyntax;
import io.coppice.sql.syntax.TableSyntax.ColumnDefinition;
import io.coppice.storage.table.TableVersion;
import java.util.List;
import java.util.Objects;
import java.util.stream.Collectors;

/// A column as DESCRIBE and `system.columns` show it. What it lacks is empty.
public record ColumnDescription(
        Field field,
        String defaultKind,
        String defaultExpression,
        String comment,
        String codecs,
        String ttl) {
    public static ColumnDescription of(Field field) {
        return new ColumnDescription(field, "", "", "", "", "");
    }

    public static List<ColumnDescription> of(TableVersion table) {
        ColumnRules rules = ColumnRules.of(table.definition());
        return rules.all().stream()
                .map(column -> of(rules.definition(column), column.type()))
                .toList();
    }

    private static ColumnDescription of(ColumnDefinition column, DataType type) {
        return new ColumnDescription(
                new Field(column.name(), type),
                column.defaultValue() == null && column.origin() == TableSyntax.Origin.DEFAULT
                        ? ""
                        : column.origin().name(),
                column.defaultValue() != null
                        ? SqlText.of(column.defaultValue())
                        : column.origin() == TableSyntax.Origin.EPHEMERAL
                                ? "defaultValueOfTypeName(" + Quoting.string(type.toString()) + ")"
                                : "",
                Objects.requireNonNullElse(column.comment(), ""),
                column.codecs().stream().map(SqlText::of).collect(Collectors.joining(", ")),
                column.ttl() == null ? "" : SqlText.of(column.ttl()));
    }
}
