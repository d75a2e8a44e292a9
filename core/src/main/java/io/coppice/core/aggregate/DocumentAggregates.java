package io.coppice.core.aggregate;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.coppice.core.error.CoppiceException;
import io.coppice.core.error.ErrorCode;
import io.coppice.core.text.TextBuffer;
import io.coppice.core.type.DataType;
import io.coppice.core.type.Kind;
import io.coppice.core.vector.BytesVector;
import io.coppice.core.vector.ListVector;
import io.coppice.core.vector.TupleVector;
import io.coppice.core.vector.Vector;
import io.coppice.core.vector.VectorBuilder;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.IntStream;

/// The aggregates that tell which paths and types occur. Rows repeat those, so each row's are put
/// into one string, and only the distinct strings are kept.
///
/// The binder hands these the names of the paths and the types of their argument.
final class DocumentAggregates {
    /// It ends each name in such a string. No UTF-8 has this byte.
    private static final char END = 0xFF;

    private static final DataType NAMES = DataType.array(DataType.STRING);

    private DocumentAggregates() {}

    static List<AggregateFunction> all() {
        return List.of(
                AggregateFunction.aggregate(
                        "distinctJSONPaths",
                        1,
                        1,
                        "The paths that occur in the documents, in order.",
                        call ->
                                GroupRows.tallied(
                                        List.of(DataType.STRING),
                                        paths(call.first()),
                                        false,
                                        0,
                                        NAMES,
                                        (rows, out) -> append(gathered(rows).keySet(), out))),
                AggregateFunction.aggregate(
                        "distinctJSONPathsAndTypes",
                        1,
                        1,
                        "The same as a map, with the types that each path has.",
                        call ->
                                GroupRows.tallied(
                                        List.of(DataType.STRING),
                                        paths(call.first()),
                                        false,
                                        0,
                                        DataType.map(DataType.STRING, NAMES),
                                        (rows, out) -> {
                                            gathered(rows)
                                                    .forEach((path, types) -> {
                                                        append(path, out.child(0).child(0));
                                                        append(types, out.child(0).child(1));
                                                        out.child(0).endRow();
                                                    });
                                            out.endRow();
                                        })),
                AggregateFunction.aggregate(
                        "distinctDynamicTypes",
                        1,
                        1,
                        "The types that a Dynamic's values have, in order.",
                        call -> types(call.first())));
    }

    private static GroupRows.Input paths(DataType argument) {
        if (!argument.bare().equals(DataType.map(DataType.STRING, DataType.STRING))) {
            throw needs("JSON", argument);
        }
        return (arguments, rows, scratch) -> {
            ListVector maps = arguments[0].asList(scratch);
            List<Vector> sides = ((TupleVector) maps.elements()).fields();
            TextBuffer text = new TextBuffer();
            VectorBuilder names = new VectorBuilder(DataType.STRING, rows, scratch);
            for (int row = 0; row < rows; row++) {
                text.clear();
                for (int i = maps.offsets()[row]; i < maps.offsets()[row + 1]; i++) {
                    for (Vector side : sides) {
                        text.append(((BytesVector) side).get(i)).append(END);
                    }
                }
                names.appendBytes(text.bytes(), 0, text.size());
            }
            return List.of(names.build());
        };
    }

    private static Recipe types(DataType argument) {
        if (argument.kind() != Kind.STRING) {
            throw needs("a Dynamic", argument);
        }
        return GroupRows.tallied(
                        List.of(DataType.STRING),
                        GroupRows.Input.AS_GIVEN,
                        false,
                        1,
                        NAMES,
                        (rows, out) -> rows.copy(0, IntStream.range(0, rows.size()), out))
                .neverNull();
    }

    private static Map<String, Set<String>> gathered(GroupRows rows) {
        Map<String, Set<String>> types = new TreeMap<>();
        for (int row = 0; row < rows.size(); row++) {
            TextBuffer text = new TextBuffer();
            rows.write(0, row, text);
            String[] names =
                    new String(text.toByteArray(), ISO_8859_1).split(String.valueOf(END), -1);
            for (int i = 0; i + 1 < names.length; i += 2) {
                types.computeIfAbsent(names[i], _ -> new TreeSet<>()).add(names[i + 1]);
            }
        }
        return types;
    }

    private static void append(Set<String> names, VectorBuilder out) {
        names.forEach(name -> append(name, out.child(0)));
        out.endRow();
    }

    private static void append(String name, VectorBuilder out) {
        out.appendBytes(name.getBytes(ISO_8859_1), 0, name.length());
    }

    private static CoppiceException needs(String wanted, DataType given) {
        return new CoppiceException(
                ErrorCode.ILLEGAL_TYPE_OF_ARGUMENT,
                "The function takes " + wanted + ", not " + given);
    }
}
