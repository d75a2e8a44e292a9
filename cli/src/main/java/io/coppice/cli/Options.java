package io.coppice.cli;

import io.coppice.core.error.Suggestions;
import io.coppice.engine.settings.KnownSettings;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;

/// A command's options, as `--name value` or `--name=value`. The command takes out those that it
/// knows.
///
/// A library for this would add a quarter of a second to every start.
final class Options {
    private static final Map<String, String> SHORT_NAMES =
            Map.of("-q", "--query", "-d", "--database", "-f", "--format");
    private static final Set<String> FLAGS = Set.of("--quiet", "--stdin", "--once");

    private final Map<String, String> values = new LinkedHashMap<>();
    private final List<String> asked = new ArrayList<>();

    private Options() {}

    static Options parse(List<String> arguments) {
        return parse(
                arguments,
                argument -> {
                    throw new UsageException("Expected an option, but found '" + argument + "'.");
                });
    }

    /// Also takes arguments that are no options, such as file names.
    static Options parse(List<String> arguments, Consumer<String> operands) {
        Options options = new Options();
        for (Iterator<String> rest = arguments.iterator(); rest.hasNext(); ) {
            String argument = rest.next();
            int equals = argument.startsWith("--") ? argument.indexOf('=') : -1;
            String name =
                    equals < 0
                            ? SHORT_NAMES.getOrDefault(argument, argument)
                            : argument.substring(0, equals);
            if (!name.startsWith("--")) {
                operands.accept(argument);
                continue;
            }
            if (equals < 0 && !FLAGS.contains(name) && !rest.hasNext()) {
                throw new UsageException("The option " + name + " is unknown or needs a value.");
            }
            String value =
                    equals >= 0
                            ? argument.substring(equals + 1)
                            : FLAGS.contains(name) ? "" : rest.next();
            if (options.values.put(name, value) != null) {
                throw new UsageException("The option " + name + " is given twice.");
            }
        }
        return options;
    }

    Optional<String> take(String name) {
        asked.add(name);
        return Optional.ofNullable(values.remove(name));
    }

    Optional<Path> takePath(String name) {
        return take(name)
                .map(value -> {
                    if (value.isEmpty()) {
                        throw new UsageException("The option " + name + " needs a path.");
                    }
                    return Path.of(value);
                });
    }

    /// Takes the options that name settings.
    Map<String, String> takeSettings() {
        Map<String, String> settings = new LinkedHashMap<>();
        KnownSettings.all()
                .forEach(setting ->
                        take("--" + setting.name())
                                .ifPresent(value -> settings.put(setting.name(), value)));
        return settings;
    }

    /// Refuses any option that was not taken.
    void finish() {
        if (!values.isEmpty()) {
            String name = values.keySet().iterator().next();
            throw new UsageException(
                    "Unknown option " + name + "." + Suggestions.hint(name, asked));
        }
    }
}
