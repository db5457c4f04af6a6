package dev.penstock.connector.format.csv;

import java.io.FilterReader;
import java.io.IOException;
import java.io.Reader;
import java.util.Optional;

/** What a pass over a file has seen of the things that the engine's own reader is particular about. */
final class Quirks {
    /** A quote after spaces at the start of a cell, which the engine would take as opening a quoted value. */
    boolean strayQuotes;
    /** The first line of the first row that runs over several. */
    long firstLongRow = Long.MAX_VALUE;

    /** Line ends that end a row, and so are in no quoted value. */
    private long rowEnds;

    private long lastRow;

    private long returns;
    private long feeds;
    private long pairs;
    private char last = '\n';

    /** The text, with its line ends counted as it is read. */
    Reader watch(Reader text) {
        return new FilterReader(text) {
            @Override
            public int read(char[] buffer, int offset, int length) throws IOException {
                int count = super.read(buffer, offset, length);
                for (int i = offset; i < offset + count; i++) {
                    if (buffer[i] <= '\r') {
                        returns += buffer[i] == '\r' ? 1 : 0;
                        feeds += buffer[i] == '\n' ? 1 : 0;
                        pairs += buffer[i] == '\n' && (i > offset ? buffer[i - 1] : last) == '\r' ? 1 : 0;
                    }
                }
                last = count > 0 ? buffer[offset + count - 1] : last;
                return count;
            }
        };
    }

    void skipped(long lines) {
        rowEnds += lines;
    }

    void rowStarts(long line) {
        if (lastRow > 0 && line > lastRow + 1) {
            firstLongRow = Math.min(firstLongRow, lastRow);
        }
        lastRow = line;
        rowEnds++;
    }

    void ended() {
        int unended = last == '\n' || last == '\r' ? 0 : 1;
        rowStarts(lineEnds() + unended + 1);
        rowEnds -= unended + 1;
    }

    long lineEnds() {
        return returns + feeds - pairs;
    }

    /** Takes in what was seen in the file's next part. */
    void add(Quirks next) {
        strayQuotes |= next.strayQuotes;
        if (!hasLongRows() && next.hasLongRows()) {
            firstLongRow = next.firstLongRow + lineEnds();
        }
        rowEnds += next.rowEnds;
        returns += next.returns;
        feeds += next.feeds;
        pairs += next.pairs;
    }

    boolean hasLongRows() {
        return firstLongRow != Long.MAX_VALUE;
    }

    /** The engine's name for the line end, if all rows have the same. Excel puts bare feeds in values between pairs. */
    Optional<String> lineEnd() {
        if (returns == 0) {
            return Optional.of("\\n");
        }
        return returns == pairs && (pairs == feeds || pairs == rowEnds) ? Optional.of("\\r\\n") : Optional.empty();
    }
}
