package io.coppice.storage.shred;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.coppice.core.hash.BytesTable;
import io.coppice.core.text.DocumentPath;
import io.coppice.core.text.JsonPrinter;
import io.coppice.core.text.JsonText;
import io.coppice.core.text.TextBuffer;
import io.coppice.core.text.ValueForm;
import io.coppice.core.text.Words;
import io.coppice.core.type.DataType;
import io.coppice.core.vector.Bits;
import io.coppice.core.vector.BytesVector;
import io.coppice.core.vector.Scratch;
import io.coppice.core.vector.Vector;
import io.coppice.core.vector.VectorBuilder;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/// Takes JSON documents apart. What remains of one is its **skeleton**: its own text, with a hole
/// in the place of each value that a stream has taken.
///
/// ```
/// {"id": 7, "who": {"name": "ann"}, "odd": true}    the document
/// {"id": ▢, "who": {"name": ▢}, "odd": true}        its skeleton, which most rows share
/// hole    the byte 1, the stream's number as two bytes, a float's padding; each with its top bit set
/// ```
///
/// So blanks, the order of keys and rare paths all come back exactly. Arrays are values. A document
/// that repeats a key on the way to a stream stays whole. Text that is no JSON follows the byte 2.
final class DocumentShredder extends Shredder {
    static final byte VERBATIM = 2;
    static final int HOLE_MARK = 0x80;
    static final int HOLE_BITS = 7;

    /// No stream lies deeper, and none has a longer key.
    private static final int DEEPEST_STREAM = 32;

    private static final int LONGEST_KEY = 256;

    /// A path that has streams, or leads to some.
    private static final class Node {
        final int id;
        final long hash;
        final byte[] quoted;
        final int[] streams = new int[ValueForm.ALL.size()];
        final List<Node> children = new ArrayList<>();
        final BytesTable keys = new BytesTable();

        Node(int id, long hash, byte[] key) {
            this.id = id;
            this.hash = hash;
            TextBuffer text = new TextBuffer();
            JsonPrinter.quote(key, text);
            quoted = text.toByteArray();
            Arrays.fill(streams, -1);
        }
    }

    private final Node root = new Node(0, RarePaths.ROOT, new byte[0]);
    private int nodes = 1;

    DocumentShredder(int mostStreams) {
        super(mostStreams);
    }

    @Override
    void survey(Vector values, int row, Consumer<PathKey> found) {
        BytesVector documents = (BytesVector) values;
        JsonText json = new JsonText(documents.bytes()).endingAt(documents.offsets()[row + 1]);
        int value = json.start(documents.offsets()[row]);
        if (value != JsonText.ABSENT) {
            survey(json, value, new ArrayList<>(), new JsonScalar(), new TextBuffer(), found);
        }
    }

    private static void survey(
            JsonText json,
            int value,
            List<String> keys,
            JsonScalar scalar,
            TextBuffer key,
            Consumer<PathKey> found) {
        if (json.at(value) != '{') {
            found.accept(
                    new PathKey(List.copyOf(keys), scalar.formOf(json, value, json.end(value))));
            return;
        }
        for (int item = json.first(value);
                item != JsonText.ABSENT && keys.size() < DEEPEST_STREAM;
                item = json.next(item)) {
            key.clear();
            json.unquote(item, key);
            if (key.size() <= LONGEST_KEY) {
                keys.add(DocumentPath.key(key.toByteArray()));
                survey(json, json.valueOf(item), keys, scalar, key, found);
                keys.removeLast();
            }
        }
    }

    @Override
    @SuppressWarnings("EnumOrdinal") // An array by form is quicker than a map.
    DataType add(PathKey path, int stream) {
        Node node = root;
        for (String key : path.keys()) {
            byte[] bytes = key.getBytes(ISO_8859_1);
            int child = node.keys.add(bytes, 0, bytes.length);
            if (child == node.children.size()) {
                node.children.add(
                        new Node(
                                nodes++, RarePaths.hash(node.hash, bytes, 0, bytes.length), bytes));
            }
            node = node.children.get(child);
        }
        node.streams[path.form().ordinal()] = stream;
        return switch (path.form()) {
            case INTEGER -> DataType.INT64;
            case FLOAT -> DataType.FLOAT64;
            default -> DataType.STRING;
        };
    }

    @Override
    public Shreds shred(Vector values) {
        return new Pass((BytesVector) values).run();
    }

    /// One granule on its way.
    private final class Pass {
        private final BytesVector documents;
        private final byte[] text;
        private final JsonText json;
        private final Shreds shreds;
        private final JsonScalar scalar = new JsonScalar();
        private final TextBuffer unquoted = new TextBuffer();
        private final TextBuffer skeletons;

        // By a node's id: its first child and its next sibling when it was last seen, which spares
        // most keys a look-up; the last row that had it, plus 1; the forms that it is known to be
        // rare in.
        private final @Nullable Node[] firstChildren = new Node[nodes];
        private final @Nullable Node[] successors = new Node[nodes];
        private final int[] lastRows = new int[nodes];
        private final int[] rareForms = new int[nodes];

        // The values of this row that streams will take. Each stream takes one at most.
        private final int[] streams = new int[types.size()];
        private final int[] starts = new int[types.size()];
        private final int[] ends = new int[types.size()];
        private final int[] paddings = new int[types.size()];
        private final long[] numbers = new long[types.size()];
        private final ValueForm[] forms = new ValueForm[types.size()];
        private int leaves;
        private int row;
        private int limit;
        private int previousStart = JsonText.ABSENT;
        private int previousEnd;

        Pass(BytesVector documents) {
            this.documents = documents;
            text = documents.bytes();
            json = new JsonText(text);
            shreds = new Shreds(documents.size(), types);
            skeletons = new TextBuffer(documents.offsets()[documents.size()] / 4 * 3 + 64);
        }

        Shreds run() {
            int[] offsets = new int[documents.size() + 1];
            for (row = 0; row < documents.size(); row++) {
                if (!documents.isNull(row)) {
                    shred(documents.offsets()[row], documents.offsets()[row + 1]);
                }
                offsets[row + 1] = skeletons.size();
            }
            long[] validity = documents.validity();
            return shreds.leaving(
                    new BytesVector(
                            skeletons.bytes(),
                            offsets,
                            row,
                            validity == null ? null : Bits.copy(validity, row, Scratch.HEAP)));
        }

        private void shred(int from, int to) {
            limit = to;
            json.endingAt(to);
            boolean isJson = repeats(from) || walk(from, root) || walk(from, null);
            previousStart = isJson ? from : JsonText.ABSENT;
            previousEnd = to;
            if (!isJson) {
                leaves = 0;
                skeletons.append(VERBATIM);
                shreds.rare().forget();
            }
            int copied = from;
            for (int i = 0; i < leaves; i++) {
                byte[] out = skeletons.append(text, copied, starts[i]).reserve(JsonText.HOLE_BYTES);
                Words.putInt(
                        out,
                        skeletons.size(),
                        JsonText.HOLE
                                | (HOLE_MARK | streams[i] >>> HOLE_BITS) << 8
                                | ((HOLE_MARK | streams[i]) & 0xFF) << 16
                                | (HOLE_MARK | paddings[i]) << 24);
                skeletons.resize(skeletons.size() + JsonText.HOLE_BYTES);
                copied = ends[i];
                VectorBuilder values = shreds.at(streams[i], row);
                switch (forms[i]) {
                    case INTEGER -> values.appendLong(numbers[i]);
                    case FLOAT -> values.appendDouble(Double.longBitsToDouble(numbers[i]));
                    case STRING, TIME ->
                            values.appendBytes(text, starts[i] + 1, ends[i] - starts[i] - 2);
                    case OTHER, OBJECT -> values.appendBytes(text, starts[i], ends[i] - starts[i]);
                }
            }
            skeletons.append(text, copied, to);
        }

        /// Whether the document is the one before with other values of the same forms, which it
        /// then notes.
        private boolean repeats(int from) {
            int position = from;
            int literal = previousStart;
            for (int i = 0; i < leaves && literal != JsonText.ABSENT; i++) {
                int start = json.after(position, text, literal, starts[i]);
                position = json.at(start) == '{' ? JsonText.ABSENT : json.end(start);
                if (position == JsonText.ABSENT
                        || scalar.formOf(json, start, position) != forms[i]) {
                    return false;
                }
                literal = ends[i];
                starts[i] = start;
                ends[i] = position;
                paddings[i] = scalar.padding;
                numbers[i] = scalar.number;
            }
            return literal != JsonText.ABSENT
                    && json.after(position, text, literal, previousEnd) == limit;
        }

        /// Whether the document is JSON, and repeats no key under `top`.
        private boolean walk(int from, @Nullable Node top) {
            leaves = 0;
            return json.skipBlanks(value(json.skipBlanks(from), top, RarePaths.ROOT, 1)) == limit;
        }

        /// Returns where the value ends.
        @SuppressWarnings("EnumOrdinal") // An array by form is quicker than a map.
        private int value(int start, @Nullable Node node, long hash, int depth) {
            if (json.at(start) == '{') {
                noteRare(node, hash, ValueForm.OBJECT);
                return members(start, node, hash, depth);
            }
            int end = json.end(start);
            if (end == JsonText.ABSENT) {
                return end;
            }
            ValueForm form = scalar.formOf(json, start, end);
            int stream = node == null ? -1 : node.streams[form.ordinal()];
            if (stream < 0) {
                noteRare(node, hash, form);
            } else {
                streams[leaves] = stream;
                forms[leaves] = form;
                starts[leaves] = start;
                ends[leaves] = end;
                paddings[leaves] = scalar.padding;
                numbers[leaves++] = scalar.number;
            }
            return end;
        }

        private void noteRare(@Nullable Node node, long hash, ValueForm form) {
            if (node == null || (rareForms[node.id] & RarePaths.bit(form)) == 0) {
                shreds.rare().add(hash, form);
                if (node != null) {
                    rareForms[node.id] |= RarePaths.bit(form);
                }
            }
        }

        private int members(int object, @Nullable Node parent, long parentHash, int depth) {
            int position = json.skipBlanks(object + 1);
            if (json.at(position) == '}') {
                return position + 1;
            }
            @Nullable Node[] guesses = firstChildren;
            int guess = parent == null ? -1 : parent.id;
            while (json.at(position) == '"' && depth <= JsonText.DEEPEST) {
                Node node = guess < 0 ? null : guesses[guess];
                int keyEnd =
                        node == null
                                ? JsonText.ABSENT
                                : json.after(position, node.quoted, 0, node.quoted.length);
                long hash;
                if (node != null && keyEnd != JsonText.ABSENT) {
                    hash = node.hash;
                } else {
                    keyEnd = json.end(position);
                    if (keyEnd == JsonText.ABSENT) {
                        break;
                    }
                    unquoted.clear();
                    json.unquote(position, unquoted);
                    int child =
                            parent == null
                                    ? BytesTable.ABSENT
                                    : parent.keys.find(unquoted.bytes(), 0, unquoted.size());
                    node =
                            parent == null || child == BytesTable.ABSENT
                                    ? null
                                    : parent.children.get(child);
                    hash = RarePaths.hash(parentHash, unquoted.bytes(), 0, unquoted.size());
                }
                if (node != null) {
                    if (lastRows[node.id] > row) {
                        break;
                    }
                    lastRows[node.id] = row + 1;
                    guesses[guess] = node;
                    guesses = successors;
                    guess = node.id;
                }
                position = json.skipBlanks(keyEnd);
                if (json.at(position) != ':') {
                    break;
                }
                position =
                        json.skipBlanks(
                                value(json.skipBlanks(position + 1), node, hash, depth + 1));
                if (json.at(position) != ',') {
                    return json.at(position) == '}' ? position + 1 : JsonText.ABSENT;
                }
                position = json.skipBlanks(position + 1);
            }
            return JsonText.ABSENT;
        }
    }
}
