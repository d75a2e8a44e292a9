package io.coppice.capture.value;

import io.coppice.core.type.DataType;
import io.coppice.core.type.TypeLibrary;
import io.coppice.postgres.type.Collation;
import io.coppice.postgres.type.LabelType;
import io.coppice.postgres.type.NumericType;
import io.coppice.postgres.type.OwnType;
import io.coppice.postgres.type.PostgresType;
import io.coppice.postgres.type.PostgresType.Base;
import io.coppice.postgres.type.TextType;
import io.coppice.sql.dialect.Dialect;
import java.util.List;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/// A column's type on the source, as far as it decides how values are held.
///
/// @param precision of a numeric that a Decimal holds, and else 0
/// @param own the spelling of a type that PostgreSQL's dialect adds, or empty. Null in the state of
///   format versions 1 and 2, which held all such types as text.
public record SourceType(
        TextForm form, int precision, int scale, boolean array, @Nullable String own) {
    private static final int MODIFIER_HEADER = 4;
    private static final long FIRST_FREE_OID = 10_000;

    /// The type of a column in the catalog.
    ///
    /// @param name of the type, where its number does not tell it
    /// @param modifier as in `pg_attribute.atttypmod`
    /// @param labels an enum's, in their order
    public static SourceType of(
            long oid,
            String name,
            int modifier,
            boolean array,
            Collation collation,
            List<String> labels) {
        // Only the numbers of PostgreSQL's own types are the same everywhere.
        TextForm form = oid < FIRST_FREE_OID ? TextForm.of(oid) : TextForm.TEXT;
        int size = Math.max(0, modifier - MODIFIER_HEADER);
        DataType type =
                switch (form) {
                    case NUMERIC ->
                            size == 0
                                    ? NumericType.ANY
                                    : NumericType.of(size >> 16, size << 21 >> 21);
                    case BYTES, OTHER -> PostgresType.withOid((int) oid).orElseThrow().usual();
                    case TEXT ->
                            labels.isEmpty()
                                    ? text(oid, name, size, collation)
                                    : DataType.of(new LabelType(name, labels));
                    default -> DataType.STRING;
                };
        return type.isDecimal()
                ? new SourceType(form, type.precision(), type.scale(), array, "")
                : new SourceType(
                        form,
                        0,
                        0,
                        array,
                        type.base() instanceof OwnType own ? own.spelling() : "");
    }

    private static DataType text(long oid, String name, int length, Collation collation) {
        Base base =
                oid >= FIRST_FREE_OID
                        ? (name.equals("citext") ? Base.CITEXT : Base.TEXT)
                        : PostgresType.withOid((int) oid)
                                .map(PostgresType::base)
                                .filter(known -> known.isText() || known == Base.CHAR)
                                .orElse(Base.TEXT);
        return new TextType(
                        base,
                        base == Base.BPCHAR || base == Base.VARCHAR ? length : 0,
                        collation,
                        false)
                .type();
    }

    /// The type of a column's text, for values that are kept as that.
    public SourceType asText() {
        return new SourceType(TextForm.TEXT, 0, 0, array, "");
    }

    /// The type here. It is always nullable: a NULL also stands for a value that is not held.
    public DataType held() {
        DataType single = single().withNullable(true);
        return array ? DataType.array(single).withNullable(true) : single;
    }

    /// The type of a value, or of an array's elements.
    public DataType single() {
        if (own != null && !own.isEmpty()) {
            return DataType.of(TypeLibrary.type(Dialect.STANDARD, own));
        }
        return switch (form) {
            case BOOL -> DataType.BOOL;
            case INT16 -> DataType.INT16;
            case INT32 -> DataType.INT32;
            case INT64 -> DataType.INT64;
            case OID -> DataType.UINT32;
            case FLOAT32 -> DataType.FLOAT32;
            case FLOAT64 -> DataType.FLOAT64;
            case NUMERIC -> precision == 0 ? DataType.STRING : DataType.decimal(precision, scale);
            case DATE -> DataType.STANDARD_DATE;
            case TIMESTAMP -> DataType.localTimestamp(6);
            case TIMESTAMP_WITH_ZONE -> DataType.timestamp(6, null);
            case UUID -> DataType.UUID;
            case JSON -> DataType.JSON;
            case JSONB -> DataType.JSONB;
            case BYTES, TEXT, OTHER -> DataType.STRING;
        };
    }

    /// Whether the values that are stored with this type mean the same with another: a string may
    /// get another limit or collation, and an enum more labels.
    public boolean continuesAs(SourceType next) {
        if (equals(next) || form != TextForm.TEXT || next.form != form || array != next.array) {
            return equals(next);
        }
        if (single().base() instanceof LabelType old) {
            return next.single().base() instanceof LabelType now
                    && now.labels().containsAll(old.labels());
        }
        return !(next.single().base() instanceof LabelType) && padding() == next.padding();
    }

    private int padding() {
        TextType text = TextType.of(single());
        return text.postgres() == Base.BPCHAR ? text.length() : -1;
    }

    /// Whether some of its values have no place in its type here.
    public boolean hasStrangeValues() {
        return array
                || precision > 0
                || form == TextForm.OTHER
                || form == TextForm.DATE
                || form == TextForm.TIMESTAMP
                || form == TextForm.TIMESTAMP_WITH_ZONE;
    }

    /// The form of the whole value's text.
    public TextForm outerForm() {
        return array ? TextForm.TEXT : form;
    }

    /// Whether every value of another type is one of this type too.
    public boolean includes(SourceType other) {
        if (array != other.array) {
            return false;
        }
        return other.continuesAs(this)
                || switch (form) {
                    case INT32, INT64 ->
                            other.form.isInteger()
                                    && other.wholeDigits() <= wholeDigits()
                                    && (form == TextForm.INT64 || other.form != TextForm.OID);
                    case NUMERIC ->
                            precision == 0
                                    ? "numeric".equals(own)
                                            && (other.form == form || other.form.isInteger())
                                    : other.wholeDigits() <= wholeDigits() && other.scale <= scale;
                    case FLOAT64 -> other.form == TextForm.FLOAT32;
                    case TIMESTAMP, TIMESTAMP_WITH_ZONE ->
                            other.form == TextForm.DATE
                                    || other.form == TextForm.TIMESTAMP
                                    || other.form == TextForm.TIMESTAMP_WITH_ZONE;
                    case JSON -> other.form == TextForm.JSONB;
                    default -> false;
                };
    }

    /// The most digits before the point, for a type that has a limit.
    private int wholeDigits() {
        return switch (form) {
            case INT16 -> 5;
            case INT32, OID -> 10;
            case INT64 -> 19;
            default -> precision > 0 ? precision - scale : Integer.MAX_VALUE;
        };
    }
}
