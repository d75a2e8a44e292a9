package io.coppice.core.function.system;

import static io.coppice.core.function.declaration.Parameter.INTEGER;
import static io.coppice.core.function.declaration.RuleName.FOLDED;
import static io.coppice.core.function.declaration.RuleName.NO_RULE;
import static io.coppice.core.function.declaration.ScalarFunction.function;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.Suppliers;
import com.google.common.io.Resources;
import io.coppice.core.expression.Literal;
import io.coppice.core.function.declaration.ScalarFunction;
import io.coppice.core.type.DataType;
import io.coppice.core.vector.ConstantVector;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.management.ManagementFactory;
import java.net.InetAddress;
import java.net.UnknownHostException;
import java.util.List;
import java.util.function.Supplier;

/// Facts about the server that runs a call, and about the batch that a row is in.
public final class ServerFunctions {
    private static final Supplier<String> HOST = Suppliers.memoize(ServerFunctions::findHost);

    /// Line `n` of the resource names ClickHouse's error `n`, and is empty if there is none.
    private static final Supplier<List<String>> ERRORS =
            Suppliers.memoize(ServerFunctions::readErrors);

    private ServerFunctions() {}

    public static List<ScalarFunction> all() {
        return List.of(
                fact(
                        function("hostName", "FQDN", "fullHostName")
                                .is("The name of the server's host."),
                        () -> Literal.of(HOST.get())),
                fact(
                        function("uptime").is("The seconds since the server started."),
                        () ->
                                Literal.of(
                                        DataType.UINT32,
                                        ManagementFactory.getRuntimeMXBean().getUptime() / 1000)),
                fact(
                        function("getOSKernelVersion")
                                .is("The operating system's name and version."),
                        () ->
                                Literal.of(
                                        System.getProperty("os.name")
                                                + " "
                                                + System.getProperty("os.version"))),
                function("buildId")
                        .is("A hash that stands for this version of Coppice.")
                        .binds(
                                FOLDED,
                                call ->
                                        call.call(
                                                "hex",
                                                call.call("SHA1", Literal.of(Release.VERSION)))),
                function("connectionId", "connection_id")
                        .is("0, since only MySQL's protocol numbers its connections.")
                        .binds(FOLDED, _ -> Literal.of(DataType.UINT64, 0)),
                function("blockSize")
                        .is("The number of rows that are computed together with this one.")
                        .binds(
                                NO_RULE,
                                call ->
                                        call.byRow()
                                                .integers(DataType.UINT64, in -> _ -> in.rows())),
                function("rowNumberInBlock")
                        .is("This row's place among them, from 0.")
                        .binds(
                                NO_RULE,
                                call -> call.byRow().integers(DataType.UINT64, _ -> row -> row)),
                function("errorCodeToName")
                        .is("The name of an error's code, or nothing.")
                        .takes(INTEGER)
                        .binds(call ->
                                call.byRow()
                                        .text(in ->
                                                (row, out) -> {
                                                    int code = in.small(0, row);
                                                    out.append(
                                                            code >= 0 && code < ERRORS.get().size()
                                                                    ? ERRORS.get().get(code)
                                                                    : "");
                                                })));
    }

    /// It is not folded, so that each shard answers for itself.
    private static ScalarFunction fact(ScalarFunction.Draft draft, Supplier<Literal> value) {
        return draft.binds(
                NO_RULE,
                call -> {
                    Literal known = value.get();
                    return call.returns(known.type())
                            .computes((_, rows, _) -> new ConstantVector(known.value(), rows))
                            .unbounded();
                });
    }

    private static String findHost() {
        try {
            return InetAddress.getLocalHost().getHostName();
        } catch (UnknownHostException _) {
            return InetAddress.getLoopbackAddress().getHostName();
        }
    }

    private static List<String> readErrors() {
        try {
            return Resources.readLines(
                    Resources.getResource(ServerFunctions.class, "error-names.txt"), UTF_8);
        } catch (IOException missing) {
            throw new UncheckedIOException(missing);
        }
    }
}
