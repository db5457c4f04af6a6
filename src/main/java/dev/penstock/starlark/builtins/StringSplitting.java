package dev.penstock.starlark.builtins;

import static dev.penstock.starlark.builtins.StringMethods.isSpace;
import static dev.penstock.starlark.builtins.StringMethods.part;
import static dev.penstock.starlark.builtins.StringMethods.text;

import dev.penstock.starlark.Arguments;
import dev.penstock.starlark.Builtin;
import dev.penstock.starlark.None;
import dev.penstock.starlark.StarlarkList;
import dev.penstock.starlark.StarlarkThread;
import dev.penstock.starlark.Tuple;
import java.util.List;

/** The methods that cut a string into several. */
final class StringSplitting {
    private StringSplitting() {}

    private interface Splitter {
        void split(Arguments args, StarlarkList pieces);
    }

    static List<Builtin> all() {
        return List.of(
                Builtin.of("partition(separator, /)", (thread, args) -> partition(args, false)),
                Builtin.of("rpartition(separator, /)", (thread, args) -> partition(args, true)),
                Builtin.of("split(sep?, maxsplit?)", (thread, args) -> pieces(thread, args, StringSplitting::split)),
                Builtin.of(
                        "rsplit(sep?, maxsplit?)",
                        (thread, args) -> Indexing.slice(
                                pieces(thread, args, StringSplitting::splitFromEnd), None.NONE, None.NONE, -1L)),
                Builtin.of("splitlines(keepends?)", (thread, args) -> pieces(thread, args, StringSplitting::lines)));
    }

    /** Many short pieces take far more memory than the string did, so the list is counted as it grows. */
    private static StarlarkList pieces(StarlarkThread thread, Arguments args, Splitter splitter) {
        StarlarkList pieces = new StarlarkList();
        Search.charge(text(args).length());
        thread.hold(pieces);
        splitter.split(args, pieces);
        thread.release();
        return pieces;
    }

    private static String separator(Arguments args) {
        if (args.string(0).isEmpty()) {
            throw args.error("empty separator");
        }
        return args.string(0);
    }

    private static Tuple partition(Arguments args, boolean fromEnd) {
        String text = text(args);
        String separator = separator(args);
        int at = fromEnd
                ? Search.last(text, separator, 0, text.length())
                : Search.first(text, separator, 0, text.length());
        if (at < 0) {
            return fromEnd ? Tuple.of("", "", text) : Tuple.of(text, "", "");
        }
        return Tuple.of(part(text, 0, at), separator, part(text, at + separator.length(), text.length()));
    }

    private static void split(Arguments args, StarlarkList pieces) {
        String text = text(args);
        long remaining = args.integer(1, -1);
        int start = 0;
        if (args.has(0)) {
            String separator = separator(args);
            int at = Search.first(text, separator, 0, text.length());
            for (; at >= 0 && remaining-- != 0; at = Search.first(text, separator, start, text.length())) {
                pieces.add(part(text, start, at));
                start = at + separator.length();
            }
            pieces.add(part(text, start, text.length()));
            return;
        }
        for (start = skip(text, 0, 1, true); start < text.length(); ) {
            int end = remaining-- == 0 ? text.length() : skip(text, start, 1, false);
            pieces.add(part(text, start, end));
            start = skip(text, end, 1, true);
        }
    }

    /** Adds the pieces last first. */
    private static void splitFromEnd(Arguments args, StarlarkList pieces) {
        String text = text(args);
        long remaining = args.integer(1, -1);
        int end = text.length();
        if (args.has(0)) {
            String separator = separator(args);
            int at = Search.last(text, separator, 0, end);
            for (; at >= 0 && remaining-- != 0; at = Search.last(text, separator, 0, end)) {
                pieces.add(part(text, at + separator.length(), end));
                end = at;
            }
            pieces.add(part(text, 0, end));
            return;
        }
        for (int last = skip(text, end - 1, -1, true); last >= 0; ) {
            int before = remaining-- == 0 ? -1 : skip(text, last, -1, false);
            pieces.add(part(text, before + 1, last + 1));
            last = skip(text, before, -1, true);
        }
    }

    /** Moves past the characters that are spaces, or past those that are not. */
    private static int skip(String text, int from, int direction, boolean spaces) {
        int at = from;
        while (at >= 0 && at < text.length() && isSpace(text.charAt(at)) == spaces) {
            at += direction;
        }
        return at;
    }

    private static void lines(Arguments args, StarlarkList pieces) {
        String text = text(args);
        boolean keepEnds = args.bool(0, false);
        for (int start = 0; start < text.length(); ) {
            int end = start;
            while (end < text.length() && text.charAt(end) != '\n' && text.charAt(end) != '\r') {
                end++;
            }
            int next = Math.min(end + (text.startsWith("\r\n", end) ? 2 : 1), text.length());
            pieces.add(part(text, start, keepEnds ? next : end));
            start = next;
        }
    }
}
