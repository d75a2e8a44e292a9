package io.coppice.core.regex;

import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.IntPredicate;
import org.jspecify.annotations.Nullable;

/// Which characters the classes of POSIX hold, and which have a case.
public enum LetterClasses {
    /// Only those of ASCII.
    ASCII,
    /// As the C library has it: a letter is whatever Unicode calls alphabetic, and only 0 to 9 are
    /// digits.
    LIBC,
    /// By Unicode's general categories.
    ICU;

    private static final Map<String, CharacterSet> KNOWN = new ConcurrentHashMap<>();

    /// The class that `[:name:]` stands for, if any.
    @Nullable CharacterSet named(String name) {
        IntPredicate test =
                switch (name) {
                    case "alpha" -> this::isLetter;
                    case "digit" -> this::isDigit;
                    case "alnum" -> c -> isLetter(c) || isDigit(c);
                    case "word" -> c -> isLetter(c) || isDigit(c) || c == '_';
                    case "lower" ->
                            c ->
                                    this == ICU
                                            ? Character.getType(c) == Character.LOWERCASE_LETTER
                                            : Character.isLowerCase(c);
                    case "upper" ->
                            c ->
                                    this == ICU
                                            ? Character.getType(c) == Character.UPPERCASE_LETTER
                                            : Character.isUpperCase(c);
                    case "space" -> this::isSpace;
                    case "blank" -> c -> c == ' ' || c == '\t';
                    case "cntrl" -> Character::isISOControl;
                    case "ascii" -> c -> c < 0x80;
                    case "xdigit" -> HexFormat::isHexDigit;
                    case "graph" -> this::isVisible;
                    case "print" ->
                            c -> isVisible(c) || Character.getType(c) == Character.SPACE_SEPARATOR;
                    case "punct" ->
                            c ->
                                    this == ICU
                                            ? isPunctuation(Character.getType(c))
                                            : isVisible(c) && !isLetter(c) && !isDigit(c);
                    default -> null;
                };
        return test == null
                ? null
                : KNOWN.computeIfAbsent(
                        this + name,
                        _ ->
                                CharacterSet.where(c ->
                                        (knows(c) || (name.equals("cntrl") && c < 0xA0))
                                                && test.test(c)));
    }

    private boolean knows(int character) {
        return this != ASCII || character < 0x80;
    }

    private boolean isLetter(int character) {
        return this == ICU
                ? Character.isLetter(character)
                : Character.isAlphabetic(character)
                        || (character > 0x7F && Character.isDigit(character));
    }

    private boolean isDigit(int character) {
        return (this == ICU || character < 0x80) && Character.isDigit(character);
    }

    private boolean isSpace(int character) {
        return this == ICU
                ? Character.isWhitespace(character)
                        || Character.isSpaceChar(character)
                        || character == 0x85
                : Character.isWhitespace(character) && (character < 0x1C || character > 0x1F);
    }

    private boolean isVisible(int character) {
        return Character.isDefined(character)
                && !Character.isISOControl(character)
                && !isSpace(character)
                && (this != ICU || Character.getType(character) != Character.FORMAT);
    }

    private static boolean isPunctuation(int type) {
        return (type >= Character.DASH_PUNCTUATION && type <= Character.OTHER_PUNCTUATION)
                || type == Character.INITIAL_QUOTE_PUNCTUATION
                || type == Character.FINAL_QUOTE_PUNCTUATION;
    }

    /// Some characters with their other cases.
    CharacterSet inAnyCase(int first, int last) {
        List<CharacterSet> sets = new ArrayList<>(List.of(CharacterSet.range(first, last)));
        for (int character = first; character <= last && knows(character); character++) {
            for (int other :
                    new int[] {
                        Character.toLowerCase(character), Character.toUpperCase(character)
                    }) {
                if (other < first || other > last) {
                    sets.add(CharacterSet.of(other));
                }
            }
        }
        return CharacterSet.union(sets);
    }
}
