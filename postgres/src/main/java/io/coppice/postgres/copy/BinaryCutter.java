package io.coppice.postgres.copy;

import io.coppice.core.error.CoppiceException;
import io.coppice.core.error.ErrorCode;

/// Cuts COPY's binary format.
///
/// It starts with the [#SIGNATURE], 32 bits of flags, and the length and bytes of an extension. A
/// row is its count of fields in 16 bits, and each field's length in 32 bits, or -1 for NULL,
/// before its bytes. A count of -1 ends the data.
final class BinaryCutter implements FieldCutter {
    static final String SIGNATURE = "PGCOPY\n\u00ff\r\n\0";

    private final CopyData data;
    private final int columns;
    private final int mostRowBytes;
    private long row;

    BinaryCutter(CopyData data, int columns, int mostRowBytes) {
        this.data = data;
        this.columns = columns;
        this.mostRowBytes = mostRowBytes;
    }

    @Override
    public boolean cutRow(Fields out) {
        if (row++ == 0) {
            skipHeader();
        }
        int count = data.peek() == CopyData.END ? -1 : (short) number(Short.BYTES);
        if (count == -1) {
            if (data.peek() != CopyData.END) {
                throw malformed("data follows the end mark");
            }
            return false;
        }
        if (count != columns) {
            throw malformed("there are " + count + " values, and not " + columns);
        }
        long rowBytes = 0;
        for (int i = 0; i < count; i++) {
            int length = number(Integer.BYTES);
            rowBytes += length;
            if (length < -1 || rowBytes > mostRowBytes) {
                throw malformed("a row has 0 to " + mostRowBytes + " bytes");
            }
            if (length > 0 && !data.take(length, out.bytes())) {
                throw malformed("the data ends within the row");
            }
            out.end(length < 0);
        }
        return true;
    }

    private void skipHeader() {
        for (int i = 0; i < SIGNATURE.length(); i++) {
            if (data.take() != SIGNATURE.charAt(i)) {
                throw malformed("it does not start as the binary format does");
            }
        }
        // The upper flags change what the data means.
        if (number(Integer.BYTES) >>> 16 != 0) {
            throw malformed("the header has unknown flags");
        }
        for (long left = Integer.toUnsignedLong(number(Integer.BYTES)); left > 0; left--) {
            int _ = number(1);
        }
    }

    private int number(int bytes) {
        int value = 0;
        for (int i = 0; i < bytes; i++) {
            int next = data.take();
            if (next == CopyData.END) {
                throw malformed("the data ends within the row");
            }
            value = value << 8 | next;
        }
        return value;
    }

    private CoppiceException malformed(String problem) {
        return new CoppiceException(
                ErrorCode.INCORRECT_DATA, "The data, row " + row + ": " + problem);
    }
}
