package dev.penstock.starlark.builtins;

import dev.penstock.starlark.Dict;
import dev.penstock.starlark.Numbers;
import dev.penstock.starlark.Printer;
import dev.penstock.starlark.Sequence;
import dev.penstock.starlark.StarlarkException;
import dev.penstock.starlark.TextBuilder;

/** One call of a string's {@code format} method. */
final class BraceFormat {
    private final Sequence positional;
    private final Dict named;
    private int nextAutomatic;
    private boolean numbered;

    private BraceFormat(Sequence positional, Dict named) {
        this.positional = positional;
        this.named = named;
    }

    static String format(String template, Sequence positional, Dict named) {
        BraceFormat call = new BraceFormat(positional, named);
        TextBuilder text = new TextBuilder();
        Search.charge(template.length());
        int done = 0;
        for (int at = 0; at < template.length(); at++) {
            char c = template.charAt(at);
            if (c != '{' && c != '}') {
                continue;
            }
            text.append(template, done, at);
            if (at + 1 < template.length() && template.charAt(at + 1) == c) {
                text.append(template.charAt(at++));
            } else {
                int end = c == '{' ? template.indexOf('}', at) : -1;
                if (end < 0) {
                    throw error("unmatched '" + c + "'. Write " + c + c + " for a brace");
                }
                text.append(call.field(template.substring(at + 1, end)));
                at = end;
            }
            done = at + 1;
        }
        return text.append(template, done, template.length()).toString();
    }

    private String field(String content) {
        if (content.indexOf('{') >= 0) {
            throw error("nested replacement fields are not supported. Use an f-string");
        }
        int colon = content.indexOf(':');
        String head = colon < 0 ? content : content.substring(0, colon);
        int bang = head.indexOf('!');
        String conversion = bang < 0 ? "" : head.substring(bang + 1);
        if (bang >= 0 && !conversion.equals("r") && !conversion.equals("s")) {
            throw error("unknown conversion " + Printer.brief(conversion) + ". Use !r or !s");
        }
        Object value = argument(bang < 0 ? head : head.substring(0, bang));
        return (String) Formatting.field(value, colon < 0 ? "" : content.substring(colon + 1), conversion);
    }

    private Object argument(String name) {
        if (name.isEmpty() || name.chars().allMatch(c -> c >= '0' && c <= '9')) {
            numbered |= !name.isEmpty();
            long index = name.isEmpty() ? nextAutomatic++ : Indexing.saturate(Numbers.parseInteger(name, 10));
            if (numbered && nextAutomatic > 0) {
                throw error("cannot mix manual and automatic field numbering");
            } else if (index >= positional.size()) {
                throw error("index out of range: no argument " + index);
            }
            return positional.elementAt((int) index);
        }
        Object value = named.get(name);
        if (value == null) {
            boolean path = name.contains(".") || name.contains("[");
            throw error("keyword " + Printer.brief(name) + " not found"
                    + (path ? ". The x.y and a[i] syntax is not supported here: use an f-string" : ""));
        }
        return value;
    }

    private static StarlarkException error(String problem) {
        return new StarlarkException("format: " + problem);
    }
}
