package dev.penstock.starlark.syntax;

/**
 * A piece of source from {@code offset} to before {@code end}.
 *
 * @param value a literal's value, or else the spelling
 */
record Token(Kind kind, int offset, int end, Object value) {
    enum Kind {
        NAME,
        /** Punctuation or a keyword. */
        SYMBOL,
        LITERAL,
        NEWLINE,
        INDENT,
        OUTDENT,
        END,
        /** Opens an f-string, or the format specification of one of its fields. */
        FORMAT_START,
        FORMAT_END,
        /** The letter after {@code !} in a field. */
        CONVERSION,
        /** Stands for text that the lexer has already reported. */
        INVALID
    }

    String text() {
        return value.toString();
    }

    boolean is(String symbol) {
        return kind == Kind.SYMBOL && value.equals(symbol);
    }

    String describe() {
        return switch (kind) {
            case NEWLINE -> "the end of the line";
            case INDENT -> "an indented line";
            case OUTDENT -> "the end of the block";
            case END -> "the end of the file";
            case FORMAT_START -> "an f-string";
            case LITERAL -> value instanceof Number ? "a number" : "a string";
            default -> "'" + value + "'";
        };
    }
}
