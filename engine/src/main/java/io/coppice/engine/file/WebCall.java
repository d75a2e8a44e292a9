package io.coppice.engine.file;

import io.coppice.core.error.CoppiceException;
import io.coppice.core.error.ErrorCode;
import io.coppice.core.expression.Literal;
import io.coppice.core.type.Field;
import io.coppice.core.vector.TupleVector;
import io.coppice.engine.settings.KnownSettings;
import io.coppice.engine.settings.Settings;
import io.coppice.engine.spi.InputContexts;
import io.coppice.engine.spi.PlanningContext;
import io.coppice.engine.spi.TableArguments;
import io.coppice.io.Glob;
import io.coppice.io.http.WebAddress;
import io.coppice.io.http.WebClient;
import io.coppice.io.http.WebFile;
import io.coppice.sql.syntax.Right;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/// `url(...)`: files on web servers as a table.
public final class WebCall {
    private static final String USAGE =
            "url(url [, format [, structure]] [, headers('name' = 'value', ...)])";

    private WebCall() {}

    /// Opens the files. The binder gives `headers(...)` as a tuple of pairs.
    ///
    /// @param structures reads the text of a structure
    public static FileSource open(
            List<Literal> arguments,
            Function<String, @Nullable List<Field>> structures,
            PlanningContext context) {
        context.rights().require(Right.URL, null);
        Map<String, String> headers = new LinkedHashMap<>();
        List<Literal> others = new ArrayList<>();
        for (Literal argument : arguments) {
            if (argument.value() instanceof TupleVector) {
                fields(argument)
                        .forEach(pair -> {
                            List<String> sides = TableArguments.strings(fields(pair), 2, 2, USAGE);
                            headers.merge(
                                    sides.get(0),
                                    sides.get(1),
                                    (first, second) -> first + ", " + second);
                        });
            } else {
                others.add(argument);
            }
        }
        List<String> texts = TableArguments.strings(others, 1, 3, USAGE);
        List<WebAddress> addresses = WebAddress.expand(texts.getFirst());
        if (context.viewHome() != null
                && (!headers.isEmpty() || addresses.stream().anyMatch(WebAddress::mayHoldSecret))) {
            throw new CoppiceException(
                    ErrorCode.BAD_ARGUMENTS,
                    "A view cannot hold a URL's login, query or headers, since SHOW CREATE would show them. Copy the rows with INSERT ... SELECT");
        }
        Settings settings = context.settings();
        WebClient client =
                new WebClient(
                        headers,
                        Integer.parseInt(settings.value(KnownSettings.MAX_HTTP_GET_REDIRECTS)),
                        settings.duration(KnownSettings.HTTP_CONNECTION_TIMEOUT),
                        settings.duration(KnownSettings.HTTP_RECEIVE_TIMEOUT),
                        context.query()::checkAlive);
        List<Glob.Match> files = new ArrayList<>();
        for (WebAddress address : addresses) {
            WebFile file = new WebFile(address, client);
            context.onClose(file::close);
            files.add(new Glob.Match(file, address.toString()));
        }
        return FileSource.open(
                new Glob.Matches(
                        files.getFirst().name() + (files.size() > 1 ? ", ..." : ""),
                        files,
                        files.size() == 1),
                texts.size() > 1 ? texts.get(1) : null,
                texts.size() > 2 ? structures.apply(texts.get(2)) : null,
                InputContexts.forFile(context),
                context.query());
    }

    private static List<Literal> fields(Literal value) {
        return value.value() instanceof TupleVector tuple
                ? IntStream.range(0, tuple.fields().size())
                        .mapToObj(i ->
                                Literal.ofRow(
                                        value.type().elements().get(i), tuple.fields().get(i), 0))
                        .toList()
                : List.of();
    }
}
