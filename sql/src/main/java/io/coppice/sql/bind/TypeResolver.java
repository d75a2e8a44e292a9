package io.coppice.sql.bind;

import static java.util.Objects.requireNonNull;

import io.coppice.core.aggregate.StateColumns;
import io.coppice.core.error.CoppiceException;
import io.coppice.core.error.ErrorCode;
import io.coppice.core.error.Suggestions;
import io.coppice.core.function.geography.Shapes;
import io.coppice.core.function.kernel.BigNumbers;
import io.coppice.core.type.AggregateSignature;
import io.coppice.core.type.BigNumberType;
import io.coppice.core.type.DataType;
import io.coppice.core.type.DocumentType;
import io.coppice.core.type.DynamicType;
import io.coppice.core.type.FixedStringType;
import io.coppice.core.type.IntervalUnit;
import io.coppice.core.type.Kind;
import io.coppice.core.type.ProvidedType;
import io.coppice.core.type.TimeType;
import io.coppice.core.type.TypeLibrary;
import io.coppice.sql.parse.Parser;
import io.coppice.sql.syntax.ExpressionSyntax;
import io.coppice.sql.syntax.Quoting;
import io.coppice.sql.syntax.TableSyntax;
import io.coppice.sql.syntax.TypeSyntax;
import java.time.DateTimeException;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/// Finds the type that a type's syntax names.
///
/// A few names mean one thing in ClickHouse and another in standard SQL:
///
/// | name | ClickHouse table | standard table | cast |
/// |---|---|---|---|
/// | `int8` | Int8 | Int64 | Int64 |
/// | `Int8` | Int8 | Int8 | Int8 |
/// | `float` | Float32 | Float64 | Float64 |
/// | `timestamp` | DateTime | microseconds | microseconds |
/// | `date` | Date | years 1 to 9999 | years 1 to 9999 |
/// | `Date` | Date | Date | Date |
/// | `JSON` | ClickHouse's JSON | `json` | ClickHouse's JSON |
public final class TypeResolver {
    /// Where a type is written.
    public enum Usage {
        /// In a table with ENGINE or ORDER BY.
        CLICKHOUSE_TABLE,
        STANDARD_TABLE,
        CAST;

        public static Usage of(TableSyntax table) {
            return table.engine() != null || table.orderBy() != null
                    ? CLICKHOUSE_TABLE
                    : STANDARD_TABLE;
        }
    }

    private static final Map<String, DataType> PLAIN = new LinkedHashMap<>();

    /// Types that take one argument: a string's greatest length, or an integer's display width,
    /// which means nothing.
    private static final Set<String> WITH_WIDTH =
            Set.of(
                    "char",
                    "character",
                    "varchar",
                    "nvarchar",
                    "character varying",
                    "char varying",
                    "varbinary",
                    "binary",
                    "tinyint",
                    "smallint",
                    "int",
                    "integer",
                    "bigint");

    private static final List<String> WITH_ARGUMENTS =
            List.of(
                    "Nullable",
                    "LowCardinality",
                    "Array",
                    "Tuple",
                    "Map",
                    "Decimal",
                    "FixedString",
                    "DateTime",
                    "DateTime64",
                    "Time",
                    "Enum8",
                    "Enum16",
                    "timestamp",
                    "number",
                    "JSON",
                    "Dynamic",
                    "Variant",
                    "AggregateFunction",
                    "SimpleAggregateFunction");

    static {
        name(DataType.BOOL, "Bool", "boolean");
        name(DataType.INT8, "Int8", "tinyint", "int1");
        name(DataType.INT16, "Int16", "smallint", "int2");
        name(DataType.INT32, "Int32", "int", "integer", "int4", "mediumint");
        name(DataType.INT64, "Int64", "bigint", "signed");
        name(DataType.UINT8, "UInt8", "tinyint unsigned");
        name(DataType.UINT16, "UInt16", "smallint unsigned");
        name(DataType.UINT32, "UInt32", "int unsigned", "integer unsigned");
        name(DataType.UINT64, "UInt64", "bigint unsigned", "unsigned");
        BigNumbers.INTEGERS.forEach(type -> name(type, type.toString()));
        name(DataType.FLOAT32, "Float32", "real", "float4");
        name(DataType.FLOAT64, "Float64", "double", "double precision", "float8");
        name(
                DataType.STRING,
                "String",
                "text",
                "char",
                "character",
                "varchar",
                "nvarchar",
                "character varying",
                "char varying",
                "varbinary",
                "binary",
                "bytea",
                "blob",
                "clob");
        name(DataType.DATE, "Date");
        name(DataType.DATE32, "Date32");
        name(DataType.UUID, "UUID");
        name(DataType.IPV4, "IPv4");
        name(DataType.IPV6, "IPv6");
        name(DataType.JSON, "json");
        name(DataType.JSONB, "jsonb");
        name(DataType.NOTHING, "Nothing");
        name(Shapes.POINT, "Point");
        name(Shapes.RING, "Ring", "LineString");
        name(Shapes.POLYGON, "Polygon", "MultiLineString");
        name(Shapes.MULTI_POLYGON, "MultiPolygon");
        for (IntervalUnit unit : IntervalUnit.values()) {
            name(DataType.interval(unit), "Interval" + unit.title());
        }
    }

    private final TypeSyntax syntax;
    private final Usage usage;
    private final boolean keepsLengths;

    private TypeResolver(TypeSyntax syntax, Usage usage, boolean keepsLengths) {
        this.keepsLengths = keepsLengths;
        this.syntax = syntax;
        this.usage = usage;
    }

    private static void name(DataType type, String... names) {
        for (String name : names) {
            PLAIN.put(name, type);
        }
    }

    /// The names of ClickHouse's types that exist here.
    public static List<String> families() {
        return Stream.concat(PLAIN.keySet().stream(), WITH_ARGUMENTS.stream())
                .filter(name -> Character.isUpperCase(name.charAt(0)))
                .distinct()
                .sorted()
                .toList();
    }

    public static DataType resolve(TypeSyntax syntax, Usage usage) {
        return new TypeResolver(syntax, usage, false).resolve();
    }

    /// A column's type, with the greatest lengths that its syntax [declares][DataType#stored].
    public static DataType withLengths(DataType type, @Nullable TypeSyntax syntax) {
        return syntax == null
                        || !hasLength(syntax)
                        || !type.holds(part -> part.kind() == Kind.STRING)
                ? type
                : type.withLengthsOf(
                        new TypeResolver(syntax, Usage.STANDARD_TABLE, true).resolve());
    }

    private static boolean hasLength(TypeSyntax syntax) {
        return syntax.arguments().stream()
                .anyMatch(argument ->
                        switch (argument) {
                            case TypeSyntax.Nested nested -> hasLength(nested.type());
                            case TypeSyntax.Named field -> hasLength(field.type());
                            default -> WITH_WIDTH.contains(syntax.name().toLowerCase(Locale.ROOT));
                        });
    }

    private DataType inner(TypeSyntax part) {
        return new TypeResolver(part, usage, keepsLengths).resolve();
    }

    /// The type of a column, with its NULL or NOT NULL. Without either, a standard table's column
    /// is nullable.
    public static DataType column(
            TypeSyntax syntax, TableSyntax.Nullability nullability, Usage usage) {
        DataType type = resolve(syntax, usage);
        return switch (nullability) {
            case NULL -> nullable(type, syntax);
            case NOT_NULL -> {
                if (type.nullable()) {
                    throw syntax.position()
                            .error(
                                    ErrorCode.SYNTAX_ERROR,
                                    "A column of type " + type + " cannot be NOT NULL.");
                }
                yield type;
            }
            case UNSTATED ->
                    usage == Usage.STANDARD_TABLE && canBeNull(type)
                            ? type.withNullable(true)
                            : type;
        };
    }

    /// A syntax that [#resolve] turns back into the type. The standard's `date` and `timestamp`
    /// come back only outside a ClickHouse table.
    public static TypeSyntax syntaxOf(DataType type) {
        return Parser.type(text(type));
    }

    private static String text(DataType type) {
        String name = type.bare().toString();
        AggregateSignature aggregate = type.aggregate();
        if (aggregate != null) {
            return (type.isState() ? aggregate.arguments() : List.of(type.mergedBy(null)))
                    .stream()
                            .map(argument -> ", " + text(argument))
                            .collect(
                                    Collectors.joining(
                                            "",
                                            (type.isState() ? "" : "Simple")
                                                    + "AggregateFunction("
                                                    + aggregate.head(),
                                            ")"));
        }
        if (type.base() instanceof ProvidedType provided) {
            name =
                    ExpressionSyntax.IN_DIALECT
                            + "("
                            + Quoting.string(provided.dialect())
                            + ", "
                            + Quoting.string(provided.spelling())
                            + ")";
        } else if (type.isDynamic()) {
            return name;
        } else if (type.base().equals(DocumentType.PLAIN)) {
            // The bare name is `json` in a standard table.
            name += "(max_dynamic_paths=" + DocumentType.USUAL_PATHS + ")";
        } else if (type.isLocalTimestamp()) {
            name = "timestamp_ntz(" + type.scale() + ")";
        } else if (type.lengthLimit() != null) {
            name = type.lengthLimit().toString();
        } else if (type.standard()) {
            name = type.isDate() ? "date" : name.replace("DateTime64", "timestamp");
        } else if (!type.elements().isEmpty()) {
            name =
                    type.kind().sqlName()
                            + (type.kind() == Kind.MAP ? type.element() : type)
                                    .spellElements(TypeResolver::text);
        }
        name = type.nullable() ? "Nullable(" + name + ")" : name;
        return type.lowCardinality() ? "LowCardinality(" + name + ")" : name;
    }

    /// Whether this is `numeric` without a precision.
    static boolean leavesDigitsOpen(TypeSyntax syntax) {
        return syntax.arguments().isEmpty() && syntax.name().matches("(?i)numeric|decimal|dec");
    }

    static boolean canBeNull(DataType type) {
        return !type.isState();
    }

    private static DataType nullable(DataType type, TypeSyntax syntax) {
        if (!canBeNull(type)) {
            throw syntax.position()
                    .error(
                            ErrorCode.ILLEGAL_TYPE_OF_ARGUMENT,
                            type + " cannot be Nullable. Its arguments can.");
        }
        return type.withNullable(true);
    }

    private DataType resolve() {
        String name = syntax.name().toLowerCase(Locale.ROOT);
        return switch (name) {
            case "nullable" -> nullable(onlyElement(), syntax);
            case "lowcardinality" -> onlyElement().withLowCardinality(true);
            case "array" -> DataType.array(onlyElement());
            case "tuple" -> tuple();
            case "map" -> map(elements());
            case "aggregatefunction" -> aggregate(false);
            case "simpleaggregatefunction" -> aggregate(true);
            default -> ErrorPositions.at(syntax.position(), () -> scalar(name));
        };
    }

    private DataType scalar(String name) {
        boolean standard = usage != Usage.CLICKHOUSE_TABLE;
        int count = syntax.arguments().size();
        return switch (name) {
            case "decimal", "numeric", "dec" ->
                    count == 0
                            ? DataType.decimal(DataType.MAX_PRECISION, DataType.WIDE_SCALE)
                            : atMost(2, BigNumberType.decimal(size(0, -1), size(1, 0)));
            case "number" ->
                    atMost(2, DataType.decimal(size(0, DataType.MAX_PRECISION), size(1, 0)));
            case "decimal32" -> atMost(1, DataType.decimal(9, size(0, -1)));
            case "decimal64" -> atMost(1, DataType.decimal(18, size(0, -1)));
            case "decimal128" -> atMost(1, DataType.decimal(38, size(0, -1)));
            case "decimal256" -> atMost(1, BigNumbers.decimal(size(0, -1)));
            case "datetime32" -> atMost(1, DataType.dateTime(zone(0)));
            case "datetime64" -> atMost(2, DataType.dateTime64(size(0, 3), zone(1)));
            case "fixedstring" -> atMost(1, DataType.of(new FixedStringType(size(0, -1))));
            case "datetime" -> dateTime();
            // The standard's `time` has fractions, and reads '12:34' as hours and minutes.
            case "time" ->
                    atMost(
                            0,
                            standard && !syntax.name().equals("Time")
                                    ? plain()
                                    : DataType.of(new TimeType()));
            case "timestamp",
                    "timestamptz",
                    "timestamp with time zone",
                    "timestamp without time zone" ->
                    standard || !name.equals("timestamp")
                            ? atMost(2, DataType.timestamp(size(0, 6), zone(1)))
                            : dateTime();
            case "timestamp_ntz" -> atMost(1, DataType.localTimestamp(size(0, 6)));
            case "indialect" -> provided();
            case "json" ->
                    count > 0 || (syntax.name().equals("JSON") && usage != Usage.STANDARD_TABLE)
                            ? DocumentTypes.document(
                                    syntax, part -> resolve(part, Usage.CLICKHOUSE_TABLE))
                            : DataType.JSON;
            case "dynamic" -> DocumentTypes.dynamic(syntax);
            case "variant" ->
                    count == 0 ? DataType.SEMI_STRUCTURED : DynamicType.variant(elements());
            case "enum", "enum8", "enum16" -> enumeration(name);
            case "double", "real" -> atMost(2, plain());
            case "float" ->
                    atMost(2, standard && size(0, 53) > 24 ? DataType.FLOAT64 : DataType.FLOAT32);
            case "int8" ->
                    atMost(
                            0,
                            standard && !syntax.name().equals("Int8")
                                    ? DataType.INT64
                                    : DataType.INT8);
            case "date" ->
                    atMost(
                            0,
                            standard && !syntax.name().equals("Date")
                                    ? DataType.STANDARD_DATE
                                    : DataType.DATE);
            default ->
                    atMost(
                            WITH_WIDTH.contains(name) && count == 1 && size(0, 0) >= 0 ? 1 : 0,
                            limited(plain(), name));
        };
    }

    private DataType provided() {
        if (syntax.arguments().size() == 2
                && syntax.arguments().getFirst() instanceof TypeSyntax.Label dialect
                && syntax.arguments().getLast() instanceof TypeSyntax.Label spelling) {
            return DataType.of(TypeLibrary.type(dialect.text(), spelling.text()));
        }
        throw badArguments(
                "a dialect and one of its types, as in inDialect('postgresql', 'interval')");
    }

    private DataType limited(DataType type, String name) {
        return keepsLengths && type.kind() == Kind.STRING && syntax.arguments().size() == 1
                ? DataType.limitedString(size(0, 0), !name.endsWith("binary"))
                : type;
    }

    private DataType tuple() {
        List<TypeSyntax.Named> fields =
                syntax.arguments().stream()
                        .filter(TypeSyntax.Named.class::isInstance)
                        .map(TypeSyntax.Named.class::cast)
                        .toList();
        if (fields.isEmpty()) {
            return DataType.tuple(elements());
        }
        List<DataType> types = fields.stream().map(field -> inner(field.type())).toList();
        return ErrorPositions.at(
                syntax.position(),
                () -> {
                    if (fields.size() < syntax.arguments().size()) {
                        throw badArguments("a name for every field, or for none");
                    }
                    return DataType.tuple(
                            types, fields.stream().map(TypeSyntax.Named::name).toList());
                });
    }

    private DataType map(List<DataType> sides) {
        return ErrorPositions.at(
                syntax.position(),
                () -> {
                    if (sides.size() != 2) {
                        throw badArguments("the types of its keys and its values");
                    }
                    return DataType.map(sides.get(0), sides.get(1));
                });
    }

    private DataType aggregate(boolean simple) {
        List<TypeSyntax> parts =
                syntax.arguments().stream()
                        .filter(TypeSyntax.Nested.class::isInstance)
                        .map(part -> ((TypeSyntax.Nested) part).type())
                        .toList();
        if (parts.isEmpty()
                || parts.size() != syntax.arguments().size()
                || (simple && parts.size() != 2)) {
            throw syntax.position()
                    .error(
                            ErrorCode.BAD_ARGUMENTS,
                            "The type "
                                    + syntax.name()
                                    + " takes a function and its argument types, as in "
                                    + syntax.name()
                                    + "(max, UInt32).");
        }
        TypeSyntax function = parts.getFirst();
        List<Object> parameters =
                function.arguments().stream()
                        .<Object>map(parameter ->
                                switch (parameter) {
                                    case TypeSyntax.Size size -> (double) size.value();
                                    case TypeSyntax.Fraction fraction -> fraction.value();
                                    case TypeSyntax.Label label -> label.text();
                                    default ->
                                            throw function.position()
                                                    .error(
                                                            ErrorCode.BAD_ARGUMENTS,
                                                            "The parameters of "
                                                                    + function.name()
                                                                    + " must be numbers or strings.");
                                })
                        .toList();
        List<DataType> arguments =
                parts.stream().skip(1).map(part -> resolve(part, usage)).toList();
        return ErrorPositions.at(
                function.position(),
                () ->
                        simple
                                ? StateColumns.simpleType(
                                        function.name(), parameters, arguments.getFirst())
                                : StateColumns.stateType(function.name(), parameters, arguments));
    }

    private DataType plain() {
        Optional<String> known = Names.match(syntax.name(), PLAIN.keySet());
        if (known.isEmpty()) {
            List<String> all =
                    Stream.concat(PLAIN.keySet().stream(), WITH_ARGUMENTS.stream()).toList();
            throw new CoppiceException(
                    ErrorCode.UNKNOWN_TYPE,
                    "Unknown type " + syntax.name() + "." + Suggestions.hint(syntax.name(), all));
        }
        return requireNonNull(PLAIN.get(known.get()));
    }

    private DataType dateTime() {
        if (!syntax.arguments().isEmpty()
                && syntax.arguments().getFirst() instanceof TypeSyntax.Size size) {
            return atMost(
                    2,
                    size.value() == 0
                            ? DataType.dateTime(zone(1))
                            : DataType.dateTime64(size.value(), zone(1)));
        }
        return atMost(1, DataType.dateTime(zone(0)));
    }

    private DataType enumeration(String name) {
        List<DataType.Label> labels = new ArrayList<>();
        int value = 0;
        boolean wide = name.equals("enum16");
        for (TypeSyntax.Argument argument : syntax.arguments()) {
            if (!(argument instanceof TypeSyntax.Label label)) {
                throw badArguments("names in quotes, as in Enum8('a' = 1)");
            }
            value = label.number() == null ? value + 1 : label.number();
            wide |= name.equals("enum") && value != (byte) value;
            labels.add(new DataType.Label(label.text(), value));
        }
        return DataType.enumeration(wide ? Kind.ENUM16 : Kind.ENUM8, labels);
    }

    private List<DataType> elements() {
        List<DataType> elements = new ArrayList<>();
        for (TypeSyntax.Argument argument : syntax.arguments()) {
            if (argument instanceof TypeSyntax.Nested nested) {
                elements.add(inner(nested.type()));
            }
        }
        if (elements.isEmpty() || elements.size() != syntax.arguments().size()) {
            throw syntax.position()
                    .error(
                            ErrorCode.BAD_ARGUMENTS,
                            syntax.name() + " needs a type in parentheses.");
        }
        return elements;
    }

    private DataType onlyElement() {
        List<DataType> elements = elements();
        if (elements.size() > 1) {
            throw syntax.position()
                    .error(ErrorCode.BAD_ARGUMENTS, syntax.name() + " takes one type.");
        }
        return elements.getFirst();
    }

    /// @param absent the value if there is no such argument, or -1 if there must be one
    private int size(int index, int absent) {
        if (index >= syntax.arguments().size() && absent >= 0) {
            return absent;
        }
        if (index < syntax.arguments().size()
                && syntax.arguments().get(index) instanceof TypeSyntax.Size size) {
            return size.value();
        }
        throw badArguments("a number as argument " + (index + 1));
    }

    private @Nullable ZoneId zone(int index) {
        if (index >= syntax.arguments().size()) {
            return null;
        }
        if (!(syntax.arguments().get(index) instanceof TypeSyntax.Label label)
                || label.number() != null) {
            throw badArguments("a time zone in quotes as argument " + (index + 1));
        }
        try {
            return ZoneId.of(label.text());
        } catch (DateTimeException unknown) {
            throw new CoppiceException(
                    ErrorCode.BAD_ARGUMENTS,
                    "Unknown time zone "
                            + label.text()
                            + "."
                            + Suggestions.hint(label.text(), ZoneId.getAvailableZoneIds()),
                    unknown);
        }
    }

    private DataType atMost(int arguments, DataType type) {
        if (syntax.arguments().size() > arguments) {
            throw badArguments(
                    arguments == 0 ? "no arguments" : "at most " + arguments + " arguments");
        }
        return type;
    }

    private CoppiceException badArguments(String wanted) {
        return new CoppiceException(
                ErrorCode.BAD_ARGUMENTS, "The type " + syntax.name() + " takes " + wanted + ".");
    }
}
