package dev.penstock.model;

import dev.penstock.spi.ErrorCode;
import dev.penstock.spi.Location;
import dev.penstock.spi.PenstockException;
import java.util.ArrayList;
import java.util.List;

/** A directive's value as its author wrote it, and where. */
public record Written(String text, Location location) {
    public PenstockException error(String message) {
        return new PenstockException(ErrorCode.INVALID_PROJECT, location, message);
    }

    /** The parts between commas that are outside brackets and quotes. */
    public List<String> parts() {
        List<String> parts = new ArrayList<>();
        int depth = 0;
        int start = 0;
        char quote = 0;
        for (int i = 0; i <= text.length(); i++) {
            char next = i < text.length() ? text.charAt(i) : ',';
            if (i == text.length() || (next == ',' && quote == 0 && depth == 0)) {
                parts.add(text.substring(start, i).strip());
                start = i + 1;
            } else if (quote != 0) {
                quote = next == quote ? 0 : quote;
            } else if (next == '"' || next == '\'') {
                quote = next;
            } else {
                depth += next == '(' ? 1 : next == ')' ? -1 : 0;
            }
        }
        if (parts.contains("")) {
            throw error("The list " + text + " has an empty item.");
        }
        return parts;
    }

    /** The column names in a list that may be in brackets. */
    public List<String> names() {
        return new Written(text.replaceFirst("^[(\\[](.*)[)\\]]$", "$1"), location)
                .parts().stream().map(Written::unquote).toList();
    }

    public static String unquote(String name) {
        return name.length() > 1 && name.startsWith("\"") && name.endsWith("\"")
                ? name.substring(1, name.length() - 1).replace("\"\"", "\"")
                : name;
    }
}
