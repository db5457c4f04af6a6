package dev.penstock.starlark;

import java.math.BigDecimal;
import java.math.BigInteger;
import java.math.MathContext;
import java.math.RoundingMode;

/** Conversions between ints, floats and decimals, and their text. */
public final class Numbers {
    /** The decimal digits in {@link Limits#INTEGER_BITS}. */
    public static final int MOST_DIGITS = (int) (Limits.INTEGER_BITS * Math.log10(2)) + 1;

    private static final int LONGEST_PLAIN_SCALE = 100;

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
