package io.coppice.postgres.type;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.ibm.icu.text.Collator;
import com.ibm.icu.text.RawCollationKey;
import com.ibm.icu.util.ULocale;
import io.coppice.core.error.CoppiceException;
import io.coppice.core.error.ErrorCode;
import io.coppice.core.text.TextBuffer;
import java.util.Locale;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/// How text is ordered, and which letters have a case.
///
/// @param name as PostgreSQL has it: `C`, `C.utf8`, `de-x-icu` or `en_US.UTF-8`. Empty for the
///   database's default.
public record Collation(String name) {
    public static final Collation DEFAULT = new Collation("");

    private static final String ICU = "-x-icu";

    /// Ends the name of a collation of ICU's under which texts are equal if it cannot tell them
    /// apart, as with PostgreSQL's `deterministic = false`.
    private static final String LOOSE = "-loose" + ICU;

    private static final Set<String> ASCII = Set.of("C", "POSIX", "ucs_basic");
    private static final Set<String> UNICODE_BYTES =
            Set.of("", "C.utf8", "C.UTF-8", "pg_c_utf8", "pg_unicode_fast");
    private static final Pattern LIBC = Pattern.compile("[a-z]{2,3}_[A-Z]{2}(\\.(?i:utf-?8))?");

    /// The collation that follows COLLATE.
    public static Collation named(String name) {
        Collation collation = new Collation(name.equals("default") ? "" : name);
        if (!collation.ordersByBytes()
                && !name.endsWith(ICU)
                && !name.equals("unicode")
                && !LIBC.matcher(name).matches()) {
            throw new CoppiceException(
                    ErrorCode.UNKNOWN_TYPE,
                    "The collation \""
                            + name
                            + "\" does not exist. Use \"C\", or one of ICU's, such as \"en-US-x-icu\"");
        }
        return collation;
    }

    /// The collation that stands for one of a PostgreSQL server's. ICU orders in place of the C
    /// library, and its root order serves for a locale that it does not know.
    ///
    /// @param provider as in `pg_collation.collprovider`
    public static Collation ofServer(char provider, String locale, boolean deterministic) {
        if (provider == 'i') {
            return new Collation(
                    new ULocale(locale).toLanguageTag() + (deterministic ? ICU : LOOSE));
        }
        Matcher known = LIBC.matcher(locale);
        return new Collation(
                ASCII.contains(locale)
                        ? "C"
                        : locale.startsWith("C.")
                                ? ""
                                : provider == 'b'
                                        ? "pg_unicode_fast"
                                        : known.lookingAt() ? known.group() : "unicode");
    }

    /// Whether texts are equal only if their bytes are.
    public boolean isDeterministic() {
        return !name.endsWith(LOOSE);
    }

    public boolean isDefault() {
        return name.isEmpty();
    }

    public boolean ordersByBytes() {
        return knowsOnlyAscii() || UNICODE_BYTES.contains(name);
    }

    /// Whether only the letters of ASCII are letters, and have a case.
    public boolean knowsOnlyAscii() {
        return ASCII.contains(name);
    }

    /// Whether a change of case may change the number of characters, as that of `ß` does.
    public boolean mapsCaseFully() {
        return name.endsWith(ICU) || name.equals("unicode") || name.equals("pg_unicode_fast");
    }

    public Locale locale() {
        return ordersByBytes() || name.equals("unicode")
                ? Locale.ROOT
                : Locale.forLanguageTag(
                        name.replaceFirst("(-loose)?" + ICU + "$|\\..*", "").replace('_', '-'));
    }

    /// Writes keys whose bytes order as the texts do.
    public static final class Keys {
        private final Collator collator;
        private final boolean deterministic;
        private final RawCollationKey key = new RawCollationKey();

        /// For one thread, and a collation that does not order by bytes.
        public Keys(Collation collation) {
            collator = Collator.getInstance(ULocale.forLocale(collation.locale()));
            deterministic = collation.isDeterministic();
        }

        /// Texts that the collation cannot tell apart order by their bytes. ICU's key ends in its
        /// only zero.
        public void append(byte[] text, int from, int to, TextBuffer out) {
            collator.getRawCollationKey(new String(text, from, to - from, UTF_8), key);
            out.append(key.bytes, 0, key.size).append(text, from, deterministic ? to : from);
        }
    }
}
