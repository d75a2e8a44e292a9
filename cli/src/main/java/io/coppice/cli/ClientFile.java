package io.coppice.cli;

import io.coppice.core.error.CoppiceException;
import io.coppice.core.error.ErrorCode;
import java.io.IOException;
import java.io.StringReader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import javax.xml.stream.XMLInputFactory;
import javax.xml.stream.XMLStreamException;
import javax.xml.stream.XMLStreamReader;

/// The client's configuration file: lines of `name = value` or `name: value`, or
/// clickhouse-client's XML.
final class ClientFile {
    private static final Pattern LINE =
            Pattern.compile("([\\w-]+)\\s*[=:]\\s*(?:\"(.*)\"|'(.*)'|(.*?))\\s*");

    private ClientFile() {}

    /// The values of the given file, or else of the first usual one that exists.
    static Map<String, String> read(Optional<Path> given, Map<String, String> environment) {
        Optional<Path> file = given.or(() -> usual(environment).filter(Files::exists).findFirst());
        try {
            String text =
                    file.isEmpty()
                            ? ""
                            : Files.readString(file.get()).replace("\uFEFF", "").strip();
            return text.startsWith("<") ? elements(text) : lines(text);
        } catch (IOException | XMLStreamException failure) {
            throw new CoppiceException(
                    ErrorCode.CANNOT_OPEN_FILE,
                    "Cannot read " + file.orElseThrow() + ": " + failure,
                    failure);
        }
    }

    private static Stream<Path> usual(Map<String, String> environment) {
        String home = environment.get("HOME");
        return home == null
                ? Stream.of()
                : Stream.of(
                        Path.of(
                                environment.getOrDefault("XDG_CONFIG_HOME", home + "/.config"),
                                "coppice",
                                "client.conf"),
                        Path.of(home, ".clickhouse-client", "config.xml"),
                        Path.of(home, ".clickhouse-client", "config.yaml"));
    }

    private static Map<String, String> lines(String text) {
        Map<String, String> values = new HashMap<>();
        text.lines()
                .map(LINE::matcher)
                .filter(Matcher::matches)
                .forEach(line ->
                        values.put(
                                line.group(1),
                                IntStream.rangeClosed(2, 4)
                                        .mapToObj(line::group)
                                        .filter(Objects::nonNull)
                                        .findFirst()
                                        .orElseThrow()));
        return values;
    }

    /// The text of each element just below the root.
    private static Map<String, String> elements(String text) throws XMLStreamException {
        XMLInputFactory factory = XMLInputFactory.newDefaultFactory();
        factory.setProperty(XMLInputFactory.SUPPORT_DTD, false);
        XMLStreamReader reader = factory.createXMLStreamReader(new StringReader(text));
        Map<String, String> values = new HashMap<>();
        Deque<String> open = new ArrayDeque<>();
        while (reader.hasNext()) {
            reader.next();
            if (reader.isStartElement()) {
                open.push(reader.getLocalName());
            } else if (reader.isEndElement()) {
                open.pop();
            } else if (reader.isCharacters() && open.size() == 2) {
                values.merge(open.element(), reader.getText(), String::concat);
            }
        }
        return values;
    }
}
