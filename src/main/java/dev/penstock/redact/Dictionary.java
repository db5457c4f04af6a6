package dev.penstock.redact;

import java.util.List;

/** Finds any of many words in one pass over a text (Aho-Corasick). A plus sign and a space count as the same. */
final class Dictionary {
    /** A shorter word counts only where it stands alone, or a password of one letter would blot out every log. */
    private static final int SHORTEST_ANYWHERE = 4;

    private static final int ROOT = 0;

    interface Finding {
        void at(int start, int end);
    }

    private final int[] asciiFromRoot = new int[128];
    private final char[] letter;
    private final int[] firstChild;
    private final int[] nextSibling;
    private final int[] fallback;
    private final int[] longestWord;
    private int nodes = 1;

    Dictionary(List<String> words) {
        int most = words.stream().mapToInt(String::length).sum() + 1;
        letter = new char[most];
        firstChild = new int[most];
        nextSibling = new int[most];
        fallback = new int[most];
        longestWord = new int[most];
        words.forEach(this::insert);
        link();
    }

    boolean isEmpty() {
        return nodes == 1;
    }

    /** Reports the stretches of the text that words cover. */
    void find(String text, Finding finding) {
        int node = ROOT;
        int from = 0;
        int to = 0;
        for (int end = 1; end <= text.length(); end++) {
            node = advance(node, fold(text.charAt(end - 1)));
            int start = end - longestWord[node];
            if (start < end && (end - start >= SHORTEST_ANYWHERE || standsAlone(text, start, end))) {
                if (start > to) {
                    finding.at(from, to);
                }
                from = start > to ? start : Math.min(from, start);
                to = end;
            }
        }
        finding.at(from, to);
    }

    private static boolean standsAlone(String text, int start, int end) {
        return (start == 0 || !Character.isLetterOrDigit(text.charAt(start - 1)))
                && (end == text.length() || !Character.isLetterOrDigit(text.charAt(end)));
    }

    private static char fold(char character) {
        return character == '+' ? ' ' : character;
    }

    private void insert(String word) {
        int node = ROOT;
        for (int i = 0; i < word.length(); i++) {
            char character = fold(word.charAt(i));
            int child = child(node, character);
            if (child == ROOT) {
                child = nodes++;
                letter[child] = character;
                nextSibling[child] = firstChild[node];
                firstChild[node] = child;
                if (node == ROOT && character < asciiFromRoot.length) {
                    asciiFromRoot[character] = child;
                }
            }
            node = child;
        }
        longestWord[node] = word.length();
    }

    private void link() {
        int[] queue = new int[nodes];
        int queued = 1;
        for (int next = 0; next < queued; next++) {
            int node = queue[next];
            for (int child = firstChild[node]; child != ROOT; child = nextSibling[child]) {
                fallback[child] = node == ROOT ? ROOT : advance(fallback[node], letter[child]);
                longestWord[child] = Math.max(longestWord[child], longestWord[fallback[child]]);
                queue[queued++] = child;
            }
        }
    }

    private int advance(int from, char character) {
        int node = from;
        int child = child(node, character);
        while (child == ROOT && node != ROOT) {
            node = fallback[node];
            child = child(node, character);
        }
        return child;
    }

    private int child(int node, char character) {
        if (node == ROOT && character < asciiFromRoot.length) {
            return asciiFromRoot[character];
        }
        int child = firstChild[node];
        while (child != ROOT && letter[child] != character) {
            child = nextSibling[child];
        }
        return child;
    }
}
