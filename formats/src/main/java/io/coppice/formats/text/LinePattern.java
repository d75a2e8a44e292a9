package io.coppice.formats.text;

import io.coppice.core.error.CoppiceException;
import io.coppice.core.error.ErrorCode;
import io.coppice.core.regex.Regex;
import io.coppice.core.regex.RegexMatcher;
import io.coppice.formats.FormatSettings;
import java.util.List;

/// The pattern of the Regexp format, for one thread. It must match a whole line, and its groups are
/// the values. Groups count from 0.
public final class LinePattern {
    private final Regex pattern;
    private final RegexMatcher matcher;
    private int lineStart;

    public LinePattern(FormatSettings settings) {
        try {
            pattern = Regex.compileWhole(settings.regexp());
        } catch (CoppiceException invalid) {
            throw new CoppiceException(
                    ErrorCode.CANNOT_COMPILE_REGEXP,
                    "format_regexp is not valid: " + invalid.getMessage(),
                    invalid);
        }
        if (pattern.groupCount() == 0) {
            throw new CoppiceException(
                    ErrorCode.BAD_ARGUMENTS,
                    "The Regexp format needs the setting format_regexp, with a group in parentheses for each column");
        }
        matcher = pattern.matcher();
    }

    public int groups() {
        return pattern.groupCount();
    }

    /// Each group's name, or an empty string.
    public List<String> names() {
        return pattern.groupNames();
    }

    public boolean matches(byte[] bytes, int from, int to) {
        lineStart = from;
        matcher.reset(bytes, from, to);
        return matcher.find();
    }

    /// From the line's start, or -1 if the group took no part in the match.
    public int start(int group) {
        return Math.max(-1, matcher.start(group + 1) - lineStart);
    }

    public int end(int group) {
        return Math.max(-1, matcher.end(group + 1) - lineStart);
    }
}
