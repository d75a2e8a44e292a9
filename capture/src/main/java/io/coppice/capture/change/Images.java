package io.coppice.capture.change;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.coppice.capture.stream.Message;
import io.coppice.core.text.TextBuffer;
import java.util.Arrays;

/// Rows as the source's text. An image is a run of cells, and is named by its first. A cell points
/// into one shared buffer, so filling in a value from another row copies no bytes.
public final class Images {
    /// No image.
    public static final int NONE = -1;

    private static final int NULL = -1;
    private static final int ABSENT = -2;

    private final TextBuffer text = new TextBuffer(1 << 12);
    private int[] starts = new int[256];
    private int[] ends = new int[256];
    private int cells;

    public TextBuffer text() {
        return text;
    }

    public long byteSize() {
        return text.size() + 8L * cells;
    }

    public void clear() {
        text.clear();
        cells = 0;
    }

    /// A new image whose values are all absent.
    public int allocate(int width) {
        int image = cells;
        cells += width;
        if (cells > starts.length) {
            starts = Arrays.copyOf(starts, 2 * cells);
            ends = Arrays.copyOf(ends, 2 * cells);
        }
        Arrays.fill(starts, image, cells, ABSENT);
        return image;
    }

    /// Gives a cell the text that was appended from an offset on.
    public void setText(int cell, int from) {
        starts[cell] = from;
        ends[cell] = text.size();
    }

    public void setText(int cell, String value) {
        int from = text.size();
        text.append(value);
        setText(cell, from);
    }

    public void setNull(int cell) {
        starts[cell] = NULL;
    }

    public boolean isAbsent(int cell) {
        return starts[cell] == ABSENT;
    }

    public boolean hasText(int cell) {
        return starts[cell] >= 0;
    }

    public int start(int cell) {
        return starts[cell];
    }

    public int end(int cell) {
        return ends[cell];
    }

    public String string(int cell) {
        return new String(text.bytes(), starts[cell], ends[cell] - starts[cell], UTF_8);
    }

    /// Fills the absent values of an image from another.
    public void fill(int image, int other, int width) {
        for (int i = 0; i < width; i++) {
            if (starts[image + i] == ABSENT) {
                starts[image + i] = starts[other + i];
                ends[image + i] = ends[other + i];
            }
        }
    }

    /// Reads a row of a message.
    ///
    /// @param places for each of the message's columns, its place in the image, or -1 to leave it
    ///   out
    int read(Message message, int[] places, int width) {
        int image = allocate(width);
        for (int column = 0, count = message.readShort(); column < count; column++) {
            byte kind = message.readByte();
            int length = kind == Message.TEXT ? message.readInt() : 0;
            int place = places[column];
            if (place >= 0 && kind == Message.TEXT) {
                int from = text.size();
                text.append(message.bytes(), message.position(), message.position() + length);
                setText(image + place, from);
            } else if (place >= 0 && kind == Message.NULL) {
                setNull(image + place);
            }
            message.skip(length);
        }
        return image;
    }

    /// Reads a line of COPY's text format, with its line break.
    int readCopied(byte[] line, int width) {
        int image = allocate(width);
        byte[] target = text.reserve(line.length);
        int size = text.size();
        int at = 0;
        for (int cell = image; cell < image + width; cell++, at++) {
            if (line[at] == '\\' && line[at + 1] == 'N') {
                setNull(cell);
                at += 2;
                continue;
            }
            starts[cell] = size;
            for (byte next = line[at]; next != '\t' && next != '\n'; next = line[++at]) {
                target[size++] = next == '\\' ? unescape(line[++at]) : next;
            }
            ends[cell] = size;
        }
        text.resize(size);
        return image;
    }

    private static byte unescape(byte letter) {
        int known = "bfnrtv".indexOf(letter);
        return known < 0 ? letter : (byte) "\b\f\n\r\t\013".charAt(known);
    }
}
