package dev.penstock.bench;

import java.math.BigDecimal;
import java.util.Locale;

/** Prints results, a row each: the work, two times, their ratio and the goal. */
final class Rows {
    private Rows() {}

    static void faster(String work, Contender ours, Contender peer, double goal) {
        double ratio = peer.seconds() / ours.seconds();
        print(work, ours, peer, ratio, "as fast", "at least", goal, ratio >= goal);
    }

    static void within(String work, Contender ours, Contender base, double goal) {
        double ratio = ours.seconds() / base.seconds();
        print(work, ours, base, ratio, "as long", "at most", goal, ratio <= goal);
    }

    /** A comparison that has no goal. */
    static void beside(String work, Contender ours, Contender other) {
        System.out.println(compared(work, ours, other, ours.seconds() / other.seconds(), "as long"));
    }

    static void alone(String work, Contender ours) {
        note(work, time(ours));
    }

    static void note(String work, String text) {
        System.out.printf("%-40s %s%n", work, text);
    }

    private static void print(
            String work,
            Contender ours,
            Contender other,
            double ratio,
            String sense,
            String bound,
            double goal,
            boolean met) {
        System.out.printf(
                "%s   goal %s %sx: %s%n",
                compared(work, ours, other, ratio, sense),
                bound,
                BigDecimal.valueOf(goal).stripTrailingZeros().toPlainString(),
                met ? "met" : "MISSED");
    }

    private static String compared(String work, Contender ours, Contender other, double ratio, String sense) {
        return String.format(Locale.ROOT, "%-40s %-24s %-30s %6.2fx %s", work, time(ours), time(other), ratio, sense);
    }

    private static String time(Contender contender) {
        return String.format(Locale.ROOT, "%s %.3f s", contender.name(), contender.seconds());
    }
}
