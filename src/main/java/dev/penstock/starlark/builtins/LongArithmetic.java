package dev.penstock.starlark.builtins;

import dev.penstock.starlark.Operator;

/** The commonest operators on two {@code Long}s, each small enough for the JVM to inline into generated code. */
public final class LongArithmetic {
    private LongArithmetic() {}

    public static boolean applies(Object a, Object b) {
        return a instanceof Long && b instanceof Long;
    }

    public static Object add(Object a, Object b) {
        long x = (Long) a;
        long y = (Long) b;
        long sum = x + y;
        return ((x ^ sum) & (y ^ sum)) < 0 ? Arithmetic.bigIntegers(x, y, Operator.ADD) : (Object) sum;
    }

    public static Object subtract(Object a, Object b) {
        long x = (Long) a;
        long y = (Long) b;
        long difference = x - y;
        return ((x ^ y) & (x ^ difference)) < 0 ? Arithmetic.bigIntegers(x, y, Operator.SUBTRACT) : (Object) difference;
    }

    public static Object multiply(Object a, Object b) {
        long x = (Long) a;
        long y = (Long) b;
        long low = x * y;
        return Math.multiplyHigh(x, y) != low >> 63 ? Arithmetic.bigIntegers(x, y, Operator.MULTIPLY) : (Object) low;
    }

    public static Object floorDivide(Object a, Object b) {
        long x = (Long) a;
        long y = (Long) b;
        return y == 0 || y == -1 ? Arithmetic.bigIntegers(x, y, Operator.FLOOR_DIVIDE) : (Object) Math.floorDiv(x, y);
    }

    public static Object modulo(Object a, Object b) {
        long x = (Long) a;
        long y = (Long) b;
        return y == 0 ? Arithmetic.bigIntegers(x, y, Operator.MODULO) : (Object) Math.floorMod(x, y);
    }

    public static Object and(Object a, Object b) {
        return (Long) a & (Long) b;
    }

    public static Object or(Object a, Object b) {
        return (Long) a | (Long) b;
    }

    public static Object xor(Object a, Object b) {
        return (Long) a ^ (Long) b;
    }
}
