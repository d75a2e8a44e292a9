package io.coppice.engine.settings;

import io.coppice.core.error.CoppiceException;
import io.coppice.core.error.ErrorCode;
import io.coppice.core.error.Suggestions;
import io.coppice.sql.parse.Parser;
import io.coppice.sql.syntax.Quoting;
import io.coppice.sql.syntax.Statement;
import io.coppice.storage.table.Change;
import io.coppice.storage.table.Snapshot;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/// Named sets of settings. Giving the setting `profile` one's name stands for giving all its
/// settings.
///
/// This is a stored format: each lies in the store's state under `profile/` and its name, as a
/// canonical SET.
public record Profiles(Snapshot snapshot) {
    public static final String SETTING = "profile";
    public static final String PREFIX = "profile/";

    /// A profile's settings. `default` is empty unless it has been created.
    public Map<String, String> values(String name) {
        if (!exists(name) && !name.equals("default")) {
            throw new CoppiceException(
                    ErrorCode.THERE_IS_NO_PROFILE,
                    "There is no settings profile " + name + "." + Suggestions.hint(name, names()));
        }
        String set = snapshot.state().get(PREFIX + name);
        return set == null
                ? Map.of()
                : Settings.values(
                        ((Statement.SetSettings) Parser.command(set).statement()).settings());
    }

    public boolean exists(String name) {
        return snapshot.state().containsKey(PREFIX + name);
    }

    public List<String> names() {
        return snapshot.state().keySet().stream()
                .filter(key -> key.startsWith(PREFIX))
                .map(key -> key.substring(PREFIX.length()))
                .toList();
    }

    /// Some values, over those of the profile that they name.
    public Map<String, String> expanded(Map<String, String> values) {
        String name = values.get(SETTING);
        if (name == null) {
            return values;
        }
        Map<String, String> all = new LinkedHashMap<>(values(name));
        all.putAll(values);
        all.remove(SETTING);
        return all;
    }

    /// What stores a profile, or without settings drops it.
    public static Change change(String name, Map<String, String> values) {
        return new Change.SetState(
                PREFIX + name,
                values.isEmpty()
                        ? null
                        : values.entrySet().stream()
                                .map(each ->
                                        Quoting.backticked(each.getKey())
                                                + " = "
                                                + Quoting.string(each.getValue()))
                                .collect(Collectors.joining(", ", "SET ", "")));
    }
}
