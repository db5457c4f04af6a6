package dev.penstock.script.http;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.penstock.script.ScriptHost;
import dev.penstock.script.standard.JsonDecoder;
import dev.penstock.script.standard.Urls;
import dev.penstock.starlark.Bytes;
import dev.penstock.starlark.Dict;
import dev.penstock.starlark.None;
import dev.penstock.starlark.StarlarkException;
import dev.penstock.starlark.StarlarkList;
import dev.penstock.starlark.StarlarkThread;
import dev.penstock.starlark.Value;
import dev.penstock.starlark.Values;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.Charset;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import org.apache.hc.core5.http.ContentType;
import org.jspecify.annotations.Nullable;

/** A reply as a script sees it. Its text and its JSON are made when they are first asked for. */
final class Response implements Value {
    private static final List<String> ATTRIBUTES =
            List.of("content", "headers", "json", "links", "ok", "params", "status_code", "text", "url");

    private final Reply reply;
    private final Optional<Charset> encoding;

    /** Frozen along with this response, if a library keeps it: JSON that is parsed later must then be frozen too. */
    private final StarlarkList freezeWitness = new StarlarkList();

    private volatile @Nullable String text;
    private volatile @Nullable Object json;

    /** The encoding overrules the reply's own. */
    Response(Reply reply, Optional<Charset> encoding) {
        this.reply = reply;
        this.encoding = encoding;
    }

    Reply reply() {
        return reply;
    }

    Object json() {
        Object value = json;
        if (value == null) {
            value = parse();
            if (value instanceof Dict fields) {
                Sender sender = Sender.of(ScriptHost.current());
                Secrets.inReply(fields, reply.request().method()).forEach(sender::mask);
            }
            if (freezeWitness.isFrozen()) {
                Values.freeze(value);
            }
            json = value;
        }
        return value;
    }

    private Object parse() {
        if (reply.body().length == 0) {
            return None.NONE;
        }
        String subject = "the reply to " + reply.request();
        return charset().equals(UTF_8)
                ? JsonDecoder.decode(reply.body(), subject)
                : JsonDecoder.decode(text(), subject);
    }

    private String text() {
        String decoded = text;
        if (decoded == null) {
            StarlarkThread.reserve(reply.body().length);
            try {
                decoded = charset()
                        .newDecoder()
                        .decode(ByteBuffer.wrap(reply.body()))
                        .toString();
            } catch (CharacterCodingException e) {
                throw new StarlarkException("the reply to " + reply.request() + " is not " + charset()
                        + " text. Pass its encoding, as in encoding=\"windows-1252\", or read .content");
            }
            text = decoded;
        }
        return decoded;
    }

    private Charset charset() {
        return encoding.or(() -> reply.header("content-type")
                        .map(ContentType::parseLenient)
                        .map(ContentType::getCharset))
                .orElse(UTF_8);
    }

    private Dict links() {
        Dict links = new Dict();
        reply.links().forEach((relation, url) -> links.put(relation, url.toString()));
        return links;
    }

    @Override
    public @Nullable Object attribute(String name) {
        return switch (name) {
            case "json" -> json();
            case "text" -> text();
            case "content" -> new Bytes(reply.body());
            case "status_code" -> Long.valueOf(reply.status());
            case "ok" -> reply.status() < 400;
            case "headers" -> new ResponseHeaders(reply.headers());
            case "links" -> links();
            case "url" -> reply.request().url().toString();
            case "params" -> Urls.paramsDict(reply.request().url());
            default -> null;
        };
    }

    @Override
    public Collection<String> attributeNames() {
        return ATTRIBUTES;
    }

    @Override
    public void forEachReference(Consumer<Object> visitor) {
        visitor.accept(freezeWitness);
        Optional.ofNullable(text).ifPresent(visitor);
        Optional.ofNullable(json).ifPresent(visitor);
    }

    @Override
    public long ownBytes() {
        long sent = reply.request().body().map(body -> body.content().length).orElse(0);
        return 1000 + sent + reply.body().length + ResponseHeaders.bytesOf(reply.headers());
    }

    @Override
    public String typeName() {
        return "response";
    }

    @Override
    public String toString() {
        return "<response " + reply.status() + " to " + reply.request() + ">";
    }
}
