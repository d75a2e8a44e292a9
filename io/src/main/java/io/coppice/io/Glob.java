package io.coppice.io;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.coppice.core.error.CoppiceException;
import io.coppice.core.error.ErrorCode;
import io.coppice.core.regex.Regex;
import io.coppice.core.regex.RegexMatcher;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/// Finds the files that a path means: the one of that very name, all below a folder, or those that
/// match a pattern.
///
/// | pattern | matches |
/// |---|---|
/// | `*`, `?` | any characters of a name, or one |
/// | `**` | any number of folders |
/// | `{a,b}`, `{1..12}`, `{01..12}` | one of the words or numbers |
public final class Glob {
    private static final int MAX_FILES = 100_000;
    private static final int MAX_DEPTH = 64;
    private static final int MAX_RANGE = 10_000;

    /// What Spark and Hadoop leave beside the data.
    private static final Set<String> MARKERS =
            Set.of("_SUCCESS", "_metadata", "_common_metadata", "_temporary");

    private final String pattern;
    private final UnaryOperator<Path> access;
    private final Map<String, Path> found = new TreeMap<>();
    private final Map<String, RegexMatcher> compiled = new HashMap<>();

    /// A file, with its path as the user would write it.
    public record Match(Location file, String name) {}

    /// The files, those of each path in the order of their names.
    ///
    /// @param single whether the path named just one file
    public record Matches(String path, List<Match> files, boolean single) {}

    private Glob(String pattern, UnaryOperator<Path> access) {
        this.pattern = pattern;
        this.access = access;
    }

    /// Refuses a pattern that matches nothing.
    ///
    /// @param access gives what a path means, or refuses it. Every folder and file passes through
    ///   it.
    public static Matches expand(List<String> paths, UnaryOperator<Path> access) {
        if (paths.size() == 1) {
            return expand(paths.getFirst(), access);
        }
        return new Matches(
                String.join("', '", paths),
                paths.stream()
                        .flatMap(path -> expand(path, access).files.stream())
                        .distinct()
                        .toList(),
                false);
    }

    private static Matches expand(String path, UnaryOperator<Path> access) {
        Glob glob = new Glob(path, access);
        Path given = Path.of(path);
        Path literal = isPattern(path) ? glob.existing(given) : access.apply(given);
        if (literal != null && !Files.isDirectory(literal)) {
            return new Matches(path, List.of(new Match(new LocalFile(literal), path)), true);
        }
        List<String> segments = new ArrayList<>();
        given.forEach(segment -> segments.add(segment.toString()));
        if (literal != null) {
            glob.walk(given, List.of("**"), 0);
        } else {
            glob.walk(Objects.requireNonNullElse(given.getRoot(), Path.of("")), segments, 0);
        }
        if (glob.found.isEmpty()) {
            throw new CoppiceException(ErrorCode.FILE_DOESNT_EXIST, "No file matches " + path);
        }
        return new Matches(
                path,
                glob.found.entrySet().stream()
                        .map(entry -> new Match(new LocalFile(entry.getValue()), entry.getKey()))
                        .toList(),
                false);
    }

    /// Those of some paths, with `/` between their names, that a pattern means.
    public static List<String> among(Set<String> paths, String pattern) {
        Glob glob = new Glob(pattern, path -> path);
        List<String> segments = List.of(pattern.split("/", -1));
        List<String> found =
                paths.contains(pattern)
                        ? List.of(pattern)
                        : paths.stream()
                                .filter(path ->
                                        !path.endsWith("/")
                                                && glob.matchesPath(
                                                        segments, List.of(path.split("/", -1))))
                                .toList();
        if (found.size() > MAX_FILES) {
            throw glob.refusal("matches more than the limit of " + MAX_FILES + " files");
        }
        return found;
    }

    private boolean matchesPath(List<String> segments, List<String> names) {
        // The counts of names that the segments so far can have taken.
        BitSet taken = new BitSet();
        taken.set(0);
        for (String segment : segments) {
            boolean anyDepth = segment.equals("**");
            BitSet next = anyDepth ? taken : new BitSet();
            for (int at = taken.nextSetBit(0);
                    at >= 0 && at < names.size();
                    at = taken.nextSetBit(at + 1)) {
                String name = names.get(at);
                if (isPattern(segment)
                        ? !isHidden(name, segment) && matches(segment, name)
                        : segment.equals(name)) {
                    next.set(at + 1);
                }
            }
            taken = next;
        }
        return taken.get(names.size());
    }

    private static boolean isHidden(String name, String segment) {
        return (name.startsWith(".") || MARKERS.contains(name))
                && name.charAt(0) != segment.charAt(0);
    }

    private static boolean isPattern(String text) {
        return text.chars().anyMatch(c -> c == '*' || c == '?' || c == '{');
    }

    private @Nullable Path existing(Path path) {
        try {
            Path real = access.apply(path);
            return Files.exists(real) ? real : null;
        } catch (CoppiceException refused) {
            if (refused.code() == ErrorCode.FILE_DOESNT_EXIST) {
                return null;
            }
            throw refused;
        }
    }

    private void walk(Path path, List<String> segments, int depth) {
        if (!segments.isEmpty() && !isPattern(segments.getFirst())) {
            walk(path.resolve(segments.getFirst()), segments.subList(1, segments.size()), depth);
            return;
        }
        Path real = existing(path);
        if (real == null) {
            return;
        }
        if (!Files.isDirectory(real)) {
            if (segments.isEmpty() || segments.equals(List.of("**"))) {
                found.put(path.toString(), real);
            }
        } else if (!segments.isEmpty()) {
            walkFolder(path, real, segments, depth);
        }
        if (found.size() > MAX_FILES) {
            throw refusal("matches more than the limit of " + MAX_FILES + " files");
        }
    }

    private void walkFolder(Path path, Path real, List<String> segments, int depth) {
        if (depth > MAX_DEPTH) {
            throw refusal("leads deeper than the limit of " + MAX_DEPTH + " folders");
        }
        String segment = segments.getFirst();
        List<String> rest = segments.subList(1, segments.size());
        boolean anyDepth = segment.equals("**");
        if (anyDepth && !rest.isEmpty()) {
            walk(path, rest, depth);
        }
        try (Stream<Path> children = Files.list(real)) {
            for (Path child : children.toList()) {
                String name = child.getFileName().toString();
                boolean hidden = isHidden(name, segment);
                if (anyDepth
                        && !hidden
                        && Files.isSymbolicLink(child)
                        && Files.isDirectory(child)
                        && real.toRealPath().startsWith(child.toRealPath())) {
                    throw refusal("leads in a circle, through the link " + path.resolve(name));
                }
                if (!hidden && matches(segment, name)) {
                    walk(path.resolve(name), anyDepth ? segments : rest, depth + 1);
                }
            }
        } catch (IOException failure) {
            throw ReadErrors.unreadable(path.toString(), failure);
        }
    }

    private boolean matches(String segment, String name) {
        byte[] bytes = name.getBytes(UTF_8);
        return compiled.computeIfAbsent(
                        segment, _ -> Regex.compileWhole("(?s)" + asRegex(segment)).matcher())
                .matches(bytes, 0, bytes.length);
    }

    private String asRegex(String segment) {
        StringBuilder regex = new StringBuilder();
        for (int at = 0; at < segment.length(); at = segment.offsetByCodePoints(at, 1)) {
            int next = segment.codePointAt(at);
            int close = next == '{' ? segment.indexOf('}', at) : -1;
            if (close > 0) {
                if (choices(segment.substring(at + 1, close)).limit(MAX_RANGE + 1L).count()
                        > MAX_RANGE) {
                    throw refusal(
                            "has a range of more than the limit of " + MAX_RANGE + " numbers");
                }
                regex.append(
                        choices(segment.substring(at + 1, close))
                                .map(this::asRegex)
                                .collect(Collectors.joining("|", "(?:", ")")));
                at = close;
            } else {
                regex.append(
                        next == '*'
                                ? ".*"
                                : next == '?'
                                        ? "."
                                        : (Character.isLetterOrDigit(next) ? "" : "\\")
                                                + Character.toString(next));
            }
        }
        return regex.toString();
    }

    /// The words or numbers that the text between two braces stands for. They may be very many.
    public static Stream<String> choices(String list) {
        if (!list.matches("[0-9]{1,9}\\.\\.[0-9]{1,9}")) {
            return Stream.of(list.split(",", -1));
        }
        String start = list.substring(0, list.indexOf('.'));
        int first = Integer.parseInt(start);
        int last = Integer.parseInt(list.substring(start.length() + 2));
        int width = start.startsWith("0") ? start.length() : 1;
        return IntStream.rangeClosed(Math.min(first, last), Math.max(first, last))
                .mapToObj(Integer::toString)
                .map(number -> "0".repeat(Math.max(0, width - number.length())) + number);
    }

    private CoppiceException refusal(String problem) {
        return new CoppiceException(ErrorCode.BAD_ARGUMENTS, "The path " + pattern + " " + problem);
    }
}
