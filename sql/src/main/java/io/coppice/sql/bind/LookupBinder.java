package io.coppice.sql.bind;

import io.coppice.core.error.ErrorCode;
import io.coppice.core.error.Suggestions;
import io.coppice.core.expression.Expression;
import io.coppice.core.expression.Literal;
import io.coppice.core.function.Casts;
import io.coppice.core.type.DataType;
import io.coppice.core.type.Kind;
import io.coppice.sql.syntax.ExpressionSyntax;
import io.coppice.sql.syntax.Position;
import io.coppice.sql.syntax.TableName;
import io.coppice.sql.syntax.TableSyntax;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/// Binds `dictGet`, `dictHas`, `joinGet` and their variants.
record LookupBinder(
        Binding binding, ExpressionBinder binder, String database, ExpressionSyntax.Call call) {
    private static final Pattern NAME =
            Pattern.compile(
                    "dictHas|(?:dict|join)Get(U?Int(?:8|16|32|64)|Float(?:32|64)|Date|DateTime|UUID|IPv4|IPv6|String)?(OrDefault|OrNull)?");

    static boolean binds(String name) {
        return (name.startsWith("dict") || name.startsWith("join")) && NAME.matcher(name).matches();
    }

    Expression bind() {
        Matcher form = NAME.matcher(call.name());
        boolean _ = form.matches();
        boolean isJoin = call.name().startsWith("join");
        boolean tests = call.name().equals("dictHas");
        boolean hasDefault = "OrDefault".equals(form.group(2));
        List<ExpressionSyntax> arguments = call.arguments();
        Position at = call.position();
        int firstKey = tests ? 1 : 2;
        int keysEnd = arguments.size() - (hasDefault ? 1 : 0);
        if (keysEnd <= firstKey || (!isJoin && keysEnd != firstKey + 1)) {
            throw at.error(
                    ErrorCode.NUMBER_OF_ARGUMENTS_DOESNT_MATCH,
                    "Write "
                            + call.name()
                            + "('name', "
                            + (tests ? "" : "'column', ")
                            + "key"
                            + (hasDefault ? ", default" : "")
                            + ").");
        }
        TableName name = name(arguments.getFirst());
        Lookup rows =
                ErrorPositions.at(
                        at,
                        () ->
                                binding.environment()
                                        .lookup(
                                                binding.locate(name.databaseOr(database), name),
                                                isJoin));
        List<Expression> key = key(arguments.subList(firstKey, keysEnd), rows.keyTypes());
        if (tests) {
            return rows.has(key);
        }
        List<ExpressionSyntax> wanted = TableSyntax.keyParts(arguments.get(1));
        Expression given = hasDefault ? binder.bind(arguments.getLast()) : null;
        List<Expression> values = new ArrayList<>();
        for (ExpressionSyntax attribute : wanted) {
            Expression value = rows.get(attribute(attribute, rows, name), key);
            Expression otherwise =
                    given == null
                            ? null
                            : binding.cast(
                                    wanted.size() == 1 ? given : element(given, values.size()),
                                    value.type()
                                            .withNullable(
                                                    value.type().nullable()
                                                            || given.type().nullable()),
                                    at);
            if (otherwise != null || "OrNull".equals(form.group(2))) {
                value =
                        binding.call(
                                "if",
                                at,
                                rows.has(key),
                                value,
                                otherwise != null ? otherwise : Literal.nullOf(value.type()));
            }
            for (Expression part : key) {
                value =
                        isJoin || !part.type().nullable()
                                ? value
                                : binding.call(
                                        "if",
                                        at,
                                        binding.call("isNull", at, part),
                                        Literal.nullOf(value.type()),
                                        value);
            }
            values.add(
                    form.group(1) == null ? value : binding.call("to" + form.group(1), at, value));
        }
        return values.size() == 1 ? values.getFirst() : binding.call("tuple", at, values);
    }

    private TableName name(ExpressionSyntax syntax) {
        List<String> parts =
                syntax instanceof ExpressionSyntax.Name word && !binder.names().knows(word)
                        ? word.parts()
                        : List.of(text(syntax).split("\\.", 2));
        return new TableName(
                parts.size() > 1 ? parts.getFirst() : null, parts.getLast(), syntax.position());
    }

    private String text(ExpressionSyntax syntax) {
        Literal value = binder.constant(syntax, call.name());
        if (value.isNull() || value.type().kind() != Kind.STRING) {
            throw syntax.position()
                    .error(
                            ErrorCode.ILLEGAL_TYPE_OF_ARGUMENT,
                            call.name() + " takes names as strings.");
        }
        return value.stringValue();
    }

    private String attribute(ExpressionSyntax syntax, Lookup rows, TableName owner) {
        String name = text(syntax);
        return Names.match(name, rows.attributes())
                .orElseThrow(() ->
                        syntax.position()
                                .error(
                                        ErrorCode.BAD_ARGUMENTS,
                                        owner
                                                + " has no column "
                                                + name
                                                + " outside its key."
                                                + Suggestions.hint(name, rows.attributes())));
    }

    private Expression element(Expression tuple, int place) {
        return binding.call(
                "tupleElement", call.position(), tuple, Literal.of(DataType.UINT32, place + 1));
    }

    private List<Expression> key(List<ExpressionSyntax> written, List<DataType> types) {
        List<Expression> given = written.stream().map(binder::bind).toList();
        Expression first = given.getFirst();
        List<Expression> parts =
                given.size() == 1
                                && first.type().kind() == Kind.TUPLE
                                && types.getFirst().kind() != Kind.TUPLE
                        ? IntStream.range(0, first.type().elements().size())
                                .mapToObj(place -> element(first, place))
                                .toList()
                        : given;
        if (parts.size() != types.size()) {
            throw call.position()
                    .error(
                            ErrorCode.NUMBER_OF_ARGUMENTS_DOESNT_MATCH,
                            "The key has "
                                    + types.size()
                                    + " parts, and "
                                    + call.name()
                                    + " is given "
                                    + parts.size()
                                    + ".");
        }
        return IntStream.range(0, types.size())
                .mapToObj(i -> {
                    DataType own = parts.get(i).type();
                    // All integers share a lane, so one that the key's type cannot hold is just not
                    // found.
                    DataType target =
                            own.isInteger() && types.get(i).isInteger()
                                    ? (types.get(i).ordersUnsigned()
                                            ? DataType.UINT64
                                            : DataType.INT64)
                                    : types.get(i);
                    return ErrorPositions.at(
                            call.position(),
                            () ->
                                    Casts.assign(
                                            parts.get(i),
                                            target.withNullable(own.nullable()),
                                            binding.context()));
                })
                .toList();
    }
}
