package dev.penstock.spi;

/** A place in a project file or a query. Lines and columns count from 1; a query has an empty file name. */
public record Location(String file, int line, int column) {
    public static Location startOf(String file) {
        return new Location(file, 1, 1);
    }

    /** The place of a character offset in a file's text. */
    public static Location of(String file, String text, int offset) {
        return startOf(file).advancedBy(text, offset);
    }

    /** The place of a character offset in a piece of text that starts here. */
    public Location advancedBy(String text, int offset) {
        String before = text.substring(0, Math.min(offset, text.length()));
        int breaks = (int) before.chars().filter(character -> character == '\n').count();
        int inLine = before.codePointCount(before.lastIndexOf('\n') + 1, before.length());
        return new Location(file, line + breaks, breaks == 0 ? column + inLine : inLine + 1);
    }

    @Override
    public String toString() {
        return file.isEmpty() ? "line " + line + ", column " + column : file + ":" + line + ":" + column;
    }
}
