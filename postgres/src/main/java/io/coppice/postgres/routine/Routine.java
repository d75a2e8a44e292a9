package io.coppice.postgres.routine;

import io.coppice.core.expression.Expression;
import io.coppice.core.function.declaration.CallSite;
import io.coppice.core.function.declaration.FunctionEnvironment;
import io.coppice.core.function.declaration.Parameter;
import io.coppice.core.function.declaration.RuleName;
import io.coppice.core.function.declaration.ScalarFunction;
import io.coppice.core.type.DataType;
import io.coppice.postgres.type.OwnType;
import java.util.List;
import org.jspecify.annotations.Nullable;

/// The one declaration of a function, an operator, a cast or an aggregate for certain types. Its
/// calls, its line in the reference and its soundness test follow from it.
///
/// ```java
/// routine("left(text, int4) text").is("The first characters.").binds(PIECEWISE, call -> ...)
/// ```
///
/// The binder gets its arguments converted to the parameters' types, but for their modifiers and
/// nullability. A `numeric` is a Decimal or a [NumericType], and `text` is any type of
/// [Kind#STRING]. It may give a kernel with its bounds rule, or any expression of the engine's own
/// functions: the result is converted to the declared type. One that gives rows gives an array. A
/// name that starts with `_` is for other routines alone.
///
/// @param collated whether its strings need their collation in their type, even the default one
/// @param context for a cast, where it applies
public record Routine(
        Signature signature,
        String summary,
        boolean collated,
        boolean withinGroup,
        CastContext context,
        @Nullable ScalarFunction function,
        @Nullable Gatherer gatherer) {
    /// The name of all casts.
    public static final String CAST = "::";

    /// Makes an aggregate's result of the engine's aggregates.
    public interface Gatherer {
        Expression gather(AggregateSite call);
    }

    public static Draft routine(String signature) {
        return new Draft(Signature.parse(signature), "", false, false, CastContext.EXPLICIT);
    }

    /// A cast. Its binder gets the value, the exact [#target], and whether it [#isExplicit]. The
    /// one from a type to itself applies a length or a precision. Those to and from text need no
    /// declaration.
    public static Draft cast(String from, String to, CastContext context) {
        return new Draft(
                Signature.parse(CAST + "(" + from + ", " + to + ") " + to),
                "A cast.",
                false,
                false,
                context);
    }

    public static DataType target(CallSite cast) {
        return cast.type(1).element().bare();
    }

    public static boolean isExplicit(CallSite cast) {
        return cast.argument(2).equals(CastContext.EXPLICIT.literal());
    }

    /// Binds a call of the routine with a [Signature#key], with no conversion.
    public static Expression call(
            FunctionEnvironment environment, String key, Expression... arguments) {
        return environment.call(OwnType.PREFIX + key, List.of(arguments));
    }

    /// A declaration on its way.
    public record Draft(
            Signature signature,
            String summary,
            boolean seesNulls,
            boolean isCollated,
            CastContext context) {
        public Draft is(String description) {
            return new Draft(signature, description, seesNulls, isCollated, context);
        }

        /// Unless it does, any NULL argument gives NULL.
        public Draft seeingNulls() {
            return new Draft(signature, summary, true, isCollated, context);
        }

        public Draft collated() {
            return new Draft(signature, summary, seesNulls, true, context);
        }

        public Routine binds(RuleName rule, ScalarFunction.Binder binder) {
            return new Routine(
                    signature,
                    summary,
                    isCollated,
                    false,
                    context,
                    new ScalarFunction(
                            OwnType.PREFIX + signature.key(),
                            List.of(),
                            summary,
                            List.of(Parameter.ANY.repeated()),
                            seesNulls,
                            rule,
                            binder),
                    null);
        }

        public Routine gathers(Gatherer gatherer) {
            return new Routine(signature, summary, isCollated, false, context, null, gatherer);
        }

        /// An aggregate whose last parameters are the keys of WITHIN GROUP.
        public Routine gathersWithinGroup(Gatherer gatherer) {
            return new Routine(signature, summary, isCollated, true, context, null, gatherer);
        }
    }

    /// The same under another name.
    public Routine alias(String name) {
        Signature other =
                Signature.parse(name + signature.text().substring(signature.name().length()));
        return new Routine(other, summary, collated, withinGroup, context, function, gatherer);
    }
}
