package io.coppice.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.FileDescriptor;
import java.io.FileOutputStream;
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
    private final PrintStream error =
            new PrintStream(new FileOutputStream(FileDescriptor.err), true, UTF_8);
    private volatile boolean readerHasLeft;

    private final OutputStream output =
            new FileOutputStream(FileDescriptor.out) {
                @Override
                public void write(byte[] bytes, int offset, int length) throws IOException {
                    try {
                        super.write(bytes, offset, length);
                    } catch (IOException failure) {
                        // Java has no other sign of EPIPE than the text.
                        readerHasLeft =
                                String.valueOf(failure.getMessage()).contains("Broken pipe");
                        throw failure;
                    }
                }
            };

    private Console(String terminals) {
        this.terminals = terminals;
    }

    /// Java cannot ask about each stream alone, so the launcher lists the descriptors that are
    /// terminals.
    static Console ofProcess() {
        return new Console(System.getProperty("coppice.terminals", ""));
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
        return System.in;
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
