package io.coppice.sql.bind;

import io.coppice.core.error.CoppiceException;
import io.coppice.core.error.ErrorCode;
import io.coppice.core.expression.Expression;
import io.coppice.core.expression.Literal;
import io.coppice.core.type.DataType;
import io.coppice.sql.plan.Plan;
import io.coppice.sql.syntax.Position;
import io.coppice.sql.syntax.QuerySyntax;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.math.MathContext;
import java.math.RoundingMode;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/// The SAMPLE clause. It keeps the rows whose sampling key lies in a share of its type's range, so
/// it picks the same rows every time, and skips as any condition on the key does.
final class Sampling {
    private static final MathContext DIGITS = new MathContext(60);

    private Sampling() {}

    /// @param rowsWanted what a size above 1 is a share of; 0 if that is not known, and then all
    ///   rows are read
    static ScopedPlan of(
            ScopedPlan rows,
            QuerySyntax.@Nullable Sample sample,
            @Nullable Expression samplingKey,
            long rowsWanted,
            List<List<String>> qualifiers,
            Binding binding,
            Position at) {
        BigDecimal size =
                sample == null || sample.size().numerator().signum() == 0
                        ? BigDecimal.ONE
                        : value(sample.size());
        if (size.compareTo(BigDecimal.ONE) > 0) {
            size =
                    rowsWanted == 0
                            ? BigDecimal.ONE
                            : size.divide(BigDecimal.valueOf(rowsWanted), DIGITS)
                                    .min(BigDecimal.ONE);
        }
        if (samplingKey == null) {
            if (sample != null) {
                throw unsupported(at);
            }
            return rows;
        }
        Expression key = TableTraits.over(rows.scope(), samplingKey);
        BigDecimal offset = sample == null ? BigDecimal.ZERO : value(sample.offset());
        BigInteger values = BigInteger.ONE.shiftLeft(key.type().bits());
        BigInteger low = share(values, offset);
        BigInteger high = share(values, offset.add(size));
        List<Expression> conditions = new ArrayList<>();
        if (low.signum() > 0) {
            conditions.add(
                    low.compareTo(values) >= 0
                            ? Literal.of(false)
                            : binding.call(
                                    "greaterOrEquals",
                                    at,
                                    key,
                                    Literal.of(DataType.UINT64, low.longValue())));
        }
        if (high.compareTo(values) < 0) {
            conditions.add(
                    binding.call("less", at, key, Literal.of(DataType.UINT64, high.longValue())));
        }
        return TableTraits.withHidden(
                conditions.isEmpty()
                        ? rows
                        : new ScopedPlan(new Plan.Filter(rows.plan(), conditions), rows.scope()),
                List.of(
                        binding.assign(
                                "_sample_factor",
                                Literal.of(BigDecimal.ONE.divide(size, DIGITS).doubleValue()))),
                qualifiers);
    }

    static CoppiceException unsupported(Position at) {
        return at.error(ErrorCode.NOT_IMPLEMENTED, "SAMPLE needs a table with SAMPLE BY.");
    }

    private static BigDecimal value(QuerySyntax.Ratio ratio) {
        return ratio.numerator().divide(ratio.denominator(), DIGITS);
    }

    /// Three thirds must make a whole, so the digits that division cut off are rounded away first.
    private static BigInteger share(BigInteger values, BigDecimal ratio) {
        return new BigDecimal(values)
                .multiply(ratio)
                .setScale(20, RoundingMode.HALF_UP)
                .toBigInteger();
    }
}
