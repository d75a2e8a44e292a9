package io.coppice.engine.tune;

import io.coppice.core.bounds.Bounds;
import io.coppice.core.bounds.Probe;
import io.coppice.core.bounds.Range;
import io.coppice.core.bounds.Verdict;
import io.coppice.core.bounds.Zone;
import io.coppice.core.expression.Call;
import io.coppice.core.expression.Expression;
import io.coppice.core.expression.Literal;
import io.coppice.core.function.string.Tokenizer;
import io.coppice.core.skipping.BoundsEvaluator;
import io.coppice.core.type.Kind;
import io.coppice.core.vector.Vector;
import io.coppice.storage.index.IndexKind;
import io.coppice.storage.index.PartIndex;
import io.coppice.storage.scan.ScanPattern;
import io.coppice.storage.schema.ExpressionCodec;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/// Finds the indexes that would let a filter rule granules out.
///
/// No syntax is matched. Each part of the filter is given an index that denies all it can, and the
/// evaluator shows by its questions which would be of use. So for `lower(body) LIKE '%oom%' OR
/// attrs['id'] = 'x'`, these are the substrings of `body` and the values of `attrs['id']`.
final class IndexCandidates {
    private static final int MOST_NODES = 256;
    private static final int SHORTEST_IDENTIFIER = 4;

    private final Expression filter;
    private final Map<Expression, Boolean> served = new HashMap<>();
    private final List<PartIndex> found = new ArrayList<>();

    private IndexCandidates(Expression filter) {
        this.filter = filter;
    }

    static List<PartIndex> of(Expression filter) {
        IndexCandidates search = new IndexCandidates(filter);
        boolean _ = search.visit(filter);
        List<Expression> indexed =
                search.found.stream().map(PartIndex::expression).distinct().toList();
        if (indexed.isEmpty() || !search.rulesOut(indexed, new Denial(true, true))) {
            // With the bounds of what it compares, the other indexes may yet be of use.
            int keyed = search.found.size();
            search.addRanges(filter, new HashSet<>());
            return search.found.size() > keyed ? search.found : List.of();
        }
        return search.found;
    }

    /// Adds the statistics of each computed value that a condition compares with constants. If it
    /// compares several values, it adds those of the condition itself.
    private void addRanges(Expression node, Set<Expression> seen) {
        if (!(node instanceof Call call) || served.getOrDefault(node, true) || !seen.add(node)) {
            return;
        }
        List<Expression> inputs =
                call.arguments().stream().filter(each -> !(each instanceof Literal)).toList();
        if (isCondition(call)
                && (inputs.size() == 1 || inputs.stream().allMatch(this::isCondition))) {
            inputs.forEach(input -> addRanges(input, seen));
        } else if (IndexKind.RANGES.takes(call.type()) && canBeKept(call)) {
            found.add(new PartIndex(IndexKind.RANGES, call));
        }
    }

    private boolean isCondition(Expression node) {
        return node.type().truth() || node.type().kind() == Kind.BOOL || node.equals(filter);
    }

    /// The index that would let a top-k by a key read the best granules first, and stop.
    static List<PartIndex> ofKey(Expression key) {
        return IndexKind.RANGES.takes(key.type()) && canBeKept(key)
                ? List.of(new PartIndex(IndexKind.RANGES, key))
                : List.of();
    }

    private static boolean canBeKept(Expression node) {
        return !node.columns().isEmpty()
                && node.columns().stream().allMatch(column -> column.id() >= 0)
                && ScanPattern.isSmall(node)
                && ExpressionCodec.isStorable(node);
    }

    /// Tells whether the node, or anything in it, has a candidate that makes one further out
    /// needless. An index further in serves more queries. But one of an array does not say which
    /// element has a value, as `attrs['id']` does.
    private boolean visit(Expression node) {
        Boolean known = served.get(node);
        if (known != null || node instanceof Literal || served.size() > MOST_NODES) {
            return Boolean.TRUE.equals(known);
        }
        boolean inside = false;
        if (node instanceof Call call) {
            for (Expression argument : call.arguments()) {
                inside |= visit(argument);
            }
        }
        boolean result = inside || (tryIndexes(node) && node.type().kind() != Kind.ARRAY);
        served.put(node, result);
        return result;
    }

    private boolean tryIndexes(Expression node) {
        if (!IndexKind.VALUES.takes(node.type()) || (node instanceof Call && isCondition(node))) {
            return false;
        }
        Denial denial = new Denial(true, IndexKind.WORDS.takes(node.type()));
        boolean _ = rulesOut(List.of(node), denial);
        // A pattern asks for its next piece only if the last may be there.
        boolean _ =
                rulesOut(List.of(node), new Denial(denial.values, denial.text, true, denial.asked));
        if (denial.asked.isEmpty() || !canBeKept(node)) {
            return false;
        }
        denial.asked.forEach(kind -> found.add(new PartIndex(kind, node)));
        return true;
    }

    private boolean rulesOut(List<Expression> indexed, Denial denial) {
        return new BoundsEvaluator(filter, indexed).verdict(denial) == Verdict.NEVER;
    }

    /// The index of identifiers is large. The `v2` in `/api/v2/refunds` is no reason for one.
    private static boolean seeksIdentifier(byte[] text) {
        return new Tokenizer.Words()
                .tokens(text).stream()
                        .anyMatch(token ->
                                (token.length >= SHORTEST_IDENTIFIER || token.length == text.length)
                                        && IndexKind.IDENTIFIERS.helpsFind(token, true, true));
    }

    /// A zone that may hold anything, but for what its indexes deny.
    ///
    /// @param lenient whether it only notes the questions about text, and denies none
    private record Denial(boolean values, boolean text, boolean lenient, Set<IndexKind> asked)
            implements Zone, Probe {
        Denial(boolean values, boolean text) {
            this(values, text, false, EnumSet.noneOf(IndexKind.class));
        }

        @Override
        public Bounds column(int id) {
            return Bounds.of(Range.ANY, true);
        }

        @Override
        public Bounds fact(int index) {
            return new Bounds(true, Range.ANY, null, this);
        }

        @Override
        public boolean mayEqual(Vector sought, int row) {
            if (values) {
                asked.add(IndexKind.VALUES);
            }
            return !values;
        }

        @Override
        public boolean mayContain(byte[] sought, boolean startsToken, boolean endsToken) {
            List<IndexKind> able =
                    IndexKind.TEXT.stream()
                            .filter(kind -> text && kind.helpsFind(sought, startsToken, endsToken))
                            .toList();
            able.stream()
                    .filter(kind -> kind != IndexKind.IDENTIFIERS || seeksIdentifier(sought))
                    .forEach(asked::add);
            return lenient || able.isEmpty();
        }

        @Override
        public Probe lowered() {
            return new Denial(false, text, lenient, asked);
        }
    }
}
