package dev.penstock.connector.sqlserver;

import static java.nio.charset.StandardCharsets.UTF_16LE;

import java.io.ByteArrayOutputStream;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Decodes a TDS bulk load message: the columns' types and names, then the rows. Values come out as text. */
final class BulkStream {
    private static final int COLLATION_BYTES = 5;
    private static final int UNLIMITED = 0xFFFF;

    private final ByteBuffer in;
    private final List<String> names = new ArrayList<>();
    private final List<Supplier<@Nullable String>> readers = new ArrayList<>();

    BulkStream(ByteBuffer message) {
        in = message;
        if (next() != 0x81) {
            throw new IllegalArgumentException("A bulk load starts with its columns.");
        }
        for (int left = in.getChar(); left > 0; left--) {
            // The user type and the flags.
            take(6);
            readers.add(reader(next()));
            names.add(new String(take(2 * next()), UTF_16LE));
        }
    }

    List<String> names() {
        return names;
    }

    Optional<List<@Nullable String>> nextRow() {
        if (!in.hasRemaining() || next() != 0xD1) {
            return Optional.empty();
        }
        List<@Nullable String> row = new ArrayList<>();
        readers.forEach(reader -> row.add(reader.get()));
        return Optional.of(row);
    }

    private Supplier<@Nullable String> reader(int type) {
        if (type == 0xA5) {
            return variable(in.getChar(), bytes -> "\\x" + HexFormat.of().formatHex(bytes));
        }
        if (type > 0xA5) {
            int most = in.getChar();
            take(COLLATION_BYTES);
            return variable(most, bytes -> new String(bytes, type >= 0xE7 ? UTF_16LE : TdsReply.CODE_PAGE));
        }
        // The greatest length.
        next();
        Function<byte[], Object> value = switch (type) {
            case 0x26, 0x68 -> bytes -> new BigInteger(reversed(bytes, 0));
            case 0x6D -> BulkStream::floating;
            case 0x6A, 0x6C -> {
                int scale = take(2)[1];
                yield bytes -> new BigDecimal(new BigInteger(bytes[0] == 0 ? -1 : 1, reversed(bytes, 1)), scale);
            }
            default -> throw new IllegalArgumentException("Unknown type " + Integer.toHexString(type));
        };
        return () -> {
            byte[] bytes = take(next());
            return bytes.length == 0 ? null : value.apply(bytes).toString();
        };
    }

    private Supplier<@Nullable String> variable(int most, Function<byte[], String> text) {
        if (most != UNLIMITED) {
            return () -> {
                int length = in.getChar();
                if (length != UNLIMITED && length > most) {
                    throw new IllegalArgumentException("A value is longer than its column said.");
                }
                return length == UNLIMITED ? null : text.apply(take(length));
            };
        }
        return () -> {
            if (in.getLong() == -1) {
                return null;
            }
            ByteArrayOutputStream whole = new ByteArrayOutputStream();
            for (int length = in.getInt(); length > 0; length = in.getInt()) {
                whole.writeBytes(take(length));
            }
            return text.apply(whole.toByteArray());
        };
    }

    private static String floating(byte[] bytes) {
        ByteBuffer number = ByteBuffer.wrap(reversed(bytes, 0));
        return bytes.length == 4 ? Float.toString(number.getFloat()) : Double.toString(number.getDouble());
    }

    private static byte[] reversed(byte[] bytes, int from) {
        byte[] copy = Arrays.copyOfRange(bytes, from, bytes.length);
        com.google.common.primitives.Bytes.reverse(copy);
        return copy;
    }

    private int next() {
        return in.get() & 0xFF;
    }

    private byte[] take(int length) {
        byte[] bytes = new byte[length];
        in.get(bytes);
        return bytes;
    }
}
