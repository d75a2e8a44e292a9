package io.coppice.cli;

import io.coppice.cli.capture.CaptureCommand;
import io.coppice.cli.demo.DemoCommand;
import io.coppice.cli.load.ImportCommand;
import io.coppice.cli.option.Options;
import io.coppice.cli.option.UsageException;
import io.coppice.cli.script.ClientCommand;
import io.coppice.cli.script.LocalCommand;
import io.coppice.cli.server.ServerCommand;
import io.coppice.cli.terminal.Console;
import io.coppice.core.error.Suggestions;
import io.coppice.engine.schedule.Scheduler;
import io.coppice.engine.spi.Failures;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicInteger;

/// Runs the command that the first argument names. Those that need the sources are in the launcher.
public final class Main {
    private static final int FAILED = 1;
    private static final int MISUSED = 2;

    private static final String USAGE =
            """
            Usage: coppice COMMAND [OPTIONS]

              local    Runs SQL without a server: a script, or without one the shell.
                         --query, -q SQL       one or more statements
                         --queries-file FILE   the same, from a file
                         --path DIR            the data directory (default: a temporary one)
                         --database, -d NAME   the current database
                         --format, -f NAME     PrettyCompact on a terminal, else TabSeparated
                         --vertical, -E        a line for each value
                         --param_NAME=VALUE    the value of {NAME:Type}
                         --echo                prints each statement
                         --quiet               no timings and no progress bar
                         --SETTING=VALUE       any setting, such as --max_threads=1
              client   The same on a server, with local's options but for --path.
                         --host, -h HOST       default 127.0.0.1
                         --port PORT           the HTTP port; default 8123
                         --user, -u NAME       or $COPPICE_USER; default default
                         --password [TEXT]     or $COPPICE_PASSWORD; without a text, asks
                         --config-file, -C F   default ~/.config/coppice/client.conf
                         --secure, -s          TLS; --ca-file FILE names the certificates to trust
                         --compression BOOL    default: unless the host is this machine
                         --time, -t            timings, also for a script
              import   Makes or fills a table from files: coppice import FILE... --path DIR
                         --path DIR            the data directory
                         --table NAME          default: the first file's name
                         --database, -d NAME   the table's database
                         --format, -f NAME     default: by each file's extension
                         --event-time COLUMN   a new table's event-time key, or none
                         --encoding NAME       default UTF-8; such as windows-1252
                         --sheet NAME          a workbook's sheet
                         --rejects FILE        writes bad rows there, and imports the rest
                         --quiet               no summary and no progress bar
                         --SETTING=VALUE       such as --input_format_date_order=dmy
              server   Serves HTTP and the web console, until SIGTERM or Ctrl-C.
                         --path DIR            the data directory
                         --http-port PORT      default 8123; 0 picks a free one
                         --pg-port PORT        also serves the PostgreSQL protocol
                         --tcp-port PORT       also serves ClickHouse's native protocol
                         --listen HOST         default 127.0.0.1; another machine always needs a password
                         --tls-certificate F   with --tls-key F: PEM files, for TLS on all ports
                         --tls-authority F     a PEM file with the certificates of other servers
                         --zookeeper HOSTS     [USER:PASSWORD@]HOST:PORT,... for replicated tables
                         --announce HOST:PORT  where other replicas reach this server
                         --self-tuning 0       builds no index that is not declared
                         --log-file FILE       default: standard error
                         --log-level LEVEL     error, warning, info (the default) or debug
                         --config-file, -C F   these options, as lines of name = value
              capture  Follows PostgreSQL: coppice capture postgresql://user@host/db --path DIR
                         --path DIR            the data directory, or
                         --host HOST[:PORT]    a running server
                         --database, -d NAME   the capture's name (default: the source database's)
                         --tables A,B.C        default: all tables
                         --once                with --path, ends when it has caught up
                         --http-port PORT      with --path, also serves HTTP
                         --SETTING=VALUE       a capture's setting, such as --track_actor=1
                         --stdin               in place of a URL, reads wal2json's output
                         --table NAME          with --stdin, an existing table in place of the log
                         --timezone ZONE       with --stdin, of timestamps that name none
              repair   Builds a new data directory from all that is intact in a damaged one.
                         --path DIR            the damaged directory, which is only read
                         --to DIR              the new one; default DIR.repaired
              demo     Loads a generated table, and shows what some queries skip.
                         --serve               in the web console; --http-port PORT as for server

            With the sources, and not in a release archive:
              test       Runs all checks and tests.
              bench      Compares Coppice with ClickHouse and DuckDB.
              fuzz       Runs a fuzzer: coppice fuzz sql|file|part|wire [SECONDS]
              soak       Checks a server under mixed work and kill -9: coppice soak --seconds N
              connector  Builds the Spark connector, and prints the jar's path.
              release    Builds a release archive, and prints its path.

              --max-memory SIZE   for any command: the most that the process takes; default 2/3 of the memory
              --help, --version

            The exit status is 0 for success, 1 for a failure, and 2 for wrong options.
            """;

    private Main() {}

    public static void main(String[] arguments) throws InterruptedException {
        JavaRuntime.prepare();
        AtomicInteger status = new AtomicInteger(FAILED);
        Thread.ofPlatform()
                .name("statement")
                .stackSize(Scheduler.STACK_BYTES)
                .start(() -> status.set(run(List.of(arguments), Console.ofProcess())))
                .join();
        System.exit(status.get());
    }

    static int run(List<String> arguments, Console console) {
        try {
            if (arguments.isEmpty()) {
                console.error().print(USAGE);
                return MISUSED;
            }
            List<String> options = arguments.subList(1, arguments.size());
            switch (options.contains("--help") || options.equals(List.of("-h"))
                    ? "--help"
                    : options.equals(List.of("--version")) ? "--version" : arguments.getFirst()) {
                case "local" -> LocalCommand.run(Options.parse(options), console);
                case "client" ->
                        ClientCommand.run(Options.parse(options), console, System.getenv());
                case "server" -> ServerCommand.run(Options.parse(options), console);
                case "import" -> ImportCommand.run(options, console);
                case "capture" -> CaptureCommand.run(options, console);
                case "repair" -> RepairCommand.run(Options.parse(options), console);
                case "demo" -> DemoCommand.run(Options.parse(options), console);
                case "--help", "-h", "help" -> console.print(USAGE);
                case "--version" -> console.print("Coppice " + version() + "\n");
                default ->
                        throw new UsageException(
                                "Unknown command "
                                        + arguments.getFirst()
                                        + "."
                                        + Suggestions.hint(
                                                arguments.getFirst(),
                                                List.of(
                                                        "local",
                                                        "client",
                                                        "import",
                                                        "server",
                                                        "capture",
                                                        "repair",
                                                        "demo",
                                                        "test",
                                                        "bench",
                                                        "fuzz",
                                                        "soak",
                                                        "connector",
                                                        "release")));
            }
            return 0;
        } catch (UsageException misuse) {
            console.error().println(misuse.getMessage() + " See coppice --help.");
            return MISUSED;
        } catch (RuntimeException | Error failure) {
            if (console.readerHasLeft()) {
                return Console.BROKEN_PIPE_STATUS;
            }
            console.error().println(Failures.coded(failure).display());
            return FAILED;
        }
    }

    private static String version() {
        return Objects.requireNonNullElse(
                Main.class.getPackage().getImplementationVersion(), "(not packaged)");
    }
}
