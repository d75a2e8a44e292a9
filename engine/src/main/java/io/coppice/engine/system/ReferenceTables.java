package io.coppice.engine.system;

import io.coppice.core.aggregate.AggregateRegistry;
import io.coppice.core.function.FunctionRegistry;
import io.coppice.core.type.DataType;
import io.coppice.engine.catalog.TableEngines;
import io.coppice.engine.catalog.UserFunctions;
import io.coppice.engine.settings.ClickHouseSettings;
import io.coppice.engine.settings.KnownSetting;
import io.coppice.engine.settings.KnownSettings;
import io.coppice.engine.settings.Settings;
import io.coppice.formats.Format;
import io.coppice.formats.Formats;
import io.coppice.sql.bind.TypeResolver;
import io.coppice.sql.parse.Keywords;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/// `system.functions`, `system.settings`, `system.data_type_families` and `system.one`.
final class ReferenceTables {
    private record FunctionRow(
            String name,
            boolean aggregate,
            String aliasTo,
            String boundsRule,
            String description,
            String create) {
        FunctionRow(
                String name,
                boolean aggregate,
                String aliasTo,
                String boundsRule,
                String description) {
            this(name, aggregate, aliasTo, boundsRule, description, "");
        }
    }

    private record FormatRow(String name, Format format) {}

    private record SettingRow(KnownSetting setting, Settings values) {}

    private ReferenceTables() {}

    static SystemTable<?> functions() {
        return new SystemTable<>(
                        "functions",
                        state -> functionRows(UserFunctions.all(state.catalog().snapshot())))
                .text("name", FunctionRow::name)
                .flag("is_aggregate", FunctionRow::aggregate)
                .text("alias_to", FunctionRow::aliasTo)
                .text("bounds_rule", FunctionRow::boundsRule)
                .text("description", FunctionRow::description)
                .text("origin", row -> row.create.isEmpty() ? "System" : "SQLUserDefined")
                .text("create_query", FunctionRow::create);
    }

    static SystemTable<?> settings() {
        return new SystemTable<>(
                        "settings",
                        state ->
                                KnownSettings.all().stream()
                                        .map(setting -> new SettingRow(setting, state.settings()))
                                        .toList())
                .text("name", row -> row.setting.name())
                .text("value", row -> row.values.value(row.setting))
                .flag("changed", row -> row.values.isChanged(row.setting))
                .text("description", row -> row.setting.description())
                .text("type", row -> row.setting.typeName())
                .flag("readonly", row -> row.values.isLocked(row.setting))
                .optionalText("min", _ -> Optional.empty())
                .optionalText("max", _ -> Optional.empty())
                .text("alias_for", _ -> "")
                .flag("is_obsolete", _ -> false)
                .text("effect", row -> effect(row.setting))
                .text("default", row -> row.setting.initial());
    }

    static SystemTable<?> tableSettings() {
        return new SystemTable<>(
                        "merge_tree_settings",
                        _ -> List.copyOf(ClickHouseSettings.ofTables().values()))
                .text("name", KnownSetting::name)
                .text("value", KnownSetting::initial)
                .text("default", KnownSetting::initial)
                .flag("changed", _ -> false)
                .text("description", KnownSetting::description)
                .flag("readonly", _ -> false)
                .text("type", KnownSetting::typeName);
    }

    private static String effect(KnownSetting setting) {
        return setting.isHonoured()
                ? "honoured"
                : setting.domain() == KnownSetting.Domain.HINT ? "none" : "fixed";
    }

    static SystemTable<?> typeFamilies() {
        return new SystemTable<>("data_type_families", _ -> TypeResolver.families())
                .text("name", name -> name)
                .flag("case_insensitive", _ -> true)
                .text("alias_to", _ -> "");
    }

    static SystemTable<String> tableEngines() {
        return new SystemTable<>("table_engines", _ -> TableEngines.ENGINES)
                .text("name", name -> name)
                .flag("supports_sort_order", name -> name.endsWith("MergeTree"))
                .flag("supports_replication", name -> name.startsWith("Replicated"));
    }

    static SystemTable<?> formats() {
        return new SystemTable<>(
                        "formats",
                        _ ->
                                Stream.of(Format.Trait.READ, Format.Trait.WRITTEN)
                                        .flatMap(use -> Formats.all(use).stream())
                                        .distinct()
                                        .flatMap(format ->
                                                format.names().stream()
                                                        .map(name -> new FormatRow(name, format)))
                                        .toList())
                .text("name", FormatRow::name)
                .flag("is_input", row -> row.format.is(Format.Trait.READ))
                .flag("is_output", row -> row.format.is(Format.Trait.WRITTEN));
    }

    static SystemTable<String> tableFunctions() {
        return new SystemTable<>("table_functions", state -> state.tableFunctions().get())
                .text("name", name -> name);
    }

    static SystemTable<String> combinators() {
        return new SystemTable<>(
                        "aggregate_function_combinators", _ -> AggregateRegistry.combinators())
                .text("name", name -> name)
                .flag("is_internal", _ -> false);
    }

    static SystemTable<String> timeZones() {
        return new SystemTable<>(
                        "time_zones", _ -> ZoneId.getAvailableZoneIds().stream().sorted().toList())
                .text("time_zone", name -> name);
    }

    static SystemTable<?> one() {
        return new SystemTable<>("one", _ -> List.of(0))
                .number("dummy", DataType.UINT8, Integer::longValue);
    }

    private static List<FunctionRow> functionRows(Map<String, String> defined) {
        List<FunctionRow> rows = new ArrayList<>();
        defined.forEach(
                (name, create) -> rows.add(new FunctionRow(name, false, "", "", "", create)));
        for (FunctionRegistry.Description function : FunctionRegistry.builtIn().descriptions()) {
            rows.add(
                    new FunctionRow(
                            function.name(), false, "", function.boundsRule(), function.summary()));
            function.aliases()
                    .forEach(alias ->
                            rows.add(
                                    new FunctionRow(
                                            alias,
                                            false,
                                            function.name(),
                                            function.boundsRule(),
                                            function.summary())));
        }
        AggregateRegistry.names()
                .forEach(name ->
                        rows.add(
                                new FunctionRow(
                                        name, true, "", "", AggregateRegistry.summary(name))));
        rows.sort(Comparator.comparing(FunctionRow::name));
        return rows;
    }

    static SystemTable<String> keywords() {
        return new SystemTable<String>("keywords", _ -> Keywords.ALL.stream().sorted().toList())
                .text("keyword", keyword -> keyword);
    }
}
