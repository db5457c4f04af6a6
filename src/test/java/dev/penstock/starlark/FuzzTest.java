package dev.penstock.starlark;

import static org.assertj.core.api.Assertions.assertThat;

import dev.penstock.starlark.builtins.Universe;
import dev.penstock.starlark.syntax.SyntaxException;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** No input may raise a Java exception. For a long run, set {@code fuzz.rounds} and {@code fuzz.seed}. */
class FuzzTest {
    private static final int ROUNDS = Integer.getInteger("fuzz.rounds", 1500);
    private static final Limits LIMITS = Limits.DEFAULT.withSteps(50_000).withMemoryBytes(4 << 20);
    private static final Builtin IGNORE = Builtin.of("ignore(*values)", (thread, args) -> None.NONE);
    private static final List<String> OPERATORS = words("+ - * / // % ** & | ^ << >> == != < <= > >= in and or");
    private static final List<String> FRAGMENTS = words(
            "( ) [ ] { } , : ; . = += * ** \\ \" ' ''' f\" b' r' !r # \n \n\t if else for in def lambda not is load"
                    + " return break while 0x 1e 0 😀 \0 \\u12 ->");
    private static final List<String> VALUES = words("""
            None True 0 1 -1 2 3 36 255 65536 2147483647 -2147483648 4294967296 9223372036854775807
            (-9223372036854775807-1) (1<<64) (-10**400) 0.0 -0.0 0.5 -2.5 1e308 5e-324 float("nan") float("-inf")
            decimal("0") decimal("-1.50") decimal("1e70000") decimal("7e-70000") decimal("0e-500") "" "a" "a,b\\n" "12" "1e5"
            "😀ß" ("😀a"*70) "%s" "%5.2f%c" "%(a)s" "%.0g%x" "{}" "{0:>5}{a!r}" "{:010,.3}" "{:_b}" b"" b"\\xffa" [] [1,2,3]
            ["b","a"] [(1,2)] () (1,"a") {} {"a":1} set() set([1,2]) range(0) range(5) range(9,-1<<62,-7) "ab".elems() len
            (lambda*a,**k:a) (lambda:0) x y""".replace('\n', ' '));

    private final Random random = new Random(Long.getLong("fuzz.seed", 3));
    private final List<String> functions = Universe.names().stream().sorted().toList();
    private final List<List<String>> methods = new ArrayList<>();
    private int finished;

    private static List<String> words(String text) {
        return List.of(text.split(" +"));
    }

    private <T> T pick(List<T> choices) {
        return choices.get(random.nextInt(choices.size()));
    }

    private void attempt(String source) {
        try {
            Scripts.run(source, LIMITS, Map.of("eq", IGNORE, "fails", IGNORE));
            finished++;
        } catch (SyntaxException e) {
            assertThat(e.problems()).isNotEmpty();
        } catch (StarlarkException e) {
            assertThat(e.frames()).as(source).isNotEmpty();
            assertThat(e.getMessage()).as(source).doesNotContain("the server has no memory", "nested too deeply");
        } catch (RuntimeException | LinkageError e) {
            throw new AssertionError(source, e);
        }
    }

    @Test
    void damagedScriptsFailCleanly() throws IOException {
        for (String name : Scripts.EXAMPLES) {
            List<String> paragraphs = List.of(Scripts.example(name).split("\n\n"));
            for (int round = 0; round < ROUNDS / 4; round++) {
                StringBuilder text = new StringBuilder(pick(paragraphs));
                for (int edits = random.nextInt(3); edits >= 0; edits--) {
                    int at = random.nextInt(text.length() + 1);
                    int length = random.nextInt(20) == 0 ? text.length() : random.nextInt(3);
                    text.replace(at, at + length, pick(pick(List.of(FRAGMENTS, OPERATORS, VALUES, List.of("")))));
                }
                attempt(text.toString());
            }
        }
        assertThat(finished).isPositive();
    }

    @Test
    void everyOperationFailsCleanlyOnAwkwardValues() {
        for (String receiver : words("'a,b,a' '{}{a:5}' ('😀a'*70) '' x y set([1,2]) b'a'")) {
            for (String name : Scripts.result("x, y = [], {}\nresult = dir(" + receiver + ")")
                    .split("\\W+")) {
                methods.add(List.of(receiver, name.isEmpty() ? "absent" : name));
            }
        }
        for (int round = 0; round < ROUNDS; round++) {
            attempt("x, y = [1, 2], {'a': 1}\n" + statement(2, "") + "str(x) + repr(y)");
        }
        assertThat(finished).isGreaterThan(ROUNDS / 20);
    }

    private String statement(int depth, String indent) {
        String inner = indent + " ";
        return indent
                + switch (random.nextInt(depth == 0 ? 6 : 9)) {
                    case 0 ->
                        pick(words("x y x[0] y['a']")) + pick(OPERATORS.subList(0, 12)) + "=" + expression(0) + "\n";
                    case 1 -> pick(words("x,y x[-1] y[x] x.a")) + "=" + expression(1) + "\n";
                    case 6 ->
                        "for x in " + expression(0) + ":\n" + statement(depth - 1, inner) + inner
                                + pick(words("break continue pass")) + "\n";
                    case 7 -> pick(words("if while")) + " " + expression(1) + ":\n" + statement(depth - 1, inner);
                    case 8 -> "def f(x=x):\n" + statement(depth - 1, inner) + inner + "return x\n" + indent + "y=f()\n";
                    default -> "x=" + expression(1 + random.nextInt(2)) + "\n";
                };
    }

    private String expression(int depth) {
        if (depth == 0) {
            return pick(VALUES);
        }
        String first = "(" + expression(depth - 1) + ")";
        String second = "(" + expression(random.nextInt(depth)) + ")";
        return switch (random.nextInt(12)) {
            case 0, 1, 2 -> first + " " + pick(OPERATORS) + " " + second;
            case 3, 4 -> pick(functions) + arguments(depth);
            case 5, 6, 7 -> String.join(".", pick(methods)) + arguments(depth);
            case 8 -> first + "[" + second + pick(List.of("", ":", "::" + expression(0), ":" + expression(0))) + "]";
            case 9 -> "f'{" + first + ":" + pick(words("5 08,.2f .0e .3g #x .1% ^9.2 +_d .900f .0")) + "}'";
            case 10 -> pick(List.of("-", "~", "not ", second + " if x else ")) + first;
            default -> pick(List.of("{" + first + ":x}", "[" + first + " for x in " + second + "]"));
        };
    }

    private String arguments(int depth) {
        return Stream.generate(
                        () -> (random.nextInt(12) == 0 ? pick(words("* ** key= a=")) : "") + expression(depth - 1))
                .limit(random.nextInt(4))
                .collect(Collectors.joining(",", "(", ")"));
    }
}
