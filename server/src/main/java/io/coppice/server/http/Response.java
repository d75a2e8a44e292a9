package io.coppice.server.http;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.coppice.core.error.CoppiceException;
import io.coppice.core.error.ErrorCode;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.netty.channel.Channel;
import io.netty.channel.ChannelFuture;
import io.netty.channel.ChannelFutureListener;
import io.netty.channel.ChannelOption;
import io.netty.handler.codec.http.DefaultFullHttpResponse;
import io.netty.handler.codec.http.DefaultHttpContent;
import io.netty.handler.codec.http.DefaultHttpHeaders;
import io.netty.handler.codec.http.DefaultHttpResponse;
import io.netty.handler.codec.http.EmptyHttpHeaders;
import io.netty.handler.codec.http.HttpHeaderNames;
import io.netty.handler.codec.http.HttpHeaderValues;
import io.netty.handler.codec.http.HttpHeaders;
import io.netty.handler.codec.http.HttpRequest;
import io.netty.handler.codec.http.HttpResponseStatus;
import io.netty.handler.codec.http.HttpUtil;
import io.netty.handler.codec.http.HttpVersion;
import io.netty.handler.codec.http.LastHttpContent;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import org.jspecify.annotations.Nullable;

/// The answer to one request. It holds back its first megabyte, so a small answer is one write and
/// an early error gets its status. Beyond that it streams, as fast as the client reads.
final class Response extends OutputStream {
    private static final int HELD_BYTES = 1 << 20;
    private static final int HELD_ON_REQUEST_BYTES = 64 << 20;
    private static final int CHUNK_BYTES = 256 << 10;
    private static final String PLAIN_TEXT = "text/plain; charset=UTF-8";

    private final Channel channel;
    private final Runnable onAnswered;
    private final boolean knowsChunks;
    private final HttpHeaders headers = new DefaultHttpHeaders();
    private boolean keepAlive;
    private boolean sendsOnFlush;
    private int heldBytes = HELD_BYTES;
    private @Nullable Codings codings;
    private ByteBuf held = Unpooled.buffer();
    private final ByteArrayOutputStream encoded = new ByteArrayOutputStream(0);
    private @Nullable OutputStream encoder;

    /// The latest write, once streaming has begun.
    private @Nullable ChannelFuture sending;

    /// @param onAnswered is told when the connection is free for its next request
    Response(Channel channel, HttpRequest request, Runnable onAnswered) {
        this.channel = channel;
        this.onAnswered = onAnswered;
        knowsChunks = !request.protocolVersion().equals(HttpVersion.HTTP_1_0);
        keepAlive = knowsChunks && HttpUtil.isKeepAlive(request);
        headers.set(HttpHeaderNames.CONTENT_TYPE, PLAIN_TEXT)
                .set("X-Content-Type-Options", "nosniff");
    }

    /// Sets a header, unless the headers have been sent.
    void header(CharSequence name, String value) {
        if (sending == null) {
            headers.set(name, value);
        }
    }

    /// Says how a result is to be sent. An error that comes in time is always plain text.
    void shape(Codings wanted, boolean waitsForEnd) {
        codings = wanted.answerFramed() || wanted.hasAnswerCoding() ? wanted : null;
        heldBytes = waitsForEnd ? HELD_ON_REQUEST_BYTES : HELD_BYTES;
    }

    /// Takes what is held, as it is to be sent.
    private ByteBuf takeHeld(boolean last) {
        ByteBuf raw = held;
        held = Unpooled.buffer(last ? 0 : 2 * CHUNK_BYTES);
        if (codings == null) {
            return raw;
        }
        try {
            if (encoder == null) {
                encoder = codings.encoder(encoded);
            }
            raw.readBytes(encoder, raw.readableBytes());
            encoder.flush();
            if (last) {
                encoder.close();
            }
        } catch (IOException inMemory) {
            throw new UncheckedIOException(inMemory);
        }
        ByteBuf content = Unpooled.wrappedBuffer(encoded.toByteArray());
        encoded.reset();
        return content;
    }

    private void announceCoding() {
        if (codings != null && codings.hasAnswerCoding()) {
            headers.set(HttpHeaderNames.CONTENT_ENCODING, codings.answerCoding());
        }
    }

    /// Has the connection end with this answer.
    Response closing() {
        keepAlive = false;
        return this;
    }

    @Override
    public void write(int value) {
        write(new byte[] {(byte) value}, 0, 1);
    }

    @Override
    public void write(byte[] bytes, int offset, int length) {
        held.writeBytes(bytes, offset, length);
        if (held.readableBytes() > (sending == null ? heldBytes : CHUNK_BYTES)) {
            sendHeld();
        }
    }

    /// Lets [#flush] end the holding back.
    void sendOnFlush() {
        sendsOnFlush = true;
    }

    @Override
    public void flush() {
        if (sendsOnFlush && held.isReadable()) {
            sendHeld();
        }
    }

    private void sendHeld() {
        if (sending == null) {
            announceCoding();
            keepAlive &= knowsChunks;
            if (knowsChunks) {
                headers.set(HttpHeaderNames.TRANSFER_ENCODING, HttpHeaderValues.CHUNKED);
            }
            sending =
                    channel.writeAndFlush(
                            new DefaultHttpResponse(
                                    HttpVersion.HTTP_1_1, HttpResponseStatus.OK, finalHeaders()));
        }
        await(sending);
        sending = channel.writeAndFlush(new DefaultHttpContent(takeHeld(false)));
    }

    private void await(ChannelFuture write) {
        boolean done = write.awaitUninterruptibly(HttpServer.CLIENT_PATIENCE.toMillis());
        if (!write.isSuccess()) {
            var _ = channel.close();
            throw done
                    ? new CoppiceException(
                            ErrorCode.QUERY_WAS_CANCELLED,
                            "The client left before the result ended")
                    : new CoppiceException(
                            ErrorCode.SOCKET_TIMEOUT,
                            "The client read nothing for "
                                    + HttpServer.CLIENT_PATIENCE.toMinutes()
                                    + " minutes");
        }
    }

    void finish() {
        if (sending == null) {
            announceCoding();
            sendWhole(HttpResponseStatus.OK, takeHeld(true));
        } else {
            end(new io.netty.handler.codec.http.DefaultLastHttpContent(takeHeld(true)));
        }
    }

    void text(HttpResponseStatus status, String text) {
        text(status, PLAIN_TEXT, text);
    }

    void text(HttpResponseStatus status, String contentType, String text) {
        headers.set(HttpHeaderNames.CONTENT_TYPE, contentType);
        sendWhole(status, Unpooled.copiedBuffer(text, UTF_8));
    }

    void fail(CoppiceException failure) {
        if (sending == null) {
            headers.remove("X-ClickHouse-Format")
                    .set("X-ClickHouse-Exception-Code", failure.code().number());
            text(Statuses.of(failure.code()), failure.display() + "\n");
            return;
        }
        // The status is out. The error follows the rows, and the last chunk never comes, so no
        // client takes this for a whole answer. Without chunks only a reset tells it that.
        if (!knowsChunks && channel.isOpen()) {
            channel.config().setOption(ChannelOption.SO_LINGER, 0);
        }
        held.writeCharSequence("\n" + failure.display() + "\n", UTF_8);
        var _ =
                channel.writeAndFlush(new DefaultHttpContent(takeHeld(false)))
                        .addListener(ChannelFutureListener.CLOSE);
    }

    private void sendWhole(HttpResponseStatus status, ByteBuf content) {
        headers.setInt(HttpHeaderNames.CONTENT_LENGTH, content.readableBytes());
        end(
                new DefaultFullHttpResponse(
                        HttpVersion.HTTP_1_1,
                        status,
                        content,
                        finalHeaders(),
                        EmptyHttpHeaders.INSTANCE));
    }

    private HttpHeaders finalHeaders() {
        return headers.set(
                HttpHeaderNames.CONNECTION,
                keepAlive ? HttpHeaderValues.KEEP_ALIVE : HttpHeaderValues.CLOSE);
    }

    private void end(LastHttpContent last) {
        ChannelFutureListener next =
                keepAlive ? _ -> onAnswered.run() : ChannelFutureListener.CLOSE;
        var _ = channel.writeAndFlush(last, channel.newPromise().addListener(next));
    }
}
