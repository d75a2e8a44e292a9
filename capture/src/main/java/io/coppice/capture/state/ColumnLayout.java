package io.coppice.capture.state;

import io.coppice.capture.source.SourceTable;
import io.coppice.capture.value.Document;
import io.coppice.capture.value.SourceType;
import io.coppice.capture.value.TextForm;
import io.coppice.core.expression.Column;
import io.coppice.core.type.DataType;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/// The columns that hold a followed table here. Its current rows and its ended versions lie in two
/// tables with these columns.
///
/// A stored column never changes how it holds its values. Where the source's type does, the old one
/// ends and keeps its values, and a new one replaces it.
///
/// @param columns in the order in which they were added, ended ones included
/// @param computed the generated columns that are not stored, likewise
/// @param stamps the id of the first [Stamp], or 0 in format version 3 and earlier, which had none
public record ColumnLayout(
        List<Held> columns, List<Held> computed, Keying keying, int stamps, int nextId) {
    public static final DataType TIME = DataType.timestamp(6, null);

    /// How the row that a change is about is found. Stored state holds these names.
    public enum Keying {
        /// It is not: the table only gets inserts.
        NONE,
        /// By the value of its one integer key column.
        INTEGER,
        /// By 128 bits of a hash of its partition and its key, or without a key of all its values.
        HASH
    }

    /// The columns that every followed table has. A column's id is its ordinal.
    public enum Own {
        VALID_FROM(TIME),
        VALID_TO(TIME.withNullable(true)),
        ACTOR(DataType.STRING.withNullable(true)),
        REASON(DataType.STRING.withNullable(true)),
        NOT_HELD(DataType.JSON.withNullable(true)),
        /// The OID of the partition or the child. An ended version has 0 if the table had none, or
        /// if it ended under format version 3 or earlier.
        LEAF(DataType.UINT32),
        /// Only current rows have it.
        KEY(DataType.UUID);

        @SuppressWarnings("ImmutableEnumChecker")
        private final DataType type;

        Own(DataType type) {
            this.type = type;
        }

        @SuppressWarnings("EnumOrdinal")
        public int id() {
            return ordinal();
        }
    }

    /// The transactions that began and ended a version. Their ids follow one another from `stamps`,
    /// since older tables have given those after [Own] to the source's columns.
    public enum Stamp {
        XID(DataType.INT64),
        ENDED_XID(DataType.INT64),
        ENDED_ACTOR(DataType.STRING),
        ENDED_REASON(DataType.STRING);

        @SuppressWarnings("ImmutableEnumChecker")
        private final DataType type;

        Stamp(DataType type) {
            this.type = type.withNullable(true);
        }

        public DataType type() {
            return type;
        }
    }

    /// A name that a column had before some time. The log's older rows have it.
    public record FormerName(String name, long until) {}

    /// When a column was one of the source's: from one time up to, and without, another.
    ///
    /// @param place its last number on the source
    /// @param replaces the id of the column that it took over from at a change of type, or `NONE`
    public record Life(long since, long until, int place, int replaces) {
        public static final int NONE = -1;

        public boolean overlaps(long first, long last) {
            return since <= last && first < until;
        }
    }

    /// One of the source's columns.
    ///
    /// @param number on the source, or 0 once it is not there
    /// @param missing the value of the rows that were here before it
    public record Held(
            int id,
            String name,
            int number,
            SourceType type,
            @Nullable String missing,
            List<FormerName> formerNames,
            Life life) {
        public String nameAt(long time) {
            return formerNames.stream()
                    .filter(former -> time < former.until)
                    .map(FormerName::name)
                    .findFirst()
                    .orElse(name);
        }

        public boolean hasEnded() {
            return life.until != Coverage.NEVER;
        }

        public Held typed(SourceType wanted) {
            return new Held(id, name, number, wanted, missing, formerNames, life);
        }

        Held numbered(int wanted) {
            return new Held(
                    id,
                    name,
                    wanted,
                    type,
                    missing,
                    formerNames,
                    new Life(
                            life.since,
                            life.until,
                            wanted == 0 ? life.place : wanted,
                            life.replaces));
        }

        Held endedAt(long time) {
            return new Held(
                    id,
                    name,
                    0,
                    type,
                    missing,
                    formerNames,
                    new Life(life.since, Math.min(life.until, time), life.place, life.replaces));
        }

        Held named(String wanted, long time) {
            return name.equals(wanted)
                    ? this
                    : new Held(
                            id,
                            wanted,
                            number,
                            type,
                            missing,
                            Stream.concat(
                                            formerNames.stream(),
                                            Stream.of(new FormerName(name, time)))
                                    .toList(),
                            life);
        }

        Document toDocument() {
            return new Document()
                    .with("id", id)
                    .with("name", name)
                    .with("number", number)
                    .with("form", type.form())
                    .with("precision", type.precision())
                    .with("scale", type.scale())
                    .with("array", type.array())
                    .with("own", type.own())
                    .with("missing", missing)
                    .with(
                            "former",
                            formerNames.stream()
                                    .map(former ->
                                            new Document()
                                                    .with("name", former.name)
                                                    .with("until", former.until))
                                    .toList())
                    .with("since", life.since)
                    .with("until", life.until)
                    .with("place", life.place)
                    .with("replaces", life.replaces);
        }

        static Held of(Document column) {
            int number = column.integer("number");
            return new Held(
                    column.integer("id"),
                    column.text("name"),
                    number,
                    new SourceType(
                            TextForm.valueOf(column.text("form")),
                            column.integer("precision"),
                            column.integer("scale"),
                            column.flag("array"),
                            column.optionalText("own")),
                    column.optionalText("missing"),
                    column.documents(
                            "former",
                            former -> new FormerName(former.text("name"), former.number("until"))),
                    column.has("since")
                            ? new Life(
                                    column.number("since"),
                                    column.number("until"),
                                    column.integer("place"),
                                    column.integer("replaces"))
                            : new Life(0, number == 0 ? 0 : Coverage.NEVER, number, Life.NONE));
        }
    }

    public static final ColumnLayout EMPTY =
            new ColumnLayout(List.of(), List.of(), Keying.NONE, 0, Own.values().length).stamped();

    public boolean isStamped() {
        return stamps != 0;
    }

    public ColumnLayout stamped() {
        return new ColumnLayout(columns, computed, keying, nextId, nextId + Stamp.values().length);
    }

    @SuppressWarnings("EnumOrdinal")
    public int id(Stamp stamp) {
        return stamps + stamp.ordinal();
    }

    /// The ids of the columns that are NULL until a version ends.
    public Set<Integer> endingIds() {
        return Set.of(
                Own.VALID_TO.id(),
                id(Stamp.ENDED_XID),
                id(Stamp.ENDED_ACTOR),
                id(Stamp.ENDED_REASON));
    }

    /// This layout after a change of the source's table.
    ///
    /// @param fills whether the rows that are here have a new column's default; after a copy they
    ///   do not
    public ColumnLayout following(
            SourceTable table, ColumnChoice choice, long time, boolean fills) {
        AtomicInteger ids = new AtomicInteger(nextId);
        return new ColumnLayout(
                following(columns, choice.of(table), ids, time, fills),
                following(computed, choice.computedOf(table), ids, time, false),
                keyingOf(table),
                stamps,
                ids.get());
    }

    /// This layout with other types for its columns, and with the generated ones from the start.
    public ColumnLayout retyped(List<Held> typed, List<SourceTable.Attribute> generated) {
        AtomicInteger ids = new AtomicInteger(nextId);
        return new ColumnLayout(
                typed, following(computed, generated, ids, 0, false), keying, stamps, ids.get());
    }

    private static List<Held> following(
            List<Held> columns,
            List<SourceTable.Attribute> wanted,
            AtomicInteger ids,
            long time,
            boolean fills) {
        Map<Integer, Held> all = new LinkedHashMap<>();
        columns.forEach(held -> all.put(held.id, held.endedAt(time)));
        for (SourceTable.Attribute column : wanted) {
            Held old =
                    columns.stream()
                            .filter(held -> held.number == column.number())
                            .findAny()
                            .map(held -> held.named(column.name(), time))
                            .orElse(null);
            Held held =
                    old != null && old.type.continuesAs(column.type())
                            ? old.typed(column.type())
                            : new Held(
                                    ids.getAndIncrement(),
                                    column.name(),
                                    column.number(),
                                    column.type(),
                                    fills ? column.missing() : null,
                                    old == null ? List.of() : old.formerNames,
                                    new Life(
                                            time,
                                            Coverage.NEVER,
                                            column.number(),
                                            old == null ? Life.NONE : old.id));
            all.put(held.id, held);
        }
        return List.copyOf(all.values());
    }

    public ColumnLayout without(Collection<Held> erased) {
        return new ColumnLayout(
                columns.stream().filter(held -> !erased.contains(held)).toList(),
                computed,
                keying,
                stamps,
                nextId);
    }

    public Optional<Held> column(int id) {
        return columns.stream().filter(held -> held.id == id).findAny();
    }

    /// A column, and after it those that it has replaced.
    public List<Held> lineage(Held column) {
        return Stream.concat(
                        Stream.of(column),
                        column(column.life.replaces).stream()
                                .flatMap(earlier -> lineage(earlier).stream()))
                .toList();
    }

    public boolean isReplaced(Held column) {
        return columns.stream().anyMatch(held -> held.life.replaces == column.id);
    }

    public static Keying keyingOf(SourceTable table) {
        if (table.partitioned() || table.leaves().size() > 1) {
            return Keying.HASH;
        }
        List<Integer> key = table.leaves().getFirst().key();
        if (key.size() == 1
                && table.column(key.getFirst()).orElseThrow().type().outerForm().isInteger()) {
            return Keying.INTEGER;
        }
        return table.identity() == SourceTable.Identity.NONE ? Keying.NONE : Keying.HASH;
    }

    /// This layout for a table of another server, whose columns can only be told by their names.
    public ColumnLayout matchedByName(SourceTable table) {
        UnaryOperator<Held> match =
                held ->
                        held.numbered(
                                held.number == 0
                                        ? 0
                                        : table.column(held.name)
                                                .map(SourceTable.Attribute::number)
                                                .orElse(0));
        return new ColumnLayout(
                columns.stream().map(match).toList(),
                computed.stream().map(match).toList(),
                keying,
                stamps,
                nextId);
    }

    /// The columns that the source has now, in its order.
    public List<Held> live() {
        return columns.stream()
                .filter(held -> held.number != 0)
                .sorted(Comparator.comparingInt(Held::number))
                .toList();
    }

    /// The columns of the table of current rows, or of ended versions. The source's names have the
    /// first claim: one of our own that is taken gets another underscore, and that of an ended
    /// column gets a suffix.
    public List<Column> stored(boolean current) {
        Set<String> taken =
                live().stream().map(Held::name).collect(Collectors.toCollection(HashSet::new));
        List<Column> all =
                new ArrayList<>(
                        live().stream()
                                .map(held -> new Column(held.id, held.name, held.type.held()))
                                .toList());
        for (Own own : Own.values()) {
            String name =
                    free("_" + own.name().toLowerCase(Locale.ROOT), taken, used -> "_" + used);
            if (own == Own.KEY
                    ? current && keying != Keying.NONE
                    : current || own != Own.LEAF || isStamped()) {
                all.add(
                        new Column(
                                own.id(),
                                name,
                                own == Own.KEY && keying == Keying.INTEGER
                                        ? DataType.INT64
                                        : own.type));
            }
        }
        for (Stamp stamp : isStamped() ? List.of(Stamp.values()) : List.<Stamp>of()) {
            String name =
                    free("_" + stamp.name().toLowerCase(Locale.ROOT), taken, used -> "_" + used);
            all.add(new Column(id(stamp), name, stamp.type));
        }
        columns.reversed().stream()
                .filter(held -> held.number == 0)
                .forEach(held ->
                        all.add(
                                new Column(
                                        held.id,
                                        free(
                                                held.name,
                                                taken,
                                                used ->
                                                        used
                                                                + (isReplaced(held)
                                                                        ? "_former"
                                                                        : "_dropped")),
                                        held.type.held())));
        return all;
    }

    private static String free(String wanted, Set<String> taken, UnaryOperator<String> change) {
        return taken.add(wanted) ? wanted : free(change.apply(wanted), taken, change);
    }

    Document toDocument() {
        return new Document()
                .with("columns", columns.stream().map(Held::toDocument).toList())
                .with("computed", computed.stream().map(Held::toDocument).toList())
                .with("keying", keying)
                .with("stamps", stamps)
                .with("nextId", nextId);
    }

    static ColumnLayout of(Document layout) {
        return new ColumnLayout(
                layout.documents("columns", Held::of),
                layout.documents("computed", Held::of),
                Keying.valueOf(layout.text("keying")),
                layout.has("stamps") ? layout.integer("stamps") : 0,
                layout.integer("nextId"));
    }
}
