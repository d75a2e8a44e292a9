package io.coppice.core.function.url;

import static io.coppice.core.function.declaration.Parameter.ARRAY;
import static io.coppice.core.function.declaration.Parameter.INTEGER;
import static io.coppice.core.function.declaration.Parameter.TEXT;
import static io.coppice.core.function.declaration.ScalarFunction.function;

import io.coppice.core.expression.Expression;
import io.coppice.core.expression.Literal;
import io.coppice.core.function.declaration.Parameter;
import io.coppice.core.function.declaration.ScalarFunction;
import io.coppice.core.text.NumberParser;
import io.coppice.core.text.TextBuffer;
import io.coppice.core.type.DataType;
import io.coppice.core.vector.ListVector;
import io.coppice.core.vector.VectorBuilder;
import java.util.ArrayList;
import java.util.List;

/// The parts of URLs, and URLs without them.
public final class UrlFunctions {
    private static final Parameter URL = TEXT.named("url");

    private interface Part {
        void find(UrlParts url);
    }

    private UrlFunctions() {}

    public static List<ScalarFunction> all() {
        List<ScalarFunction> functions =
                new ArrayList<>(
                        List.of(
                                part(
                                        "protocol",
                                        "The scheme, such as `https`.",
                                        UrlParts::protocol),
                                part(
                                        "netloc",
                                        "The user, password, host and port.",
                                        UrlParts::authority),
                                part(
                                        "path",
                                        "The path, without the query.",
                                        url -> url.path(false)),
                                part(
                                        "pathFull",
                                        "The path, the query and the fragment.",
                                        url -> url.path(true)),
                                part(
                                        "queryString",
                                        "What lies between `?` and `#`.",
                                        url -> {
                                            url.query();
                                            url.dropMark('?');
                                        }),
                                part(
                                        "fragment",
                                        "What follows `#`.",
                                        url -> {
                                            url.fragment();
                                            url.dropMark('#');
                                        }),
                                part(
                                        "queryStringAndFragment",
                                        "The query and the fragment.",
                                        url -> {
                                            url.queryAndFragment();
                                            url.dropMark('?');
                                        }),
                                cut(
                                        "cutWWW",
                                        "Without the `www.` that starts its host.",
                                        UrlParts::www),
                                cut("cutQueryString", "Without the query.", UrlParts::query),
                                cut("cutFragment", "Without the fragment.", UrlParts::fragment),
                                cut(
                                        "cutQueryStringAndFragment",
                                        "Without the query and the fragment.",
                                        UrlParts::queryAndFragment),
                                function("extractURLParameter")
                                        .is("The first value of a parameter, not decoded.")
                                        .takes(URL, TEXT.named("name"))
                                        .binds(call ->
                                                call.byRow()
                                                        .text(in -> {
                                                            UrlParts url = new UrlParts(in.text(0));
                                                            return (row, out) -> {
                                                                url.at(row)
                                                                        .parameter(
                                                                                in.bytes(1),
                                                                                in.start(1, row),
                                                                                in.end(1, row));
                                                                out.append(
                                                                        url.text,
                                                                        Math.min(
                                                                                url.to,
                                                                                url.from
                                                                                        + in.text(1)
                                                                                                .length(
                                                                                                        row)
                                                                                        + 1),
                                                                        url.to);
                                                            };
                                                        })),
                                function("cutURLParameter")
                                        .is("Without the first value of a parameter.")
                                        .takes(URL, TEXT.named("name"))
                                        .binds(call ->
                                                call.byRow()
                                                        .text(in -> {
                                                            UrlParts url = new UrlParts(in.text(0));
                                                            return (row, out) -> {
                                                                url.at(row)
                                                                        .parameter(
                                                                                in.bytes(1),
                                                                                in.start(1, row),
                                                                                in.end(1, row));
                                                                if (url.from < url.to
                                                                        && url.peek(url.to)
                                                                                == '&') {
                                                                    url.to++;
                                                                } else if (url.from < url.to
                                                                        && url.text[url.from - 1]
                                                                                == '&') {
                                                                    url.from--;
                                                                }
                                                                url.appendRest(out);
                                                            };
                                                        })),
                                function("cutURLParameter")
                                        .is("The same, for each of several names.")
                                        .takes(URL, ARRAY.constant())
                                        .binds(call -> {
                                            if (!(call.cast(
                                                                    call.argument(1),
                                                                    DataType.array(DataType.STRING))
                                                            instanceof Literal list
                                                    && list.value() instanceof ListVector names)) {
                                                throw call.illegalTypes();
                                            }
                                            Expression url = call.argument(0);
                                            for (int i = 0; i < names.length(0); i++) {
                                                url =
                                                        call.call(
                                                                call.name(),
                                                                url,
                                                                Literal.ofRow(
                                                                        DataType.STRING,
                                                                        names.elements(),
                                                                        i));
                                            }
                                            return url;
                                        }),
                                list(
                                        "extractURLParameters",
                                        "Each `name=value` of the query and the fragment.",
                                        (url, out) -> parameters(url, true, out)),
                                list(
                                        "extractURLParameterNames",
                                        "Their names.",
                                        (url, out) -> parameters(url, false, out)),
                                list(
                                        "URLHierarchy",
                                        "The URL up to each `/`, `?` and `#` after its host.",
                                        (url, out) -> hierarchy(url, true, out)),
                                list(
                                        "URLPathHierarchy",
                                        "The same, without the scheme and the host.",
                                        (url, out) -> hierarchy(url, false, out)),
                                function("URLHash")
                                        .is(
                                                "`cityHash64` of the URL, or of that level of its hierarchy, without a last `/`, `?` or `#`.")
                                        .takes(URL, INTEGER.named("level").optional())
                                        .binds(call ->
                                                call.call(
                                                        "cityHash64",
                                                        call.call(
                                                                "replaceRegexpOne",
                                                                call.count() == 1
                                                                        ? call.argument(0)
                                                                        : call.call(
                                                                                "arrayElement",
                                                                                call.call(
                                                                                        "URLHierarchy",
                                                                                        call
                                                                                                .argument(
                                                                                                        0)),
                                                                                call.call(
                                                                                        "plus",
                                                                                        call
                                                                                                .argument(
                                                                                                        1),
                                                                                        Literal.of(
                                                                                                DataType
                                                                                                        .UINT8,
                                                                                                1))),
                                                                Literal.of("[/?#]$"),
                                                                Literal.of("")))),
                                function("basename")
                                        .is("What follows the last slash or backslash.")
                                        .takes(TEXT)
                                        .binds(call ->
                                                call.byRow()
                                                        .changing((text, from, to, out) -> {
                                                            int at = to;
                                                            while (at > from
                                                                    && text[at - 1] != '/'
                                                                    && text[at - 1] != '\\') {
                                                                at--;
                                                            }
                                                            out.append(text, at, to);
                                                        }))));
        for (boolean form : new boolean[] {false, true}) {
            String name = form ? "URLFormComponent" : "URLComponent";
            String blanks = form ? " A blank is `+`." : "";
            functions.add(
                    function("encode" + name)
                            .is(
                                    "With `%` and two digits for each byte but letters, digits and `-._~`."
                                            + blanks)
                            .takes(TEXT)
                            .binds(call ->
                                    call.byRow()
                                            .changing((text, from, to, out) ->
                                                    encode(text, from, to, form, out))));
            functions.add(
                    function("decode" + name)
                            .is("With a byte for each `%` and two digits." + blanks)
                            .takes(TEXT)
                            .binds(call ->
                                    call.byRow()
                                            .changing((text, from, to, out) ->
                                                    decode(text, from, to, form, out))));
        }
        addHosts(functions, "", "");
        addHosts(functions, "RFC", " The URL may have a password or an IPv6 address.");
        return functions;
    }

    private static void addHosts(List<ScalarFunction> functions, String suffix, String note) {
        boolean rfc = !suffix.isEmpty();
        functions.add(
                part("domain" + suffix, "The host, if it has a dot." + note, url -> url.host(rfc)));
        functions.add(
                part(
                        "domainWithoutWWW" + suffix,
                        "The host without `www.`." + note,
                        url -> url.hostWithoutWww(rfc)));
        functions.add(
                part(
                        "topLevelDomain" + suffix,
                        "The host's last label." + note,
                        url -> url.topLevelDomain(rfc)));
        functions.add(
                significant(
                        "firstSignificantSubdomain" + suffix,
                        "The label before the host's public suffix." + note,
                        rfc,
                        false,
                        true));
        functions.add(
                significant(
                        "cutToFirstSignificantSubdomain" + suffix,
                        "The host from that label on." + note,
                        rfc,
                        false,
                        false));
        functions.add(
                significant(
                        "cutToFirstSignificantSubdomainWithWWW" + suffix,
                        "The same, where the label may be `www`." + note,
                        rfc,
                        true,
                        false));
        functions.add(
                function("port" + suffix)
                        .is("The port, or else a default or 0." + note)
                        .takes(URL, INTEGER.named("default").optional())
                        .binds(call ->
                                call.byRow()
                                        .integers(
                                                DataType.UINT16,
                                                in -> {
                                                    UrlParts url = new UrlParts(in.text(0));
                                                    return row -> {
                                                        int port = url.at(row).port(rfc);
                                                        return port >= 0
                                                                ? port
                                                                : in.count() > 1
                                                                        ? in.integer(1, row)
                                                                                & 0xFFFF
                                                                        : 0;
                                                    };
                                                })));
    }

    private static ScalarFunction part(String name, String summary, Part part) {
        return function(name)
                .is(summary)
                .takes(URL)
                .binds(call ->
                        call.byRow()
                                .text(in -> {
                                    UrlParts url = new UrlParts(in.text(0));
                                    return (row, out) -> {
                                        part.find(url.at(row));
                                        url.appendPart(out);
                                    };
                                }));
    }

    private static ScalarFunction cut(String name, String summary, Part part) {
        return function(name)
                .is(summary)
                .takes(URL)
                .binds(call ->
                        call.byRow()
                                .text(in -> {
                                    UrlParts url = new UrlParts(in.text(0));
                                    return (row, out) -> {
                                        part.find(url.at(row));
                                        url.appendRest(out);
                                    };
                                }));
    }

    private static ScalarFunction significant(
            String name, String summary, boolean rfc, boolean keepsWww, boolean oneLabel) {
        return function(name)
                .is(summary)
                .takes(URL)
                .binds(call ->
                        call.byRow()
                                .text(in -> {
                                    UrlParts url = new UrlParts(in.text(0));
                                    PublicSuffixes suffixes = new PublicSuffixes();
                                    return (row, out) -> {
                                        url.at(row).significantDomain(rfc, keepsWww, suffixes);
                                        if (oneLabel) {
                                            url.firstLabel();
                                        }
                                        url.appendPart(out);
                                    };
                                }));
    }

    private interface Pieces {
        void append(UrlParts url, VectorBuilder out);
    }

    private static ScalarFunction list(String name, String summary, Pieces pieces) {
        return function(name)
                .is(summary)
                .takes(URL)
                .binds(call ->
                        call.byRow()
                                .arrays(
                                        DataType.STRING,
                                        in -> {
                                            UrlParts url = new UrlParts(in.text(0));
                                            return (row, out) -> pieces.append(url.at(row), out);
                                        }));
    }

    /// A last name with nothing after it is no parameter.
    private static void parameters(UrlParts url, boolean withValues, VectorBuilder out) {
        int name = url.find(url.start, '?', '#') + 1;
        for (int at = name; at < url.end; at++) {
            byte next = url.text[at];
            if (next == '=' || next == '&' || next == '#') {
                int end = url.find(at, '&', '#');
                out.appendBytes(url.text, name, (withValues ? end : at) - name);
                at = end;
                name = at + 1;
            } else if (next == '?') {
                name = at + 1;
            }
        }
    }

    private static void hierarchy(UrlParts url, boolean withHost, VectorBuilder out) {
        int host = url.authorityStart();
        if (host <= url.start + 2 || host == url.end) {
            if (withHost && url.end > url.start) {
                out.appendBytes(url.text, url.start, url.end - url.start);
            }
            return;
        }
        int at = url.delimiter(host);
        int first = withHost ? url.start : at;
        if (withHost) {
            out.appendBytes(url.text, first, Math.min(at + 1, url.end) - first);
        }
        while (at < url.end) {
            if (UrlParts.isDelimiter(url.text[at])) {
                at++;
            } else {
                at = url.delimiter(at);
                out.appendBytes(url.text, first, Math.min(at + 1, url.end) - first);
            }
        }
    }

    private static void encode(byte[] text, int from, int to, boolean form, TextBuffer out) {
        for (int at = from; at < to; at++) {
            byte next = text[at];
            if (next > 0
                    && (Character.isLetterOrDigit(next)
                            || next == '-'
                            || next == '.'
                            || next == '_'
                            || next == '~')) {
                out.append(next);
            } else if (form && next == ' ') {
                out.append('+');
            } else {
                out.append('%')
                        .append("0123456789ABCDEF".charAt(next >> 4 & 15))
                        .append("0123456789ABCDEF".charAt(next & 15));
            }
        }
    }

    private static void decode(byte[] text, int from, int to, boolean form, TextBuffer out) {
        for (int at = from; at < to; at++) {
            long coded = text[at] == '%' && at + 2 < to ? NumberParser.hex(text, at + 1, 2) : -1;
            out.append(coded >= 0 ? (byte) coded : form && text[at] == '+' ? (byte) ' ' : text[at]);
            at += coded >= 0 ? 2 : 0;
        }
    }
}
