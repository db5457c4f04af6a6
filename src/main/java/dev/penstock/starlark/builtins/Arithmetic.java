package dev.penstock.starlark.builtins;

import dev.penstock.starlark.Numbers;
import dev.penstock.starlark.Operator;
import dev.penstock.starlark.StarlarkException;
import dev.penstock.starlark.StarlarkThread;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.math.MathContext;
import java.math.RoundingMode;

/** Operators on two numbers. An int beside a float becomes a float, and either beside a decimal becomes a decimal. */
final class Arithmetic {
    /** Repeated multiplication would otherwise add digits without end. */
    private static final MathContext DECIMAL_DIGITS = new MathContext(1000, RoundingMode.HALF_EVEN);

    private static final int QUOTIENT_DIGITS = 28;

    private Arithmetic() {}

    static Object apply(Number a, Number b, Operator operator) {
        if (a instanceof Long x && b instanceof Long y) {
            return longs(x, y, operator);
        } else if (Numbers.isInteger(a) && Numbers.isInteger(b)) {
            return bigIntegers(a, b, operator);
        } else if ((a instanceof BigDecimal || b instanceof BigDecimal) && isFinite(a) && isFinite(b)) {
            return decimals(a, b, operator);
        }
        return floats(a, b, operator);
    }

    private static boolean isFinite(Number number) {
        return !(number instanceof Double real) || Double.isFinite(real);
    }

    private static Object longs(Long a, Long b, Operator operator) {
        return switch (operator) {
            case ADD -> LongArithmetic.add(a, b);
            case SUBTRACT -> LongArithmetic.subtract(a, b);
            case MULTIPLY -> LongArithmetic.multiply(a, b);
            case DIVIDE -> floats(a, b, operator);
            case SHIFT_LEFT -> b >= 0 && b < 63 ? LongArithmetic.multiply(a, 1L << b) : bigIntegers(a, b, operator);
            case SHIFT_RIGHT -> b >= 0 ? (Object) (a >> Math.min(b, 63)) : bigIntegers(a, b, operator);
            default -> bigIntegers(a, b, operator);
        };
    }

    static Object bigIntegers(Number a, Number b, Operator operator) {
        BigInteger x = Numbers.big(a);
        BigInteger y = Numbers.big(b);
        if (operator == Operator.DIVIDE || (operator == Operator.POWER && y.signum() < 0)) {
            return floats(a, b, operator);
        }
        boolean quadratic =
                operator == Operator.MULTIPLY || operator == Operator.FLOOR_DIVIDE || operator == Operator.MODULO;
        StarlarkThread.work(x.bitLength() / 64L * (quadratic ? 1 + y.bitLength() / 256 : 1));
        return Numbers.integer(
                switch (operator) {
                    case ADD -> x.add(y);
                    case SUBTRACT -> x.subtract(y);
                    case MULTIPLY -> x.multiply(y);
                    case FLOOR_DIVIDE -> x.subtract(modulo(x, y)).divide(y);
                    case MODULO -> modulo(x, y);
                    case AND -> x.and(y);
                    case OR -> x.or(y);
                    case XOR -> x.xor(y);
                    case POWER -> power(x, y);
                    default -> shift(x, y, operator == Operator.SHIFT_LEFT);
                });
    }

    private static BigInteger modulo(BigInteger x, BigInteger y) {
        checkDivisor(y.signum() == 0);
        BigInteger remainder = x.remainder(y);
        return remainder.signum() * y.signum() < 0 ? remainder.add(y) : remainder;
    }

    private static BigInteger power(BigInteger base, BigInteger exponent) {
        if (base.abs().bitLength() <= 1) {
            return base.pow(exponent.signum() == 0 ? 0 : exponent.testBit(0) ? 1 : 2);
        }
        Numbers.checkBits((base.abs().bitLength() - 1) * exponent.doubleValue());
        BigInteger result = base.pow(exponent.intValue());
        StarlarkThread.work(result.bitLength());
        return result;
    }

    private static BigInteger shift(BigInteger x, BigInteger count, boolean left) {
        if (count.signum() < 0) {
            throw new StarlarkException("negative shift count");
        } else if (left && x.signum() != 0) {
            Numbers.checkBits(x.bitLength() + count.doubleValue());
            return x.shiftLeft(count.intValue());
        }
        return x.shiftRight(count.bitLength() < Integer.SIZE ? count.intValue() : Integer.MAX_VALUE);
    }

    static double floats(Number a, Number b, Operator operator) {
        double x = Numbers.toDouble(a);
        double y = Numbers.toDouble(b);
        return switch (operator) {
            case ADD -> x + y;
            case SUBTRACT -> x - y;
            case MULTIPLY -> x * y;
            case DIVIDE -> x / divisor(y);
            case FLOOR_DIVIDE -> Math.floor(x / divisor(y));
            case MODULO -> modulo(x, divisor(y));
            case POWER -> power(x, y);
            default -> throw Operators.unsupported(a, b, operator);
        };
    }

    private static double divisor(double value) {
        checkDivisor(value == 0);
        return value;
    }

    private static double modulo(double x, double y) {
        double remainder = x % y;
        return remainder == 0 ? Math.copySign(0, y) : remainder < 0 != y < 0 ? remainder + y : remainder;
    }

    private static double power(double base, double exponent) {
        checkDivisor(base == 0 && exponent < 0);
        if (base < 0 && Double.isFinite(exponent) && exponent != Math.rint(exponent)) {
            throw new StarlarkException("a negative number has no fractional power");
        }
        return Math.pow(base, exponent);
    }

    private static Object decimals(Number a, Number b, Operator operator) {
        if (operator == Operator.POWER && !(b instanceof Long)) {
            return floats(a, b, operator);
        }
        BigDecimal x = Numbers.checkExponent(Numbers.toDecimal(a));
        BigDecimal y = Numbers.checkExponent(Numbers.toDecimal(b));
        long span = x.precision() + y.precision() + Math.abs(x.scale()) + Math.abs(y.scale());
        if (span > 100) {
            StarlarkThread.work(span * (1 + span / 64));
        }
        BigDecimal result = switch (operator) {
            case ADD -> x.add(y);
            case SUBTRACT -> x.subtract(y);
            case MULTIPLY -> x.multiply(y);
            case DIVIDE -> divide(x, y);
            case FLOOR_DIVIDE -> floorDivide(x, y);
            case MODULO -> x.subtract(floorDivide(x, y).multiply(y));
            case POWER -> power(x, b.longValue());
            default -> throw Operators.unsupported(a, b, operator);
        };
        return Numbers.checkExponent(result.round(DECIMAL_DIGITS));
    }

    private static BigDecimal divide(BigDecimal x, BigDecimal y) {
        checkDivisor(y.signum() == 0);
        int digits = Math.min(Math.max(QUOTIENT_DIGITS, x.precision()), DECIMAL_DIGITS.getPrecision());
        return x.divide(y, new MathContext(digits, RoundingMode.HALF_EVEN));
    }

    private static BigDecimal floorDivide(BigDecimal x, BigDecimal y) {
        checkDivisor(y.signum() == 0);
        return x.divide(y, 0, RoundingMode.FLOOR);
    }

    private static BigDecimal power(BigDecimal base, long exponent) {
        if (Math.abs((double) exponent) * (base.precision() + Math.abs(base.scale())) > Numbers.MOST_DIGITS) {
            throw StarlarkException.limit("this power of a decimal has too many digits. Convert it with float() first");
        }
        BigDecimal result = base.pow((int) Math.abs(exponent));
        StarlarkThread.work(8L * result.precision());
        return exponent < 0 ? divide(BigDecimal.ONE, result) : result;
    }

    private static void checkDivisor(boolean isZero) {
        if (isZero) {
            throw new StarlarkException("division by zero");
        }
    }
}
