package io.coppice.engine.settings;

import io.coppice.core.error.CoppiceException;
import io.coppice.core.error.ErrorCode;
import io.coppice.core.error.Suggestions;
import io.coppice.sql.dialect.Dialect;
import java.math.BigInteger;
import java.time.ZoneId;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/// A setting that exists. `docs/settings.md` describes them all.
public record KnownSetting(String name, Domain domain, String initial, String description) {
    /// The values that a setting takes.
    public enum Domain {
        FLAG("Bool", "0 or 1"),
        COUNT("UInt64", "a whole number"),
        BYTES("UInt64", "a number of bytes, such as 1000000 or '2Gi'"),
        SECONDS("Seconds", "a number of seconds"),
        LEVEL("UInt64", "0, 1 or 2"),
        QUORUM("UInt64Auto", "a number of replicas, or 'auto'"),
        ZONE("String", "a time zone, such as 'Europe/Berlin'"),
        DIALECT("String", "'clickhouse' or 'postgresql'"),
        TEXT("String", "any text");

        private final String typeName;
        private final String expected;

        Domain(String typeName, String expected) {
            this.typeName = typeName;
            this.expected = expected;
        }

        public String typeName() {
            return typeName;
        }
    }

    private static final Pattern SIZE = Pattern.compile("([0-9]{1,19}) ?(?:([KMGT])(i?)B?)?");

    /// The value in its one spelling, or an error if the setting does not take it.
    String canonical(String value) {
        String canonical =
                switch (domain) {
                    case FLAG ->
                            switch (value.toLowerCase(Locale.ROOT)) {
                                case "1", "true", "on" -> "1";
                                case "0", "false", "off" -> "0";
                                default -> null;
                            };
                    case COUNT -> value.matches("[0-9]{1,9}") ? value : null;
                    case BYTES -> bytes(value);
                    case SECONDS -> value.matches("[0-9]{1,9}(\\.[0-9]{1,9})?") ? value : null;
                    case LEVEL -> value.matches("[012]") ? value : null;
                    case QUORUM -> value.matches("[0-9]{1,9}|auto") ? value : null;
                    case ZONE ->
                            value.isEmpty()
                                            || ZoneId.getAvailableZoneIds().contains(value)
                                            || value.matches(
                                                    "[-+]((0[0-9]|1[0-7])(:[0-5][0-9]){1,2}|18:00)")
                                    ? value
                                    : null;
                    case DIALECT -> value.isEmpty() ? value : Dialect.named(value).name();
                    case TEXT -> value;
                };
        if (canonical == null) {
            String hint =
                    domain == Domain.ZONE
                            ? Suggestions.hint(value, ZoneId.getAvailableZoneIds())
                            : "";
            throw new CoppiceException(
                    ErrorCode.BAD_ARGUMENTS,
                    "The setting "
                            + name
                            + " takes "
                            + domain.expected
                            + ", not '"
                            + value
                            + "'."
                            + hint);
        }
        return canonical;
    }

    private static @Nullable String bytes(String value) {
        Matcher size = SIZE.matcher(value);
        if (!size.matches()) {
            return null;
        }
        BigInteger bytes = new BigInteger(size.group(1));
        if (size.group(2) != null) {
            bytes =
                    bytes.multiply(
                            BigInteger.valueOf("i".equals(size.group(3)) ? 1024 : 1000)
                                    .pow("KMGT".indexOf(size.group(2)) + 1));
        }
        return bytes.bitLength() < Long.SIZE ? bytes.toString() : null;
    }
}
