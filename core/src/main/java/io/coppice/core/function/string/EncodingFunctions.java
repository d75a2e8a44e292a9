package io.coppice.core.function.string;

import static io.coppice.core.function.declaration.Parameter.INTEGER;
import static io.coppice.core.function.declaration.Parameter.TEXT;
import static io.coppice.core.function.declaration.RuleName.FEW_VALUES;
import static io.coppice.core.function.declaration.RuleName.MONOTONIC;
import static io.coppice.core.function.declaration.ScalarFunction.function;

import io.coppice.core.error.CoppiceException;
import io.coppice.core.error.ErrorCode;
import io.coppice.core.expression.Expression;
import io.coppice.core.function.declaration.CallSite;
import io.coppice.core.function.declaration.ScalarFunction;
import io.coppice.core.function.kernel.RowKernels;
import io.coppice.core.function.kernel.Texts;
import io.coppice.core.text.NumberParser;
import io.coppice.core.text.Words;
import io.coppice.core.type.DataType;
import io.coppice.core.vector.BytesVector;
import io.coppice.core.vector.Scratch;
import java.util.List;
import java.util.stream.Stream;

/// Bytes as hexadecimal digits and as numbers.
public final class EncodingFunctions {
    private static final long ONES = 0x0101_0101_0101_0101L;

    private EncodingFunctions() {}

    public static List<ScalarFunction> all() {
        return List.of(
                function("hex")
                        .is(
                                "A string's bytes, or an integer without its leading zero bytes, in hexadecimal.")
                        .takes(TEXT.or(INTEGER))
                        .binds(FEW_VALUES, EncodingFunctions::hex),
                function("unhex")
                        .is("The bytes that hexadecimal digits spell.")
                        .takes(TEXT)
                        .binds(FEW_VALUES, EncodingFunctions::unhex),
                function("ascii")
                        .is("The first byte, or 0.")
                        .takes(TEXT)
                        .binds(MONOTONIC, EncodingFunctions::ascii),
                function("char", "chr")
                        .is("The string of these bytes.")
                        .takes(INTEGER, INTEGER.repeated())
                        .binds(FEW_VALUES, EncodingFunctions::fromBytes));
    }

    /// The eight digits of four bytes, as a word in the bytes' order.
    private static long digitsOf(int bytes) {
        long spread = Integer.toUnsignedLong(bytes);
        spread = (spread | spread << 16) & 0x0000_FFFF_0000_FFFFL;
        spread = (spread | spread << 8) & 0x00FF_00FF_00FF_00FFL;
        long values = (spread >>> 4 | spread << 8) & (15 * ONES);
        return values + '0' * ONES + ('A' - '9' - 1) * ((values + 6 * ONES) >>> 4 & ONES);
    }

    private static BytesVector hexOfStrings(BytesVector strings, Scratch scratch) {
        int rows = strings.size();
        int length = strings.offsets()[rows];
        byte[] bytes = strings.bytes();
        byte[] digits = scratch.bytes(BytesVector.checkedLength(2L * length + Long.BYTES));
        int whole = length & -Integer.BYTES;
        for (int at = 0; at < whole; at += Integer.BYTES) {
            Words.putLong(digits, 2 * at, digitsOf(Words.getInt(bytes, at)));
        }
        Words.putLong(
                digits, 2 * whole, digitsOf((int) Words.getPartial(bytes, whole, length - whole)));
        int[] offsets = scratch.ints(rows + 1);
        for (int row = 0; row <= rows; row++) {
            offsets[row] = 2 * strings.offsets()[row];
        }
        return new BytesVector(digits, offsets, rows);
    }

    private static Expression hex(CallSite call) {
        int bits = call.type(0).bits();
        return call.returns(DataType.STRING)
                .costs(20)
                .computes((arguments, rows, scratch) -> {
                    if (bits == 0) {
                        return hexOfStrings(arguments[0].asBytes(scratch), scratch);
                    }
                    long[] values = arguments[0].longs(scratch);
                    return RowKernels.text(
                            rows,
                            16L * rows,
                            scratch,
                            (row, out) -> {
                                long value = values[row] & (-1L >>> (64 - bits));
                                int dropped = Long.numberOfLeadingZeros(value | 1) >>> 3;
                                long bytes = Long.reverseBytes(value) >>> (Byte.SIZE * dropped);
                                byte[] digits = out.reserve(2 * Long.BYTES);
                                Words.putLong(digits, out.size(), digitsOf((int) bytes));
                                Words.putLong(
                                        digits,
                                        out.size() + Long.BYTES,
                                        digitsOf((int) (bytes >>> Integer.SIZE)));
                                out.resize(out.size() + 2 * (Long.BYTES - dropped));
                            });
                })
                .unbounded();
    }

    private static Expression unhex(CallSite call) {
        return call.returns(DataType.STRING)
                .costs(20)
                .mayThrow(true)
                .computes((arguments, rows, scratch) -> {
                    Texts texts = Texts.of(arguments[0], scratch);
                    return RowKernels.text(
                            rows,
                            texts.totalLength(rows),
                            scratch,
                            (row, out) -> {
                                for (int at = texts.start(row) - (texts.length(row) & 1);
                                        at < texts.end(row);
                                        at += 2) {
                                    long value =
                                            at < texts.start(row)
                                                    ? NumberParser.hex(texts.bytes(), at + 1, 1)
                                                    : NumberParser.hex(texts.bytes(), at, 2);
                                    if (value < 0) {
                                        throw new CoppiceException(
                                                ErrorCode.CANNOT_PARSE_TEXT,
                                                "Function unhex takes only the digits 0 to 9 and A to F");
                                    }
                                    out.append((byte) value);
                                }
                            });
                })
                .unbounded();
    }

    private static Expression ascii(CallSite call) {
        return call.returns(DataType.INT32)
                .computes((arguments, rows, scratch) -> {
                    Texts texts = Texts.of(arguments[0], scratch);
                    return RowKernels.longs(
                            rows,
                            scratch,
                            row ->
                                    texts.length(row) == 0
                                            ? 0
                                            : texts.bytes()[texts.start(row)] & 0xFF);
                })
                .monotonic();
    }

    private static Expression fromBytes(CallSite call) {
        return call.returns(DataType.STRING)
                .computes((arguments, rows, scratch) -> {
                    long[][] columns =
                            Stream.of(arguments)
                                    .map(argument -> argument.longs(scratch))
                                    .toArray(long[][]::new);
                    return RowKernels.text(
                            rows,
                            (long) columns.length * rows,
                            scratch,
                            (row, out) -> {
                                for (long[] column : columns) {
                                    out.append((byte) column[row]);
                                }
                            });
                })
                .unbounded();
    }
}
