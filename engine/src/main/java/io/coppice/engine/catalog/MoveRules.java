package io.coppice.engine.catalog;

import io.coppice.core.expression.Literal;
import io.coppice.core.type.DataType;
import io.coppice.sql.syntax.TableSyntax;
import io.coppice.storage.cold.ColdDisk;
import io.coppice.storage.cold.ColdTier;
import io.coppice.storage.cold.DiskDefinition;
import io.coppice.storage.schema.TableDefinition;
import io.coppice.storage.upkeep.Moves;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/// The rules by which a table's parts move to other disks.
public final class MoveRules {
    /// ClickHouse's settings that put a whole table somewhere.
    static final Set<String> SETTINGS = Set.of("storage_policy", "disk");

    private MoveRules() {}

    public static List<Moves.Rule> of(TableDefinition table) {
        if (Declarations.isView(table) || !Declarations.keepsRows(table)) {
            return List.of();
        }
        TableSyntax syntax = Declarations.syntax(table);
        List<Moves.Rule> rules = new ArrayList<>();
        for (TableSyntax.Expiry rule : syntax.ttl()) {
            if (rule.destination() != null) {
                rules.add(
                        new Moves.Rule(
                                Schemas.second(rule, table.schema().columns()),
                                rule.destination().name()));
            }
        }
        // A policy only names the volumes that such rules use. Without any, it is taken for a disk.
        boolean hasTtl = !rules.isEmpty();
        syntax.settings().stream()
                .filter(setting ->
                        SETTINGS.contains(setting.name())
                                && !(hasTtl && setting.name().equals("storage_policy")))
                .filter(setting -> !setting.value().equals(DiskDefinition.LOCAL))
                .forEach(setting ->
                        rules.addFirst(
                                new Moves.Rule(Literal.of(DataType.INT64, 0), setting.value())));
        return rules;
    }

    /// The disks that a table's rules name.
    public static List<String> disks(TableDefinition table) {
        return of(table).stream()
                .map(Moves.Rule::disk)
                .filter(disk -> !disk.equals(DiskDefinition.LOCAL))
                .toList();
    }

    /// Refuses rules that do not bind, or that newly name a disk which does not exist.
    public static void check(
            @Nullable TableDefinition before, TableDefinition table, ColdTier cold) {
        disks(table).stream()
                .filter(disk -> before == null || !disks(before).contains(disk))
                .forEach(disk -> {
                    ColdDisk _ = cold.disk(disk);
                });
    }
}
