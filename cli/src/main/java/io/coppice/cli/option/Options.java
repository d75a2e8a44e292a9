package io.coppice.cli.option;

import static java.util.Objects.requireNonNull;

import io.coppice.core.error.Suggestions;
import io.coppice.engine.settings.KnownSettings;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Collectors;

/// A command's options, as `--name value` or `--name=value`. The command takes out those that it
/// knows.
///
/// A library for this would add a quarter of a second to every start.
public final class Options {
    private static final Map<String, String> SHORT_NAMES =
            Map.ofEntries(
                    Map.entry("-q", "--query"),
                    Map.entry("-d", "--database"),
                    Map.entry("-f", "--format"),
                    Map.entry("-h", "--host"),
                    Map.entry("-u", "--user"),
                    Map.entry("-s", "--secure"),
                    Map.entry("-C", "--config-file"),
                    Map.entry("-E", "--vertical"),
                    Map.entry("-n", "--multiquery"),
                    Map.entry("-m", "--multiline"),
                    Map.entry("-t", "--time"));
    private static final Set<String> FLAGS =
            Set.of(
                    "--quiet",
                    "--stdin",
                    "--once",
                    "--serve",
                    "--vertical",
                    "--multiquery",
                    "--multiline",
                    "--time",
                    "--echo",
                    "--ask-password");

    /// Flags that may also be followed by a truth value.
    private static final Set<String> SWITCHES = Set.of("--secure", "--compression", "--progress");

    private static final Map<String, Boolean> TRUTHS =
            Map.of(
                    "", true, "1", true, "true", true, "on", true, "0", false, "false", false,
                    "off", false);

    private final Map<String, String> values = new LinkedHashMap<>();
    private final List<String> asked = new ArrayList<>();

    private Options() {}

    public static Options parse(List<String> arguments) {
        return parse(
                arguments,
                argument -> {
                    throw new UsageException("Expected an option, but found '" + argument + "'.");
                });
    }

    /// Also takes arguments that are no options, such as file names.
    public static Options parse(List<String> arguments, Consumer<String> operands) {
        Options options = new Options();
        for (Deque<String> rest = new ArrayDeque<>(arguments); !rest.isEmpty(); ) {
            String argument = rest.remove();
            int equals = argument.startsWith("--") ? argument.indexOf('=') : -1;
            String name =
                    equals < 0
                            ? SHORT_NAMES.getOrDefault(argument, argument)
                            : argument.substring(0, equals);
            if (!name.startsWith("--")) {
                operands.accept(argument);
                continue;
            }
            if (argument.equals("--password")
                    && (rest.isEmpty() || rest.element().startsWith("-"))) {
                name = "--ask-password";
            }
            boolean bare =
                    FLAGS.contains(name)
                            || (SWITCHES.contains(name)
                                    && (rest.isEmpty() || !TRUTHS.containsKey(rest.element())));
            if (equals < 0 && !bare && rest.isEmpty()) {
                throw new UsageException("The option " + name + " is unknown or needs a value.");
            }
            String value = equals >= 0 ? argument.substring(equals + 1) : bare ? "" : rest.remove();
            if (options.values.put(name, value) != null) {
                throw new UsageException("The option " + name + " is given twice.");
            }
        }
        return options;
    }

    public boolean has(String name) {
        return values.containsKey(name);
    }

    public Optional<String> take(String name) {
        asked.add(name);
        return Optional.ofNullable(values.remove(name));
    }

    public boolean takeFlag(String name) {
        return take(name).map(text -> truth(name, text)).orElse(false);
    }

    public static boolean truth(String name, String text) {
        Boolean truth = TRUTHS.get(text.strip().toLowerCase(Locale.ROOT));
        if (truth == null) {
            throw new UsageException("The option " + name + " takes true or false.");
        }
        return truth;
    }

    /// Takes the options whose names start so, by the rest of their names.
    public Map<String, String> takeAll(String prefix) {
        return List.copyOf(values.keySet()).stream()
                .filter(name -> name.startsWith(prefix))
                .collect(
                        Collectors.toMap(
                                name -> name.substring(prefix.length()),
                                name -> requireNonNull(values.remove(name))));
    }

    public Optional<Path> takePath(String name) {
        return take(name)
                .map(value -> {
                    if (value.isEmpty()) {
                        throw new UsageException("The option " + name + " needs a path.");
                    }
                    return Path.of(value);
                });
    }

    /// Takes the options that name settings.
    public Map<String, String> takeSettings() {
        Map<String, String> settings = new LinkedHashMap<>();
        take("--encoding").ifPresent(name -> settings.put("input_format_encoding", name));
        take("--sheet").ifPresent(name -> settings.put("input_format_sheet", name));
        KnownSettings.honoured()
                .forEach(setting ->
                        take("--" + setting.name())
                                .ifPresent(value -> settings.put(setting.name(), value)));
        for (String option : List.copyOf(values.keySet())) {
            // No option of a command has an underscore, so most starts leave ClickHouse's list
            // unread.
            if (option.matches("--(\\w+_\\w+|priority|workload|extremes)")
                    && KnownSettings.find(option.substring(2)) != null) {
                take(option).ifPresent(value -> settings.put(option.substring(2), value));
            }
        }
        return settings;
    }

    /// Refuses any option that was not taken.
    public void finish() {
        if (!values.isEmpty()) {
            String name = values.keySet().iterator().next();
            throw new UsageException(
                    "Unknown option " + name + "." + Suggestions.hint(name, asked));
        }
    }
}
