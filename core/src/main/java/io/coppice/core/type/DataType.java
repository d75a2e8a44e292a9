package io.coppice.core.type;

import io.coppice.core.error.CoppiceException;
import io.coppice.core.error.ErrorCode;
import io.coppice.core.time.ZoneOffsets;
import java.time.ZoneId;
import java.util.List;
import java.util.Objects;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/// A logical type, such as `Nullable(DateTime64(3, 'UTC'))`: a [BaseType] and its modifiers. Build
/// one from the constants and factories.
///
/// `Nullable`, `LowCardinality` and `SimpleAggregateFunction` are flags rather than wrappers, so
/// code that does not care about them looks at [#base()] or [#kind()] alone. `LowCardinality` is
/// only a name: storage picks dictionaries from the data.
public final class DataType {
    public static final int MAX_PRECISION = 38;
    public static final int MAX_LONG_PRECISION = 18;

    /// The digits after the point where nothing says how many there are: in `numeric` without a
    /// precision, and in a quotient. It leaves room for any 64-bit integer before the point.
    public static final int WIDE_SCALE = 18;

    public static final DataType NOTHING = of(new NothingType());
    public static final DataType NULL = NOTHING.withNullable(true);
    public static final DataType TRUTH = of(new IntegerType(Kind.UINT8, true, false));
    public static final DataType BOOL = of(new IntegerType(Kind.BOOL, false, false));
    public static final DataType INT8 = of(new IntegerType(Kind.INT8, false, false));
    public static final DataType INT16 = of(new IntegerType(Kind.INT16, false, false));
    public static final DataType INT32 = of(new IntegerType(Kind.INT32, false, false));
    public static final DataType INT64 = of(new IntegerType(Kind.INT64, false, false));
    public static final DataType UINT8 = of(new IntegerType(Kind.UINT8, false, false));
    public static final DataType UINT16 = of(new IntegerType(Kind.UINT16, false, false));
    public static final DataType UINT32 = of(new IntegerType(Kind.UINT32, false, false));
    public static final DataType UINT64 = of(new IntegerType(Kind.UINT64, false, false));
    public static final DataType FLOAT32 = of(new FloatType(Kind.FLOAT32));
    public static final DataType FLOAT64 = of(new FloatType(Kind.FLOAT64));
    public static final DataType STRING = of(new StringType(null));
    public static final DataType DATE = of(new DateType(Kind.DATE, false));
    public static final DataType DATE32 = of(new DateType(Kind.DATE32, false));
    public static final DataType STANDARD_DATE = of(new DateType(Kind.DATE32, true));
    public static final DataType DATE_TIME = of(new DateTimeType(null));
    public static final DataType UUID = of(new UuidType());
    public static final DataType JSON = of(new JsonType(Kind.JSON));
    public static final DataType JSONB = of(new JsonType(Kind.JSONB));
    public static final DataType DOCUMENT = of(DocumentType.PLAIN);
    public static final DataType SEMI_STRUCTURED = of(new JsonType(Kind.SEMI_STRUCTURED));
    public static final DataType DYNAMIC = DynamicType.dynamic(DynamicType.USUAL_TYPES);
    public static final DataType IPV4 = of(new AddressType(Kind.IPV4));
    public static final DataType IPV6 = of(new AddressType(Kind.IPV6));

    /// One name of an enum.
    public record Label(String name, int value) {}

    private final BaseType base;
    private final boolean nullable;
    private final boolean lowCardinality;
    private final @Nullable AggregateSignature merger;

    // Loops over rows ask for these, so they are kept here, and cost no virtual call.
    private final Kind kind;
    private final Lane lane;
    private final boolean ordersUnsigned;
    private final int scale;
    private final long minValue;
    private final long maxValue;
    private final List<DataType> elements;

    private DataType(
            BaseType base,
            boolean nullable,
            boolean lowCardinality,
            @Nullable AggregateSignature merger) {
        this.base = base;
        this.nullable = nullable;
        this.lowCardinality = lowCardinality;
        this.merger = merger;
        kind = base.kind();
        lane = base.lane();
        ordersUnsigned = base.ordersUnsigned();
        scale = base.scale();
        minValue = base.minValue();
        maxValue = base.maxValue();
        elements = base.elements();
    }

    public static DataType of(BaseType base) {
        return new DataType(base, false, false, null);
    }

    public static DataType integer(int bits, boolean signed) {
        return switch (bits) {
            case 8 -> signed ? INT8 : UINT8;
            case 16 -> signed ? INT16 : UINT16;
            case 32 -> signed ? INT32 : UINT32;
            case 64 -> signed ? INT64 : UINT64;
            default -> throw new IllegalArgumentException("no integer of " + bits + " bits");
        };
    }

    public static DataType decimal(int precision, int scale) {
        return of(new DecimalType(precision, scale));
    }

    public static DataType dateTime(@Nullable ZoneId zone) {
        return of(new DateTimeType(zone));
    }

    public static DataType dateTime64(int scale, @Nullable ZoneId zone) {
        return of(new DateTime64Type(scale, zone, false, false));
    }

    /// The standard's `timestamp(scale)`.
    public static DataType timestamp(int scale, @Nullable ZoneId zone) {
        return of(new DateTime64Type(scale, zone, true, false));
    }

    /// `timestamp(scale) without time zone`.
    public static DataType localTimestamp(int scale) {
        return of(new DateTime64Type(scale, ZoneOffsets.UTC.zone(), true, true));
    }

    public static DataType array(DataType element) {
        return of(new ArrayType(element));
    }

    public static DataType tuple(List<DataType> elements) {
        return tuple(elements, List.of());
    }

    /// A tuple whose fields have names, unless `names` is empty.
    public static DataType tuple(List<DataType> elements, List<String> names) {
        return of(new TupleType(elements, names));
    }

    public static DataType map(DataType key, DataType value) {
        if (!key.canBeMapKey()) {
            throw new CoppiceException(
                    ErrorCode.BAD_ARGUMENTS,
                    "The keys of a Map cannot be of type "
                            + key
                            + ". Take a string, an integer, a date or the like, without Nullable");
        }
        return of(new MapType(tuple(List.of(key, value))));
    }

    public static DataType interval(IntervalUnit unit) {
        return of(new IntervalType(unit));
    }

    /// An Enum8 or Enum16.
    public static DataType enumeration(Kind kind, List<Label> labels) {
        return of(new EnumType(kind, labels));
    }

    /// `AggregateFunction(...)`, for a signature that is known to be valid.
    public static DataType state(AggregateSignature signature) {
        return of(new StateType(signature));
    }

    /// `varchar(length)`, which counts characters, or `varbinary(length)`. See [#stored].
    public static DataType limitedString(int length, boolean characters) {
        return length == 0 ? STRING : of(new StringType(new LengthLimit(length, characters)));
    }

    public BaseType base() {
        return base;
    }

    public boolean nullable() {
        return nullable;
    }

    public boolean lowCardinality() {
        return lowCardinality;
    }

    public Kind kind() {
        return kind;
    }

    public Lane lane() {
        return lane;
    }

    public boolean ordersUnsigned() {
        return ordersUnsigned;
    }

    public int scale() {
        return scale;
    }

    public long minValue() {
        return minValue;
    }

    public long maxValue() {
        return maxValue;
    }

    public List<DataType> elements() {
        return elements;
    }

    /// An array's element type.
    public DataType element() {
        return elements.getFirst();
    }

    /// The names of a tuple's fields, or none.
    public List<String> fieldNames() {
        return base instanceof TupleType tuple ? tuple.names() : List.of();
    }

    /// An enum's labels, by rising value, or none.
    public List<Label> labels() {
        return base instanceof EnumType enumeration ? enumeration.labels() : List.of();
    }

    /// An integer's width, and 0 for any other type.
    public int bits() {
        return base instanceof IntegerType integer ? integer.bits() : 0;
    }

    /// A decimal's digits, and 0 for any other type.
    public int precision() {
        return base instanceof DecimalType decimal ? decimal.precision() : 0;
    }

    /// A FixedString's bytes, and 0 for any other type.
    public int fixedLength() {
        return base instanceof FixedStringType fixed ? fixed.length() : 0;
    }

    /// Whether this is the result of a comparison: a UInt8 that is always 0 or 1.
    public boolean truth() {
        return base instanceof IntegerType integer && integer.truth();
    }

    /// Whether this is the standard's `date` or `timestamp`, which hold the years 1 to 9999.
    public boolean standard() {
        return (base instanceof DateType date && date.standard())
                || (base instanceof DateTime64Type time && time.standard());
    }

    /// The time zone that a time names. Without one, the session's applies.
    public @Nullable ZoneId zone() {
        return base instanceof DateTimeType time
                ? time.zone()
                : base instanceof DateTime64Type time ? time.zone() : null;
    }

    public @Nullable IntervalUnit unit() {
        return base instanceof IntervalType interval ? interval.unit() : null;
    }

    /// For a state, its function. For any other type, the function of `SimpleAggregateFunction`,
    /// which is only a name until rows are merged.
    public @Nullable AggregateSignature aggregate() {
        return base instanceof StateType state ? state.signature() : merger;
    }

    /// `SimpleAggregateFunction(function, this type)`, or the plain type for `null`.
    public DataType mergedBy(@Nullable AggregateSignature function) {
        return isState() || Objects.equals(function, merger)
                ? this
                : new DataType(base, nullable, lowCardinality, function);
    }

    public DataType withNullable(boolean wanted) {
        return wanted == nullable ? this : new DataType(base, wanted, lowCardinality, merger);
    }

    public DataType withLowCardinality(boolean wanted) {
        return wanted == lowCardinality ? this : new DataType(base, nullable, wanted, merger);
    }

    public DataType withZone(@Nullable ZoneId wanted) {
        return switch (base) {
            case DateTimeType _ -> with(new DateTimeType(wanted));
            case DateTime64Type time ->
                    with(
                            new DateTime64Type(
                                    scale,
                                    wanted,
                                    time.standard(),
                                    time.local() && Objects.equals(wanted, time.zone())));
            default -> this;
        };
    }

    /// An array, a map or a tuple like this one, with other types inside it.
    public DataType withElements(List<DataType> inner) {
        return inner.equals(elements) ? this : with(base.withElements(inner));
    }

    private DataType with(BaseType other) {
        return new DataType(other, nullable, lowCardinality, merger);
    }

    /// This type without `Nullable`, `LowCardinality` and `SimpleAggregateFunction`.
    public DataType bare() {
        return nullable || lowCardinality || merger != null ? of(base) : this;
    }

    /// The type of the values in a column that is declared with this one.
    ///
    /// A declaration may add rules for the way in: a string has a [LengthLimit], or an integer
    /// [#rounds]. Only the target of an assignment has them, and no value's type does.
    public DataType stored() {
        return switch (base) {
            case StringType _ -> with(STRING.base);
            case IntegerType integer -> with(integer.withRounding(false));
            default -> withElements(elements.stream().map(DataType::stored).toList());
        };
    }

    /// This type as a standard table's column has it, whose integers round a fraction.
    public DataType rounding() {
        return base instanceof IntegerType integer
                ? with(integer.withRounding(true))
                : withElements(elements.stream().map(DataType::rounding).toList());
    }

    public boolean rounds() {
        return base instanceof IntegerType integer && integer.rounds();
    }

    public @Nullable LengthLimit lengthLimit() {
        return base instanceof StringType string ? string.limit() : null;
    }

    /// Whether this type, or one inside it, is a String with a greatest length.
    public boolean limitsLength() {
        return holds(type -> type.lengthLimit() != null);
    }

    /// This type with the greatest lengths that one of the same shape declares for its strings.
    public DataType withLengthsOf(DataType other) {
        return kind == Kind.STRING
                ? with(new StringType(other.lengthLimit()))
                : withElements(
                        IntStream.range(0, elements.size())
                                .mapToObj(i -> elements.get(i).withLengthsOf(other.elements.get(i)))
                                .toList());
    }

    /// Whether this type, or one inside it, passes a test.
    public boolean holds(Predicate<DataType> test) {
        return test.test(this) || elements.stream().anyMatch(element -> element.holds(test));
    }

    /// The elements as they stand between a type's parentheses, each after its name.
    public String spellElements(Function<DataType, String> spelling) {
        return new TupleType(elements, fieldNames()).spell(spelling);
    }

    /// Whether this is an array, a map or a tuple.
    public boolean isComposite() {
        return lane == Lane.LIST || lane == Lane.TUPLE;
    }

    /// Bool counts as an unsigned integer of 8 bits.
    public boolean isInteger() {
        return base instanceof IntegerType;
    }

    public boolean isSignedInteger() {
        return base instanceof IntegerType integer && integer.isSigned();
    }

    public boolean isFloat() {
        return kind == Kind.FLOAT32 || kind == Kind.FLOAT64;
    }

    public boolean isDecimal() {
        return kind == Kind.DECIMAL;
    }

    public boolean isNumber() {
        return isInteger() || isFloat() || isDecimal();
    }

    /// Whether this is a [BigNumberType]. The tests above leave those out, and the three below do
    /// not.
    public boolean isBigNumber() {
        return base instanceof BigNumberType;
    }

    public boolean isAnyNumber() {
        return isNumber() || isBigNumber();
    }

    public boolean isAnyInteger() {
        return isInteger() || (isBigNumber() && kind != Kind.DECIMAL256);
    }

    public boolean isAnyDecimal() {
        return isDecimal() || kind == Kind.DECIMAL256;
    }

    public boolean isDate() {
        return kind == Kind.DATE || kind == Kind.DATE32;
    }

    public boolean isDateTime() {
        return kind == Kind.DATE_TIME || kind == Kind.DATE_TIME64;
    }

    public boolean isEnum() {
        return kind == Kind.ENUM8 || kind == Kind.ENUM16;
    }

    public boolean canBeMapKey() {
        return !nullable && !isFloat() && !isState() && elements.isEmpty();
    }

    public boolean isAddress() {
        return kind == Kind.IPV4 || kind == Kind.IPV6;
    }

    public boolean isJson() {
        return kind == Kind.JSON || kind == Kind.JSONB;
    }

    /// Whether values are JSON text, in any dialect's form.
    public boolean isDocument() {
        return base instanceof JsonType || kind == Kind.DOCUMENT;
    }

    /// Whether this is `Dynamic` or a `Variant`.
    public boolean isDynamic() {
        return base instanceof DynamicType;
    }

    /// Whether this is `timestamp without time zone`.
    public boolean isLocalTimestamp() {
        return base instanceof DateTime64Type time && time.local();
    }

    public boolean isProvided() {
        return base instanceof ProvidedType;
    }

    /// Whether each value has types of its own, as in ClickHouse's `JSON`, `Dynamic` and `Variant`.
    public boolean describesItself() {
        return isDynamic() || kind == Kind.DOCUMENT;
    }

    /// This type with a String in the place of each [ProvidedType].
    public DataType exported() {
        return isProvided()
                ? with(STRING.base)
                : withElements(elements.stream().map(DataType::exported).toList());
    }

    /// Whether this type, or one inside it, is compared by a [key][BaseType#keyFunction].
    public boolean hasKey(Likeness question) {
        return base.keyFunction(question) != null
                || (!elements.isEmpty()
                        && elements.stream().anyMatch(element -> element.hasKey(question)));
    }

    /// Whether this is an `AggregateFunction`.
    public boolean isState() {
        return kind == Kind.AGGREGATE_FUNCTION;
    }

    /// Whether values can be compared, sorted and used as keys. States cannot: equal ones may
    /// differ in their bytes.
    public boolean isComparable() {
        return !isState() && elements.stream().allMatch(DataType::isComparable);
    }

    /// Refuses a type that is not comparable.
    ///
    /// @param use such as "ORDER BY"
    public void checkComparable(String use) {
        if (!isComparable()) {
            throw new CoppiceException(
                    ErrorCode.ILLEGAL_TYPE_OF_ARGUMENT,
                    "Values of "
                            + this
                            + " cannot be compared, so they cannot be used in "
                            + use
                            + ". Take their result first, with finalizeAggregation or the function's -Merge form");
        }
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return this == other
                || (other instanceof DataType type
                        && kind == type.kind
                        && nullable == type.nullable
                        && lowCardinality == type.lowCardinality
                        && base.equals(type.base)
                        && Objects.equals(merger, type.merger));
    }

    @Override
    public int hashCode() {
        return 31 * (31 * kind.sqlName().hashCode() + elements.hashCode())
                + 2 * scale
                + (nullable ? 1 : 0);
    }

    /// The name that ClickHouse gives this type.
    @Override
    public String toString() {
        String name = kind.sqlName() + base.parameters();
        if (nullable && !isDynamic()) {
            name = "Nullable(" + name + ")";
        }
        name = lowCardinality ? "LowCardinality(" + name + ")" : name;
        return merger == null
                ? name
                : "SimpleAggregateFunction(" + merger.head() + ", " + name + ")";
    }

    static String quote(String text) {
        return "'" + text.replace("\\", "\\\\").replace("'", "\\'") + "'";
    }

    /// Whether a part that was written with another type can be read with this one, as when an enum
    /// has gained a label or a string a collation.
    public boolean isHeldLike(DataType other) {
        return equals(other)
                || (nullable() == other.nullable()
                        && kind() == other.kind()
                        && switch (kind()) {
                            case STRING -> true;
                            case DATE_TIME64 -> scale() == other.scale();
                            case ARRAY -> element().isHeldLike(other.element());
                            default -> false;
                        });
    }
}
