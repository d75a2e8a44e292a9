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
        CHAR(18, 1002, 1, "\"char\"", 'S'),
        NAME(19, 1003, 64, "name", 'S'),
        INT8(20, 1016, 8, "bigint", 'N'),
        INT2(21, 1005, 2, "smallint", 'N'),
        INT4(23, 1007, 4, "integer", 'N'),
        TEXT(25, 1009, -1, "text", 'S'),
        OID(26, 1028, 4, "oid", 'N'),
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
        JSONB(3802, 3807, -1, "jsonb", 'U');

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
        return ALL.stream().filter(type -> type.oid() == oid).findFirst();
    }

    /// The type that holds every value of one of Coppice's. What PostgreSQL has no type for is
    /// text.
    public static PostgresType of(DataType type) {
        boolean array = type.kind() == Kind.ARRAY && type.element().kind() != Kind.ARRAY;
        return new PostgresType(base(array ? type.element() : type), array);
    }

    private static Base base(DataType type) {
        return switch (type.kind()) {
            case BOOL -> Base.BOOL;
            case UINT8 -> type.truth() ? Base.BOOL : Base.INT2;
            case INT8, INT16 -> Base.INT2;
            case UINT16, INT32 -> Base.INT4;
            case UINT32, INT64 -> Base.INT8;
            case UINT64, DECIMAL -> Base.NUMERIC;
            case FLOAT32 -> Base.FLOAT4;
            case FLOAT64 -> Base.FLOAT8;
            case DATE, DATE32 -> Base.DATE;
            case DATE_TIME, DATE_TIME64 -> Base.TIMESTAMPTZ;
            case INTERVAL -> Base.INTERVAL;
            case UUID -> Base.UUID;
            case JSON -> Base.JSON;
            case JSONB -> Base.JSONB;
            case AGGREGATE_FUNCTION -> Base.BYTEA;
            default -> Base.TEXT;
        };
    }

    /// PostgreSQL's `typmod`: a number's precision and scale, and -1 for any other type.
    public static int modifier(DataType type) {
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
