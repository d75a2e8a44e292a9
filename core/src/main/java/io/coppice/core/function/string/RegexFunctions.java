package io.coppice.core.function.string;

import static io.coppice.core.function.declaration.Parameter.INTEGER;
import static io.coppice.core.function.declaration.Parameter.TEXT;
import static io.coppice.core.function.declaration.RuleName.FEW_VALUES;
import static io.coppice.core.function.declaration.RuleName.RANGE_TEST;
import static io.coppice.core.function.declaration.ScalarFunction.function;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.coppice.core.expression.Expression;
import io.coppice.core.expression.Literal;
import io.coppice.core.function.declaration.CallSite;
import io.coppice.core.function.declaration.Parameter;
import io.coppice.core.function.declaration.ScalarFunction;
import io.coppice.core.function.declaration.VaryingConstants;
import io.coppice.core.function.kernel.RowKernels;
import io.coppice.core.text.TextBuffer;
import io.coppice.core.type.DataType;
import io.coppice.core.vector.VectorBuilder;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/// Functions of regular expressions, in which a dot matches a line break too.
public final class RegexFunctions {
    private static final Parameter PATTERN = TEXT.named("pattern").constant();

    private RegexFunctions() {}

    public static List<ScalarFunction> all() {
        return List.of(
                function("match", "regexp_like", "regexp_matches")
                        .is("Whether a regular expression matches somewhere.")
                        .takes(SearchFunctions.LABEL, PATTERN)
                        .binds(RANGE_TEST, call -> match(call.coerced(0, DataType.STRING))),
                function("extract")
                        .is("The first match of a regular expression, or its first group.")
                        .takes(TEXT, PATTERN)
                        .binds(FEW_VALUES, RegexFunctions::extract),
                function("extractAll")
                        .is("The matches, or their first groups, up to the first empty match.")
                        .takes(TEXT, PATTERN)
                        .binds(FEW_VALUES, RegexFunctions::extractAll),
                function("extractGroups")
                        .is("The groups of the first match, or no elements.")
                        .takes(TEXT, PATTERN)
                        .binds(FEW_VALUES, RegexFunctions::extractGroups),
                function("replaceRegexpOne")
                        .is("Replaces the first match. `\\1` stands for a group.")
                        .takes(TEXT, PATTERN, TEXT.constant())
                        .binds(FEW_VALUES, call -> replace(call, false)),
                function("replaceRegexpAll", "regexp_replace")
                        .is("Replaces every match. `\\1` stands for a group.")
                        .takes(TEXT, PATTERN, TEXT.constant())
                        .binds(FEW_VALUES, call -> replace(call, true)),
                varying("match", DataType.TRUTH, TEXT),
                varying("extract", DataType.STRING, TEXT),
                varying("extractAll", DataType.array(DataType.STRING), TEXT),
                varying("replaceRegexpOne", DataType.STRING, TEXT, TEXT),
                varying("replaceRegexpAll", DataType.STRING, TEXT, TEXT),
                function("regexpExtract", "regexp_extract")
                        .is("The first or another group of the first match. Group 0 is all of it.")
                        .takes(TEXT, PATTERN, INTEGER.named("group").constant().optional())
                        .binds(call -> extract(call, call.constantLong(2, 1))),
                function("extractAllGroupsVertical", "extractAllGroups")
                        .is("The groups of each match.")
                        .takes(TEXT, PATTERN)
                        .binds(call -> allGroups(call, false)),
                function("extractAllGroupsHorizontal")
                        .is("For each group, what it holds in each match.")
                        .takes(TEXT, PATTERN)
                        .binds(call -> allGroups(call, true)),
                function("countMatches")
                        .is("The number of matches that are not empty.")
                        .takes(TEXT, PATTERN)
                        .binds(call -> {
                            RegexSearch search = new RegexSearch(call, 0);
                            return call.returns(DataType.UINT64)
                                    .costs(80)
                                    .computes(
                                            search.kernel((scan, rows, scratch) ->
                                                    RowKernels.longs(
                                                            rows,
                                                            scratch,
                                                            row -> {
                                                                long count = 0;
                                                                for (boolean found =
                                                                                scan.findFirst(row);
                                                                        found;
                                                                        found = scan.findNext()) {
                                                                    count +=
                                                                            scan.end(0)
                                                                                            > scan
                                                                                                    .start(
                                                                                                            0)
                                                                                    ? 1
                                                                                    : 0;
                                                                }
                                                                return count;
                                                            })))
                                    .unbounded();
                        }),
                function("countMatchesCaseInsensitive")
                        .is("The same, in any case.")
                        .takes(TEXT, PATTERN)
                        .binds(call ->
                                call.call(
                                        "countMatches",
                                        call.argument(0),
                                        Literal.of("(?i)" + call.constantText(1)))),
                function("splitByRegexp")
                        .is(
                                "The parts of the second string between matches, up to the first empty match.")
                        .takes(PATTERN, TEXT)
                        .binds(call ->
                                call.constantText(0).isEmpty()
                                        ? call.as("splitByString")
                                        : call.call(
                                                "_splitByRegexp",
                                                call.argument(1),
                                                call.argument(0))),
                function("_splitByRegexp")
                        .is("The same, with the string first.")
                        .takes(TEXT, PATTERN)
                        .binds(call ->
                                lists(
                                        call,
                                        new RegexSearch(call, 0),
                                        (scan, row, parts) -> {
                                            int taken = scan.rowStart(row);
                                            for (boolean found = scan.findFirst(row);
                                                    found && scan.end(0) > scan.start(0);
                                                    found = scan.findNext()) {
                                                parts.appendBytes(
                                                        scan.bytes(), taken, scan.start(0) - taken);
                                                taken = scan.end(0);
                                            }
                                            parts.appendBytes(
                                                    scan.bytes(), taken, scan.rowEnd(row) - taken);
                                        })),
                function("regexp_split_to_array")
                        .is("The parts of the string between matches.")
                        .takes(TEXT, PATTERN)
                        .binds(FEW_VALUES, RegexFunctions::split));
    }

    private static Expression match(CallSite call) {
        return new RegexSearch(call, 0).test();
    }

    private static ScalarFunction varying(String name, DataType type, Parameter... rest) {
        rest[0] = rest[0].named("pattern");
        return function(name)
                .is("The same, for a pattern that varies.")
                .takes(Stream.concat(Stream.of(TEXT), Stream.of(rest)).toArray(Parameter[]::new))
                .binds(call -> VaryingConstants.bind(call, type, 1));
    }

    private static Expression allGroups(CallSite call, boolean byGroup) {
        RegexSearch search = new RegexSearch(call, Integer.MAX_VALUE);
        int groups = search.regex().groupCount();
        if (groups == 0) {
            throw call.badArgument("the pattern has no group in parentheses");
        }
        return lists(
                call,
                search,
                DataType.array(DataType.STRING),
                (scan, row, lists) -> {
                    for (int pass = 1; pass <= (byGroup ? groups : 1); pass++) {
                        for (boolean found = scan.findFirst(row);
                                found && scan.start(0) < scan.rowEnd(row);
                                found = scan.findNext()) {
                            for (int group = pass; group <= (byGroup ? pass : groups); group++) {
                                scan.appendGroup(group, lists.child(0));
                            }
                            if (!byGroup) {
                                lists.endRow();
                            }
                        }
                        if (byGroup) {
                            lists.endRow();
                        }
                    }
                });
    }

    private static Expression extract(CallSite call) {
        return extract(call, 1);
    }

    private static Expression extract(CallSite call, long wanted) {
        RegexSearch search = new RegexSearch(call, Math.clamp(wanted, 0, Integer.MAX_VALUE));
        int group = Math.clamp(wanted, 0, search.regex().groupCount());
        if (group != wanted && call.count() > 2) {
            throw call.badArgument("the pattern has no group " + wanted);
        }
        return call.returns(DataType.STRING)
                .costs(80)
                .computes(
                        search.kernel((scan, rows, scratch) ->
                                RowKernels.text(
                                        rows,
                                        scan.size(),
                                        scratch,
                                        (row, out) -> {
                                            if (scan.findFirst(row)) {
                                                scan.appendGroup(group, out);
                                            }
                                        })))
                .unbounded();
    }

    private static Expression extractAll(CallSite call) {
        RegexSearch search = new RegexSearch(call, 1);
        int group = Math.min(1, search.regex().groupCount());
        return lists(
                call,
                search,
                (scan, row, parts) -> {
                    for (boolean found = scan.findFirst(row);
                            found && scan.end(0) > scan.start(0);
                            found = scan.findNext()) {
                        scan.appendGroup(group, parts);
                    }
                });
    }

    private static Expression extractGroups(CallSite call) {
        RegexSearch search = new RegexSearch(call, Integer.MAX_VALUE);
        int groups = search.regex().groupCount();
        if (groups == 0) {
            throw call.badArgument("the pattern has no group in parentheses");
        }
        return lists(
                call,
                search,
                (scan, row, parts) -> {
                    if (scan.findFirst(row)) {
                        for (int group = 1; group <= groups; group++) {
                            scan.appendGroup(group, parts);
                        }
                    }
                });
    }

    /// An empty match splits only between two characters that no other match touches.
    private static Expression split(CallSite call) {
        return lists(
                call,
                new RegexSearch(call, 0),
                (scan, row, parts) -> {
                    int taken = scan.rowStart(row);
                    int end = scan.rowEnd(row);
                    for (boolean found = scan.findFirst(row); found; found = scan.findNext()) {
                        if (scan.end(0) > taken && scan.start(0) < end) {
                            parts.appendBytes(scan.bytes(), taken, scan.start(0) - taken);
                            taken = scan.end(0);
                        }
                    }
                    parts.appendBytes(scan.bytes(), taken, end - taken);
                });
    }

    private interface PartFinder {
        void find(RegexSearch.Scan scan, int row, VectorBuilder parts);
    }

    private static Expression lists(CallSite call, RegexSearch search, PartFinder finder) {
        return lists(call, search, DataType.STRING, finder);
    }

    private static Expression lists(
            CallSite call, RegexSearch search, DataType element, PartFinder finder) {
        DataType type = DataType.array(element);
        return call.returns(type)
                .costs(150)
                .computes(
                        search.kernel((scan, rows, scratch) -> {
                            VectorBuilder lists = new VectorBuilder(type, rows, scratch);
                            for (int row = 0; row < rows; row++) {
                                finder.find(scan, row, lists.child(0));
                                lists.endRow();
                            }
                            return lists.build();
                        }))
                .unbounded();
    }

    /// Plain texts with a group between each two.
    private static final class Replacement {
        final byte[][] texts;
        final int[] lengths;
        final int[] groups;

        Replacement(String written) {
            List<byte[]> plain = new ArrayList<>();
            IntStream.Builder named = IntStream.builder();
            StringBuilder text = new StringBuilder();
            for (int i = 0; i < written.length(); i++) {
                int group =
                        written.charAt(i) == '\\' && i + 1 < written.length()
                                ? "0123456789".indexOf(written.charAt(++i))
                                : -1;
                if (group < 0) {
                    text.append(written.charAt(i));
                } else {
                    named.add(group);
                    plain.add(text.toString().getBytes(UTF_8));
                    text.setLength(0);
                }
            }
            plain.add(text.toString().getBytes(UTF_8));
            lengths = plain.stream().mapToInt(bytes -> bytes.length).toArray();
            // With room after it, a short text is copied a word at a time.
            texts =
                    plain.stream()
                            .map(bytes -> Arrays.copyOf(bytes, bytes.length + 2 * Long.BYTES))
                            .toArray(byte[][]::new);
            groups = named.build().toArray();
        }

        void appendTo(TextBuffer out, RegexSearch.Scan scan) {
            for (int i = 0; i < texts.length; i++) {
                if (lengths[i] > 0) {
                    out.append(texts[i], 0, lengths[i]);
                }
                if (i < groups.length) {
                    scan.appendGroup(groups[i], out);
                }
            }
        }
    }

    private static Expression replace(CallSite call, boolean all) {
        Replacement replacement = new Replacement(call.constantText(2));
        int lastGroup = Arrays.stream(replacement.groups).max().orElse(0);
        RegexSearch search = new RegexSearch(call, lastGroup);
        if (lastGroup > search.regex().groupCount()) {
            throw call.badArgument(
                    "the replacement names group "
                            + lastGroup
                            + ", and the pattern has "
                            + search.regex().groupCount());
        }
        return call.returns(DataType.STRING)
                .costs(100)
                .computes(
                        search.kernel((scan, rows, scratch) ->
                                RowKernels.text(
                                        rows,
                                        scan.size(),
                                        scratch,
                                        (row, out) -> {
                                            if (!scan.findFirst(row)) {
                                                scan.appendUnmatched(row, out);
                                                return;
                                            }
                                            replacement.appendTo(
                                                    out.append(
                                                            scan.bytes(),
                                                            scan.rowStart(row),
                                                            scan.start(0)),
                                                    scan);
                                            int copied = scan.end(0);
                                            while (all && scan.findNext()) {
                                                // As in RE2, no empty match directly follows
                                                // another match.
                                                if (scan.end(0) > copied) {
                                                    replacement.appendTo(
                                                            out.append(
                                                                    scan.bytes(),
                                                                    copied,
                                                                    scan.start(0)),
                                                            scan);
                                                }
                                                copied = scan.end(0);
                                            }
                                            out.append(scan.bytes(), copied, scan.rowEnd(row));
                                        })))
                .unbounded();
    }
}
