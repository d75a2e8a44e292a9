package io.coppice.engine.catalog;

import io.coppice.core.error.ErrorCode;
import io.coppice.core.error.Suggestions;
import io.coppice.core.expression.Column;
import io.coppice.core.expression.Expression;
import io.coppice.core.type.DataType;
import io.coppice.core.type.Lane;
import io.coppice.sql.bind.Names;
import io.coppice.sql.syntax.Position;
import io.coppice.sql.syntax.Setting;
import io.coppice.sql.syntax.TableSyntax;
import io.coppice.storage.schema.TableSchema;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/// A table's `WITH (...)` properties, as Hologres has them. The one that matters is the event-time
/// key.
public final class TableProperties {
    public static final String EVENT_TIME = "event_time_column";
    private static final String ORIENTATION = "orientation";
    private static final String CLUSTERING_KEY = "clustering_key";

    /// The last three tune Hologres' layout, which Coppice derives from the data. Their columns
    /// must exist.
    private static final List<String> COLUMN_LISTS =
            List.of(
                    EVENT_TIME,
                    CLUSTERING_KEY,
                    "distribution_key",
                    "bitmap_columns",
                    "dictionary_encoding_columns");

    private static final List<String> NAMES =
            Stream.concat(
                            COLUMN_LISTS.stream(),
                            Stream.of("segment_key", ORIENTATION, TableSettings.TARGET_ROWS))
                    .toList();
    private static final Pattern ITEM =
            Pattern.compile(
                    "\\G\\s*(?:\"((?:[^\"]|\"\")++)\"|([^,:\"]+?))\\s*(?::\\s*(\\w+)\\s*)?(,|$)");

    /// One column of a list, with what follows its colon.
    private record Item(String name, @Nullable String option) {
        @Override
        public String toString() {
            return (name.matches("\\w+") ? name : '"' + name.replace("\"", "\"\"") + '"')
                    + (option == null ? "" : ":" + option);
        }
    }

    private TableProperties() {}

    /// The properties under their proper names.
    public static List<Setting> canonical(List<Setting> written) {
        Map<String, Setting> byName = new LinkedHashMap<>();
        for (Setting property : written) {
            String name = property.name().toLowerCase(Locale.ROOT);
            // PostgreSQL's storage parameters tune its heap, and change no result.
            if (name.matches(
                    "fillfactor|parallel_workers|toast_tuple_target|autovacuum_\\w+|vacuum_\\w+")) {
                continue;
            }
            if (!NAMES.contains(name)) {
                throw property.position()
                        .error(
                                ErrorCode.UNKNOWN_SETTING,
                                "Unknown table property "
                                        + property.name()
                                        + "."
                                        + (name.startsWith("time_to_live")
                                                ? " Use a TTL clause."
                                                : Suggestions.hint(name, NAMES)));
            }
            if (name.equals(ORIENTATION) && !property.value().equalsIgnoreCase("column")) {
                throw property.position()
                        .error(
                                ErrorCode.NOT_IMPLEMENTED,
                                "orientation = '"
                                        + property.value()
                                        + "' is not supported: Coppice stores columns, and a row store has no segments to skip. Use 'column'. A PRIMARY KEY makes finding one row fast.");
            }
            name = name.equals("segment_key") ? EVENT_TIME : name;
            if (byName.put(name, new Setting(name, property.value(), property.position()))
                    != null) {
                throw property.position()
                        .error(
                                ErrorCode.BAD_ARGUMENTS,
                                "The property " + name + " is given twice.");
            }
        }
        return List.copyOf(byName.values());
    }

    /// The definition of a standard table without any order, with the default event-time key: its
    /// first NOT NULL timestamp, else its first NOT NULL date.
    public static TableSyntax withDefaultKey(TableSyntax table, List<Column> columns) {
        if (table.engine() != null
                || table.clusterBy() != null
                || find(table, EVENT_TIME).isPresent()) {
            return table;
        }
        return Stream.<Predicate<DataType>>of(DataType::isDateTime, DataType::isDate)
                .flatMap(kind ->
                        columns.stream()
                                .filter(column ->
                                        !column.type().nullable() && kind.test(column.type())))
                .findFirst()
                .map(column ->
                        table.withProperties(
                                TableSettings.merged(
                                        table.properties(),
                                        List.of(
                                                new Setting(
                                                        EVENT_TIME,
                                                        new Item(column.name(), null).toString(),
                                                        Position.START)))))
                .orElse(table);
    }

    /// The event-time key as it was written, or nothing.
    public static String eventTimeText(TableSyntax table) {
        return find(table, EVENT_TIME).map(Setting::value).orElse("");
    }

    static List<String> eventTimeNames(TableSyntax table) {
        return find(table, EVENT_TIME).stream()
                .flatMap(key -> items(key).stream())
                .map(Item::name)
                .toList();
    }

    public static List<Column> eventTimeColumns(TableSyntax table, List<Column> columns) {
        return find(table, EVENT_TIME).stream()
                .flatMap(key -> keys(key, columns).stream())
                .map(key -> (Column) key.expression())
                .toList();
    }

    /// Checks all properties, and gives the order that they ask for: the event-time key, and then
    /// Hologres' clustering key.
    static List<TableSchema.SortKey> order(TableSyntax table, List<Column> columns) {
        for (Setting property : table.properties()) {
            if (table.engine() != null
                    && (property.name().equals(EVENT_TIME)
                            || property.name().equals(CLUSTERING_KEY))) {
                throw property.position()
                        .error(
                                ErrorCode.BAD_ARGUMENTS,
                                property.name()
                                        + " is for a table without ENGINE and ORDER BY. Leave those out, or use CLUSTER BY.");
            }
            if (COLUMN_LISTS.contains(property.name())) {
                items(property).forEach(item -> column(property, item, columns));
            }
        }
        Set<Expression> seen = new HashSet<>();
        return Stream.of(EVENT_TIME, CLUSTERING_KEY)
                .flatMap(name -> find(table, name).stream())
                .flatMap(key -> keys(key, columns).stream())
                .filter(key -> seen.add(key.expression()))
                .toList();
    }

    /// Refuses an event-time key with a nullable column.
    public static void checkNotNull(TableSyntax table, List<Column> columns) {
        for (Column column : eventTimeColumns(table, columns)) {
            if (column.type().nullable()) {
                throw find(table, EVENT_TIME)
                        .orElseThrow()
                        .position()
                        .error(
                                ErrorCode.ILLEGAL_COLUMN,
                                "The column "
                                        + column.name()
                                        + " of "
                                        + EVENT_TIME
                                        + " is nullable. Declare it NOT NULL, or SET hg_experimental_enable_nullable_segment_key = true.");
            }
        }
    }

    /// The definition with the columns that its properties name renamed.
    public static TableSyntax renamed(TableSyntax table, UnaryOperator<String> rename) {
        return table.withProperties(
                table.properties().stream()
                        .map(property ->
                                !COLUMN_LISTS.contains(property.name())
                                        ? property
                                        : new Setting(
                                                property.name(),
                                                items(property).stream()
                                                        .map(item ->
                                                                new Item(
                                                                                rename.apply(
                                                                                        item.name),
                                                                                item.option)
                                                                        .toString())
                                                        .collect(Collectors.joining(",")),
                                                property.position()))
                        .toList());
    }

    private static Optional<Setting> find(TableSyntax table, String name) {
        return table.properties().stream()
                .filter(property -> property.name().equals(name))
                .findFirst();
    }

    private static List<TableSchema.SortKey> keys(Setting property, List<Column> columns) {
        List<TableSchema.SortKey> keys = new ArrayList<>();
        for (Item item : items(property)) {
            Column column = column(property, item, columns);
            DataType type = column.type();
            String kind =
                    type.isDecimal()
                            ? "a decimal"
                            : type.isFloat()
                                    ? "a float"
                                    : !type.elements().isEmpty()
                                                    || (type.lane() == Lane.BYTES
                                                            && !type.bare().equals(DataType.STRING))
                                            ? "of the complex type " + type
                                            : null;
            if (kind != null) {
                throw property.position()
                        .error(
                                ErrorCode.ILLEGAL_COLUMN,
                                "The column "
                                        + column.name()
                                        + " is "
                                        + kind
                                        + ", which "
                                        + property.name()
                                        + " does not take. Use a time, a date, an integer or text.");
            }
            if (item.option != null && !item.option.matches("(?i)asc|desc")) {
                throw property.position()
                        .error(
                                ErrorCode.BAD_ARGUMENTS,
                                "A column of "
                                        + property.name()
                                        + " may carry :asc or :desc, not :"
                                        + item.option
                                        + ".");
            }
            if (keys.stream().anyMatch(key -> key.expression().equals(column))) {
                throw property.position()
                        .error(
                                ErrorCode.DUPLICATE_COLUMN,
                                property.name() + " names " + column.name() + " twice.");
            }
            keys.add(new TableSchema.SortKey(column, "desc".equalsIgnoreCase(item.option)));
        }
        return keys;
    }

    private static Column column(Setting property, Item item, List<Column> columns) {
        List<String> names = columns.stream().map(Column::name).toList();
        return columns.get(
                names.indexOf(
                        Names.match(item.name, names)
                                .orElseThrow(() ->
                                        property.position()
                                                .error(
                                                        ErrorCode.NO_SUCH_COLUMN_IN_TABLE,
                                                        property.name()
                                                                + " names "
                                                                + item.name
                                                                + ", which is not a column of the table."
                                                                + Suggestions.hint(
                                                                        item.name, names)))));
    }

    private static List<Item> items(Setting property) {
        if (property.value().isBlank()) {
            if (property.name().equals(EVENT_TIME)) {
                throw property.position()
                        .error(
                                ErrorCode.BAD_ARGUMENTS,
                                EVENT_TIME + " is empty. Name a column, or leave it out.");
            }
            return List.of();
        }
        List<Item> items = new ArrayList<>();
        Matcher item = ITEM.matcher(property.value());
        while (item.find()) {
            items.add(
                    new Item(
                            item.group(1) != null
                                    ? item.group(1).replace("\"\"", "\"")
                                    : item.group(2),
                            item.group(3)));
            if (item.group(4).isEmpty()) {
                return items;
            }
        }
        throw property.position()
                .error(
                        ErrorCode.BAD_ARGUMENTS,
                        property.name()
                                + " takes a list of columns such as 'a,b:desc', and '"
                                + property.value()
                                + "' has an empty or a malformed item.");
    }
}
