package io.coppice.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.FilterOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.PrintStream;
import java.io.UncheckedIOException;

/// The standard streams, as bytes and UTF-8 whatever the locale.
final class Console {
    /// What a shell reports for a program that SIGPIPE ended.
    static final int BROKEN_PIPE_STATUS = 141;

    private final String terminals;
    private final InputStream input;
    private final OutputStream output;
    private final PrintStream error;
    private volatile boolean readerHasLeft;

    /// @param terminals the numbers of the streams that are terminals
    Console(InputStream input, OutputStream target, OutputStream error, String terminals) {
        this.input = input;
        this.error = new PrintStream(error, true, UTF_8);
        this.terminals = terminals;
        output =
                new FilterOutputStream(target) {
                    @Override
                    public void write(byte[] bytes, int offset, int length) throws IOException {
                        try {
                            target.write(bytes, offset, length);
                        } catch (IOException failure) {
                            // Java has no other sign of EPIPE than the text.
                            readerHasLeft =
                                    String.valueOf(failure.getMessage()).contains("Broken pipe");
                            throw failure;
                        }
                    }
                };
    }

    /// Java cannot ask about each stream alone, so the launcher lists the descriptors that are
    /// terminals.
    static Console ofProcess() {
        return new Console(
                System.in,
                new FileOutputStream(FileDescriptor.out),
                new FileOutputStream(FileDescriptor.err),
                System.getProperty("coppice.terminals", ""));
    }

    boolean inputIsTerminal() {
        return terminals.contains("0");
    }

    boolean outputIsTerminal() {
        return terminals.contains("1");
    }

    boolean errorIsTerminal() {
        return terminals.contains("2");
    }

    InputStream input() {
        return input;
    }

    OutputStream output() {
        return output;
    }

    PrintStream error() {
        return error;
    }

    boolean readerHasLeft() {
        return readerHasLeft;
    }

    void print(String text) {
        byte[] bytes = text.getBytes(UTF_8);
        try {
            output.write(bytes, 0, bytes.length);
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
    }
}
