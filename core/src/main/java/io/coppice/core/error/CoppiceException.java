package io.coppice.core.error;

import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/// An error meant for the user. Its message names the place, the cause and the way out.
public class CoppiceException extends RuntimeException {
    private static final Pattern DISPLAYED =
            Pattern.compile("(?s)Code: \\d+\\. DB::Exception: (.*) \\((\\w+)\\)\\s*\\z");

    private final ErrorCode code;
    private final String detail;

    public CoppiceException(ErrorCode code, String message) {
        this(code, message, null);
    }

    public CoppiceException(ErrorCode code, String message, @Nullable Throwable cause) {
        super(message, cause);
        this.code = code;
        this.detail = message;
    }

    public ErrorCode code() {
        return code;
    }

    @Override
    public String getMessage() {
        return detail;
    }

    /// The text that clients get: `Code: 60. DB::Exception: Unknown table t. (UNKNOWN_TABLE)`.
    public String display() {
        String stop = detail.endsWith(".") || detail.endsWith("?") ? "" : ".";
        return "Code: " + code.number() + ". DB::Exception: " + detail + stop + " (" + code + ")";
    }

    /// The error whose [#display] ends a text.
    public static Optional<CoppiceException> endingOf(String text) {
        Matcher parts = DISPLAYED.matcher(text);
        boolean found = parts.find();
        return Stream.of(ErrorCode.values())
                .filter(code -> found && code.name().equals(parts.group(2)))
                .findAny()
                .map(code -> new CoppiceException(code, parts.group(1)));
    }
}
