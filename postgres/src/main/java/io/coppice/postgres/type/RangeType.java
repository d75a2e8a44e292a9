package io.coppice.postgres.type;

import io.coppice.core.error.CoppiceException;
import io.coppice.core.error.ErrorCode;
import io.coppice.core.function.FunctionContext;
import io.coppice.core.time.StandardDays;
import io.coppice.core.time.ZoneOffsets;
import io.coppice.core.type.BytesPrinter;
import io.coppice.core.type.DataType;
import io.coppice.core.type.Lane;
import io.coppice.core.type.Likeness;
import io.coppice.postgres.time.Times;
import io.coppice.postgres.type.PostgresType.Base;
import io.coppice.postgres.type.RangeBytes.Cut;
import java.time.ZoneId;
import java.util.Arrays;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/// A range or a multirange. It lies in memory as [RangeBytes].
///
/// @param subtype the type of its bounds
public record RangeType(Base subtype, boolean multiple) implements OwnType {
    /// Each subtype, with the start of its ranges' names.
    private static final Map<Base, String> STEMS =
            new EnumMap<>(
                    Map.of(
                            Base.INT4,
                            "INT4",
                            Base.INT8,
                            "INT8",
                            Base.NUMERIC,
                            "NUM",
                            Base.DATE,
                            "DATE",
                            Base.TIMESTAMP,
                            "TS",
                            Base.TIMESTAMPTZ,
                            "TSTZ"));

    private static final Map<Base, RangeType> BY_BASE = new EnumMap<>(Base.class);

    static {
        for (Base subtype : STEMS.keySet()) {
            for (RangeType type :
                    List.of(new RangeType(subtype, false), new RangeType(subtype, true))) {
                BY_BASE.put(type.postgres(), type);
            }
        }
    }

    public static List<RangeType> all() {
        return List.copyOf(BY_BASE.values());
    }

    static @Nullable DataType named(String name) {
        return BY_BASE.values().stream()
                .filter(type -> type.spelling().equals(name))
                .findFirst()
                .map(DataType::of)
                .orElse(null);
    }

    @Override
    public Base postgres() {
        return Base.valueOf(STEMS.get(subtype) + (multiple ? "MULTIRANGE" : "RANGE"));
    }

    @Override
    public Lane lane() {
        return Lane.BYTES;
    }

    @Override
    public String spelling() {
        return postgres().single().name();
    }

    public DataType boundType() {
        return subtype.single().usual();
    }

    public boolean isNumeric() {
        return subtype == Base.NUMERIC;
    }

    @Override
    public @Nullable String keyFunction(Likeness question) {
        return isNumeric() ? PREFIX + "_range_key(any)" : null;
    }

    public List<Cut> cuts(byte[] bytes, int from, int to) {
        return RangeBytes.decode(isNumeric(), bytes, from, to);
    }

    /// The range between two bounds, as it is stored. One of integers or dates has the form
    /// `[a,b)`.
    public List<Cut> between(Cut lower, Cut upper) {
        if (lower.hasValue()
                && upper.hasValue()
                && Arrays.compareUnsigned(
                                lower.place(),
                                0,
                                lower.place().length - 1,
                                upper.place(),
                                0,
                                upper.place().length - 1)
                        > 0) {
            throw new CoppiceException(
                    ErrorCode.BAD_ARGUMENTS,
                    "A range's lower bound must be less than or equal to its upper bound");
        }
        if (lower.compareTo(upper) >= 0) {
            return List.of();
        }
        List<Cut> cuts = List.of(canonical(lower), canonical(upper));
        return cuts.getFirst().compareTo(cuts.getLast()) < 0 ? cuts : List.of();
    }

    private Cut canonical(Cut cut) {
        if (subtype == Base.DATE && cut.isAbove() && StandardDays.isFinite(cut.longValue())) {
            return Cut.at(Times.checkedDay(cut.longValue() + 1), false);
        }
        if (!cut.isAbove() || (subtype != Base.INT4 && subtype != Base.INT8)) {
            return cut;
        }
        if (cut.longValue() == boundType().maxValue()) {
            throw new CoppiceException(
                    ErrorCode.VALUE_IS_OUT_OF_RANGE_OF_DATA_TYPE,
                    "The bound is out of range for type " + subtype.single().sqlName());
        }
        return Cut.at(cut.longValue() + 1, false);
    }

    @Override
    public TextReader reader(FunctionContext context) {
        return new RangeText(this, context);
    }

    @Override
    public BytesPrinter bytesPrinter(ZoneId sessionZone) {
        ZoneOffsets zone = ZoneOffsets.of(sessionZone);
        return (bytes, from, to, out) -> RangeText.print(this, cuts(bytes, from, to), zone, out);
    }
}
