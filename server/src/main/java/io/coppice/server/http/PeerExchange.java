package io.coppice.server.http;

import io.coppice.engine.access.User;
import io.coppice.engine.schedule.Canceller;
import io.coppice.engine.schedule.QueryContext;
import io.coppice.engine.spi.Failures;
import io.coppice.engine.spi.PeerService;
import io.netty.handler.codec.http.HttpHeaderNames;
import java.io.IOException;

/// One request of another server, or for one of the console's routes.
record PeerExchange(
        Credentials credentials,
        Caller caller,
        RequestBody request,
        Response answer,
        Canceller canceller)
        implements PeerService.Call {
    static final String PATH = "/peer/";

    void run(PeerService service) {
        try (request) {
            answer.header(HttpHeaderNames.CONTENT_TYPE, "application/octet-stream");
            answer.sendOnFlush();
            service.serve(this);
            answer.finish();
        } catch (IOException | RuntimeException | Error failure) {
            refuse(failure);
        }
    }

    void refuse(Throwable failure) {
        request.close();
        answer.fail(Failures.coded(failure));
    }

    @Override
    public User user() {
        return caller.authenticate(credentials);
    }

    @Override
    public void cancelOnLeaving(QueryContext query) {
        canceller.started(query);
    }
}
