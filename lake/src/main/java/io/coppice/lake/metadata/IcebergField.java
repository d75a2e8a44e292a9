package io.coppice.lake.metadata;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import io.coppice.core.type.DataType;
import java.time.ZoneId;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/// A column, or a part of one. Its id stays the same through renames, and is never used again.
///
/// @param declared the name of its type in Iceberg, such as `long` or `struct`
/// @param children a struct's fields, a list's element, or a map's [#ENTRY]
/// @param initial its value in files that were written before it was added
public record IcebergField(
        int id,
        String name,
        String declared,
        DataType type,
        List<IcebergField> children,
        @Nullable JsonNode initial) {
    /// Declares the pair of a map's key and value.
    public static final String ENTRY = "entry";

    private static final ZoneId UTC = ZoneId.of("UTC");
    private static final Pattern DECIMAL =
            Pattern.compile("decimal\\(\\s*(\\d+)\\s*,\\s*(\\d+)\\s*\\)");
    private static final Pattern BYTES =
            Pattern.compile("string|binary|fixed\\[.*|geo(metry|graphy).*");

    /// A field that no schema declares.
    public static IcebergField reserved(int id, String name, String declared) {
        return new IcebergField(
                id, name, declared, requireNonNull(primitive(declared)), List.of(), null);
    }

    /// The fields of a schema or a struct.
    ///
    /// @param inOptional whether a struct around them may be NULL, and they with it
    static List<IcebergField> fieldsOf(JsonNode struct, boolean inOptional) {
        return struct.required("fields")
                .valueStream()
                .map(field ->
                        of(
                                field.required("id").asInt(),
                                field.required("name").asText(),
                                field.required("type"),
                                inOptional || !field.required("required").asBoolean(),
                                field.hasNonNull("initial-default")
                                        ? field.get("initial-default")
                                        : null))
                .toList();
    }

    private static IcebergField of(
            int id, String name, JsonNode json, boolean optional, @Nullable JsonNode initial) {
        String declared =
                (json.isTextual() ? json : json.required("type")).asText().toLowerCase(Locale.ROOT);
        List<IcebergField> children =
                switch (declared) {
                    case "struct" -> fieldsOf(json, optional);
                    case "list" -> List.of(part(json, "element"));
                    case "map" -> List.of(entry(part(json, "key"), part(json, "value")));
                    default -> List.of();
                };
        DataType type =
                switch (declared) {
                    case "struct" -> tuple(children);
                    case "list" -> DataType.array(children.getFirst().type);
                    case "map" -> {
                        List<DataType> sides = children.getFirst().type.elements();
                        yield sides.getFirst().canBeMapKey()
                                ? DataType.map(sides.get(0), sides.get(1))
                                : DataType.array(children.getFirst().type);
                    }
                    default -> Objects.requireNonNullElse(primitive(declared), DataType.STRING);
                };
        return new IcebergField(id, name, declared, type.withNullable(optional), children, initial);
    }

    private static IcebergField part(JsonNode json, String name) {
        return of(
                json.required(name + "-id").asInt(),
                name,
                json.required(name),
                !name.equals("key") && !json.required(name + "-required").asBoolean(),
                null);
    }

    private static IcebergField entry(IcebergField key, IcebergField value) {
        return new IcebergField(
                -1, ENTRY, ENTRY, tuple(List.of(key, value)), List.of(key, value), null);
    }

    private static DataType tuple(List<IcebergField> fields) {
        return DataType.tuple(
                fields.stream().map(IcebergField::type).toList(),
                fields.stream().map(IcebergField::name).toList());
    }

    /// The types are those that `file()` gives to the same Parquet columns.
    private static @Nullable DataType primitive(String declared) {
        Matcher decimal = DECIMAL.matcher(declared);
        if (decimal.matches()) {
            return DataType.decimal(
                    Integer.parseInt(decimal.group(1)), Integer.parseInt(decimal.group(2)));
        }
        return switch (declared) {
            case "boolean" -> DataType.BOOL;
            case "int" -> DataType.INT32;
            case "long" -> DataType.INT64;
            case "float" -> DataType.FLOAT32;
            case "double" -> DataType.FLOAT64;
            case "date" -> DataType.STANDARD_DATE;
            case "time", "timestamp" -> DataType.dateTime64(6, UTC);
            case "timestamptz" -> DataType.dateTime64(6, null);
            case "timestamp_ns" -> DataType.dateTime64(9, UTC);
            case "timestamptz_ns" -> DataType.dateTime64(9, null);
            case "uuid" -> DataType.UUID;
            case "unknown" -> DataType.STRING;
            default -> BYTES.matcher(declared).matches() ? DataType.STRING : null;
        };
    }

    public boolean isStruct() {
        return declared.equals("struct");
    }

    /// Throws if it has a part of a type that cannot be read.
    public void checkSupported(String table) {
        if (children.isEmpty() && primitive(declared) == null) {
            throw IcebergErrors.unsupported(
                    table + ", column " + name,
                    "the type " + declared + ". Select the other columns");
        }
        children.forEach(child -> child.checkSupported(table));
    }

    /// The field with an id among these and their structs, inside those structs but without their
    /// other fields. Each level may be NULL.
    public static @Nullable IcebergField pathTo(int id, List<IcebergField> fields) {
        for (IcebergField field : fields) {
            if (field.id == id && field.children.isEmpty()) {
                return new IcebergField(
                        id,
                        field.name,
                        field.declared,
                        field.type.withNullable(true),
                        List.of(),
                        field.initial);
            }
            IcebergField inner = field.isStruct() ? pathTo(id, field.children) : null;
            if (inner != null) {
                return new IcebergField(
                        field.id,
                        field.name,
                        field.declared,
                        tuple(List.of(inner)).withNullable(true),
                        List.of(inner),
                        field.initial);
            }
        }
        return null;
    }

    /// The end of a [#pathTo].
    public IcebergField innermost() {
        return children.isEmpty() ? this : children.getFirst().innermost();
    }
}
