package io.coppice.core.regex;

import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import org.jspecify.annotations.Nullable;

/// A compiled regular expression in RE2's syntax. Many threads may share it.
///
/// ```java
/// Regex regex = Regex.compile("([a-z]+)=", 1);
/// try (RegexMatcher matcher = regex.matcher()) {
///     for (matcher.reset(bytes, from, to); matcher.find(); ) {
///         use(bytes, matcher.start(1), matcher.end(1));
///     }
/// }
/// ```
///
/// A [Skeleton] lets the caller rule out most strings with a search for plain text. A [LazyDfa]
/// tells whether there is a match. A [Backtracker] finds where, and a [PikeMatcher] does so in
/// texts that are too long for it. No Java library does this on bytes in linear time: RE2/J has
/// only the last of these, joni backtracks without a bound, and dk.brics has no groups or anchors.
public final class Regex {
    private final Node pattern;
    private final List<String> groupNames;
    private final Program program;
    private final Alphabet alphabet;
    private final Shortcuts shortcuts;
    private volatile @Nullable RequiredText required;

    /// Matchers keep what their automata have learnt.
    private final Queue<RegexMatcher> idle = new ConcurrentLinkedQueue<>();

    Regex(Node pattern, List<String> groupNames, int wantedGroups) {
        this.pattern = pattern;
        this.groupNames = List.copyOf(groupNames);
        program = new Program(pattern, Math.min(wantedGroups, groupNames.size()));
        alphabet = new Alphabet(program);
        shortcuts = new Shortcuts(program);
    }

    /// A pattern that may match anywhere, and in which a dot takes a line break too.
    ///
    /// @param wantedGroups the last group that the caller may ask for
    public static Regex compile(String source, int wantedGroups) {
        PatternParser parser = new PatternParser(source, true);
        return new Regex(parser.parse(), parser.groupNames(), wantedGroups);
    }

    /// A pattern that must match the whole text, with all its groups.
    public static Regex compileWhole(String source) {
        PatternParser parser = new PatternParser(source, false);
        Node whole =
                new Node.Sequence(
                        List.of(
                                new Node.Anchor(Places.TEXT_START),
                                parser.parse(),
                                new Node.Anchor(Places.TEXT_END)));
        return new Regex(whole, parser.groupNames(), Integer.MAX_VALUE);
    }

    /// The name of each group, or an empty one.
    public List<String> groupNames() {
        return groupNames;
    }

    public int groupCount() {
        return groupNames.size();
    }

    public Skeleton skeleton() {
        return Skeleton.of(pattern, false);
    }

    /// The skeleton of the strings once their ASCII letters are in lower case.
    public Skeleton loweredSkeleton() {
        return Skeleton.of(pattern, true);
    }

    /// Worked out when an index first asks.
    public RequiredText requiredText() {
        RequiredText known = required;
        if (known == null) {
            known = new RequiredText(pattern);
            required = known;
        }
        return known;
    }

    /// A matcher for one thread. Closing it lets another use it.
    public RegexMatcher matcher() {
        RegexMatcher used = idle.poll();
        return used != null ? used : new RegexMatcher(program, alphabet, shortcuts, idle);
    }
}
