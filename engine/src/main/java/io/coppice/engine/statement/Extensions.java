package io.coppice.engine.statement;

import io.coppice.core.error.CoppiceException;
import io.coppice.core.error.ErrorCode;
import io.coppice.core.error.Suggestions;
import io.coppice.engine.spi.Client;
import io.coppice.engine.spi.DatabaseProvider;
import io.coppice.engine.spi.DictionarySource;
import io.coppice.engine.spi.Extension;
import io.coppice.engine.spi.FunctionProvider;
import io.coppice.engine.spi.TableFunction;
import io.coppice.engine.spi.TableProvider;
import io.coppice.engine.system.SystemTables;
import java.util.Iterator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/// The extensions of one engine, in the order in which they were added, and all that they provide.
public final class Extensions implements Iterable<Extension> {
    /// The table functions that are known to reach no other machine.
    private static final Pattern LOCAL =
            Pattern.compile(
                    "(?i)(numbers|zeros)(_mt)?|generator|generateRandom|values|format|null|file|icebergLocal|undo_(transaction|since)");

    private final List<Extension> all = new CopyOnWriteArrayList<>();
    private final List<TableProvider> tables = new CopyOnWriteArrayList<>();
    private final List<DatabaseProvider> databases = new CopyOnWriteArrayList<>();
    private final List<FunctionProvider> definitions = new CopyOnWriteArrayList<>();
    private final Map<String, TableFunction> functions = new ConcurrentHashMap<>();

    public void add(Extension extension) {
        all.add(extension);
        tables.addAll(extension.tableProviders());
        databases.addAll(extension.databaseProviders());
        definitions.addAll(extension.functionProviders());
        functions.putAll(extension.tableFunctions());
    }

    @Override
    public Iterator<Extension> iterator() {
        return all.iterator();
    }

    public List<TableProvider> tableProviders() {
        return tables;
    }

    public List<DatabaseProvider> databaseProviders() {
        return databases;
    }

    public List<FunctionProvider> functionProviders() {
        return definitions;
    }

    public List<String> tableFunctionNames() {
        return functions.keySet().stream().sorted().toList();
    }

    public TableFunction tableFunction(String name) {
        TableFunction function = functions.get(name.toLowerCase(Locale.ROOT));
        if (function == null) {
            throw new CoppiceException(
                    ErrorCode.UNKNOWN_FUNCTION,
                    "Unknown table function "
                            + name
                            + "."
                            + Suggestions.hint(name, functions.keySet()));
        }
        return LOCAL.matcher(name).matches() ? function : unlessConfined(name, function);
    }

    private static TableFunction unlessConfined(String name, TableFunction function) {
        return (arguments, context) -> {
            if (context.client(Client.class).filter(Client::isConfined).isPresent()) {
                throw new CoppiceException(
                        ErrorCode.ACCESS_DENIED,
                        "A dashboard cannot call "
                                + name
                                + "(), which may reach another machine. Run the query in the editor, or copy its rows into a table");
            }
            return function.call(arguments, context);
        };
    }

    public Optional<DictionarySource> dictionarySource(String name) {
        return all.stream()
                .flatMap(extension -> Stream.ofNullable(extension.dictionarySources().get(name)))
                .findFirst();
    }

    /// The engine's own system tables, and the extensions'.
    public SystemTables systemTables() {
        return new SystemTables(
                all.stream().flatMap(extension -> extension.systemTables().stream()).toList());
    }
}
