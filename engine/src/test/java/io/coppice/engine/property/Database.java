package io.coppice.engine.property;

import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/// Something that answers SQL in TabSeparated.
interface Database {
    /// The rows of a result, or a refusal.
    ///
    /// @param error the message if the statement was refused
    record Answer(List<String> lines, long rowsRead, @Nullable String error) {
        static Answer refused(String error) {
            return new Answer(List.of(), 0, error);
        }

        boolean failed() {
            return error != null;
        }

        /// The lines, with a condition as a number whether it is a Bool or a UInt8.
        List<String> comparable(boolean ordered) {
            Stream<String> plain =
                    lines.stream().map(line -> line.replace("true", "1").replace("false", "0"));
            return (ordered ? plain : plain.sorted()).toList();
        }
    }

    Answer ask(String sql);

    default List<String> run(String sql) {
        Answer answer = ask(sql);
        if (answer.failed()) {
            throw new AssertionError(
                    answer.error() + "\nin " + sql.substring(0, Math.min(sql.length(), 3000)));
        }
        return answer.lines();
    }
}
