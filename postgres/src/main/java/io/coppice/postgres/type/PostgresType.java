package io.coppice.postgres.type;

import io.coppice.core.type.DataType;
import io.coppice.core.type.Kind;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.UUID;
import java.util.stream.Stream;

/// A type of PostgreSQL, or an array of one.
public record PostgresType(Base base, boolean array) {
    public static final PostgresType TEXT = new PostgresType(Base.TEXT, false);

    /// The types that are no arrays, with PostgreSQL's numbers for them.
    public enum Base {
        BOOL(16, 1000, 1, "boolean", 'B'),
        BYTEA(17, 1001, -1, "bytea", 'U'),
        CHAR(18, 1002, 1, "\"char\"", 'Z'),
        NAME(19, 1003, 64, "name", 'S'),
        INT8(20, 1016, 8, "bigint", 'N'),
        INT2(21, 1005, 2, "smallint", 'N'),
        INT4(23, 1007, 4, "integer", 'N'),
        TEXT(25, 1009, -1, "text", 'S'),
        OID(26, 1028, 4, "oid", 'N'),
        REGCLASS(2205, 2210, 4, "regclass", 'N'),
        REGTYPE(2206, 2211, 4, "regtype", 'N'),
        REGNAMESPACE(4089, 4090, 4, "regnamespace", 'N'),
        JSON(114, 199, -1, "json", 'U'),
        FLOAT4(700, 1021, 4, "real", 'N'),
        FLOAT8(701, 1022, 8, "double precision", 'N'),
        BPCHAR(1042, 1014, -1, "character", 'S'),
        VARCHAR(1043, 1015, -1, "character varying", 'S'),
        DATE(1082, 1182, 4, "date", 'D'),
        TIMESTAMP(1114, 1115, 8, "timestamp without time zone", 'D'),
        TIMESTAMPTZ(1184, 1185, 8, "timestamp with time zone", 'D'),
        INTERVAL(1186, 1187, 16, "interval", 'T'),
        NUMERIC(1700, 1231, -1, "numeric", 'N'),
        UUID(2950, 2951, 16, "uuid", 'U'),
        JSONB(3802, 3807, -1, "jsonb", 'U'),
        JSONPATH(4072, 4073, -1, "jsonpath", 'U'),
        TIME(1083, 1183, 8, "time without time zone", 'D'),
        TIMETZ(1266, 1270, 12, "time with time zone", 'D'),
        MONEY(790, 791, 8, "money", 'N'),
        INET(869, 1041, -1, "inet", 'I'),
        CIDR(650, 651, -1, "cidr", 'I'),
        INT4RANGE(3904, 3905, -1, "int4range", 'R'),
        INT8RANGE(3926, 3927, -1, "int8range", 'R'),
        NUMRANGE(3906, 3907, -1, "numrange", 'R'),
        DATERANGE(3912, 3913, -1, "daterange", 'R'),
        TSRANGE(3908, 3909, -1, "tsrange", 'R'),
        TSTZRANGE(3910, 3911, -1, "tstzrange", 'R'),
        INT4MULTIRANGE(4451, 6150, -1, "int4multirange", 'R'),
        INT8MULTIRANGE(4536, 6157, -1, "int8multirange", 'R'),
        NUMMULTIRANGE(4532, 6151, -1, "nummultirange", 'R'),
        DATEMULTIRANGE(4535, 6155, -1, "datemultirange", 'R'),
        TSMULTIRANGE(4533, 6152, -1, "tsmultirange", 'R'),
        TSTZMULTIRANGE(4534, 6153, -1, "tstzmultirange", 'R'),
        /// Any tuple.
        RECORD(2249, 2287, -1, "record", 'P'),
        /// Any enum. Its [LabelType] tells which.
        ENUM(3500, 13_000, 4, "anyenum", 'E'),
        /// An extension's type has no fixed number, and this one is free in PostgreSQL.
        CITEXT(13_001, 13_002, -1, "citext", 'S');

        private final int oid;
        private final int arrayOid;
        private final int length;
        private final String sqlName;
        private final char category;

        Base(int oid, int arrayOid, int length, String sqlName, char category) {
            this.oid = oid;
            this.arrayOid = arrayOid;
            this.length = length;
            this.sqlName = sqlName;
            this.category = category;
        }

        public int oid() {
            return oid;
        }

        public char category() {
            return category;
        }

        /// Whether it wins in its category where several types would do.
        public boolean isPreferred() {
            return switch (this) {
                case BOOL, FLOAT8, TEXT, TIMESTAMPTZ, INTERVAL, INET -> true;
                default -> false;
            };
        }

        /// Whether it is one of the strings, which have a collation.
        public boolean isText() {
            return category == 'S';
        }

        /// Whether its values are objects of the catalog: see [ObjectType].
        public boolean isObject() {
            return this == REGCLASS || this == REGTYPE || this == REGNAMESPACE;
        }

        public PostgresType single() {
            return new PostgresType(this, false);
        }
    }

    private static final List<PostgresType> ALL =
            Stream.of(Base.values())
                    .flatMap(base ->
                            Stream.of(new PostgresType(base, false), new PostgresType(base, true)))
                    .toList();

    public static List<PostgresType> all() {
        return ALL;
    }

    public static Optional<PostgresType> withOid(int oid) {
        return oid >= LabelType.FIRST_OID
                ? Optional.of(new PostgresType(Base.ENUM, oid % 2 == 1))
                : ALL.stream().filter(type -> type.oid() == oid).findFirst();
    }

    /// The number by which a client knows a type. Each enum has its own, and its array the next.
    public static int oidOf(DataType type) {
        return innermost(type).base() instanceof LabelType labels
                ? labels.oid() + (type.kind() == Kind.ARRAY ? 1 : 0)
                : of(type).oid();
    }

    /// The type that holds every value of one of Coppice's. What PostgreSQL has no type for is
    /// text. Arrays of any depth have one type.
    public static PostgresType of(DataType type) {
        return new PostgresType(base(innermost(type)), type.kind() == Kind.ARRAY);
    }

    /// The elements of an array of any depth, or else the type itself.
    public static DataType innermost(DataType type) {
        return type.kind() == Kind.ARRAY ? innermost(type.element()) : type;
    }

    /// A type with another in the place of its [#innermost], which keeps its nullability.
    public static DataType withInnermost(DataType type, DataType inner) {
        return type.kind() == Kind.ARRAY
                ? type.withElements(List.of(withInnermost(type.element(), inner)))
                : inner.withNullable(type.nullable());
    }

    /// The type of a [#name], or of that with `[]` after it.
    public static PostgresType named(String name) {
        return new PostgresType(
                Base.valueOf(name.replace("[]", "").toUpperCase(Locale.ROOT)), name.endsWith("[]"));
    }

    /// The type of its values where no length or precision is given. Enums and records have none.
    public DataType usual() {
        DataType single = PostgresTypes.usual(base);
        return array ? DataType.array(single.withNullable(true)) : single;
    }

    private static Base base(DataType type) {
        if (type.base() instanceof OwnType own) {
            return own.postgres();
        }
        return switch (type.kind()) {
            case BOOL -> Base.BOOL;
            case UINT8 -> type.truth() ? Base.BOOL : Base.INT2;
            case INT8, INT16 -> Base.INT2;
            case UINT16, INT32 -> Base.INT4;
            case UINT32, INT64 -> Base.INT8;
            case UINT64, INT128, UINT128, INT256, UINT256, DECIMAL, DECIMAL256 -> Base.NUMERIC;
            case FLOAT32 -> Base.FLOAT4;
            case FLOAT64 -> Base.FLOAT8;
            case DATE, DATE32 -> Base.DATE;
            case DATE_TIME, DATE_TIME64 ->
                    type.isLocalTimestamp() ? Base.TIMESTAMP : Base.TIMESTAMPTZ;
            case TUPLE -> Base.RECORD;
            case INTERVAL -> Base.INTERVAL;
            case UUID -> Base.UUID;
            case JSON, DOCUMENT, SEMI_STRUCTURED -> Base.JSON;
            case JSONB -> Base.JSONB;
            case AGGREGATE_FUNCTION -> Base.BYTEA;
            default -> Base.TEXT;
        };
    }

    /// PostgreSQL's `typmod`, which holds a length or a precision, or -1.
    public static int modifier(DataType whole) {
        DataType type = innermost(whole);
        if (type.base() instanceof OwnType own) {
            return own.modifier();
        }
        if (type.kind() == Kind.DATE_TIME64 && type.standard() && type.scale() < 6) {
            return type.scale();
        }
        if (type.kind() == Kind.UINT64) {
            return (20 << 16) + 4;
        }
        return type.isDecimal() ? (type.precision() << 16 | type.scale()) + 4 : -1;
    }

    public int oid() {
        return array ? base.arrayOid : base.oid;
    }

    /// The bytes of a value, or -1 if they vary.
    public int length() {
        return array ? -1 : base.length;
    }

    public String sqlName() {
        return base.sqlName + (array ? "[]" : "");
    }

    public String name() {
        return (array ? "_" : "") + base.name().toLowerCase(Locale.ROOT);
    }

    public String category() {
        return array ? "A" : String.valueOf(base.category);
    }
}
