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

    /**
     * The start of {@code repr()}, for an error message. A string is shown whole or not at all, because a part of a
     * secret could not be recognised and masked.
     */
    public static String brief(Object value) {
        return new Printer(BRIEF_LENGTH).write(value).out.toString();
    }

    private Printer write(Object value) {
        if (value instanceof String text
                ? text.length() > longest
                : value instanceof Bytes bytes && bytes.size() > longest) {
            out.append(omitted(value));
        } else if (value instanceof String text) {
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
            String text = value instanceof Value other ? other.repr() : str(value);
            out.append(text.length() > longest ? omitted(value) : text);
        }
        return this;
    }

    private static String omitted(Object value) {
        return "<a long " + Values.typeName(value) + ">";
    }

    private void writeElements(Container container, String before, String after) {
        out.append(before);
        StarlarkThread.work(container.size() + open.size());
        if (isOpen(container)) {
            out.append("...");
        } else {
            open.add(container);
            Limits.checkValueDepth(open.size());
            for (int i = 0; i < container.size(); i++) {
                out.append(i == 0 ? "" : ", ");
                if (out.length() > longest) {
                    out.append("...");
                    break;
                }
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
        for (int i = 0; i < text.length(); i++) {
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
        for (int i = 0; i < bytes.length; i++) {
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
