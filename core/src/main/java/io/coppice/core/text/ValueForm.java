package io.coppice.core.text;

import java.util.List;

/// The forms in which a part holds the values at a path of its documents. From each, the value's
/// text can be told exactly. Files hold the ordinal, so new ones go at the end.
public enum ValueForm {
    /// An Int64.
    INTEGER,
    /// A Float64, for a number with a point whose digits are the shortest, but for zeros at the
    /// end.
    FLOAT,
    /// The content of a string without escapes.
    STRING,
    /// The same, if it starts as a date does.
    TIME,
    /// The JSON text of any other value but an object.
    OTHER,
    /// An object has no stream, though its members may.
    OBJECT;

    public static final List<ValueForm> ALL = List.of(values());

    /// Whether some text starts with `dddd-dd-dd`, as far as a quick look tells.
    public static boolean startsAsDate(byte[] text, int from, int to) {
        return to - from >= 10
                && text[from + 4] == '-'
                && text[from + 7] == '-'
                && text[from] >= '0'
                && text[from] <= '9';
    }
}
