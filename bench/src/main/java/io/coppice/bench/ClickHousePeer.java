package io.coppice.bench;

import static java.lang.foreign.ValueLayout.ADDRESS;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.SymbolLookup;
import java.lang.invoke.MethodHandle;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Consumer;

/// ClickHouse, through chDB's C interface.
@SuppressWarnings("restricted")
final class ClickHousePeer implements PeerServer.Peer {
    private final SymbolLookup library;
    private final Map<String, MethodHandle> functions = new HashMap<>();
    private final MemorySegment connection;

    ClickHousePeer(Path data, Path libraryFile) throws SQLException {
        Arena arena = Arena.global();
        library = SymbolLookup.libraryLookup(libraryFile, arena);
        // The JVM needs its own signal handlers.
        call("chdb_set_signal_handlers_enabled", FunctionDescriptor.ofVoid(JAVA_INT), 0);
        MemorySegment arguments = arena.allocate(ADDRESS, 2);
        arguments.setAtIndex(ADDRESS, 0, arena.allocateFrom("clickhouse"));
        arguments.setAtIndex(ADDRESS, 1, arena.allocateFrom("--path=" + data));
        MemorySegment handle =
                (MemorySegment)
                        call(
                                "chdb_connect",
                                FunctionDescriptor.of(ADDRESS, JAVA_INT, ADDRESS),
                                2,
                                arguments);
        if (handle.address() == 0) {
            throw new SQLException("chDB cannot open " + data);
        }
        connection = handle.reinterpret(ADDRESS.byteSize()).get(ADDRESS, 0);
        // A repeated query must do its work again, or a timing measures the cache.
        run("SET use_query_condition_cache = 0, session_timezone = 'UTC'", _ -> {});
    }

    @Override
    public void run(String sql, Consumer<MemorySegment> reader) throws SQLException {
        FunctionDescriptor pointerOfResult = FunctionDescriptor.of(ADDRESS, ADDRESS);
        try (Arena arena = Arena.ofConfined()) {
            Object result =
                    call(
                            "chdb_query",
                            FunctionDescriptor.of(ADDRESS, ADDRESS, ADDRESS, ADDRESS),
                            connection,
                            arena.allocateFrom(sql),
                            arena.allocateFrom("TabSeparated"));
            try {
                MemorySegment error =
                        (MemorySegment) call("chdb_result_error", pointerOfResult, result);
                if (error.address() != 0) {
                    throw new SQLException(error.reinterpret(Integer.MAX_VALUE).getString(0));
                }
                long length =
                        (long)
                                call(
                                        "chdb_result_length",
                                        FunctionDescriptor.of(JAVA_LONG, ADDRESS),
                                        result);
                reader.accept(
                        ((MemorySegment) call("chdb_result_buffer", pointerOfResult, result))
                                .reinterpret(length));
            } finally {
                call("chdb_destroy_query_result", FunctionDescriptor.ofVoid(ADDRESS), result);
            }
        }
    }

    private Object call(String name, FunctionDescriptor signature, Object... arguments)
            throws SQLException {
        try {
            return functions
                    .computeIfAbsent(
                            name,
                            _ ->
                                    Linker.nativeLinker()
                                            .downcallHandle(library.findOrThrow(name), signature))
                    .invokeWithArguments(arguments);
        } catch (Throwable failure) {
            throw new SQLException(name + " failed", failure);
        }
    }
}
