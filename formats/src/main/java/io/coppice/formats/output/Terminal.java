package io.coppice.formats.output;

import io.coppice.core.vector.Batch;
import io.coppice.core.vector.Vector;
import java.util.HexFormat;

/// Text as a terminal shows it.
final class Terminal {
    static final String NULL = "ᴺᵁᴸᴸ";

    private Terminal() {}

    static String cell(Output output, Batch batch, int column, int row) {
        Vector vector = batch.column(column);
        return vector.isNull(row)
                ? NULL
                : inert(output.cell(output.values.get(column), vector, row).toString());
    }

    /// Spells out control characters, so that a value can neither break the layout nor steer the
    /// terminal.
    static String inert(String text) {
        StringBuilder shown = new StringBuilder();
        text.codePoints()
                .forEach(point -> {
                    int named = "\n\t\r".indexOf(point);
                    if (named >= 0) {
                        shown.append('\\').append("ntr".charAt(named));
                    } else if (Character.isISOControl(point)) {
                        shown.append("\\x").append(HexFormat.of().toHexDigits((byte) point));
                    } else {
                        shown.appendCodePoint(point);
                    }
                });
        return shown.toString();
    }

    /// The columns that the text takes.
    static int width(String text) {
        return text.codePoints().map(Terminal::width).sum();
    }

    private static int width(int point) {
        if (point < 0x300) {
            return 1;
        }
        int type = Character.getType(point);
        if (type == Character.NON_SPACING_MARK
                || type == Character.ENCLOSING_MARK
                || type == Character.FORMAT) {
            return 0;
        }
        boolean wide =
                Character.isIdeographic(point)
                        || Character.isEmojiPresentation(point)
                        || (point >= 0x2E80 && point <= 0x33FF)
                        || (point >= 0xAC00 && point <= 0xD7A3)
                        || (point >= 0xFF01 && point <= 0xFF60);
        return wide ? 2 : 1;
    }
}
