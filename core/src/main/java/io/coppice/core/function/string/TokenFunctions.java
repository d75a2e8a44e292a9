package io.coppice.core.function.string;

import static io.coppice.core.function.declaration.Parameter.ARRAY;
import static io.coppice.core.function.declaration.Parameter.INTEGER;
import static io.coppice.core.function.declaration.Parameter.TEXT;
import static io.coppice.core.function.declaration.RuleName.RANGE_TEST;
import static io.coppice.core.function.declaration.ScalarFunction.function;
import static java.util.Objects.requireNonNull;

import io.coppice.core.bounds.Bounds;
import io.coppice.core.bounds.Probe;
import io.coppice.core.bounds.Truths;
import io.coppice.core.expression.Expression;
import io.coppice.core.expression.Literal;
import io.coppice.core.function.declaration.CallSite;
import io.coppice.core.function.declaration.Parameter;
import io.coppice.core.function.declaration.ScalarFunction;
import io.coppice.core.function.kernel.RowKernels;
import io.coppice.core.type.DataType;
import io.coppice.core.type.Kind;
import io.coppice.core.vector.BitVector;
import io.coppice.core.vector.BytesVector;
import io.coppice.core.vector.ListVector;
import io.coppice.core.vector.Scratch;
import io.coppice.core.vector.Vector;
import io.coppice.core.vector.Vectors;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.stream.IntStream;

/// The functions that go with a text index: they cut text into tokens, and search those.
public final class TokenFunctions {
    private static final Parameter TOKENIZER = TEXT.named("tokenizer").constant();
    private static final Parameter TOKENS = TEXT.or(ARRAY).named("tokens").constant();
    private static final Parameter TEXTS =
            TEXT.or(
                    Parameter.of(
                            "array of strings",
                            type ->
                                    type.kind() == Kind.ARRAY
                                            && (type.element().kind() == Kind.STRING
                                                    || type.element().kind()
                                                            == Kind.FIXED_STRING)));

    private TokenFunctions() {}

    public static List<ScalarFunction> all() {
        return List.of(
                function("tokens")
                        .is(
                                "The same, by a tokenizer: `splitByNonAlpha`, `splitByString` with its separators, `ngrams` with their length, `asciiCJK` or `array`.")
                        .takes(
                                TEXT,
                                TOKENIZER,
                                INTEGER.or(ARRAY).named("option").constant().optional())
                        .seeingNulls()
                        .binds(TokenFunctions::tokens),
                function("ngrams")
                        .is("Every run of so many characters.")
                        .takes(TEXT, INTEGER.named("length").constant())
                        .binds(call -> cut(call, new Tokenizer.Runs(call.constantLong(1, 0)))),
                function("hasAllTokens", "hasAllToken")
                        .is(
                                "Whether the text, or an array of texts, has every token of an array or of another text.")
                        .takes(TEXTS, TOKENS, TOKENIZER.optional())
                        .binds(RANGE_TEST, call -> hasTokens(call, true)),
                function("hasAnyTokens", "hasAnyToken")
                        .is("Whether it has any.")
                        .takes(TEXTS, TOKENS, TOKENIZER.optional())
                        .binds(RANGE_TEST, call -> hasTokens(call, false)),
                function("hasPhrase", "matchPhrase")
                        .is(
                                "Whether the text has the tokens of the phrase, one right after another.")
                        .takes(TEXT, TEXT.named("phrase").constant(), TOKENIZER.optional())
                        .binds(RANGE_TEST, TokenFunctions::hasPhrase));
    }

    private static Expression tokens(CallSite call) {
        if (call.argument(0).type().nullable()) {
            call.arguments().set(0, call.call("ifNull", call.argument(0), Literal.of("")));
            return call.as("tokens");
        }
        Literal option = call.constant(2);
        if (call.constant(1) == null || (call.count() > 2 && option == null)) {
            throw call.illegalTypes();
        }
        Tokenizer named = Tokenizer.parse(call.constantText(1));
        if (option == null) {
            return cut(call, named);
        }
        if (named instanceof Tokenizer.Runs && call.type(2).isInteger()) {
            return cut(call, new Tokenizer.Runs(call.constantLong(2, 0)));
        }
        if (named instanceof Tokenizer.Separated && call.type(2).kind() == Kind.ARRAY) {
            return cut(call, new Tokenizer.Separated(strings(call, 2)));
        }
        throw call.badArgument(
                "ngrams takes a length, splitByString an array of separators, and the other tokenizers nothing");
    }

    private static Expression cut(CallSite call, Tokenizer tokenizer) {
        return call.byRow()
                .arrays(
                        DataType.STRING,
                        in ->
                                (row, out) -> {
                                    byte[] text = in.bytes(0);
                                    tokenizer.cut(
                                            text,
                                            in.start(0, row),
                                            in.end(0, row),
                                            (from, to) -> out.appendBytes(text, from, to - from));
                                });
    }

    private static List<byte[]> strings(CallSite call, int index) {
        if (!(call.cast(call.argument(index), DataType.array(DataType.STRING))
                        instanceof Literal literal
                && literal.value() instanceof ListVector list)) {
            throw call.illegalTypes();
        }
        return IntStream.range(0, list.length(0))
                .mapToObj(list.elements().asBytes(Scratch.HEAP)::get)
                .toList();
    }

    private static Tokenizer tokenizer(CallSite call) {
        return call.count() > 2 ? Tokenizer.parse(call.constantText(2)) : new Tokenizer.Words();
    }

    /// No tokens are never found.
    private static Expression hasTokens(CallSite call, boolean all) {
        Tokenizer tokenizer = tokenizer(call);
        List<byte[]> needles =
                call.type(1).kind() == Kind.ARRAY
                        ? strings(call, 1)
                        : tokenizer.tokens(requireNonNull(call.constant(1)).bytesValue());
        if (tokenizer instanceof Tokenizer.Words && call.type(0).kind() != Kind.ARRAY) {
            return asCallsOfHasToken(call, needles, all);
        }
        Search search =
                new Search(
                        tokenizer,
                        needles.stream()
                                .map(ByteBuffer::wrap)
                                .distinct()
                                .map(ByteBuffer::array)
                                .toList());
        int wanted = all ? Math.max(1, search.needles.size()) : 1;
        return call.returns(DataType.TRUTH)
                .costs(100)
                .computes((arguments, rows, scratch) ->
                        search.rowsWith(wanted, arguments[0].flat(scratch), scratch))
                .bounds(arguments -> Truths.of(search.mayFind(wanted, arguments[0]), true));
    }

    /// That searches all rows' bytes at once, which is far faster than cutting them.
    private static Expression asCallsOfHasToken(CallSite call, List<byte[]> needles, boolean all) {
        List<Expression> tests =
                new ArrayList<>(
                        List.of(Literal.of(DataType.TRUTH, all && !needles.isEmpty() ? 1 : 0)));
        for (byte[] needle : needles) {
            tests.add(
                    new Tokenizer.Words()
                                    .tokens(needle).stream()
                                            .anyMatch(token -> token.length == needle.length)
                            ? call.call(
                                    "hasToken",
                                    call.argument(0),
                                    new Literal(DataType.STRING, BytesVector.of(needle)))
                            : Literal.of(DataType.TRUTH, 0));
        }
        return tests.size() == 1
                ? tests.getFirst()
                : call.environment().call(all ? "and" : "or", tests);
    }

    private static Expression hasPhrase(CallSite call) {
        Tokenizer tokenizer = tokenizer(call);
        if (tokenizer instanceof Tokenizer.Whole) {
            throw call.badArgument("the tokenizer array makes no phrases. Use = instead");
        }
        Search search =
                new Search(
                        tokenizer, tokenizer.tokens(requireNonNull(call.constant(1)).bytesValue()));
        return call.returns(DataType.TRUTH)
                .costs(30)
                .computes((arguments, _, scratch) ->
                        search.rowsWithPhrase(arguments[0].asBytes(scratch), scratch))
                .bounds(arguments ->
                        Truths.of(
                                search.mayFind(Math.max(1, search.needles.size()), arguments[0]),
                                true));
    }

    private record Search(Tokenizer tokenizer, List<byte[]> needles) {
        /// Whether a row of a zone may have so many of the needles.
        boolean mayFind(int wanted, Bounds zone) {
            Probe probe = zone.probe();
            boolean whole = tokenizer.keepsWordsWhole();
            return needles.stream()
                            .filter(needle ->
                                    probe == null || probe.mayContain(needle, whole, whole))
                            .limit(wanted)
                            .count()
                    == wanted;
        }

        private boolean is(int needle, byte[] text, int from, int to) {
            return Arrays.equals(
                    text, from, to, needles.get(needle), 0, needles.get(needle).length);
        }

        /// The rows, of strings or of arrays of them, that have so many of the needles.
        Vector rowsWith(int wanted, Vector rows, Scratch scratch) {
            BytesVector strings =
                    (rows instanceof ListVector lists ? lists.elements() : rows).asBytes(scratch);
            int[] firsts =
                    rows instanceof ListVector lists
                            ? lists.offsets()
                            : Vectors.sequence(0, rows.size() + 1, scratch);
            byte[] text = strings.bytes();
            BitSet found = new BitSet();
            Tokenizer.Sink finder =
                    (from, to) -> {
                        for (int needle = 0; needle < needles.size(); needle++) {
                            if (is(needle, text, from, to)) {
                                found.set(needle);
                            }
                        }
                    };
            return RowKernels.truths(
                    rows.size(),
                    scratch,
                    row -> {
                        found.clear();
                        for (int i = firsts[row]; i < firsts[row + 1]; i++) {
                            if (!strings.isNull(i)) {
                                tokenizer.cut(
                                        text,
                                        strings.offsets()[i],
                                        strings.offsets()[i + 1],
                                        finder);
                            }
                        }
                        return found.cardinality() >= wanted;
                    });
        }

        /// Only the rows that hold the longest needle are cut.
        Vector rowsWithPhrase(BytesVector strings, Scratch scratch) {
            if (needles.isEmpty()) {
                return new BitVector(scratch.clearBits(strings.size()), strings.size());
            }
            byte[] text = strings.bytes();
            // Entry `i` says that the latest tokens are the first `i` needles. The last one stays.
            boolean[] matched = new boolean[needles.size() + 1];
            int last = needles.size();
            Tokenizer.Sink finder =
                    (from, to) -> {
                        for (int i = last; i > 0; i--) {
                            matched[i] =
                                    (i == last && matched[i])
                                            || ((i == 1 || matched[i - 1])
                                                    && is(i - 1, text, from, to));
                        }
                    };
            return SubstringSearch.rowsHolding(
                    strings,
                    Collections.max(needles, Comparator.comparingInt(needle -> needle.length)),
                    (row, _) -> {
                        Arrays.fill(matched, false);
                        tokenizer.cut(
                                text, strings.offsets()[row], strings.offsets()[row + 1], finder);
                        return matched[last];
                    },
                    scratch);
        }
    }
}
