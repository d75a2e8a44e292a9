package io.coppice.capture.source;

import static java.util.Objects.requireNonNullElse;

import io.coppice.capture.value.Document;
import io.coppice.capture.value.SourceType;
import io.coppice.postgres.type.Collation;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/// A table as the source's catalog describes it at one moment. `describe.sql` writes the document.
///
/// @param collation the name of its database's
/// @param primaryKey the numbers of its columns
/// @param attributes the highest number that a column has had
/// @param leaves the tables that hold its rows: its partitions, or itself and all that inherit from
///   it
public record SourceTable(
        long oid,
        SourceName name,
        boolean partitioned,
        int attributes,
        String collation,
        List<Integer> primaryKey,
        List<Attribute> columns,
        List<Leaf> leaves) {
    /// How the stream tells which row an update or a delete is about.
    public enum Identity {
        KEY,
        /// By the whole old row, of which there may be several copies.
        ROW,
        /// It does not, so only a table that gets no updates and deletes can be followed.
        NONE
    }

    /// A column.
    ///
    /// @param number stays through a rename, and is never used again
    /// @param declared the type's OID, as the stream gives it
    /// @param base the OID of the type under all domains, or of an array's elements
    /// @param version changes whenever the column is altered
    /// @param missing the value of the rows that were there when the column was added
    /// @param labels an enum's, in their order
    /// @param typeName that of the base type
    /// @param locale its collation's provider, `=` if that is deterministic and else `~`, and its
    ///   locale; or empty
    /// @param streamed whether the stream has its values, as it has those of all but some generated
    ///   columns
    public record Attribute(
            int number,
            String name,
            long declared,
            int declaredModifier,
            long base,
            int modifier,
            boolean array,
            boolean generated,
            String version,
            @Nullable String missing,
            List<String> labels,
            String typeName,
            String locale,
            boolean streamed) {
        public SourceType type() {
            return SourceType.of(base, typeName, modifier, array, collationOf(locale), labels);
        }

        static Attribute of(Document column) {
            return new Attribute(
                    column.integer("number"),
                    column.text("name"),
                    column.number("declared"),
                    column.integer("declaredModifier"),
                    column.number("type"),
                    column.integer("modifier"),
                    column.flag("array"),
                    column.flag("generated"),
                    column.text("version"),
                    column.optionalText("missing"),
                    column.texts("labels"),
                    requireNonNullElse(column.optionalText("typeName"), "enum"),
                    requireNonNullElse(column.optionalText("locale"), ""),
                    !column.flag("generated") || column.flag("streamed"));
        }

        Document toDocument() {
            return new Document()
                    .with("number", number)
                    .with("name", name)
                    .with("declared", declared)
                    .with("declaredModifier", declaredModifier)
                    .with("type", base)
                    .with("modifier", modifier)
                    .with("array", array)
                    .with("generated", generated)
                    .with("version", version)
                    .with("missing", missing)
                    .with("labels", labels)
                    .with("typeName", typeName)
                    .with("locale", locale)
                    .with("streamed", streamed);
        }
    }

    /// The marks that DDL leaves in the catalog, even if it is undone before anyone looks. All are
    /// 0 if they are not known.
    ///
    /// @param index the OID of the identity's index
    /// @param toast changes when a statement rewrites the table, and not when it is truncated or
    ///   vacuumed; 0 if it has no large values
    /// @param rowType changes when the table is renamed, moved or given away
    /// @param schema changes when its schema is renamed, given away or granted
    /// @param link changes when it leaves the tables above it, and comes back
    /// @param lastWriter the transaction that last changed the table's entry, if it did little else
    ///   before, or 0
    public record Traces(
            long index, long toast, long rowType, long schema, long link, long lastWriter) {
        static final Traces UNKNOWN = new Traces(0, 0, 0, 0, 0, 0);

        public boolean areKnown() {
            return rowType != 0;
        }

        static Traces of(Document traces) {
            return new Traces(
                    traces.number("index"),
                    traces.number("toast"),
                    traces.number("rowType"),
                    traces.number("schema"),
                    traces.number("link"),
                    traces.number("lastWriter"));
        }

        Document toDocument() {
            return new Document()
                    .with("index", index)
                    .with("toast", toast)
                    .with("rowType", rowType)
                    .with("schema", schema)
                    .with("link", link)
                    .with("lastWriter", lastWriter);
        }
    }

    /// A table that holds rows.
    ///
    /// @param file changes when the table is rewritten or truncated
    /// @param key the numbers of the key's columns in the root
    /// @param updates whether PostgreSQL allows its updates and deletes in a publication
    /// @param publication the capture's publication that it is in, or empty
    /// @param membership changes when it leaves a publication and comes back
    /// @param extras the columns that it has beyond those that it inherits from the root
    /// @param order a partition's columns, if the root has them in another order
    public record Leaf(
            long oid,
            SourceName name,
            long file,
            Identity identity,
            List<Integer> key,
            boolean updates,
            String publication,
            long membership,
            List<String> extras,
            List<String> order,
            Traces traces) {
        private Leaf publishedAs(Leaf other) {
            return new Leaf(
                    oid,
                    name,
                    file,
                    identity,
                    key,
                    updates,
                    other.publication,
                    other.membership,
                    extras,
                    order,
                    traces);
        }

        static Leaf of(Document leaf) {
            Identity identity = Identity.valueOf(leaf.text("identity"));
            return new Leaf(
                    leaf.number("oid"),
                    SourceName.of(leaf),
                    leaf.number("file"),
                    identity,
                    leaf.numbers("key").stream().map(Long::intValue).toList(),
                    identity != Identity.NONE || leaf.flag("updates"),
                    leaf.text("publication"),
                    leaf.number("membership"),
                    leaf.texts("extras"),
                    leaf.texts("order"),
                    leaf.has("traces") ? Traces.of(leaf.document("traces")) : Traces.UNKNOWN);
        }

        Document toDocument() {
            return name.toDocument()
                    .with("oid", oid)
                    .with("file", file)
                    .with("identity", identity)
                    .with("key", key)
                    .with("updates", updates)
                    .with("publication", publication)
                    .with("membership", membership)
                    .with("extras", extras)
                    .with("order", order)
                    .with("traces", traces.toDocument());
        }
    }

    public static SourceTable of(Document table) {
        return new SourceTable(
                table.number("oid"),
                SourceName.of(table),
                table.flag("partitioned"),
                table.integer("attributes"),
                table.has("locale")
                        ? collationOf(table.text("locale")).name()
                        : requireNonNullElse(table.optionalText("collation"), ""),
                table.numbers("primaryKey").stream().map(Long::intValue).toList(),
                table.documents("columns", Attribute::of),
                table.documents("leaves", Leaf::of));
    }

    public Document toDocument() {
        return name.toDocument()
                .with("oid", oid)
                .with("partitioned", partitioned)
                .with("attributes", attributes)
                .with("collation", collation)
                .with("primaryKey", primaryKey)
                .with("columns", columns.stream().map(Attribute::toDocument).toList())
                .with("leaves", leaves.stream().map(Leaf::toDocument).toList());
    }

    public Optional<Attribute> column(int number) {
        return columns.stream().filter(column -> column.number == number).findAny();
    }

    public Optional<Attribute> column(String wanted) {
        return columns.stream().filter(column -> column.name.equals(wanted)).findAny();
    }

    public Optional<Leaf> leaf(long wanted) {
        return leaves.stream().filter(leaf -> leaf.oid == wanted).findAny();
    }

    /// This table after some of its leaves were dropped.
    public SourceTable without(Set<Long> dropped) {
        return withLeaves(leaves.stream().filter(leaf -> !dropped.contains(leaf.oid)).toList());
    }

    private SourceTable withLeaves(List<Leaf> others) {
        return new SourceTable(
                oid, name, partitioned, attributes, collation, primaryKey, columns, others);
    }

    /// This table in the publications that another description has it in. A leaf that the other
    /// lacks, or has with another kind of identity, is left as it is.
    public SourceTable publishedAs(SourceTable other) {
        return withLeaves(
                leaves.stream()
                        .map(leaf ->
                                other.leaf(leaf.oid)
                                        .filter(same -> same.updates == leaf.updates)
                                        .map(leaf::publishedAs)
                                        .orElse(leaf))
                        .toList());
    }

    /// This table with what another description of the same columns says of their types.
    public SourceTable typedAs(SourceTable other) {
        return new SourceTable(
                oid,
                name,
                partitioned,
                attributes,
                other.collation,
                other.primaryKey,
                other.columns,
                leaves);
    }

    public List<String> primaryKeyNames() {
        return primaryKey.stream()
                .flatMap(number -> column(number).stream())
                .map(Attribute::name)
                .toList();
    }

    /// The numbers of the columns that identify a row: the primary key, or else the replica
    /// identity that all leaves have.
    public List<Integer> rowKey() {
        List<List<Integer>> keys = leaves.stream().map(Leaf::key).distinct().toList();
        return !primaryKey.isEmpty() || keys.size() != 1 ? primaryKey : keys.getFirst();
    }

    private static Collation collationOf(String locale) {
        return locale.isEmpty()
                ? Collation.DEFAULT
                : Collation.ofServer(
                        locale.charAt(0), locale.substring(2), locale.charAt(1) == '=');
    }

    /// The leaves whose updates and deletes the stream cannot tell.
    public List<Leaf> unidentified() {
        return leaves.stream().filter(leaf -> leaf.identity == Identity.NONE).toList();
    }

    /// The weakest identity of any leaf.
    public Identity identity() {
        return leaves.stream()
                .map(Leaf::identity)
                .max(Comparator.naturalOrder())
                .orElse(Identity.KEY);
    }

    /// Whether both have the same leaves, under the same names.
    public boolean hasLeavesOf(SourceTable other) {
        return leaves.size() == other.leaves.size()
                && leaves.stream()
                        .allMatch(leaf ->
                                other.leaf(leaf.oid)
                                        .filter(same -> same.name.equals(leaf.name))
                                        .isPresent());
    }
}
