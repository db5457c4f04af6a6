package dev.penstock.starlark;

import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;

/** Turns values into text, as {@code str()} and {@code repr()} do. */
public final class Printer {
    private static final int BRIEF_LENGTH = 200;
    private static final String ESCAPED = "\007\b\f\n\r\t\013\\\"";
    private static final String ESCAPES = "abfnrtv\\\"";

    private final TextBuilder out = new TextBuilder();
    private final List<Container> open = new ArrayList<>();
    private final int longest;

    private Printer(int longest) {
        this.longest = longest;
    }

    public static String str(Object value) {
        if (value instanceof String text) {
            return text;
        } else if (value instanceof Long number) {
            return number.toString();
        } else if (value instanceof Boolean bool) {
            return bool ? "True" : "False";
        } else if (value instanceof Double number) {
            return Numbers.format(number);
        } else if (value instanceof BigDecimal number) {
            return Numbers.format(number);
        } else if (value instanceof BigInteger number) {
            StarlarkThread.work(number.bitLength());
        }
        return value.toString();
    }

    public static String repr(Object value) {
        return new Printer(Integer.MAX_VALUE).write(value).out.toString();
    }

    /** The start of {@code repr()}, for an error message. */
    public static String brief(Object value) {
        String text = new Printer(BRIEF_LENGTH).write(value).out.toString();
        return text.length() <= BRIEF_LENGTH ? text : text.substring(0, BRIEF_LENGTH) + "...";
    }

    private Printer write(Object value) {
        if (value instanceof String text) {
            quote(text);
        } else if (value instanceof Bytes bytes) {
            quote(bytes.array());
        } else if (value instanceof StarlarkList list) {
            writeElements(list, "[", "]");
        } else if (value instanceof Tuple tuple) {
            writeElements(tuple, "(", tuple.size == 1 ? ",)" : ")");
        } else if (value instanceof Dict dict) {
            writeElements(dict, "{", "}");
        } else if (value instanceof StarlarkSet set) {
            writeElements(set, set.truth() ? "set([" : "set(", set.truth() ? "])" : ")");
        } else {
            out.append(value instanceof Value other ? other.repr() : str(value));
        }
        return this;
    }

    private void writeElements(Container container, String before, String after) {
        out.append(before);
        StarlarkThread.work(container.size() + open.size());
        if (isOpen(container)) {
            out.append("...");
        } else {
            open.add(container);
            Limits.checkValueDepth(open.size());
            for (int i = 0; i < container.size() && out.length() <= longest; i++) {
                out.append(i == 0 ? "" : ", ");
                write(container.elementAt(i));
                if (container instanceof Dict dict) {
                    out.append(": ");
                    write(dict.valueAt(i));
                }
            }
            open.remove(open.size() - 1);
        }
        out.append(after);
    }

    private boolean isOpen(Container container) {
        for (Container outer : open) {
            if (outer == container) {
                return true;
            }
        }
        return false;
    }

    private void quote(String text) {
        out.append('"');
        for (int i = 0; i < text.length() && out.length() <= longest; i++) {
            char c = text.charAt(i);
            if (c < 0x80) {
                escape(c);
            } else if (Character.isISOControl(c)) {
                out.append("\\u").append(HexFormat.of().toHexDigits(c));
            } else {
                out.append(c);
            }
        }
        out.append('"');
    }

    private void quote(byte[] bytes) {
        out.append("b\"");
        for (int i = 0; i < bytes.length && out.length() <= longest; i++) {
            escape((char) (bytes[i] & 0xFF));
        }
        out.append('"');
    }

    private void escape(char c) {
        int known = ESCAPED.indexOf(c);
        if (known >= 0) {
            out.append('\\').append(ESCAPES.charAt(known));
        } else if (c < ' ' || c > '~') {
            out.append("\\x").append(HexFormat.of().toHexDigits((byte) c));
        } else {
            out.append(c);
        }
    }
}
