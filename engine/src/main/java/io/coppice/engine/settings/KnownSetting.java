package io.coppice.engine.settings;

import io.coppice.core.error.CoppiceException;
import io.coppice.core.error.ErrorCode;
import io.coppice.core.error.Suggestions;
import io.coppice.sql.dialect.Dialect;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.time.ZoneId;
import java.util.List;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/// A setting that exists. `docs/settings.md` describes those that are honoured.
///
/// @param choices the values of a [Domain#CHOICE] or a [Domain#FIXED] one
public record KnownSetting(
        String name,
        Domain domain,
        String initial,
        String description,
        List<String> choices,
        String typeName) {
    public KnownSetting(String name, Domain domain, String initial, String description) {
        this(name, domain, initial, description, List.of(), domain.typeName);
    }

    /// One that takes some words, of which the first is its default.
    static KnownSetting choice(String name, String description, String... words) {
        return new KnownSetting(
                name, Domain.CHOICE, words[0], description, List.of(words), "String");
    }

    /// Whether its value changes what Coppice does.
    public boolean isHonoured() {
        return domain != Domain.HINT && domain != Domain.FIXED;
    }

    /// The values that a setting takes.
    public enum Domain {
        FLAG("Bool", "0 or 1"),
        COUNT("UInt64", "a whole number"),
        SIGNED("Int64", "a whole number of 64 bits"),
        BYTES("UInt64", "a number of bytes, such as 1000000 or '2Gi'"),
        ROWS("UInt64", "a number of rows"),
        SECONDS("Seconds", "a number of seconds"),
        LEVEL("UInt64", "0, 1 or 2"),
        QUORUM("UInt64Auto", "a number of replicas, or 'auto'"),
        ZONE("String", "a time zone, such as 'Europe/Berlin'"),
        DIALECT("String", "'clickhouse' or 'postgresql'"),
        VERSION("String", "a version of ClickHouse, such as '25.8'"),
        CHOICE("String", "one of"),
        /// Coppice behaves as ClickHouse does at some values, and refuses the others.
        FIXED("String", "only"),
        /// It only tunes ClickHouse.
        HINT("String", "anything"),
        TEXT("String", "any text");

        private final String typeName;
        private final String expected;

        Domain(String typeName, String expected) {
            this.typeName = typeName;
            this.expected = expected;
        }
    }

    private static final Pattern SIZE = Pattern.compile("([0-9]{1,19}) ?(?:([KMGT])(i?)B?)?");

    /// The value in its one spelling, or an error if the setting does not take it.
    public String canonical(String value) {
        String canonical =
                switch (domain) {
                    case FLAG ->
                            switch (value.toLowerCase(Locale.ROOT)) {
                                case "1", "true", "on" -> "1";
                                case "0", "false", "off" -> "0";
                                default -> null;
                            };
                    case COUNT ->
                            value.matches("[0-9]{1,9}")
                                    ? value
                                    : name.equals("max_threads") && value.startsWith("auto")
                                            ? "0"
                                            : null;
                    case SIGNED ->
                            value.matches("-?[0-9]{1,19}")
                                            && new BigInteger(value).bitLength() < Long.SIZE
                                    ? new BigInteger(value).toString()
                                    : null;
                    case BYTES, ROWS -> bytes(value);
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
                    case VERSION ->
                            value.matches("([0-9]{1,4}(\\.[0-9]{1,9}){1,3})?") ? value : null;
                    case CHOICE, FIXED ->
                            choices.stream()
                                    .filter(choice -> isSame(choice, value))
                                    .findFirst()
                                    .orElse(null);
                    case TEXT, HINT -> value;
                };
        if (canonical == null) {
            String hint =
                    domain == Domain.ZONE
                            ? Suggestions.hint(value, ZoneId.getAvailableZoneIds())
                            : domain == Domain.FIXED
                                    ? " Coppice lacks what other values ask for."
                                    : "";
            throw new CoppiceException(
                    domain == Domain.FIXED ? ErrorCode.NOT_IMPLEMENTED : ErrorCode.BAD_ARGUMENTS,
                    "The setting "
                            + name
                            + " takes "
                            + domain.expected
                            + (choices.isEmpty() ? "" : " '" + String.join("', '", choices) + "'")
                            + ", not '"
                            + value
                            + "'."
                            + hint);
        }
        return canonical;
    }

    private static boolean isSame(String choice, String value) {
        String number = "-?[0-9]{1,30}(\\.[0-9]{0,30})?";
        return choice.equalsIgnoreCase(value)
                || (choice.equals("1") && value.equalsIgnoreCase("true"))
                || (choice.equals("0") && value.equalsIgnoreCase("false"))
                || (choice.matches(number)
                        && value.matches(number)
                        && new BigDecimal(choice).compareTo(new BigDecimal(value)) == 0);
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
