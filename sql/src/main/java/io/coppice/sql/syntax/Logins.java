package io.coppice.sql.syntax;

import java.util.regex.Matcher;
import java.util.regex.Pattern;

/// Keeps the secrets in calls of other servers out of SQL that is shown.
public final class Logins {
    private static final Pattern TOKEN =
            Pattern.compile(
                    "(?is)(?<call>(?:FROM|JOIN|,) [`\"]?(?:remote(?:secure)?|(?:check_)?postgresql|s3|url|iceberg(?:s3)?)[`\"]?\\()"
                            + "|(?<string>'(?:[^'\\\\]++|\\\\.)*+')|`(?:[^`\\\\]++|\\\\.)*+`");

    private Logins() {}

    /// Text as [SqlText] prints it, without the strings that follow such a call.
    public static String hidden(String sql) {
        StringBuilder shown = new StringBuilder();
        Matcher token = TOKEN.matcher(sql);
        for (boolean calls = false; token.find(); calls |= token.group("call") != null) {
            if (calls && token.group("string") != null) {
                token.appendReplacement(shown, "'[hidden]'");
            }
        }
        return token.appendTail(shown).toString();
    }
}
