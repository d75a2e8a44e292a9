package io.coppice.postgres.catalog;

import io.coppice.core.error.CoppiceException;
import io.coppice.core.type.Field;
import io.coppice.engine.catalog.Declarations;
import io.coppice.engine.catalog.Feed;
import io.coppice.engine.catalog.Listed;
import io.coppice.engine.catalog.TableProperties;
import io.coppice.engine.spi.PlanningContext;
import io.coppice.engine.system.ColumnDescription;
import io.coppice.postgres.type.PostgresType;
import io.coppice.sql.syntax.Position;
import io.coppice.sql.syntax.TableName;
import io.coppice.sql.syntax.TableSyntax;
import io.coppice.storage.table.TableVersion;
import java.util.HexFormat;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;

/// A table or a view, where PostgreSQL's catalog has it.
///
/// @param name without the schema
/// @param visible whether its name alone finds it
record Relation(Listed listed, String schema, String name, boolean visible) {
    /// PostgreSQL keeps the numbers below for its own objects.
    private static final long FIRST_OID = 16_384;

    TableVersion table() {
        return listed.table();
    }

    /// The next number is that of its primary key.
    long oid() {
        return FIRST_OID + 2 * table().id();
    }

    /// As in `pg_class.relkind`.
    String kind() {
        return Declarations.feed(table().definition()) != null
                        || Declarations.isRollup(table().definition())
                ? "m"
                : Declarations.isView(table().definition()) ? "v" : "r";
    }

    Optional<TableSyntax> syntax() {
        return Declarations.isView(table().definition())
                ? Optional.empty()
                : Optional.of(Declarations.syntax(table().definition()));
    }

    Optional<String> query() {
        Feed feed = Declarations.feed(table().definition());
        return feed != null
                ? Optional.of(feed.query().query())
                : Declarations.isView(table().definition())
                        ? Optional.of(Declarations.view(table().definition()).query())
                        : Optional.empty();
    }

    List<ColumnDescription> columns(PlanningContext context) {
        try {
            return listed.provided()
                    ? context
                            .columnsOf(
                                    new TableName(
                                            table().definition().database(),
                                            table().definition().name(),
                                            Position.START))
                            .stream()
                            .map(field ->
                                    ColumnDescription.of(
                                            kind().equals("v")
                                                    ? new Field(
                                                            field.name(),
                                                            field.type().withNullable(true))
                                                    : field))
                            .toList()
                    : ColumnDescription.of(table());
        } catch (CoppiceException brokenView) {
            // A view whose table is gone has no columns, and must not hide those of the others.
            return List.of();
        }
    }

    List<Long> keyNumbers(PlanningContext context) {
        List<String> names =
                listed.key().isEmpty()
                        ? List.of()
                        : columns(context).stream().map(column -> column.field().name()).toList();
        return listed.key().stream().map(column -> names.indexOf(column) + 1L).toList();
    }

    /// What Hologres calls `table_meta`.
    String meta(PlanningContext context) {
        String segmentKey = syntax().map(TableProperties::eventTimeText).orElse("");
        return columns(context).stream()
                .map(ColumnDescription::field)
                .map(field ->
                        "{\"name\": "
                                + json(field.name())
                                + ", \"type\": "
                                + json(PostgresType.of(field.type()).sqlName())
                                + ", \"nullable\": "
                                + field.type().nullable()
                                + "}")
                .collect(
                        Collectors.joining(
                                ", ",
                                "{\"orientation\": \"column\", \"columns\": [",
                                "]"
                                        + (segmentKey.isEmpty()
                                                ? ""
                                                : ", \"segment_key\": " + json(segmentKey))
                                        + "}"));
    }

    private static String json(String text) {
        return text.chars()
                .mapToObj(next ->
                        next < ' ' || next == '"' || next == '\\'
                                ? "\\u" + HexFormat.of().toHexDigits((char) next)
                                : String.valueOf((char) next))
                .collect(Collectors.joining("", "\"", "\""));
    }
}
