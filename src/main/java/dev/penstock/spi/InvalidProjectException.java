package dev.penstock.spi;

import static java.util.stream.Collectors.joining;

import java.util.Collection;
import java.util.Comparator;
import java.util.List;

/** Every reason why a project's files are refused, in file and line order. */
public final class InvalidProjectException extends PenstockException {
    private final transient List<Problem> problems;

    public InvalidProjectException(Collection<Problem> problems) {
        super(
                ErrorCode.INVALID_PROJECT,
                sorted(problems).stream().map(Problem::toString).collect(joining("\n")));
        this.problems = sorted(problems);
    }

    public static void throwIfAny(Collection<Problem> problems) {
        if (!problems.isEmpty()) {
            throw new InvalidProjectException(problems);
        }
    }

    public List<Problem> problems() {
        return problems;
    }

    private static List<Problem> sorted(Collection<Problem> problems) {
        return problems.stream()
                .distinct()
                .sorted(Comparator.comparing(Problem::file)
                        .thenComparingInt(Problem::line)
                        .thenComparingInt(Problem::column))
                .toList();
    }
}
