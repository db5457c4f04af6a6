package dev.penstock.script.standard;

import dev.penstock.starlark.Arguments;
import dev.penstock.starlark.Builtin;
import dev.penstock.starlark.Numbers;
import dev.penstock.starlark.Struct;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.util.function.DoubleBinaryOperator;
import java.util.function.DoubleUnaryOperator;

/** The {@code math} module. Rounding is exact for ints and decimals; the rest works in floats. */
final class MathModule {
    private static final int MOST_PLACES = 1000;

    static final Struct MODULE = Struct.module(
                    "math",
                    whole("ceil", RoundingMode.CEILING),
                    whole("floor", RoundingMode.FLOOR),
                    whole("trunc", RoundingMode.DOWN),
                    Builtin.of("math.round(x, digits?)", (thread, arguments) -> round(arguments)),
                    unary("fabs", Math::abs),
                    unary("sqrt", Math::sqrt),
                    unary("exp", Math::exp),
                    unary("log10", Math::log10),
                    unary("log2", x -> logarithm(x, 2)),
                    unary("sin", Math::sin),
                    unary("cos", Math::cos),
                    unary("tan", Math::tan),
                    unary("asin", Math::asin),
                    unary("acos", Math::acos),
                    unary("atan", Math::atan),
                    unary("sinh", Math::sinh),
                    unary("cosh", Math::cosh),
                    unary("tanh", Math::tanh),
                    unary("degrees", Math::toDegrees),
                    unary("radians", Math::toRadians),
                    binary("pow", Math::pow),
                    binary("atan2", Math::atan2),
                    binary("hypot", Math::hypot),
                    binary("copysign", Math::copySign),
                    binary("mod", (x, y) -> x % y),
                    Builtin.of(
                            "math.log(x, base?)",
                            (thread, arguments) -> logarithm(arguments.number(0), arguments.number(1, Math.E))),
                    Builtin.of("math.isnan(x)", (thread, arguments) -> Double.isNaN(arguments.number(0))),
                    Builtin.of("math.isinf(x)", (thread, arguments) -> Double.isInfinite(arguments.number(0))),
                    Builtin.of("math.isfinite(x)", (thread, arguments) -> Double.isFinite(arguments.number(0))))
            .with("pi", Math.PI)
            .with("e", Math.E)
            .with("inf", Double.POSITIVE_INFINITY)
            .with("nan", Double.NaN);

    private MathModule() {}

    private static Builtin unary(String name, DoubleUnaryOperator function) {
        return Builtin.of("math." + name + "(x)", (thread, arguments) -> function.applyAsDouble(arguments.number(0)));
    }

    private static Builtin binary(String name, DoubleBinaryOperator function) {
        return Builtin.of(
                "math." + name + "(x, y)",
                (thread, arguments) -> function.applyAsDouble(arguments.number(0), arguments.number(1)));
    }

    private static Builtin whole(String name, RoundingMode rounding) {
        return Builtin.of(
                "math." + name + "(x)",
                (thread, arguments) -> Numbers.toInteger(arguments.as(0, Number.class, "a number"), rounding));
    }

    /** Halves go away from zero, as in SQL. */
    private static Object round(Arguments arguments) {
        Number number = arguments.as(0, Number.class, "a number");
        if (!arguments.has(1)) {
            return Numbers.toInteger(number, RoundingMode.HALF_UP);
        }
        long digits = arguments.integer(1);
        if (digits < -MOST_PLACES || digits > MOST_PLACES) {
            throw arguments.error("digits must be from -1000 to 1000");
        }
        BigDecimal rounded = Numbers.round(Numbers.toDecimal(number), (int) digits, RoundingMode.HALF_UP);
        if (number instanceof Double) {
            return rounded.doubleValue();
        }
        return number instanceof BigDecimal ? rounded : Numbers.integer(rounded.toBigInteger());
    }

    /** A quotient of logarithms can miss a whole power, which a ceiling would then overshoot. */
    private static double logarithm(double x, double base) {
        double quotient = Math.log(x) / Math.log(base);
        return Math.pow(base, Math.rint(quotient)) == x ? Math.rint(quotient) : quotient;
    }
}
