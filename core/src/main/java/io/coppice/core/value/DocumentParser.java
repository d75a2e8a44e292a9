package io.coppice.core.value;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.coppice.core.hash.BytesTable;
import io.coppice.core.regex.Regex;
import io.coppice.core.regex.RegexMatcher;
import io.coppice.core.text.DocumentPath;
import io.coppice.core.text.JsonPrinter;
import io.coppice.core.text.JsonText;
import io.coppice.core.text.TextBuffer;
import io.coppice.core.text.Words;
import io.coppice.core.type.DocumentType;
import io.coppice.core.type.ValueParser;
import io.coppice.core.type.ValueSink;
import io.coppice.core.vector.VectorBuilder;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/// Reads JSON text as a [DocumentType], for one thread.
///
/// One pass checks the text and finds its paths and their values. Documents repeat their paths, so
/// how those are ordered and nested is worked out only once for each list of them, as a [Layout].
/// One that differs from the one before only in its values needs just a comparison.
final class DocumentParser implements ValueParser {
    private static final int MOST_LAYOUTS = 1024;
    private static final int MOST_LAYOUT_BYTES = 1 << 20;

    /// A value of the result, with the text ahead of it.
    ///
    /// @param leaf its place among the values found, or -1 for a typed path's default
    @SuppressWarnings("ArrayRecordComponent") // It is never compared.
    private record Slot(byte[] lead, int leaf, @Nullable TypedPath typed) {}

    private record Layout(List<Slot> slots, String end) {}

    private record TypedPath(
            String name, JsonValueReader reader, JsonValueWriter writer, VectorBuilder value) {}

    private final DocumentType type;
    private final ZoneId zone;
    private final Map<String, TypedPath> typed = new HashMap<>();
    private final BytesTable typedNames = new BytesTable();
    private final List<String> skipped;
    private final List<RegexMatcher> skippedPatterns;
    private final TextBuffer normal = new TextBuffer();
    private final TextBuffer path = new TextBuffer();
    // The paths of the values found, each after its length.
    private final TextBuffer paths = new TextBuffer();
    private final List<Layout> layouts = new ArrayList<>();
    private BytesTable layoutNumbers = new BytesTable();
    private int[] starts = new int[16];
    private int[] ends = new int[16];
    private int leaves;
    // The latest document that was walked, without its values, and where the text ahead of each
    // value ends.
    private final TextBuffer model = new TextBuffer();
    private int[] modelEnds = new int[17];
    private @Nullable Layout modelLayout;
    private @Nullable DocumentParser nested;
    private @Nullable String cause;

    DocumentParser(DocumentType type, ZoneId zone) {
        this.type = type;
        this.zone = zone;
        type.typed()
                .forEach((name, declared) -> {
                    byte[] bytes = name.getBytes(UTF_8);
                    typedNames.add(bytes, 0, bytes.length);
                    typed.put(
                            DocumentPath.key(bytes),
                            new TypedPath(
                                    name,
                                    new JsonValueReader(declared, zone),
                                    JsonValueWriter.held(declared),
                                    new VectorBuilder(declared, 1)));
                });
        skipped =
                type.skipped().stream()
                        .map(name -> DocumentPath.key(name.getBytes(UTF_8)))
                        .toList();
        skippedPatterns =
                type.skippedPatterns().stream()
                        .map(pattern -> Regex.compile(pattern, 0).matcher())
                        .toList();
    }

    /// Why the latest text was refused, unless it was no JSON object.
    @Nullable String cause() {
        return cause;
    }

    @Override
    public boolean parse(byte[] text, int from, int to, ValueSink out) {
        JsonText json = new JsonText(text).endingAt(to);
        int root = json.skipBlanks(from);
        cause = null;
        normal.clear();
        int end =
                json.at(root) == '{' || json.at(root) == 'n'
                        ? object(json, root, normal)
                        : JsonText.ABSENT;
        return end != JsonText.ABSENT
                && json.skipBlanks(end) == to
                && VERBATIM.parse(normal.bytes(), 0, normal.size(), out);
    }

    /// Appends an object's normal form, and returns where it ends.
    private int object(JsonText json, int object, TextBuffer out) {
        int end = modelLayout == null ? JsonText.ABSENT : followModel(json, object);
        if (end == JsonText.ABSENT) {
            path.clear();
            paths.clear();
            leaves = 0;
            end = json.at(object) == 'n' ? json.end(object) : collect(json, object, 1);
            modelLayout = end == JsonText.ABSENT ? null : layout();
            keepAsModel(json, object, end);
        }
        Layout layout = modelLayout;
        if (layout == null) {
            return JsonText.ABSENT;
        }
        for (int i = 0; i < layout.slots.size(); i++) {
            Slot slot = layout.slots.get(i);
            out.append(slot.lead);
            if (slot.typed == null && isPlain(json, starts[slot.leaf], ends[slot.leaf])) {
                out.append(json.bytes(), starts[slot.leaf], ends[slot.leaf]);
            } else if (!(slot.typed == null
                    ? value(json, starts[slot.leaf], ends[slot.leaf], out)
                    : typedValue(
                            slot.typed,
                            json,
                            slot.leaf < 0 ? JsonText.ABSENT : starts[slot.leaf],
                            out))) {
                return JsonText.ABSENT;
            }
        }
        out.append(layout.end);
        return end;
    }

    private void keepAsModel(JsonText json, int object, int end) {
        model.clear();
        for (int i = 0, copied = object; modelLayout != null && i <= leaves; i++) {
            modelEnds[i] = model.append(json.bytes(), copied, i < leaves ? starts[i] : end).size();
            copied = i < leaves ? ends[i] : end;
        }
    }

    /// Finds the values of an object that is the model with other values, and returns where it
    /// ends.
    private int followModel(JsonText json, int object) {
        int position = json.after(object, model.bytes(), 0, modelEnds[0]);
        for (int i = 0; i < leaves && position != JsonText.ABSENT; i++) {
            starts[i] = position;
            ends[i] =
                    json.at(position) == '{' || json.at(position) == 'n'
                            ? JsonText.ABSENT
                            : json.end(position);
            position = json.after(ends[i], model.bytes(), modelEnds[i], modelEnds[i + 1]);
        }
        return position;
    }

    private int collect(JsonText json, int object, int depth) {
        int prefix = path.size();
        int position = json.skipBlanks(object + 1);
        if (json.at(position) == '}') {
            return position + 1;
        }
        while (json.at(position) == '"' && depth <= JsonText.DEEPEST) {
            int keyEnd = json.end(position);
            int colon = json.skipBlanks(keyEnd);
            if (json.at(colon) != ':') {
                break;
            }
            path.resize(prefix);
            if (json.wasEscaped()) {
                json.unquote(position, path);
            } else {
                path.append(json.bytes(), position + 1, keyEnd - 1);
            }
            int value = json.skipBlanks(colon + 1);
            int end;
            if (json.at(value) == '{'
                    && (typed.isEmpty()
                            || typedNames.find(path.bytes(), 0, path.size())
                                    == BytesTable.ABSENT)) {
                path.append('.');
                end = collect(json, value, depth + 1);
            } else {
                end = json.end(value);
                if (json.at(value) != 'n') {
                    addLeaf(value, end);
                }
            }
            position = json.skipBlanks(end);
            if (json.at(position) != ',') {
                return json.at(position) == '}' ? position + 1 : JsonText.ABSENT;
            }
            position = json.skipBlanks(position + 1);
        }
        return JsonText.ABSENT;
    }

    private void addLeaf(int start, int end) {
        if (leaves == starts.length) {
            starts = Arrays.copyOf(starts, 2 * leaves);
            ends = Arrays.copyOf(ends, 2 * leaves);
            modelEnds = new int[2 * leaves + 1];
        }
        starts[leaves] = start;
        ends[leaves++] = end;
        Words.putInt(paths.reserve(Integer.BYTES), paths.size(), path.size());
        paths.resize(paths.size() + Integer.BYTES);
        paths.append(path.bytes(), 0, path.size());
    }

    private @Nullable Layout layout() {
        int known = layoutNumbers.find(paths.bytes(), 0, paths.size());
        if (known != BytesTable.ABSENT) {
            return layouts.get(known);
        }
        Map<String, Integer> ordered = new TreeMap<>();
        for (int leaf = 0, at = 0; leaf < leaves; leaf++) {
            String name =
                    new String(
                            paths.bytes(),
                            at + Integer.BYTES,
                            Words.getInt(paths.bytes(), at),
                            ISO_8859_1);
            at += Integer.BYTES + name.length();
            if ((typed.containsKey(name) || !isSkipped(name)) && ordered.put(name, leaf) != null) {
                cause =
                        "it has the path "
                                + new String(name.getBytes(ISO_8859_1), UTF_8)
                                + " twice";
                return null;
            }
        }
        typed.keySet().forEach(name -> ordered.putIfAbsent(name, -1));
        Layout layout = nest(ordered);
        if (layouts.size() == MOST_LAYOUTS || layoutNumbers.byteSize() > MOST_LAYOUT_BYTES) {
            layouts.clear();
            layoutNumbers = new BytesTable();
        }
        if (layout != null) {
            layoutNumbers.add(paths.bytes(), 0, paths.size());
            layouts.add(layout);
        }
        return layout;
    }

    private boolean isSkipped(String name) {
        for (String prefix : skipped) {
            if (name.startsWith(prefix)
                    && (name.length() == prefix.length() || name.charAt(prefix.length()) == '.')) {
                return true;
            }
        }
        for (RegexMatcher pattern : skippedPatterns) {
            if (pattern.matches(name.getBytes(ISO_8859_1), 0, name.length())) {
                return true;
            }
        }
        return false;
    }

    private @Nullable Layout nest(Map<String, Integer> ordered) {
        List<Slot> slots = new ArrayList<>(ordered.size());
        TextBuffer lead = new TextBuffer();
        String[] before = {""};
        for (Map.Entry<String, Integer> leaf : ordered.entrySet()) {
            String[] keys = leaf.getKey().split("\\.", -1);
            if (keys.length > JsonText.DEEPEST) {
                return null;
            }
            int shared = 0;
            while (shared < Math.min(keys.length, before.length) - 1
                    && keys[shared].equals(before[shared])) {
                shared++;
            }
            lead.clear();
            lead.append("}".repeat(before.length - 1 - shared)).append(slots.isEmpty() ? '{' : ',');
            for (int i = shared; i < keys.length; i++) {
                JsonPrinter.quote(keys[i].getBytes(ISO_8859_1), lead);
                lead.append(i < keys.length - 1 ? ":{" : ":");
            }
            slots.add(new Slot(lead.toByteArray(), leaf.getValue(), typed.get(leaf.getKey())));
            before = keys;
        }
        return new Layout(slots, slots.isEmpty() ? "{}" : "}".repeat(before.length));
    }

    private boolean typedValue(TypedPath target, JsonText json, int value, TextBuffer out) {
        target.value.truncate(0);
        if (!target.reader.read(json, value, target.value)) {
            cause = "the value of " + target.name + " is no " + target.value.type();
            return false;
        }
        target.writer.write(target.value.build(), 0, out);
        return true;
    }

    /// Whether a value is in its normal form however it is written.
    private static boolean isPlain(JsonText json, int value, int end) {
        byte first = json.bytes()[value];
        return first == '"'
                ? Words.indexOf(json.bytes(), value, end, (byte) '\\') == end
                : first != '[' && first != '{';
    }

    private boolean value(JsonText json, int value, int end, TextBuffer out) {
        switch (json.at(value)) {
            case '[' -> {
                out.append('[');
                for (int first = json.first(value), item = first;
                        item != JsonText.ABSENT;
                        item = json.next(item)) {
                    if (!value(json, item, json.end(item), item == first ? out : out.append(','))) {
                        return false;
                    }
                }
                out.append(']');
            }
            case '{' -> {
                nested = nested != null ? nested : new DocumentParser(type.nested(), zone);
                if (nested.object(json, value, out) == JsonText.ABSENT) {
                    cause = nested.cause;
                    return false;
                }
            }
            case '"' -> JsonPrinter.normalise(json, value, out);
            default -> out.append(json.bytes(), value, end);
        }
        return true;
    }
}
