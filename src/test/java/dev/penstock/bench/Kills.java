package dev.penstock.bench;

import dev.penstock.run.KillDrill;

/** Kills one of two servers during incremental loads, 100 times or as often as the argument says, and checks every table. */
public final class Kills {
    private Kills() {}

    public static void main(String[] arguments) {
        int kills = arguments.length == 0 ? 100 : Integer.parseInt(arguments[0]);
        int takenOver = 0;
        try (KillDrill drill = new KillDrill(System.nanoTime())) {
            for (int kill = 1; kill <= kills; kill++) {
                takenOver += drill.killDuringALoad() ? 1 : 0;
                drill.verify();
                System.out.printf(
                        "%d kills, %d of them in the middle of a run; all six tables are exact%n", kill, takenOver);
            }
        }
        System.exit(0);
    }
}
