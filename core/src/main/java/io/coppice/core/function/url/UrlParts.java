package io.coppice.core.function.url;

import io.coppice.core.function.kernel.Texts;
import io.coppice.core.text.TextBuffer;
import java.util.Arrays;

/// Finds the parts of one URL after another. Each method leaves the part between [#from] and [#to];
/// a part that is absent is empty. As in ClickHouse, a host must have a dot in it.
final class UrlParts {
    private static final String NEVER_IN_HOST = " \t<>%{}|\\^~[];=&";
    private static final boolean[] ENDS_SEARCH = new boolean[256];
    private static final byte[] WWW = {'w', 'w', 'w', '.'};

    static {
        NEVER_IN_HOST.chars().forEach(character -> ENDS_SEARCH[character] = true);
    }

    final byte[] text;
    private final Texts urls;
    int start;
    int end;
    int from;
    int to;

    UrlParts(Texts urls) {
        this.urls = urls;
        this.text = urls.bytes();
    }

    UrlParts at(int row) {
        start = urls.start(row);
        end = urls.end(row);
        return this;
    }

    /// The byte at a place, or -1 past the end.
    int peek(int at) {
        return at < end ? text[at] & 0xFF : -1;
    }

    /// The first place from `at` on with either byte, or the end.
    int find(int at, char one, char other) {
        int place = at;
        while (place < end && text[place] != one && text[place] != other) {
            place++;
        }
        return Math.min(place, end);
    }

    static boolean isDelimiter(int character) {
        return character == '/' || character == '?' || character == '#';
    }

    int delimiter(int at) {
        int place = at;
        while (place < end && !isDelimiter(text[place])) {
            place++;
        }
        return place;
    }

    private void part(int first, int last) {
        from = first;
        to = last;
    }

    private void none() {
        part(start, start);
    }

    private int schemeEnd() {
        int at = start;
        while (at < end
                && text[at] >= 0
                && (Character.isLetter(text[at])
                        || (at > start
                                && (Character.isDigit(text[at])
                                        || text[at] == '+'
                                        || text[at] == '-'
                                        || text[at] == '.')))) {
            at++;
        }
        return at;
    }

    /// The place after `scheme://` or `//`, or else the start.
    int authorityStart() {
        int at = schemeEnd();
        int slashes = at > start && peek(at) == ':' ? at + 1 : start;
        return peek(slashes) == '/' && peek(slashes + 1) == '/' ? slashes + 2 : start;
    }

    void protocol() {
        int at = schemeEnd();
        part(start, peek(at) == ':' ? at : start);
    }

    void authority() {
        int at = authorityStart();
        part(at, delimiter(at));
    }

    /// @param rfc whether to pass over a password, and to take an IPv6 address in brackets
    void host(boolean rfc) {
        int first = authorityStart();
        if (rfc) {
            int limit = delimiter(first);
            for (int at = first; at < limit; at++) {
                first = text[at] == '@' ? at + 1 : first;
            }
            int closer = peek(first) == '[' ? find(first, ']', ']') : end;
            if (closer < limit) {
                part(first + 1, closer);
                return;
            }
        }
        int dot = -1;
        int at = first;
        for (; at < end && text[at] != ':' && !isDelimiter(text[at]); at++) {
            if (text[at] == '.') {
                dot = at;
            } else if (text[at] == '@') {
                first = at + 1;
            } else if (ENDS_SEARCH[text[at] & 0xFF]) {
                none();
                return;
            }
        }
        if (dot < 0 || dot == at - 1) {
            none();
        } else {
            part(first, at);
        }
    }

    private boolean hasWww(int at, int limit) {
        return at + WWW.length <= limit
                && Arrays.equals(text, at, at + WWW.length, WWW, 0, WWW.length);
    }

    void hostWithoutWww(boolean rfc) {
        host(rfc);
        from += hasWww(from, to) ? WWW.length : 0;
    }

    /// The `www.` of a host that follows two slashes.
    void www() {
        int first = authorityStart();
        int limit = delimiter(first);
        int user = find(first, '@', ':');
        int at = user < limit && text[user] == '@' ? user + 1 : first;
        if (first > start && at + WWW.length < end && hasWww(at, end)) {
            part(at, at + WWW.length);
        } else {
            none();
        }
    }

    /// Where the host's label that ends at a place starts.
    private int labelStart(int labelEnd) {
        int at = labelEnd;
        while (at > from && text[at - 1] != '.') {
            at--;
        }
        return at;
    }

    void topLevelDomain(boolean rfc) {
        host(rfc);
        int last = labelStart(to);
        from = last == from || (text[last] >= 0 && text[last] <= '9') ? to : last;
    }

    /// The host from the label before its last, or before its last two if those are a public
    /// suffix.
    void significantDomain(boolean rfc, boolean keepsWww, PublicSuffixes suffixes) {
        if (keepsWww) {
            host(rfc);
        } else {
            hostWithoutWww(rfc);
        }
        int last = labelStart(to);
        int second = last > from ? labelStart(last - 1) : from;
        from = second > from && suffixes.has(text, second, to) ? labelStart(second - 1) : second;
    }

    void firstLabel() {
        to = Math.min(to, find(from, '.', '.'));
    }

    /// The port, or -1.
    int port(boolean rfc) {
        host(rfc);
        int at = rfc && peek(to) == ']' ? to + 1 : to;
        if (from == to || peek(at) != ':') {
            return -1;
        }
        int port = 0;
        for (at++; at < end && !isDelimiter(text[at]); at++) {
            port = 10 * port + text[at] - '0';
            if (text[at] < '0' || text[at] > '9' || port > 0xFFFF) {
                return -1;
            }
        }
        return port;
    }

    void path(boolean withRest) {
        int slash = find(start, '/', '/');
        int first = peek(slash + 1) == '/' ? find(slash + 2, '/', '/') : slash;
        part(first, withRest ? end : find(first, '?', '#'));
    }

    /// With its question mark.
    void query() {
        int mark = find(start, '?', '?');
        part(mark, find(mark, '#', '#'));
    }

    /// With its hash sign.
    void fragment() {
        part(find(start, '#', '#'), end);
    }

    void queryAndFragment() {
        int mark = find(start, '?', '?');
        part(mark < end ? mark : find(start, '#', '#'), end);
    }

    void dropMark(char mark) {
        from += from < to && text[from] == mark ? 1 : 0;
    }

    /// The first `name=value` of the query or the fragment.
    void parameter(byte[] name, int nameStart, int nameEnd) {
        int length = nameEnd - nameStart;
        for (int at = find(start, '?', '#'); at + length + 1 < end; at++) {
            if ((text[at] == '&' || text[at] == '?' || text[at] == '#')
                    && text[at + length + 1] == '='
                    && Arrays.equals(text, at + 1, at + 1 + length, name, nameStart, nameEnd)) {
                part(at + 1, find(at + length + 1, '&', '#'));
                return;
            }
        }
        none();
    }

    void appendPart(TextBuffer out) {
        out.append(text, from, to);
    }

    void appendRest(TextBuffer out) {
        out.append(text, start, from).append(text, to, end);
    }
}
