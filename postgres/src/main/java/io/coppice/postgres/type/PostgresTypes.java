package io.coppice.postgres.type;

import io.coppice.core.error.CoppiceException;
import io.coppice.core.error.ErrorCode;
import io.coppice.core.type.BaseType;
import io.coppice.core.type.DataType;
import io.coppice.core.type.TypeLibrary;
import io.coppice.postgres.type.PostgresType.Base;
import io.coppice.sql.dialect.Dialect;
import io.coppice.sql.parse.Lexemes;
import io.coppice.sql.parse.Parser;
import io.coppice.sql.syntax.Position;
import io.coppice.sql.syntax.TypeSyntax;
import java.util.List;
import java.util.Map;
import java.util.NoSuchElementException;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/// PostgreSQL's names for types.
public final class PostgresTypes implements TypeLibrary {
    /// Stands between a string type and its collation in a spelling.
    static final String COLLATE = " COLLATE ";

    private static final Map<Base, DataType> USUAL = new ConcurrentHashMap<>();

    @Override
    public String name() {
        return Dialect.STANDARD;
    }

    @Override
    public BaseType type(String spelling) {
        if (spelling.startsWith(LabelType.START)) {
            try {
                return LabelType.parse(spelling);
            } catch (NumberFormatException | NoSuchElementException _) {
                throw unknown(spelling);
            }
        }
        if (spelling.matches("reg(class|type|namespace)")) {
            return new ObjectType(PostgresType.named(spelling).base());
        }
        int collate = spelling.indexOf(COLLATE);
        DataType type =
                named(
                        Parser.type(collate < 0 ? spelling : spelling.substring(0, collate)),
                        _ -> null);
        if (type == null) {
            throw unknown(spelling);
        }
        return collate < 0
                ? type.base()
                : TextType.of(type)
                        .collated(
                                Collation.named(spelling.substring(collate + COLLATE.length())),
                                false);
    }

    private static CoppiceException unknown(String spelling) {
        return new CoppiceException(
                ErrorCode.UNKNOWN_TYPE, "PostgreSQL's dialect has no type " + spelling);
    }

    static DataType usual(Base base) {
        DataType known = USUAL.get(base);
        if (base.isObject()) {
            return DataType.of(new ObjectType(base));
        }
        if (known == null) {
            String name = base == Base.CHAR ? "\"char\"" : base.single().name();
            known = named(new TypeSyntax(name, List.of(), Position.START), _ -> null);
            if (known == null) {
                throw new CoppiceException(
                        ErrorCode.NOT_IMPLEMENTED,
                        "Text cannot be read as an anonymous "
                                + base.single().sqlName()
                                + ". Cast it to a named type");
            }
            USUAL.put(base, known);
        }
        return known;
    }

    /// The type that some syntax names in PostgreSQL, or null if it names none.
    ///
    /// @param defined the types that a database has defined
    public static @Nullable DataType named(
            TypeSyntax syntax, Function<String, @Nullable DataType> defined) {
        String written = syntax.name();
        if (written.equals("Array")
                && syntax.arguments().size() == 1
                && syntax.arguments().getFirst() instanceof TypeSyntax.Nested(TypeSyntax inner)) {
            DataType element = named(inner, defined);
            return element == null ? null : DataType.array(element.withNullable(true));
        }
        if (written.equals("Collate")
                && syntax.arguments().size() == 2
                && syntax.arguments().getFirst() instanceof TypeSyntax.Nested(TypeSyntax inner)
                && syntax.arguments().getLast() instanceof TypeSyntax.Label collation) {
            DataType text = named(inner, defined);
            if (text == null || !PostgresType.of(text).base().isText()) {
                throw new CoppiceException(
                        ErrorCode.TYPE_MISMATCH, "Only a string type has a collation");
            }
            return PostgresType.withInnermost(
                    text,
                    TextType.of(text).collated(Collation.named(collation.text()), false).type());
        }
        boolean quoted = written.startsWith("\"");
        String name =
                quoted
                        ? written.substring(1, written.length() - 1).replace("\"\"", "\"")
                        : Lexemes.folded(written);
        return switch (name) {
            // ClickHouse's types of these names are tuples and arrays, with another text.
            case "point", "polygon" ->
                    throw new CoppiceException(
                            ErrorCode.UNKNOWN_TYPE,
                            "PostgreSQL's type "
                                    + name
                                    + " is not supported. Keep its numbers in columns or arrays");
            case "bool", "boolean" -> plain(syntax, DataType.BOOL);
            case "int2", "smallint" -> plain(syntax, DataType.INT16);
            case "int4", "int", "integer" -> plain(syntax, DataType.INT32);
            case "int8", "bigint" -> plain(syntax, DataType.INT64);
            case "float4", "real" -> plain(syntax, DataType.FLOAT32);
            case "float8", "double precision" -> plain(syntax, DataType.FLOAT64);
            case "float" -> size(syntax, 0, 53) > 24 ? DataType.FLOAT64 : DataType.FLOAT32;
            case "numeric", "decimal", "dec" ->
                    syntax.arguments().isEmpty()
                            ? NumericType.ANY
                            : NumericType.of(size(syntax, 0, 0), size(syntax, 1, 0));
            case "text" -> plain(syntax, DataType.STRING);
            case "varchar", "character varying", "char varying" ->
                    TextType.of(Base.VARCHAR, size(syntax, 0, 0));
            case "bpchar" -> TextType.of(Base.BPCHAR, size(syntax, 0, 0));
            case "char", "character" ->
                    quoted
                            ? TextType.of(Base.CHAR, 0)
                            : TextType.of(Base.BPCHAR, size(syntax, 0, 1));
            case "name" -> plain(syntax, TextType.of(Base.NAME, 0));
            case "citext" -> plain(syntax, TextType.of(Base.CITEXT, 0));
            case "bytea" -> plain(syntax, TextType.of(Base.BYTEA, 0));
            case "uuid" -> plain(syntax, DataType.UUID);
            case "json" -> plain(syntax, DataType.JSON);
            case "jsonpath" -> plain(syntax, DataType.of(new JsonPathType()));
            case "jsonb" -> plain(syntax, DataType.JSONB);
            case "date" -> plain(syntax, DataType.STANDARD_DATE);
            case "timestamp", "timestamp without time zone" ->
                    DataType.localTimestamp(digits(syntax, 6));
            case "timestamptz", "timestamp with time zone" ->
                    DataType.timestamp(digits(syntax, 6), null);
            case "time", "time without time zone" ->
                    DataType.of(new TimeOfDayType(false, digits(syntax, -1)));
            case "timetz", "time with time zone" ->
                    DataType.of(new TimeOfDayType(true, digits(syntax, -1)));
            case "interval" -> SpanType.of(syntax);
            case "oid" -> plain(syntax, OidType.OID);
            case "money" -> plain(syntax, MoneyType.MONEY);
            case "inet" -> plain(syntax, NetworkType.INET);
            case "cidr" -> plain(syntax, NetworkType.CIDR);
            default -> {
                DataType range = RangeType.named(name);
                yield range != null ? plain(syntax, range) : defined.apply(name);
            }
        };
    }

    private static DataType plain(TypeSyntax syntax, DataType type) {
        if (!syntax.arguments().isEmpty()) {
            throw new CoppiceException(
                    ErrorCode.SYNTAX_ERROR, "The type " + syntax.name() + " takes no modifier");
        }
        return type;
    }

    /// The digits of a second.
    private static int digits(TypeSyntax syntax, int absent) {
        if (size(syntax, 0, 0) < 0) {
            throw new CoppiceException(
                    ErrorCode.BAD_ARGUMENTS, "The precision of a time is 0 to 6");
        }
        return Math.min(6, size(syntax, 0, absent));
    }

    private static int size(TypeSyntax syntax, int index, int absent) {
        if (index >= syntax.arguments().size()) {
            return absent;
        }
        if (syntax.arguments().size() <= 2
                && syntax.arguments().get(index) instanceof TypeSyntax.Size(int size)) {
            return size;
        }
        throw new CoppiceException(
                ErrorCode.SYNTAX_ERROR,
                "The modifiers of the type " + syntax.name() + " are whole numbers");
    }
}
