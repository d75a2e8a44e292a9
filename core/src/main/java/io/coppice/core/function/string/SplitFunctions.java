package io.coppice.core.function.string;

import static io.coppice.core.function.declaration.Parameter.INTEGER;
import static io.coppice.core.function.declaration.Parameter.TEXT;
import static io.coppice.core.function.declaration.RuleName.RANGE_TEST;
import static io.coppice.core.function.declaration.ScalarFunction.function;
import static java.util.Objects.requireNonNull;

import io.coppice.core.expression.Expression;
import io.coppice.core.expression.Literal;
import io.coppice.core.function.declaration.CallSite;
import io.coppice.core.function.declaration.Parameter;
import io.coppice.core.function.declaration.ScalarFunction;
import io.coppice.core.type.DataType;
import java.util.ArrayList;
import java.util.List;
import java.util.function.IntPredicate;

/// Functions that cut text into words, tokens and runs of characters.
public final class SplitFunctions {
    private static final Parameter MOST = INTEGER.named("most parts").constant();

    private SplitFunctions() {}

    public static List<ScalarFunction> all() {
        List<ScalarFunction> functions =
                new ArrayList<>(
                        List.of(
                                runs(
                                        function("tokens")
                                                .is(
                                                        "The runs of letters, digits and bytes beyond ASCII. NULL has none.")
                                                .seeingNulls(),
                                        next -> next < 0 || Character.isLetterOrDigit(next)),
                                runs(
                                        function("alphaTokens", "splitByAlpha")
                                                .is("The runs of ASCII letters."),
                                        next -> next > 0 && Character.isLetter(next)),
                                runs(
                                        function("splitByNonAlpha")
                                                .is(
                                                        "The runs between blanks and ASCII punctuation."),
                                        next ->
                                                !isBlank(next)
                                                        && (next < '!'
                                                                || next > '~'
                                                                || Character.isLetterOrDigit(
                                                                        next))),
                                runs(
                                        function("splitByWhitespace")
                                                .is("The runs between blanks."),
                                        next -> !isBlank(next))));
        for (String name : List.of("splitByChar", "splitByString", "splitByRegexp")) {
            functions.add(
                    function(name)
                            .is("The same, up to a number of parts.")
                            .takes(TEXT.named("separator").constant(), TEXT, MOST)
                            .binds(SplitFunctions::limited));
        }
        for (String name : List.of("alphaTokens", "splitByNonAlpha", "splitByWhitespace")) {
            functions.add(
                    function(name)
                            .is("The same, up to a number of parts.")
                            .takes(TEXT, MOST)
                            .binds(SplitFunctions::limited));
        }
        for (String name : List.of("hasToken", "hasTokenCaseInsensitive")) {
            functions.add(
                    function(name + "OrNull")
                            .is("As `" + name + "`, but NULL for a token with a separator in it.")
                            .takes(TEXT, TEXT.named("token").constant())
                            .binds(
                                    RANGE_TEST,
                                    call ->
                                            isToken(requireNonNull(call.constant(1)))
                                                    ? call.call("toNullable", call.as(name))
                                                    : Literal.nullOf(DataType.UINT8)));
        }
        return functions;
    }

    private static boolean isBlank(int next) {
        return next == ' ' || (next >= '\t' && next <= '\r');
    }

    private static boolean isToken(Literal text) {
        return text.stringValue().matches("[A-Za-z0-9[^\\x00-\\x7F]]+");
    }

    private static Expression limited(CallSite call) {
        long most = call.constantLong(call.count() - 1, 0);
        call.arguments().removeLast();
        Expression all = call.as(call.name());
        return most <= 0
                ? all
                : call.call(
                        "arraySlice",
                        all,
                        Literal.of(DataType.INT64, 1),
                        Literal.of(DataType.INT64, most));
    }

    private static ScalarFunction runs(ScalarFunction.Draft draft, IntPredicate inRun) {
        return draft.takes(TEXT)
                .binds(call -> {
                    if (draft.seesNulls() && call.argument(0).type().nullable()) {
                        return call.call(
                                call.name(), call.call("ifNull", call.argument(0), Literal.of("")));
                    }
                    boolean[] inside = new boolean[256];
                    for (int i = 0; i < inside.length; i++) {
                        inside[i] = inRun.test((byte) i);
                    }
                    return call.byRow()
                            .arrays(
                                    DataType.STRING,
                                    in ->
                                            (row, out) -> {
                                                byte[] text = in.bytes(0);
                                                for (int at = in.start(0, row),
                                                                end = in.end(0, row);
                                                        at < end;
                                                        at++) {
                                                    int from = at;
                                                    while (at < end && inside[text[at] & 0xFF]) {
                                                        at++;
                                                    }
                                                    if (at > from) {
                                                        out.appendBytes(text, from, at - from);
                                                    }
                                                }
                                            });
                });
    }
}
