package io.coppice.core.function;

import io.coppice.core.error.CoppiceException;
import io.coppice.core.error.ErrorCode;
import io.coppice.core.error.Suggestions;
import io.coppice.core.expression.Call;
import io.coppice.core.expression.Edition;
import io.coppice.core.expression.Evaluator;
import io.coppice.core.expression.Expression;
import io.coppice.core.expression.Literal;
import io.coppice.core.function.arithmetic.ArithmeticFunctions;
import io.coppice.core.function.arithmetic.BigArithmetic;
import io.coppice.core.function.arithmetic.BitFunctions;
import io.coppice.core.function.arithmetic.BitSetFunctions;
import io.coppice.core.function.arithmetic.DivisionFunctions;
import io.coppice.core.function.arithmetic.ExperimentFunctions;
import io.coppice.core.function.arithmetic.InterleavedBits;
import io.coppice.core.function.arithmetic.MathFunctions;
import io.coppice.core.function.arithmetic.RoundingFunctions;
import io.coppice.core.function.arithmetic.SpecialFunctions;
import io.coppice.core.function.collection.ArrayFolds;
import io.coppice.core.function.collection.ArrayFunctions;
import io.coppice.core.function.collection.ArrayMaking;
import io.coppice.core.function.collection.ArraySearches;
import io.coppice.core.function.collection.ArrayShapes;
import io.coppice.core.function.collection.MapEdits;
import io.coppice.core.function.collection.MapFunctions;
import io.coppice.core.function.collection.NestedArrays;
import io.coppice.core.function.collection.RankedArrays;
import io.coppice.core.function.collection.TupleArithmetic;
import io.coppice.core.function.collection.TupleForms;
import io.coppice.core.function.collection.TupleFunctions;
import io.coppice.core.function.collection.VectorFunctions;
import io.coppice.core.function.comparison.ComparisonFunctions;
import io.coppice.core.function.comparison.KeyFunctions;
import io.coppice.core.function.conversion.AccurateCasts;
import io.coppice.core.function.conversion.ConversionFunctions;
import io.coppice.core.function.conversion.StateFunctions;
import io.coppice.core.function.conversion.StoredBytes;
import io.coppice.core.function.date.CalendarFunctions;
import io.coppice.core.function.date.DateArithmeticFunctions;
import io.coppice.core.function.date.DateMakingFunctions;
import io.coppice.core.function.date.DatePartFunctions;
import io.coppice.core.function.date.ElapsedFunctions;
import io.coppice.core.function.date.InstantFunctions;
import io.coppice.core.function.date.TimeParsingFunctions;
import io.coppice.core.function.date.TruncationFunctions;
import io.coppice.core.function.date.WeekFunctions;
import io.coppice.core.function.declaration.FunctionEnvironment;
import io.coppice.core.function.declaration.ScalarFunction;
import io.coppice.core.function.geography.GeographyFunctions;
import io.coppice.core.function.geography.HexagonFunctions;
import io.coppice.core.function.geography.PolygonFunctions;
import io.coppice.core.function.hashing.DigestFunctions;
import io.coppice.core.function.hashing.HashFunctions;
import io.coppice.core.function.json.DynamicFunctions;
import io.coppice.core.function.json.JsonFunctions;
import io.coppice.core.function.logic.ConditionalFunctions;
import io.coppice.core.function.logic.LogicFunctions;
import io.coppice.core.function.network.AddressForms;
import io.coppice.core.function.network.AddressFunctions;
import io.coppice.core.function.string.BaseEncodings;
import io.coppice.core.function.string.EncodingFunctions;
import io.coppice.core.function.string.Excerpts;
import io.coppice.core.function.string.FormatFunctions;
import io.coppice.core.function.string.KeyValuePairs;
import io.coppice.core.function.string.MultiSearchFunctions;
import io.coppice.core.function.string.NgramFunctions;
import io.coppice.core.function.string.QueryTexts;
import io.coppice.core.function.string.ReadableFunctions;
import io.coppice.core.function.string.RegexFunctions;
import io.coppice.core.function.string.SearchFunctions;
import io.coppice.core.function.string.SplitFunctions;
import io.coppice.core.function.string.StringFunctions;
import io.coppice.core.function.string.SubstringFunctions;
import io.coppice.core.function.string.TextDistances;
import io.coppice.core.function.string.TextEdits;
import io.coppice.core.function.string.TokenFunctions;
import io.coppice.core.function.string.UnicodeFunctions;
import io.coppice.core.function.system.DistributionFunctions;
import io.coppice.core.function.system.GeneratorFunctions;
import io.coppice.core.function.system.IdentifierFunctions;
import io.coppice.core.function.system.IntrospectionFunctions;
import io.coppice.core.function.system.RandomFunctions;
import io.coppice.core.function.system.ServerFunctions;
import io.coppice.core.function.system.SystemFunctions;
import io.coppice.core.function.url.UrlFunctions;
import io.coppice.core.type.Library;
import java.time.Instant;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/// Finds scalar functions, and binds calls to them.
///
/// A function has one [identity][ScalarFunction#identity], which plans and stored keys hold. What
/// people write are names, which each dialect maps to identities. [#identityOf] has the declared
/// names, which match in any case.
public final class FunctionRegistry {
    private static final FunctionRegistry BUILT_IN = new FunctionRegistry();

    /// A row of `system.functions`.
    public record Description(
            String name, List<String> aliases, String boundsRule, String summary) {}

    private final Map<String, List<ScalarFunction>> families = new LinkedHashMap<>();
    private final Map<String, ScalarFunction> byIdentity = new HashMap<>();
    private final Map<String, ScalarFunction> byName = new HashMap<>();

    /// Further declarations of an identity, for arguments that its first does not take.
    private final Map<String, List<ScalarFunction>> overloads = new HashMap<>();

    private FunctionRegistry() {
        add("Logic and NULL", LogicFunctions.all(), ConditionalFunctions.all());
        add("Comparison", ComparisonFunctions.all(), KeyFunctions.all());
        add(
                "Arithmetic",
                ArithmeticFunctions.all(),
                DivisionFunctions.all(),
                BigArithmetic.all(),
                RoundingFunctions.all(),
                MathFunctions.all(),
                SpecialFunctions.all(),
                ExperimentFunctions.all(),
                BitFunctions.all(),
                BitSetFunctions.all(),
                InterleavedBits.all());
        add("Conversion", ConversionFunctions.all(), AccurateCasts.all(), StoredBytes.all());
        add(
                "Dates and times",
                InstantFunctions.all(),
                DatePartFunctions.all(),
                WeekFunctions.all(),
                TruncationFunctions.all(),
                DateArithmeticFunctions.all(),
                ElapsedFunctions.all(),
                DateMakingFunctions.all(),
                CalendarFunctions.all(),
                TimeParsingFunctions.all());
        add(
                "Strings",
                StringFunctions.all(),
                SubstringFunctions.all(),
                SearchFunctions.all(),
                RegexFunctions.all(),
                MultiSearchFunctions.all(),
                SplitFunctions.all(),
                TokenFunctions.all(),
                TextEdits.all(),
                KeyValuePairs.all(),
                TextDistances.all(),
                NgramFunctions.all(),
                QueryTexts.all(),
                Excerpts.all(),
                UnicodeFunctions.all(),
                EncodingFunctions.all(),
                BaseEncodings.all(),
                FormatFunctions.all(),
                ReadableFunctions.all());
        add(
                "Arrays and tuples",
                ArrayFunctions.all(),
                ArrayShapes.all(),
                ArrayFolds.all(),
                NestedArrays.all(),
                ArrayMaking.all(),
                ArraySearches.all(),
                RankedArrays.all(),
                TupleFunctions.all(),
                TupleArithmetic.all(),
                TupleForms.all(),
                VectorFunctions.all());
        add("Maps", MapFunctions.all(), MapEdits.all());
        add("URLs", UrlFunctions.all());
        add("IP addresses", AddressFunctions.all(), AddressForms.all());
        add("JSON", JsonFunctions.all());
        add(
                "Hashes and identifiers",
                HashFunctions.all(),
                DigestFunctions.all(),
                IdentifierFunctions.all());
        add("Aggregate states and bitmaps", StateFunctions.all());
        add("Geography", GeographyFunctions.all(), PolygonFunctions.all(), HexagonFunctions.all());
        add(
                "Other",
                SystemFunctions.all(),
                ServerFunctions.all(),
                IntrospectionFunctions.all(),
                RandomFunctions.all(),
                DistributionFunctions.all(),
                GeneratorFunctions.all());
    }

    @SafeVarargs
    private void add(String family, List<ScalarFunction>... groups) {
        List<ScalarFunction> members = new ArrayList<>();
        for (List<ScalarFunction> group : groups) {
            members.addAll(group);
        }
        families.put(family, List.copyOf(members));
        for (ScalarFunction member : members) {
            if (byIdentity.putIfAbsent(member.identity(), member) != null) {
                overloads.computeIfAbsent(member.identity(), _ -> new ArrayList<>()).add(member);
                continue;
            }
            register(member.name(), member);
            member.aliases().forEach(alias -> register(alias, member));
        }
    }

    private void register(String name, ScalarFunction declaration) {
        if (byName.put(name.toLowerCase(Locale.ROOT), declaration) != null) {
            throw new IllegalStateException("function " + name + " is declared twice");
        }
    }

    public static FunctionRegistry builtIn() {
        return BUILT_IN;
    }

    public boolean contains(String name) {
        return byName.containsKey(name.toLowerCase(Locale.ROOT));
    }

    /// The identity of the function that is declared with this name or alias, if any.
    public @Nullable String identityOf(String name) {
        ScalarFunction declared = byName.get(name.toLowerCase(Locale.ROOT));
        return declared == null ? null : declared.identity();
    }

    /// All declarations, under the titles of their families.
    public Map<String, List<ScalarFunction>> families() {
        return Collections.unmodifiableMap(families);
    }

    public List<Description> descriptions() {
        return families.values().stream()
                .flatMap(List::stream)
                .filter(declared ->
                        !declared.isInternal()
                                && declared.equals(byIdentity.get(declared.identity())))
                .map(declared ->
                        new Description(
                                declared.name(),
                                declared.aliases(),
                                declared.rule().text(),
                                declared.summary()))
                .toList();
    }

    /// Checks and coerces the arguments, and folds a call of constants into a literal. A call that
    /// fails while folding stays a call. An unknown name is an error that suggests the nearest.
    ///
    /// @param name an identity, or else a declared name
    public Expression call(String name, List<Expression> arguments, FunctionContext context) {
        return bind(name, arguments, new Statement(this, context, Edition.LATEST));
    }

    /// What binds calls for a statement.
    public FunctionEnvironment environment(FunctionContext context) {
        return new Statement(this, context, Edition.LATEST);
    }

    /// Binds a call by its [Call#storedName], with the meaning that it had when it was stored.
    public Expression restore(
            String storedName, List<Expression> arguments, FunctionContext context) {
        Edition edition = Edition.ofStoredName(storedName);
        String identity = storedName.substring(0, storedName.length() - edition.suffix().length());
        if (withIdentity(identity) == null) {
            throw new CoppiceException(
                    ErrorCode.UNKNOWN_FUNCTION,
                    "A stored expression uses the function "
                            + storedName
                            + ", which this release does not have. Use the release that stored it, or a newer one");
        }
        return bind(identity, arguments, new Statement(this, context, edition));
    }

    private @Nullable ScalarFunction withIdentity(String identity) {
        ScalarFunction own = byIdentity.get(identity);
        FunctionLibrary library =
                own == null ? Library.owning(FunctionLibrary.class, identity) : null;
        return library == null ? own : library.function(identity);
    }

    private Expression bind(String name, List<Expression> arguments, Statement statement) {
        ScalarFunction declared = withIdentity(name);
        declared = declared != null ? declared : byName.get(name.toLowerCase(Locale.ROOT));
        if (declared == null) {
            throw new CoppiceException(
                    ErrorCode.UNKNOWN_FUNCTION,
                    "Unknown function "
                            + name
                            + "."
                            + Suggestions.hint(
                                    name, descriptions().stream().map(Description::name).toList()));
        }
        boolean big = arguments.stream().anyMatch(argument -> argument.type().isBigNumber());
        ScalarFunction chosen = fitting(declared, arguments);
        Expression adapted = DynamicFunctions.adapted(chosen, arguments, statement);
        Expression bound =
                adapted != null
                        ? adapted
                        : (big ? BigArithmetic.insteadOf(chosen) : chosen)
                                .bind(arguments, statement);
        if (bound instanceof Call call
                && call.deterministic()
                && call.arguments().stream().allMatch(FunctionRegistry::isConstant)) {
            try {
                return Evaluator.constant(call);
            } catch (CoppiceException onlyIfReached) {
                return call;
            }
        }
        return bound;
    }

    /// The declaration that takes the arguments, or else the first, which then says why it does
    /// not.
    private ScalarFunction fitting(ScalarFunction first, List<Expression> arguments) {
        List<ScalarFunction> others = overloads.get(first.identity());
        return others == null || first.fits(arguments)
                ? first
                : others.stream().filter(other -> other.fits(arguments)).findFirst().orElse(first);
    }

    /// A call of literals is one that failed to fold, and a guard around it may yet fold.
    private static boolean isConstant(Expression argument) {
        return argument instanceof Literal
                || (argument instanceof Call call
                        && call.mayThrow()
                        && call.arguments().stream().allMatch(Literal.class::isInstance));
    }

    private record Statement(FunctionRegistry registry, FunctionContext context, Edition edition)
            implements FunctionEnvironment {
        @Override
        public ZoneId sessionZone() {
            return context.sessionZone();
        }

        @Override
        public Instant now() {
            return context.now();
        }

        @Override
        public String database() {
            return context.database();
        }

        @Override
        public Expression call(String name, List<Expression> arguments) {
            return registry.bind(name, arguments, this);
        }
    }
}
