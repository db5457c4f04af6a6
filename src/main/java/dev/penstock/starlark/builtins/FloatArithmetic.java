package dev.penstock.starlark.builtins;

import dev.penstock.starlark.Operator;

/** The commonest operators on a float and a float or {@code Long}, for inlining as {@link LongArithmetic} is. */
public final class FloatArithmetic {
    private FloatArithmetic() {}

    public static boolean applies(Object a, Object b) {
        return a instanceof Double
                ? b instanceof Double || b instanceof Long
                : b instanceof Double && a instanceof Long;
    }

    public static Object add(Object a, Object b) {
        return real(a) + real(b);
    }

    public static Object subtract(Object a, Object b) {
        return real(a) - real(b);
    }

    public static Object multiply(Object a, Object b) {
        return real(a) * real(b);
    }

    public static Object divide(Object a, Object b) {
        return real(b) == 0 ? Operators.binary(a, b, Operator.DIVIDE) : (Object) (real(a) / real(b));
    }

    private static double real(Object number) {
        return number instanceof Double real ? real : (Long) number;
    }
}
