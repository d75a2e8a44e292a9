package io.coppice.server.http;

import static java.util.Objects.requireNonNull;

import io.coppice.core.error.CoppiceException;
import io.coppice.core.error.ErrorCode;
import io.coppice.engine.access.User;
import io.coppice.engine.schedule.Canceller;
import io.coppice.engine.spi.Failures;
import io.coppice.engine.spi.PeerService;
import io.coppice.server.console.Asset;
import io.coppice.server.console.ConsoleFiles;
import io.coppice.server.console.Route;
import io.netty.channel.Channel;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.channel.socket.SocketChannel;
import io.netty.handler.codec.http.DefaultFullHttpResponse;
import io.netty.handler.codec.http.HttpContent;
import io.netty.handler.codec.http.HttpHeaderNames;
import io.netty.handler.codec.http.HttpMethod;
import io.netty.handler.codec.http.HttpObject;
import io.netty.handler.codec.http.HttpRequest;
import io.netty.handler.codec.http.HttpResponseStatus;
import io.netty.handler.codec.http.HttpUtil;
import io.netty.handler.codec.http.HttpVersion;
import io.netty.handler.codec.http.LastHttpContent;
import io.netty.util.ReferenceCountUtil;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.RejectedExecutionException;
import org.jspecify.annotations.Nullable;

/// Takes the requests of one connection, one at a time. All of it runs on the event loop.
///
/// It goes on reading while a statement runs, since that is how it learns that the client has left.
/// It pauses only for a body that is not being consumed, or for a request that came early.
final class HttpConnection extends ChannelInboundHandlerAdapter {
    private static final List<HttpMethod> METHODS =
            List.of(HttpMethod.GET, HttpMethod.HEAD, HttpMethod.POST);

    /// A request with a body this short starts once that is all here, which spares its thread a
    /// wait.
    private static final int SHORT_BODY_BYTES = 16 << 10;

    private final Channel channel;
    private final Site site;
    private final Statements statements;
    private final Caller caller;
    private final Deque<HttpObject> waiting = new ArrayDeque<>();

    /// The body that is still arriving.
    private @Nullable RequestBody body;

    private @Nullable Exchange exchange;
    private @Nullable Canceller canceller;
    private boolean answering;
    private boolean awaitsBody;

    private boolean isNew = true;
    private long idleSince = System.nanoTime();
    private @Nullable CoppiceException unwelcome;

    HttpConnection(SocketChannel channel, Site site) {
        this.channel = channel;
        this.site = site;
        this.statements = site.statements();
        this.caller = new Caller(site.logins(), channel.remoteAddress().getAddress());
    }

    /// Has its first request answered with this error.
    void turnAway(CoppiceException reason) {
        unwelcome = reason;
    }

    boolean isNew() {
        return isNew;
    }

    /// A short body that never comes is idleness too. A statement that waits for a long one has its
    /// own limit.
    void closeIfIdle(long now, Duration limit) {
        if ((!answering || (awaitsBody && body != null)) && now - idleSince > limit.toNanos()) {
            var _ = channel.close();
        }
    }

    @Override
    public void channelRead(ChannelHandlerContext context, Object message) {
        waiting.add((HttpObject) message);
        advance();
    }

    private void advance() {
        while (!waiting.isEmpty() && !(answering && waiting.peek() instanceof HttpRequest)) {
            HttpObject message = waiting.remove();
            try {
                if (message instanceof HttpRequest request) {
                    begin(request);
                }
                if (message instanceof HttpContent content) {
                    receive(content);
                }
            } finally {
                ReferenceCountUtil.release(message);
            }
        }
        channel.config().setAutoRead(waiting.isEmpty() && (body == null || !body.isFull()));
    }

    private void begin(HttpRequest request) {
        answering = true;
        Response response = new Response(channel, request, () -> onEventLoop(this::answered));
        try {
            if (request.decoderResult().isFailure()) {
                throw new CoppiceException(
                        ErrorCode.BAD_ARGUMENTS,
                        "This is not a valid HTTP request: "
                                + request.decoderResult().cause().getMessage());
            }
            if (unwelcome != null) {
                throw unwelcome;
            }
            OriginCheck.check(request.headers(), site.endpoint());
            route(request, Parameters.of(request), response);
        } catch (CoppiceException refusal) {
            response.closing().fail(refusal);
        }
    }

    private void route(HttpRequest request, Parameters parameters, Response response) {
        boolean post = request.method().equals(HttpMethod.POST);
        Optional<Asset> asset =
                post || !parameters.query().isEmpty()
                        ? Optional.empty()
                        : ConsoleFiles.find(
                                parameters.path(),
                                request.headers().get(HttpHeaderNames.ACCEPT, ""),
                                site.logins().users());
        Route own = site.console().get(parameters.path());
        PeerService service =
                own == null ? site.peers().get(parameters.path()) : own.with(parameters.settings());
        if (!METHODS.contains(request.method())) {
            response.header("Allow", "GET, HEAD, POST");
            response.closing().text(HttpResponseStatus.METHOD_NOT_ALLOWED, "Use GET or POST.\n");
        } else if (asset.isPresent()) {
            asset.get().headers().forEach(response::header);
            response.text(HttpResponseStatus.OK, asset.get().contentType(), asset.get().text());
        } else if (parameters.path().equals("/ping")
                || (parameters.path().equals("/") && !post && parameters.query().isEmpty())) {
            response.text(HttpResponseStatus.OK, "Ok.\n");
        } else if (parameters.path().equals("/metrics")) {
            statements.run(() -> sendMetrics(parameters.credentials(), response), response::fail);
        } else if (post && service != null) {
            body = new RequestBody(() -> onEventLoop(this::advance));
            canceller = new Canceller();
            awaitsBody = false;
            PeerExchange call =
                    new PeerExchange(parameters.credentials(), caller, body, response, canceller);
            statements.run(() -> call.run(service), call::refuse);
        } else if (!parameters.path().equals("/")) {
            response.closing()
                    .text(
                            HttpResponseStatus.NOT_FOUND,
                            "There is nothing here. Send SQL to /, or ask /ping.\n");
        } else {
            if (HttpUtil.is100ContinueExpected(request)) {
                var _ =
                        channel.writeAndFlush(
                                new DefaultFullHttpResponse(
                                        HttpVersion.HTTP_1_1, HttpResponseStatus.CONTINUE));
            }
            body = new RequestBody(() -> onEventLoop(this::advance));
            canceller = new Canceller();
            exchange =
                    new Exchange(
                            parameters, post, body, response, site.sessions(), caller, canceller);
            awaitsBody =
                    !HttpUtil.isTransferEncodingChunked(request)
                            && HttpUtil.getContentLength(request, 0L) <= SHORT_BODY_BYTES;
            if (!awaitsBody) {
                statements.run(exchange);
            }
        }
    }

    /// Runs on a statement's thread.
    private void sendMetrics(Credentials credentials, Response response) {
        try {
            User _ = caller.authenticate(credentials);
            response.text(HttpResponseStatus.OK, Metrics.CONTENT_TYPE, site.metrics().get());
        } catch (RuntimeException failure) {
            response.fail(Failures.coded(failure));
        }
    }

    private void receive(HttpContent content) {
        if (content.decoderResult().isFailure()) {
            // Where the next request starts is unknown now.
            var _ = channel.close();
        } else if (body != null) {
            body.add(content.content(), content instanceof LastHttpContent);
            if (content instanceof LastHttpContent) {
                body = null;
                if (awaitsBody) {
                    statements.runWhole(requireNonNull(exchange));
                }
            }
        }
    }

    private void answered() {
        isNew = false;
        idleSince = System.nanoTime();
        answering = false;
        exchange = null;
        canceller = null;
        advance();
    }

    private void onEventLoop(Runnable work) {
        try {
            channel.eventLoop().execute(work);
        } catch (RejectedExecutionException stopped) {
            // The server is stopping, and the connection is closed.
        }
    }

    @Override
    public void channelInactive(ChannelHandlerContext context) {
        waiting.forEach(ReferenceCountUtil::release);
        waiting.clear();
        if (body != null) {
            body.cutOff();
        }
        if (canceller != null) {
            canceller.cancel();
        }
    }

    @Override
    public void exceptionCaught(ChannelHandlerContext context, Throwable cause) {
        if (!(cause instanceof IOException
                || cause instanceof io.netty.handler.codec.CodecException)) {
            System.getLogger(HttpConnection.class.getName())
                    .log(System.Logger.Level.WARNING, "A connection failed", cause);
        }
        var _ = channel.close();
    }
}
