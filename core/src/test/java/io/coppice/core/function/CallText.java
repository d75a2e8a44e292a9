package io.coppice.core.function;

import io.coppice.core.expression.Column;
import io.coppice.core.expression.Expression;
import io.coppice.core.expression.Literal;
import io.coppice.core.type.DataType;
import java.math.BigInteger;
import java.time.Instant;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/// Reads expressions written as nested calls, such as `plus(id, 1)`, which ClickHouse reads too.
public final class CallText {
    public static final FunctionContext CONTEXT =
            new FunctionContext(ZoneId.of("UTC"), Instant.parse("2024-01-31T12:00:00Z"), "default");

    private static final Pattern TOKEN = Pattern.compile("'(?:[^'\\\\]|\\\\.)*'|[-\\w.]+|\\S");

    private final Matcher tokens;
    private final List<Column> columns;
    private String token;

    private CallText(String text, List<Column> columns) {
        this.tokens = TOKEN.matcher(text);
        this.columns = columns;
        take();
    }

    public static Expression parse(String text, List<Column> columns) {
        return new CallText(text, columns).expression();
    }

    private String take() {
        String taken = token;
        token = tokens.find() ? tokens.group() : "";
        return taken;
    }

    private Expression expression() {
        String word = take();
        if (word.equals("[")) {
            return call("array", "]");
        }
        if (token.equals("(")) {
            take();
            return call(word, ")");
        }
        if (word.startsWith("'")) {
            return Literal.of(word.substring(1, word.length() - 1).replaceAll("\\\\(.)", "$1"));
        }
        if (word.matches("-?\\d+")) {
            BigInteger value = new BigInteger(word);
            int bits = value.bitLength() + (value.signum() < 0 ? 1 : 0);
            return Literal.of(
                    DataType.integer(
                            bits <= 8 ? 8 : bits <= 16 ? 16 : bits <= 32 ? 32 : 64,
                            value.signum() < 0),
                    value.longValue());
        }
        if (word.matches("-?(\\d.*|inf)|nan")) {
            return Literal.of(
                    Double.parseDouble(word.replace("inf", "Infinity").replace("nan", "NaN")));
        }
        return word.equals("NULL")
                ? Literal.nullOf(DataType.NOTHING)
                : columns.stream()
                        .filter(column -> column.name().equals(word))
                        .findFirst()
                        .orElseThrow();
    }

    private Expression call(String name, String closing) {
        List<Expression> arguments = new ArrayList<>();
        while (!token.equals(closing)) {
            arguments.add(expression());
            if (token.equals(",")) {
                take();
            }
        }
        take();
        return FunctionRegistry.builtIn().call(name, arguments, CONTEXT);
    }
}
