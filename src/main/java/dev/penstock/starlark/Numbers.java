package dev.penstock.starlark;

import java.math.BigDecimal;
import java.math.BigInteger;
import java.math.MathContext;
import java.math.RoundingMode;
import java.util.regex.Pattern;

/** Conversions between ints, floats and decimals, and their text. */
public final class Numbers {
    /** The decimal digits in {@link Limits#INTEGER_BITS}. */
    public static final int MOST_DIGITS = (int) (Limits.INTEGER_BITS * Math.log10(2)) + 1;

    private static final int LONGEST_PLAIN_SCALE = 100;
    private static final Pattern DECIMAL = Pattern.compile("[+-]?+(?:\\d++\\.?+\\d*+|\\.\\d++)(?:[eE][+-]?+\\d++)?+");
    private static final Pattern NOT_FINITE = Pattern.compile("(?i)[+-]?(?:inf|infinity|nan)");

    private Numbers() {}

    public static boolean isInteger(Object value) {
        return value instanceof Long || value instanceof BigInteger;
    }

    /** The int value: a {@code Long} if it fits one. */
    public static Number integer(BigInteger value) {
        if (value.bitLength() < Long.SIZE) {
            return value.longValue();
        }
        checkBits(value.bitLength());
        StarlarkThread.work(value.bitLength() / 8);
        return value;
    }

    /** Reads an int in a base from 2 to 36, or with base 0 as a literal is read. */
    public static Number parseInteger(String text, int base) {
        boolean negative = text.startsWith("-");
        int start = negative || text.startsWith("+") ? 1 : 0;
        int radix = base == 0 ? 10 : base;
        boolean valid = true;
        if (text.length() > start + 1 && text.charAt(start) == '0') {
            int prefixed = switch (text.charAt(start + 1)) {
                case 'x', 'X' -> 16;
                case 'o', 'O' -> 8;
                case 'b', 'B' -> 2;
                default -> -1;
            };
            if (prefixed > 0 && (base == 0 || base == prefixed)) {
                radix = prefixed;
                start += 2;
            } else {
                valid = base != 0;
            }
        }
        for (int i = start; i < text.length() && valid; i++) {
            valid = text.charAt(i) < 0x80 && Character.digit(text.charAt(i), radix) >= 0;
        }
        int digits = text.length() - start;
        if (!valid || digits == 0) {
            throw new StarlarkException("invalid literal for an int in base " + radix + ": " + Printer.brief(text));
        } else if (digits <= (radix <= 10 ? 18 : 12)) {
            return (negative ? -1 : 1) * Long.parseLong(text, start, text.length(), radix);
        }
        checkBits((digits - 1) * Math.log(radix) / Math.log(2));
        StarlarkThread.work((long) digits * digits / 256);
        BigInteger value = new BigInteger(text.substring(start), radix);
        return integer(negative ? value.negate() : value);
    }

    /** Reads a float, or a name of infinity or NaN. */
    public static double parseFloat(String text) {
        if (text.length() > LONGEST_PLAIN_SCALE) {
            StarlarkThread.work(text.length());
        }
        if (DECIMAL.matcher(text).matches()) {
            double value = Double.parseDouble(text);
            if (Double.isInfinite(value)) {
                throw new StarlarkException("too large for a float: " + Printer.brief(text));
            }
            return value;
        } else if (!NOT_FINITE.matcher(text).matches()) {
            throw new StarlarkException("invalid literal for a float: " + Printer.brief(text));
        }
        boolean infinite = text.contains("f") || text.contains("F");
        return !infinite ? Double.NaN : text.startsWith("-") ? Double.NEGATIVE_INFINITY : Double.POSITIVE_INFINITY;
    }

    public static BigDecimal parseDecimal(String text) {
        if (text.length() > MOST_DIGITS || !DECIMAL.matcher(text).matches()) {
            throw new StarlarkException("invalid literal for a decimal: " + Printer.brief(text));
        }
        StarlarkThread.work((long) text.length() * text.length() / 256);
        try {
            return checkExponent(new BigDecimal(text));
        } catch (NumberFormatException e) {
            throw new StarlarkException("a decimal's exponent is out of range: " + Printer.brief(text), e);
        }
    }

    /** Refuses a decimal so large or small that arithmetic on it could take without end. */
    public static BigDecimal checkExponent(BigDecimal value) {
        if (Math.abs((long) value.scale()) > MOST_DIGITS) {
            throw StarlarkException.limit("a decimal's exponent is beyond the limit of " + MOST_DIGITS);
        }
        return value;
    }

    /** Refuses to make an int of this many bits, if they are too many. */
    public static void checkBits(double bits) {
        if (bits > Limits.INTEGER_BITS) {
            throw StarlarkException.limit("an int would be larger than the limit of " + Limits.INTEGER_BITS + " bits");
        }
    }

    /** An int as a {@code BigInteger}. */
    public static BigInteger big(Object integer) {
        return integer instanceof Long small ? BigInteger.valueOf(small) : (BigInteger) integer;
    }

    public static double toDouble(Number number) {
        double result = number.doubleValue();
        if (Double.isInfinite(result) && !(number instanceof Double)) {
            throw new StarlarkException(Values.typeName(number) + " too large to convert to float");
        }
        return result;
    }

    /** Any number rounded to an int. */
    public static Number toInteger(Number number, RoundingMode rounding) {
        if (isInteger(number)) {
            return number;
        }
        if (number instanceof Double real && rounding == RoundingMode.DOWN && Math.abs(real) < 0x1p62) {
            return real.longValue();
        }
        return integer(round(toExactDecimal(number), 0, rounding).toBigInteger());
    }

    /** Sets the scale, without the work that an extreme exponent would otherwise cause. */
    public static BigDecimal round(BigDecimal value, int scale, RoundingMode rounding) {
        long digits = (long) value.precision() - value.scale() + scale;
        if (digits < 0 || value.signum() == 0) {
            return BigDecimal.valueOf(value.signum(), scale + 2).setScale(scale, rounding);
        }
        checkBits((digits - 1) / Math.log10(2));
        if (digits > LONGEST_PLAIN_SCALE) {
            StarlarkThread.work(digits);
        }
        return value.setScale(scale, rounding);
    }

    /** A number as a decimal. A float becomes the digits that it prints as, so 0.1 is one tenth. */
    public static BigDecimal toDecimal(Number number) {
        return number instanceof Double real && Double.isFinite(real) ? shortest(real) : toExactDecimal(number);
    }

    /** A number as a decimal. A float becomes its exact binary value. */
    public static BigDecimal toExactDecimal(Number number) {
        if (number instanceof Double real) {
            if (!Double.isFinite(real)) {
                throw new StarlarkException("cannot convert " + format(real) + " to an int or decimal");
            }
            return new BigDecimal(real);
        } else if (number instanceof Long small) {
            return BigDecimal.valueOf(small);
        }
        return number instanceof BigInteger big ? new BigDecimal(big) : (BigDecimal) number;
    }

    /** The fewest digits that read back as this float. Java 17's own conversion sometimes gives more. */
    private static BigDecimal shortest(double value) {
        BigDecimal digits = BigDecimal.valueOf(value).stripTrailingZeros();
        boolean subnormal = value != 0 && Math.abs(value) < Double.MIN_NORMAL;
        if (digits.precision() > 15 || subnormal) {
            BigDecimal exact = new BigDecimal(value);
            for (int precision = subnormal ? 1 : 15; precision <= digits.precision(); precision++) {
                BigDecimal candidate = exact.round(new MathContext(precision, RoundingMode.HALF_EVEN));
                if (candidate.doubleValue() == value) {
                    digits = candidate.stripTrailingZeros();
                    break;
                }
            }
        }
        return digits.scale() < 0 && Math.abs(value) < 1e16 ? digits.setScale(0) : digits;
    }

    /** What {@code str()} gives for a float. */
    public static String format(double value) {
        if (!Double.isFinite(value)) {
            return Double.isNaN(value) ? "nan" : value > 0 ? "+inf" : "-inf";
        }
        String quick = Double.toString(value);
        if (quick.length() < 16 && quick.indexOf('E') < 0) {
            return quick;
        }
        BigDecimal digits = shortest(value);
        int exponent = digits.precision() - digits.scale() - 1;
        if (exponent >= -4 && exponent < 16) {
            return digits.toPlainString() + (digits.scale() > 0 ? "" : ".0");
        }
        return digits.scaleByPowerOfTen(-exponent).toPlainString() + exponent(exponent);
    }

    /** An exponent as it follows a mantissa, such as {@code e+06}. */
    public static String exponent(long power) {
        return (power < 0 ? "e-" : "e+") + (Math.abs(power) < 10 ? "0" : "") + Math.abs(power);
    }

    /** What {@code str()} gives for a decimal: every digit, with an exponent only if that is extreme. */
    public static String format(BigDecimal value) {
        return Math.abs((long) value.scale()) <= LONGEST_PLAIN_SCALE ? value.toPlainString() : value.toString();
    }
}
