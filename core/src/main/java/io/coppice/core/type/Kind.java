package io.coppice.core.type;

import static java.util.Objects.requireNonNull;

import java.util.List;

/// A type without its parameters. Stored files hold these names, so none may change.
public enum Kind {
    /// The type of `NULL` and of the elements of `[]`.
    NOTHING("Nothing", (_, _) -> new NothingType()),
    BOOL("Bool", IntegerType::restore),
    INT8("Int8", IntegerType::restore),
    INT16("Int16", IntegerType::restore),
    INT32("Int32", IntegerType::restore),
    INT64("Int64", IntegerType::restore),
    UINT8("UInt8", IntegerType::restore),
    UINT16("UInt16", IntegerType::restore),
    UINT32("UInt32", IntegerType::restore),
    UINT64("UInt64", IntegerType::restore),
    FLOAT32("Float32", (kind, _) -> new FloatType(kind)),
    FLOAT64("Float64", (kind, _) -> new FloatType(kind)),
    DECIMAL("Decimal", (_, stored) -> new DecimalType(stored.size(), stored.scale())),
    STRING(
            "String",
            (_, stored) ->
                    stored.unit().isEmpty()
                            ? DataType.limitedString(stored.size(), stored.flag()).base()
                            : ProvidedType.restore(stored)),
    DATE("Date", (kind, stored) -> new DateType(kind, stored.flag())),
    DATE32("Date32", (kind, stored) -> new DateType(kind, stored.flag())),
    DATE_TIME("DateTime", (_, stored) -> new DateTimeType(stored.zone())),
    DATE_TIME64(
            "DateTime64",
            (_, stored) ->
                    new DateTime64Type(
                            stored.scale(), stored.zone(), stored.flag(), stored.truth())),
    UUID("UUID", (_, _) -> new UuidType()),
    ENUM8("Enum8", (kind, stored) -> new EnumType(kind, stored.labels())),
    ENUM16("Enum16", (kind, stored) -> new EnumType(kind, stored.labels())),
    ARRAY("Array", (_, stored) -> new ArrayType(stored.elements().getFirst())),
    TUPLE("Tuple", (_, stored) -> TupleType.restore(stored)),
    INTERVAL("Interval", (_, stored) -> new IntervalType(IntervalUnit.valueOf(stored.unit()))),
    /// The state of an aggregate function, as bytes.
    AGGREGATE_FUNCTION(
            "AggregateFunction", (_, stored) -> new StateType(requireNonNull(stored.aggregate()))),
    /// JSON text, as it was written.
    JSON("json", (kind, _) -> new JsonType(kind)),
    /// JSON text in PostgreSQL's normal form.
    JSONB("jsonb", (kind, _) -> new JsonType(kind)),
    /// Pairs of key and value, in their given order. It lies in memory as an array of tuples does.
    MAP("Map", (_, stored) -> new MapType(stored.elements().getFirst())),
    IPV4("IPv4", (kind, _) -> new AddressType(kind)),
    IPV6("IPv6", (kind, _) -> new AddressType(kind)),
    FIXED_STRING("FixedString", (_, stored) -> new FixedStringType(stored.size())),
    TIME("Time", (_, _) -> new TimeType()),
    INT128("Int128", BigNumberType::restore),
    UINT128("UInt128", BigNumberType::restore),
    INT256("Int256", BigNumberType::restore),
    UINT256("UInt256", BigNumberType::restore),
    DECIMAL256("Decimal", BigNumberType::restore),
    /// ClickHouse's `JSON`.
    DOCUMENT("JSON", (_, stored) -> DocumentType.restore(stored)),
    /// Snowflake's `VARIANT`: JSON text without blanks, with its keys in order.
    SEMI_STRUCTURED("VARIANT", (kind, _) -> new JsonType(kind)),
    DYNAMIC("Dynamic", (_, stored) -> new DynamicType(List.of(), stored.size())),
    VARIANT("Variant", (_, stored) -> new DynamicType(stored.elements(), stored.size())),
    /// A [ProvidedType] whose bytes are not its text.
    PROVIDED("String", (_, stored) -> ProvidedType.restore(stored));

    private interface Family {
        BaseType restore(Kind kind, TypeDescriptor stored);
    }

    private final String sqlName;

    @SuppressWarnings("ImmutableEnumChecker") // None of the lambdas has state.
    private final Family family;

    Kind(String sqlName, Family family) {
        this.sqlName = sqlName;
        this.family = family;
    }

    public String sqlName() {
        return sqlName;
    }

    /// The type that has this [descriptor][BaseType#descriptor].
    public BaseType restore(TypeDescriptor stored) {
        return family.restore(this, stored);
    }
}
