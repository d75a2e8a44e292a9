package io.coppice.sql.bind;

import io.coppice.core.error.ErrorCode;
import io.coppice.core.expression.Expression;
import io.coppice.core.expression.Literal;
import io.coppice.core.function.declaration.CallSite;
import io.coppice.core.function.system.IntrospectionFunctions;
import io.coppice.core.type.DataType;
import io.coppice.core.type.Kind;
import io.coppice.sql.parse.Parser;
import io.coppice.sql.syntax.ExpressionSyntax;
import io.coppice.sql.syntax.Position;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/// Binds the calls that name a type in a string, such as `accurateCast(x, 'UInt8')`. Only this
/// module can read a type's name, so the function is handed an empty array of the type instead.
final class TypeNamingCalls {
    private TypeNamingCalls() {}

    /// Null for a call of any other function.
    static @Nullable Expression bind(
            ExpressionSyntax.Call call, ExpressionBinder binder, Binding binding) {
        String name = call.name().toLowerCase(Locale.ROOT);
        if (name.equals("getsubcolumn")
                && call.arguments().size() == 2
                && binder.bind(call.arguments().getLast()) instanceof Literal path
                && path.type().equals(DataType.STRING)) {
            Expression value = binder.bind(call.arguments().getFirst());
            Expression part =
                    new Subcolumns(binding, call.position())
                            .of(value, List.of(path.stringValue().split("\\.", -1)));
            if (part == null) {
                throw call.position()
                        .error(
                                ErrorCode.ILLEGAL_COLUMN,
                                value.type() + " has no subcolumn " + path.stringValue() + ".");
            }
            return part;
        }
        String internal =
                switch (name) {
                    case "jsonextract", "jsonextractkeysandvalues" -> "_JSONExtract";
                    case "accuratecast",
                            "accuratecastornull",
                            "accuratecastordefault",
                            "reinterpret" ->
                            "_" + name;
                    case "defaultvalueoftypename" -> name;
                    case "dynamicelement", "variantelement" -> "_dynamicElement";
                    default -> null;
                };
        if (internal == null) {
            return null;
        }
        Position at = call.position();
        List<Expression> arguments =
                new ArrayList<>(call.arguments().stream().map(binder::bind).toList());
        int least = name.equals("defaultvalueoftypename") ? 1 : 2;
        boolean second = name.equals("accuratecastordefault") || name.endsWith("element");
        int place = second ? 1 : arguments.size() - 1;
        if (arguments.size() < least
                || !(arguments.remove(place) instanceof Literal text)
                || text.isNull()
                || text.type().kind() != Kind.STRING) {
            throw at.error(
                    ErrorCode.ILLEGAL_TYPE_OF_ARGUMENT,
                    "The "
                            + (second ? "second" : "last")
                            + " argument of "
                            + call.name()
                            + " names a type, such as 'Int64'.");
        }
        DataType type =
                TypeResolver.resolve(Parser.type(text.stringValue()), TypeResolver.Usage.CAST);
        if (least == 1) {
            return IntrospectionFunctions.defaultOf(type);
        }
        if (name.equals("variantelement") && arguments.size() == 2) {
            Expression element =
                    binding.call(internal, at, arguments.getFirst(), CallSite.witness(type));
            Expression held =
                    binding.call(
                            "toString", at, binding.call("variantType", at, arguments.getFirst()));
            return binding.call(
                    "if",
                    at,
                    binding.call("equals", at, held, Literal.of(type.toString())),
                    binding.call("assumeNotNull", at, element),
                    arguments.getLast());
        }
        boolean members = name.equals("jsonextractkeysandvalues");
        arguments.add(1, CallSite.witness(members ? DataType.map(DataType.STRING, type) : type));
        Expression result = binding.call(internal, at, arguments);
        return members ? binding.call("_mapEntries", at, result) : result;
    }
}
