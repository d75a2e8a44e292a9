package io.coppice.sql.parse;

import io.coppice.sql.grammar.SqlLexer;
import java.util.Locale;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/// The grammar's keywords, for an editor.
public final class Keywords {
    /// In upper case.
    public static final Set<String> ALL =
            Stream.concat(
                            IntStream.rangeClosed(1, SqlLexer.VOCABULARY.getMaxTokenType())
                                    .mapToObj(SqlLexer.VOCABULARY::getDisplayName),
                            // The vocabulary has no text for a token with two spellings.
                            Stream.of("'ASC'", "'DESC'", "'DATABASE'"))
                    .filter(name -> name.matches("'[A-Za-z_]{2,}'"))
                    .map(name -> name.replace("'", "").toUpperCase(Locale.ROOT))
                    .collect(Collectors.toUnmodifiableSet());

    private Keywords() {}
}
