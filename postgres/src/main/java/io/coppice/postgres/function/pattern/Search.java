package io.coppice.postgres.function.pattern;

import static java.util.Objects.requireNonNull;

import io.coppice.core.bounds.BoundsRule;
import io.coppice.core.bounds.Truths;
import io.coppice.core.expression.Expression;
import io.coppice.core.function.declaration.CallSite;
import io.coppice.core.function.string.RegexSearch;
import io.coppice.core.regex.AdvancedRegex;
import io.coppice.core.regex.LetterClasses;
import io.coppice.core.regex.MatchFinder;
import io.coppice.core.text.TextBuffer;
import io.coppice.core.type.DataType;
import io.coppice.core.vector.VectorBuilder;
import io.coppice.postgres.routine.Collations;
import io.coppice.postgres.routine.Row;
import io.coppice.postgres.routine.Rowwise;
import io.coppice.postgres.type.Collation;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/// The matches of a call's regular expression, its second argument, in its first, for one batch.
final class Search implements AutoCloseable {
    private static final int MOST_REMEMBERED = 64;
    private static final Map<Source, AdvancedRegex> COMPILED = new ConcurrentHashMap<>();

    /// What a routine does for one row, once the search has turned to it.
    interface Use {
        void apply(Search search, Row row, VectorBuilder out);
    }

    /// How a routine takes its flags.
    ///
    /// @param argument the place of the flags, if the call has so many arguments
    /// @param implied flags that come before the given ones
    record Flags(int argument, String implied, boolean allowsGlobal) {
        static final int NONE = Integer.MAX_VALUE;
    }

    private record Source(String pattern, String flags, LetterClasses classes) {}

    /// Room for a result.
    final TextBuffer text = new TextBuffer();

    private final Flags flags;
    private final LetterClasses classes;
    private final boolean constant;
    private @Nullable Source source;
    private @Nullable MatchFinder finder;
    private int groupCount;
    private boolean global;

    private Search(Flags flags, LetterClasses classes, boolean constant) {
        this.flags = flags;
        this.classes = classes;
        this.constant = constant;
    }

    private static LetterClasses classes(CallSite call) {
        Collation collation = Collations.of(call);
        return collation.knowsOnlyAscii()
                ? LetterClasses.ASCII
                : collation.mapsCaseFully() ? LetterClasses.ICU : LetterClasses.LIBC;
    }

    private static AdvancedRegex compiled(Source source) {
        if (COMPILED.size() > MOST_REMEMBERED) {
            COMPILED.clear();
        }
        return COMPILED.computeIfAbsent(
                source, _ -> new AdvancedRegex(source.pattern(), source.flags(), source.classes()));
    }

    private static Source source(String pattern, String given, Flags flags, LetterClasses classes) {
        if (given.contains("g") && !flags.allowsGlobal()) {
            throw Rowwise.invalid("The flag g is only for regexp_replace and regexp_matches");
        }
        return new Source(pattern, flags.implied() + given.replace("g", ""), classes);
    }

    /// The expression, if all rows have the same.
    private static @Nullable AdvancedRegex constant(CallSite call, Flags flags) {
        boolean flagged = flags.argument() < call.count();
        return call.constant(1) == null || (flagged && call.constant(flags.argument()) == null)
                ? null
                : compiled(
                        source(
                                call.constantText(1),
                                flagged ? call.constantText(flags.argument()) : "",
                                flags,
                                classes(call)));
    }

    /// Whether there is a match. A constant expression skips data by its plain text.
    static Expression test(CallSite call, Flags flags) {
        AdvancedRegex known = constant(call, flags);
        RegexSearch plain = known == null ? null : new RegexSearch(call, known.plain());
        return (known != null && plain != null && !known.looksAround())
                ? plain.test()
                : computing(
                                call,
                                DataType.BOOL,
                                flags,
                                (search, _, out) -> out.appendLong(search.find() ? 1 : 0))
                        .bounds(
                                plain == null
                                        ? BoundsRule.UNKNOWN
                                        : arguments ->
                                                Truths.of(plain.mayMatch(arguments[0]), true));
    }

    static Expression bind(CallSite call, DataType type, Flags flags, Use use) {
        return computing(call, type, flags, use).unbounded();
    }

    private static CallSite.Result computing(CallSite call, DataType type, Flags flags, Use use) {
        boolean constant = constant(call, flags) != null;
        LetterClasses classes = classes(call);
        return call.returns(type)
                .costs(100)
                .mayThrow(
                        !constant
                                || call.arguments().stream()
                                        .anyMatch(argument -> argument.type().isInteger()))
                .computes((arguments, rows, scratch) -> {
                    try (Search search = new Search(flags, classes, constant)) {
                        return Row.kernel(
                                        call,
                                        type,
                                        () ->
                                                (row, out) ->
                                                        use.apply(search.turnedTo(row), row, out))
                                .apply(arguments, rows, scratch);
                    }
                });
    }

    private Search turnedTo(Row row) {
        if (!constant || finder == null) {
            String given = flags.argument() < row.count() ? row.text(flags.argument()) : "";
            Source wanted = source(row.text(1), given, flags, classes);
            global = given.contains("g");
            if (!wanted.equals(source)) {
                AdvancedRegex regex = compiled(wanted);
                close();
                source = wanted;
                groupCount = regex.groupCount();
                finder = regex.finder();
            }
        }
        finder().reset(row.bytes(0), row.start(0), row.end(0));
        return this;
    }

    MatchFinder finder() {
        return requireNonNull(finder);
    }

    boolean find() {
        return finder().find();
    }

    int groupCount() {
        return groupCount;
    }

    boolean isGlobal() {
        return global;
    }

    /// Appends what a group took, or NULL.
    void appendGroup(int group, Row row, VectorBuilder out) {
        int start = group > groupCount ? -1 : finder().start(group);
        if (start < 0) {
            out.appendNull();
        } else {
            out.appendBytes(row.bytes(0), start, finder().end(group) - start);
        }
    }

    @Override
    public void close() {
        if (finder != null) {
            finder.close();
        }
    }
}
