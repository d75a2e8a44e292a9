package io.coppice.postgres.type;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.coppice.core.function.FunctionContext;
import io.coppice.core.type.Lane;
import io.coppice.postgres.jsonpath.JsonPath;
import io.coppice.postgres.type.PostgresType.Base;

/// `jsonpath`. A value's bytes are its text, as PostgreSQL prints it.
public record JsonPathType() implements OwnType {
    @Override
    public Base postgres() {
        return Base.JSONPATH;
    }

    @Override
    public Lane lane() {
        return Lane.BYTES;
    }

    @Override
    public String spelling() {
        return "jsonpath";
    }

    @Override
    public byte[] zeroBytes() {
        return new byte[] {'$'};
    }

    @Override
    public TextReader reader(FunctionContext context) {
        return (text, from, to, out) -> {
            byte[] printed =
                    JsonPath.parse(new String(text, from, to - from, UTF_8))
                            .toString()
                            .getBytes(UTF_8);
            out.appendBytes(printed, 0, printed.length);
        };
    }
}
