package io.coppice.server.console;

import io.coppice.engine.spi.PeerService;
import java.io.IOException;
import java.util.Map;

/// Answers a POST of the console, for what SQL cannot say. It runs on a statement's thread.
@FunctionalInterface
public interface Route {
    /// Does what one request asks for.
    ///
    /// @param parameters those of the URL
    /// @return what to send as JSON: strings, numbers, booleans, and lists and maps of them
    Object answer(PeerService.Call call, Map<String, String> parameters) throws IOException;

    default PeerService with(Map<String, String> parameters) {
        return call -> Json.write(answer(call, parameters), call.answer());
    }
}
