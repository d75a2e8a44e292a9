package io.coppice.cluster.peer;

import io.coppice.core.error.CoppiceException;
import io.coppice.core.error.ErrorCode;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/// Where a server's HTTP port is. An IPv6 host keeps its brackets.
public record Address(String host, int port) {
    private static final Pattern FORM =
            Pattern.compile("([\\w.-]{1,253}|\\[[0-9A-Fa-f:]{2,45}]):([1-9][0-9]{0,4})");

    public static Address of(String text) {
        Matcher parts = FORM.matcher(text);
        if (!parts.matches() || Integer.parseInt(parts.group(2)) > Character.MAX_VALUE) {
            throw new CoppiceException(
                    ErrorCode.BAD_ARGUMENTS,
                    "'"
                            + text
                            + "' is not a server's address. Write 'host:port', with its HTTP port");
        }
        return new Address(parts.group(1), Integer.parseInt(parts.group(2)));
    }

    @Override
    public String toString() {
        return host + ":" + port;
    }
}
