package io.coppice.server.http;

import io.coppice.core.error.ErrorCode;
import io.netty.handler.codec.http.HttpResponseStatus;
import java.util.stream.Stream;

/// The HTTP status of an error.
final class Statuses {
    private Statuses() {}

    static HttpResponseStatus of(ErrorCode code) {
        return switch (code) {
            case UNKNOWN_TABLE,
                    UNKNOWN_USER,
                    UNKNOWN_DATABASE,
                    UNKNOWN_FUNCTION,
                    UNKNOWN_IDENTIFIER,
                    UNKNOWN_TYPE,
                    UNKNOWN_STORAGE,
                    UNKNOWN_FORMAT,
                    UNKNOWN_SETTING ->
                    HttpResponseStatus.NOT_FOUND;
            case READONLY,
                    AUTHENTICATION_FAILED,
                    SETTING_CONSTRAINT_VIOLATION,
                    ACCESS_DENIED,
                    DATABASE_ACCESS_DENIED ->
                    HttpResponseStatus.FORBIDDEN;
            case TIMEOUT_EXCEEDED, SOCKET_TIMEOUT -> HttpResponseStatus.REQUEST_TIMEOUT;
            case NOT_IMPLEMENTED -> HttpResponseStatus.NOT_IMPLEMENTED;
            case TOO_MANY_SIMULTANEOUS_QUERIES -> HttpResponseStatus.SERVICE_UNAVAILABLE;
            case SESSION_IS_LOCKED, ABORTED -> HttpResponseStatus.CONFLICT;
            default ->
                    isServersFault(code)
                            ? HttpResponseStatus.INTERNAL_SERVER_ERROR
                            : HttpResponseStatus.BAD_REQUEST;
        };
    }

    /// By the class of the SQLSTATE: internal errors, lack of resources, and input or output.
    private static boolean isServersFault(ErrorCode code) {
        return Stream.of("XX", "53", "58").anyMatch(code.sqlState()::startsWith);
    }
}
