package io.coppice.postgres.type;

import io.coppice.core.error.CoppiceException;
import io.coppice.core.error.ErrorCode;
import io.coppice.core.function.FunctionContext;
import io.coppice.core.type.DataType;
import io.coppice.core.type.Lane;
import io.coppice.core.vector.LongVector;
import io.coppice.core.vector.VectorBuilder;
import io.coppice.postgres.type.PostgresType.Base;

/// `oid`, an unsigned number of 32 bits in the long lane.
public record OidType() implements OwnType {
    public static final DataType OID = DataType.of(new OidType());
    public static final long GREATEST = 0xFFFF_FFFFL;

    public static CoppiceException outOfRange(long value) {
        return new CoppiceException(
                ErrorCode.VALUE_IS_OUT_OF_RANGE_OF_DATA_TYPE,
                "The value " + value + " is out of range for type oid");
    }

    /// As in PostgreSQL, a negative `integer` stands for the number with the same bits.
    static long read(byte[] text, int from, int to) {
        VectorBuilder number = new VectorBuilder(DataType.INT64, 1);
        NumberText.integers(DataType.INT64).read(text, from, to, number);
        long value = ((LongVector) number.build()).values()[0];
        if (value < Integer.MIN_VALUE || value > GREATEST) {
            throw outOfRange(value);
        }
        return value & GREATEST;
    }

    @Override
    public Base postgres() {
        return Base.OID;
    }

    @Override
    public Lane lane() {
        return Lane.LONG;
    }

    @Override
    public long minValue() {
        return 0;
    }

    @Override
    public long maxValue() {
        return GREATEST;
    }

    @Override
    public String spelling() {
        return "oid";
    }

    @Override
    public TextReader reader(FunctionContext context) {
        return (text, from, to, out) -> out.appendLong(read(text, from, to));
    }
}
