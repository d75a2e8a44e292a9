package io.coppice.core.regex;

/// What anchors can ask of a place between two characters, as bits.
final class Places {
    static final int TEXT_START = 1;
    static final int TEXT_END = 2;
    static final int LINE_START = 4;
    static final int LINE_END = 8;
    static final int WORD_EDGE = 16;
    static final int NO_WORD_EDGE = 32;

    /// Stands for the character before the text, and for the one after it.
    static final int NONE = -1;

    private Places() {}

    static int between(int before, int after) {
        return (before == NONE ? TEXT_START | LINE_START : before == '\n' ? LINE_START : 0)
                | (after == NONE ? TEXT_END | LINE_END : after == '\n' ? LINE_END : 0)
                | (isWord(before) == isWord(after) ? NO_WORD_EDGE : WORD_EDGE);
    }

    static int at(byte[] text, int from, int to, int at) {
        return between(at == from ? NONE : text[at - 1] & 0xFF, at == to ? NONE : text[at] & 0xFF);
    }

    static boolean isWord(int character) {
        return (character >= '0' && character <= '9')
                || character == '_'
                || ((character | 0x20) >= 'a' && (character | 0x20) <= 'z');
    }
}
