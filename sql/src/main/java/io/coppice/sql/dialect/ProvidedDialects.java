package io.coppice.sql.dialect;

import io.coppice.core.error.CoppiceException;
import io.coppice.core.error.ErrorCode;
import java.util.List;
import java.util.ServiceLoader;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/// The dialects of later modules. They are loaded when the first is asked for.
final class ProvidedDialects {
    private static final List<Dialect> ALL =
            ServiceLoader.load(Dialect.class, Dialect.class.getClassLoader()).stream()
                    .map(ServiceLoader.Provider::get)
                    .toList();

    private ProvidedDialects() {}

    static Dialect named(String name) {
        for (Dialect dialect : ALL) {
            if (dialect.name().equalsIgnoreCase(name)) {
                return dialect;
            }
        }
        throw new CoppiceException(
                ErrorCode.BAD_ARGUMENTS,
                "There is no SQL dialect "
                        + name
                        + ". The dialects are "
                        + Stream.concat(Stream.of(Dialect.CLICKHOUSE), ALL.stream())
                                .map(Dialect::name)
                                .collect(Collectors.joining(" and ")));
    }
}
