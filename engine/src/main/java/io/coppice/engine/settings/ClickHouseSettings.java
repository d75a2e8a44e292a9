package io.coppice.engine.settings;

import static java.util.Objects.requireNonNull;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/// All of ClickHouse's settings, from the two tables among this package's resources. Each either
/// only tunes, and takes any value, or takes just the values that Coppice behaves as.
///
/// A table is read when it is first needed, so a statement without such a setting pays nothing.
public final class ClickHouseSettings {
    private static final class OfStatements {
        static final Map<String, KnownSetting> BY_NAME = read("clickhouse-settings.tsv");
    }

    private static final class OfTables {
        static final Map<String, KnownSetting> BY_NAME = read("clickhouse-table-settings.tsv");
    }

    private ClickHouseSettings() {}

    static Map<String, KnownSetting> ofStatements() {
        return OfStatements.BY_NAME;
    }

    /// The type that a setting has in ClickHouse, if it exists there, and else its own.
    public static String typeOf(KnownSetting setting) {
        return ofStatements().getOrDefault(setting.name(), setting).typeName();
    }

    public static Map<String, KnownSetting> ofTables() {
        return OfTables.BY_NAME;
    }

    private static Map<String, KnownSetting> read(String resource) {
        try (BufferedReader lines =
                new BufferedReader(
                        new InputStreamReader(
                                requireNonNull(
                                        ClickHouseSettings.class.getResourceAsStream(resource)),
                                StandardCharsets.UTF_8))) {
            Map<String, KnownSetting> byName = new TreeMap<>();
            lines.lines()
                    .filter(line -> !line.startsWith("#"))
                    .map(line -> setting(line.split("\t", -1)))
                    .forEach(setting -> byName.put(setting.name(), setting));
            return Collections.unmodifiableMap(byName);
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
    }

    private static KnownSetting setting(String[] fields) {
        String initial = fields[2].replace("\\n", "\n").replace("\\t", "\t").replace("\\\\", "\\");
        if (fields[3].equals("*")) {
            return new KnownSetting(
                    fields[0],
                    KnownSetting.Domain.HINT,
                    initial,
                    "It tunes ClickHouse, and changes nothing here.",
                    List.of(),
                    fields[1]);
        }
        List<String> values =
                fields[3].equals("=") ? List.of(initial) : List.of(fields[3].split("\\|", -1));
        return new KnownSetting(
                fields[0],
                KnownSetting.Domain.FIXED,
                values.getFirst(),
                "Coppice always behaves as at this value.",
                values,
                fields[1]);
    }
}
