package dev.penstock.connector.sqlserver;

import static java.nio.charset.StandardCharsets.UTF_16LE;

import dev.penstock.testing.TestPostgres;
import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;

/**
 * Speaks enough of SQL Server's protocol, TDS 7.4 without encryption, for real clients to sign in, query and bulk copy.
 * The statements run on PostgreSQL, so it shows what a driver sends and reads, and not what SQL Server would make of it.
 */
final class TdsStandIn {
    static final String USER = "etl_user";
    static final String PASSWORD = "k9!p;ss'w+rd";

    private static final int PACKET_BYTES = 8000;
    private static final int HEADER_BYTES = 8;
    private static final int BATCH = 1;
    private static final int REPLY = 4;
    private static final int ATTENTION = 6;
    private static final int BULK = 7;
    private static final int LOGIN = 16;
    private static final int PRELOGIN = 18;

    private final TestPostgres.Database backend = TestPostgres.newDatabase();
    private final ServerSocket listener;
    private final List<String> statements = new CopyOnWriteArrayList<>();
    private volatile int packetsBeforeHangUp = Integer.MAX_VALUE;

    TdsStandIn() {
        backend.execute(TransactSql.CATALOG);
        try {
            listener = new ServerSocket(0, 50, InetAddress.getLoopbackAddress());
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        inBackground(() -> {
            while (!listener.isClosed()) {
                Socket socket = listener.accept();
                inBackground(() -> serve(socket));
            }
        });
    }

    int port() {
        return listener.getLocalPort();
    }

    String connectionString() {
        return "Server=tcp:127.0.0.1,%d;Database=standin;User ID=%s;Password=\"%s\";Encrypt=no"
                .formatted(port(), USER, PASSWORD);
    }

    /** Every batch that a client has sent. */
    List<String> statements() {
        return statements;
    }

    /** Drops a connection in the middle of any reply that is longer than this. */
    void hangUpAfter(int packets) {
        packetsBeforeHangUp = packets;
    }

    private void serve(Socket socket) throws IOException, SQLException {
        try (socket;
                Connection postgres = backend.connect()) {
            socket.setTcpNoDelay(true);
            TransactSql session = new TransactSql(postgres);
            DataInputStream in = new DataInputStream(socket.getInputStream());
            while (true) {
                ByteArrayOutputStream message = new ByteArrayOutputStream();
                byte[] header = new byte[HEADER_BYTES];
                do {
                    in.readFully(header);
                    message.write(in.readNBytes(ByteBuffer.wrap(header).getChar(2) - HEADER_BYTES));
                } while ((header[1] & 1) == 0);
                ByteBuffer body = ByteBuffer.wrap(message.toByteArray()).order(ByteOrder.LITTLE_ENDIAN);
                // The second flag takes back a message that the client gave up half way.
                send(
                        (header[1] & 2) == 0
                                ? answer(header[0], body, session)
                                : new TdsReply().done(TdsReply.FAILED, 0),
                        socket);
            }
        }
    }

    private TdsReply answer(int type, ByteBuffer body, TransactSql session) throws IOException {
        TdsReply reply = new TdsReply();
        try {
            switch (type) {
                // A version and "encryption is not supported", each behind an entry that says where it is.
                case PRELOGIN -> reply.bytes(HexFormat.of().parseHex("00000b00060100110001ff10000000000002"));
                case LOGIN -> login(body, reply);
                case BATCH -> {
                    String sql = UTF_16LE.decode(body.position(body.getInt(0))).toString();
                    statements.add(sql);
                    session.run(sql, reply);
                }
                case BULK -> session.insert(new BulkStream(body), reply);
                case ATTENTION -> reply.done(TdsReply.CANCELLED, 0);
                default -> throw new IOException("Unknown message " + type);
            }
            return reply;
        } catch (SQLException e) {
            boolean syntax = String.valueOf(e.getSQLState()).startsWith("42");
            return new TdsReply().error(syntax ? 102 : 547, syntax ? 15 : 16, String.valueOf(e.getMessage()));
        }
    }

    private static void login(ByteBuffer body, TdsReply reply) {
        byte[] password = field(body, 44);
        for (int i = 0; i < password.length; i++) {
            int plain = (password[i] ^ 0xA5) & 0xFF;
            password[i] = (byte) (plain << 4 | plain >> 4);
        }
        String user = new String(field(body, 40), UTF_16LE);
        if (user.equals(USER) && new String(password, UTF_16LE).equals(PASSWORD)) {
            reply.welcome(PACKET_BYTES);
        } else {
            reply.error(18456, 14, "Login failed for user '" + user + "'.");
        }
    }

    private static byte[] field(ByteBuffer login, int entry) {
        int start = login.getChar(entry);
        return Arrays.copyOfRange(login.array(), start, start + 2 * login.getChar(entry + 2));
    }

    private void send(TdsReply reply, Socket socket) throws IOException {
        byte[] all = reply.toByteArray();
        int most = PACKET_BYTES - HEADER_BYTES;
        for (int start = 0; start < all.length; start += most) {
            if (start / most >= packetsBeforeHangUp) {
                throw new EOFException();
            }
            int length = Math.min(most, all.length - start);
            socket.getOutputStream()
                    .write(ByteBuffer.allocate(HEADER_BYTES + length)
                            .put((byte) REPLY)
                            .put((byte) (start + length == all.length ? 1 : 0))
                            .putShort((short) (HEADER_BYTES + length))
                            .putInt(0)
                            .put(all, start, length)
                            .array());
        }
    }

    private interface Task {
        void run() throws IOException, SQLException;
    }

    private static void inBackground(Task task) {
        Thread thread = new Thread(() -> {
            try {
                task.run();
            } catch (IOException e) {
                // The client has gone.
            } catch (SQLException e) {
                throw new IllegalStateException(e);
            }
        });
        thread.setDaemon(true);
        thread.start();
    }
}
