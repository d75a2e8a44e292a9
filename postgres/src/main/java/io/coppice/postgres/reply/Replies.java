package io.coppice.postgres.reply;

import io.coppice.core.error.CoppiceException;
import io.coppice.core.text.TextBuffer;
import io.coppice.postgres.script.PostgresScript;
import io.coppice.postgres.wire.BigEndian;
import io.coppice.postgres.wire.FormatCodes;
import io.coppice.postgres.wire.MessageSocket;
import io.coppice.postgres.wire.SqlStateException;
import io.coppice.sql.syntax.Position;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/// The server's messages that hold no rows.
public final class Replies {
    private static final Pattern PLACE = Pattern.compile("Line (\\d{1,9}), column (\\d{1,9}): ");
    private final MessageSocket wire;

    public Replies(MessageSocket wire) {
        this.wire = wire;
    }

    public void parseComplete() {
        wire.send('1');
    }

    public void bindComplete() {
        wire.send('2');
    }

    public void closeComplete() {
        wire.send('3');
    }

    public void noData() {
        wire.send('n');
    }

    public void emptyQuery() {
        wire.send('I');
    }

    public void portalSuspended() {
        wire.send('s');
    }

    public void copyDone() {
        wire.send('c');
    }

    public void authenticated() {
        BigEndian.int32(wire.begin('R'), 0);
        wire.end();
    }

    /// A step of the exchange that checks a password.
    public void authentication(int step, String data) {
        TextBuffer out = wire.begin('R');
        BigEndian.int32(out, step);
        out.append(data);
        wire.end();
        wire.flush();
    }

    public void cancelKey(int id, int secret) {
        TextBuffer out = wire.begin('K');
        BigEndian.int32(out, id);
        BigEndian.int32(out, secret);
        wire.end();
    }

    /// Says that the server speaks version 3.0, and none of these options.
    public void negotiateVersion(List<String> options) {
        TextBuffer out = wire.begin('v');
        BigEndian.int32(out, 3 << 16);
        BigEndian.int32(out, options.size());
        options.forEach(option -> BigEndian.string(out, option));
        wire.end();
    }

    public void parameterStatus(String name, String value) {
        TextBuffer out = wire.begin('S');
        BigEndian.string(out, name);
        BigEndian.string(out, value);
        wire.end();
    }

    public void commandComplete(String tag) {
        BigEndian.string(wire.begin('C'), tag);
        wire.end();
    }

    public void ready(char status) {
        wire.begin('Z').append(status);
        wire.end();
        wire.flush();
    }

    public void parameterDescription(List<Integer> types) {
        TextBuffer out = wire.begin('t');
        BigEndian.int16(out, types.size());
        types.forEach(type -> BigEndian.int32(out, type));
        wire.end();
    }

    public void rowDescription(List<ResultColumn> columns, FormatCodes formats) {
        TextBuffer out = wire.begin('T');
        BigEndian.int16(out, columns.size());
        for (int i = 0; i < columns.size(); i++) {
            ResultColumn column = columns.get(i);
            BigEndian.string(out, column.name());
            // The table and the column that it comes from are not told.
            BigEndian.int32(out, 0);
            BigEndian.int16(out, 0);
            BigEndian.int32(out, column.oid());
            BigEndian.int16(out, column.type().length());
            BigEndian.int32(out, column.modifier());
            BigEndian.int16(out, formats.isBinary(i) ? 1 : 0);
        }
        wire.end();
    }

    public void copyIn(int columns, boolean binary) {
        copy('G', columns, binary);
        wire.flush();
    }

    public void copyOut(int columns, boolean binary) {
        copy('H', columns, binary);
    }

    private void copy(char type, int columns, boolean binary) {
        TextBuffer out = wire.begin(type).append((byte) (binary ? 1 : 0));
        BigEndian.int16(out, columns);
        for (int i = 0; i < columns; i++) {
            BigEndian.int16(out, binary ? 1 : 0);
        }
        wire.end();
    }

    public void warning(String sqlState, String message) {
        report('N', "WARNING", sqlState, message).append('\0');
        wire.end();
    }

    /// Sends an error. A place in its message refers to `source`.
    public void error(
            CoppiceException failure, boolean fatal, PostgresScript.@Nullable Entry source) {
        String message = failure.getMessage();
        Matcher place = PLACE.matcher(message);
        int origin =
                source != null && place.lookingAt()
                        ? source.origin(
                                new Position(
                                        Integer.parseInt(place.group(1)),
                                        Integer.parseInt(place.group(2))))
                        : 0;
        TextBuffer out =
                report(
                        'E',
                        fatal ? "FATAL" : "ERROR",
                        SqlStateException.sqlState(failure),
                        origin > 0 ? message.substring(place.end()) : message);
        if (origin > 0) {
            BigEndian.string(out.append('P'), Integer.toString(origin));
        }
        BigEndian.string(out.append('R'), SqlStateException.routine(failure));
        out.append('\0');
        wire.end();
        wire.flush();
    }

    private TextBuffer report(char type, String severity, String sqlState, String message) {
        TextBuffer out = wire.begin(type);
        BigEndian.string(out.append('S'), severity);
        BigEndian.string(out.append('V'), severity);
        BigEndian.string(out.append('C'), sqlState);
        BigEndian.string(out.append('M'), message);
        return out;
    }
}
