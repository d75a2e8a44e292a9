package io.coppice.postgres.function.pattern;

import static io.coppice.core.function.declaration.RuleName.FEW_VALUES;
import static io.coppice.core.function.declaration.RuleName.RANGE_TEST;
import static io.coppice.postgres.routine.Routine.routine;

import io.coppice.core.expression.Expression;
import io.coppice.core.expression.Literal;
import io.coppice.core.function.declaration.CallSite;
import io.coppice.postgres.routine.Routine;
import java.util.List;

/// The routines that look for plain text in a `citext`, in any case.
public final class CaseBlind {
    private CaseBlind() {}

    public static List<Routine> all() {
        return List.of(
                routine("strpos(citext, citext) int4")
                        .is("Where the second string starts in the first, in any case.")
                        .collated()
                        .binds(
                                RANGE_TEST,
                                call ->
                                        call.call(
                                                "positionUTF8",
                                                in(call, "lower", 0),
                                                in(call, "lower", 1))),
                routine("replace(citext, citext, citext) text")
                        .is("With the third string for each occurrence of the second, in any case.")
                        .collated()
                        .binds(
                                FEW_VALUES,
                                call ->
                                        Routine.call(
                                                call.environment(),
                                                "regexp_replace(citext,citext,text,text)",
                                                call.argument(0),
                                                call.argument(1),
                                                call.argument(2),
                                                Literal.of("gq"))),
                routine("split_part(citext, citext, int4) text")
                        .is("A field between separators in any case.")
                        .collated()
                        .binds(
                                FEW_VALUES,
                                call ->
                                        Routine.call(
                                                call.environment(),
                                                "arrayElement(anyarray,int4)",
                                                Routine.call(
                                                        call.environment(),
                                                        "regexp_split_to_array(citext,citext,text)",
                                                        call.argument(0),
                                                        call.argument(1),
                                                        Literal.of("q")),
                                                call.argument(2))),
                routine("translate(citext, citext, text) text")
                        .is("With the characters of the second string changed, in either case.")
                        .collated()
                        .binds(
                                FEW_VALUES,
                                call -> {
                                    Expression text = call.argument(0);
                                    for (String letterCase : List.of("lower", "upper")) {
                                        text =
                                                Routine.call(
                                                        call.environment(),
                                                        "translate(text,text,text)",
                                                        text,
                                                        in(call, letterCase, 1),
                                                        call.argument(2));
                                    }
                                    return text;
                                }));
    }

    private static Expression in(CallSite call, String letterCase, int argument) {
        return Routine.call(call.environment(), letterCase + "(text)", call.argument(argument));
    }
}
