package io.coppice.storage.shred;

import io.coppice.core.text.DocumentPath;
import io.coppice.core.text.JsonText;
import io.coppice.core.text.NumberPrinter;
import io.coppice.core.text.TextBuffer;
import io.coppice.core.text.ValueForm;
import io.coppice.core.text.Words;
import io.coppice.core.type.StreamSet;
import io.coppice.core.vector.BytesVector;
import io.coppice.core.vector.ConstantVector;
import io.coppice.core.vector.DictionaryVector;
import io.coppice.core.vector.DoubleVector;
import io.coppice.core.vector.LongVector;
import io.coppice.core.vector.Scratch;
import io.coppice.core.vector.ShreddedDocuments;
import io.coppice.core.vector.Vector;
import io.coppice.core.vector.Vectors;
import java.util.EnumMap;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/// Reads the paths of [shredded documents][DocumentShredder], and fills the holes of their
/// skeletons.
final class DocumentAssembly extends Assembly implements ShreddedDocuments {
    DocumentAssembly(GranuleStreams streams, int @Nullable [] rows, int count) {
        super(streams, rows, count);
    }

    @Override
    public ShreddedDocuments gather(int[] picked, int size, Scratch scratch) {
        return new DocumentAssembly(streams, among(picked, size, scratch), size);
    }

    @Override
    public @Nullable Map<ValueForm, Vector> values(
            DocumentPath path, Set<ValueForm> wanted, Scratch scratch) {
        int rare = streams.rareForms(path.keys());
        for (ValueForm form : path.forms()) {
            if ((rare & RarePaths.bit(form)) != 0
                    || (!wanted.contains(form) && streams.stream(path.keys(), form) >= 0)) {
                return null;
            }
        }
        Map<ValueForm, Vector> values = new EnumMap<>(ValueForm.class);
        for (ValueForm form : path.forms()) {
            int stream = streams.stream(path.keys(), form);
            if (stream >= 0) {
                values.put(form, streams.values(stream, rows, count, scratch));
            }
        }
        return values;
    }

    @Override
    public Vector texts(DocumentPath path, Scratch scratch) {
        Vector skeletons = streams.remainder(StreamSet.ALL, rows, count, scratch);
        Vector found =
                skeletons instanceof DictionaryVector coded && coded.dictionary().size() <= count
                        ? DictionaryVector.of(
                                ShreddedDocuments.textsAt(
                                        path, (BytesVector) coded.dictionary(), true, scratch),
                                false,
                                coded.codes(),
                                count,
                                coded.validity(),
                                scratch)
                        : skeletons instanceof ConstantVector constant
                                ? Vectors.repeat(
                                        ShreddedDocuments.textsAt(
                                                path,
                                                (BytesVector) constant.value(),
                                                true,
                                                scratch),
                                        count,
                                        scratch)
                                : ShreddedDocuments.textsAt(
                                        path, skeletons.asBytes(scratch), true, scratch);
        return filled(found, scratch);
    }

    @Override
    public BytesVector whole() {
        return streams.withScratch(scratch ->
                filled(streams.remainder(StreamSet.ALL, rows, count, scratch), scratch).copy());
    }

    private BytesVector filled(Vector skeletons, Scratch scratch) {
        BytesVector entries =
                skeletons instanceof DictionaryVector coded
                        ? (BytesVector) coded.dictionary()
                        : skeletons instanceof ConstantVector constant
                                ? (BytesVector) constant.value()
                                : (BytesVector) skeletons;
        int[] codes =
                skeletons instanceof DictionaryVector coded
                        ? coded.codes()
                        : skeletons instanceof ConstantVector
                                ? Vectors.zeros(count, scratch)
                                : Vectors.sequence(0, count, scratch);
        byte[] text = entries.bytes();
        int[] starts = entries.offsets();
        @Nullable Vector[] decoded = new Vector[Shredder.MOST_STREAMS];
        TextBuffer out =
                new TextBuffer(
                        scratch.bytes(
                                Math.clamp(
                                        2L * count * (count == 0 ? 0 : entries.length(codes[0])),
                                        64,
                                        1 << 24)));
        int[] offsets = scratch.ints(count + 1);
        offsets[0] = 0;
        for (int row = 0; row < count; row++) {
            int from = starts[codes[row]];
            int to = skeletons.isNull(row) ? from : starts[codes[row] + 1];
            if (from < to && text[from] == DocumentShredder.VERBATIM) {
                out.append(text, from + 1, to);
            } else {
                fill(text, from, to, row, decoded, out, scratch);
            }
            offsets[row + 1] = out.size();
        }
        return new BytesVector(out.bytes(), offsets, count, skeletons.validity());
    }

    private void fill(
            byte[] skeleton,
            int from,
            int to,
            int row,
            @Nullable Vector[] decoded,
            TextBuffer out,
            Scratch scratch) {
        int copied = from;
        for (int hole = Words.indexOf(skeleton, from, to, JsonText.HOLE);
                hole < to;
                hole = Words.indexOf(skeleton, copied, to, JsonText.HOLE)) {
            out.append(skeleton, copied, hole);
            copied = hole + JsonText.HOLE_BYTES;
            int stream =
                    unmarked(skeleton[hole + 1]) << DocumentShredder.HOLE_BITS
                            | unmarked(skeleton[hole + 2]);
            Vector values = decoded[stream];
            if (values == null) {
                values = streams.values(stream, rows, count, scratch).flat(scratch);
                decoded[stream] = values;
            }
            if (values instanceof LongVector integers) {
                NumberPrinter.signed(out, integers.values()[row]);
            } else if (values instanceof DoubleVector floats) {
                JsonScalar.printFloat(floats.values()[row], unmarked(skeleton[hole + 3]), out);
            } else {
                BytesVector strings = (BytesVector) values;
                boolean quoted = streams.form(stream) != ValueForm.OTHER;
                (quoted ? out.append('"') : out)
                        .append(
                                strings.bytes(),
                                strings.offsets()[row],
                                strings.offsets()[row + 1]);
                if (quoted) {
                    out.append('"');
                }
            }
        }
        out.append(skeleton, copied, to);
    }

    private static int unmarked(byte part) {
        return part & (DocumentShredder.HOLE_MARK - 1);
    }
}
