package dev.penstock.connector.format.csv;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.Reader;

/** Rewrites the backslash escapes inside quotes in the standard way, with the quote doubled. */
final class BackslashReader extends Reader {
    private final Reader text;
    private final char quote;
    private boolean quoted;
    private int pending = -1;

    BackslashReader(Reader text, char quote) {
        this.text = new BufferedReader(text);
        this.quote = quote;
    }

    @Override
    public int read() throws IOException {
        if (pending >= 0) {
            int held = pending;
            pending = -1;
            return held;
        }
        int character = text.read();
        if (quoted && character == '\\') {
            int escaped = text.read();
            pending = escaped == '\\' ? -1 : escaped;
            return escaped == quote ? quote : character;
        }
        quoted ^= character == quote;
        return character;
    }

    @Override
    public int read(char[] target, int offset, int length) throws IOException {
        for (int count = 0; count < length; count++) {
            int character = read();
            if (character < 0) {
                return count == 0 ? -1 : count;
            }
            target[offset + count] = (char) character;
        }
        return length;
    }

    @Override
    public void close() throws IOException {
        text.close();
    }
}
