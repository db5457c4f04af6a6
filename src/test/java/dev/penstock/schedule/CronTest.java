package dev.penstock.schedule;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.text.ParseException;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalTime;
import java.time.ZoneId;
import java.time.temporal.ChronoUnit;
import java.util.Date;
import java.util.List;
import java.util.Random;
import java.util.TimeZone;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.quartz.CronExpression;

class CronTest {
    private static final String NEW_YORK = "America/New_York";

    @Test
    void aTimeThatTheClockSkipsComesOnceAtTheEndOfTheGap() {
        assertThat(ticksOn("30 2 * * *", "2027-03-14")).containsExactly("03:00-04:00");
        assertThat(ticksOn("0,30 2,3 * * *", "2027-03-14")).containsExactly("03:00-04:00", "03:30-04:00");
        assertThat(ticksOn("0 30 2 * * ?", "2027-03-15")).containsExactly("02:30-04:00");
    }

    @Test
    void aTimeThatTheClockRepeatsComesTheFirstTimeOnly() {
        assertThat(ticksOn("30 1 * * *", "2027-11-07")).containsExactly("01:30-04:00");
        assertThat(Cron.parse("30 1 * * *", NEW_YORK).next(Instant.parse("2027-11-07T06:10:00Z")))
                .contains(Instant.parse("2027-11-08T06:30:00Z"));
    }

    @Test
    void frequentSchedulesKeepTheirPace() {
        assertThat(ticksOn("*/15 * * * *", "2027-11-07")).hasSize(100);
        assertThat(ticksOn("*/15 * * * *", "2027-03-14")).hasSize(92);
        assertThat(ticksOn("30 * * * *", "2027-11-07")).hasSize(25);
        assertThat(ticksOn("30 * * * *", "2027-03-14")).hasSize(23);
        assertThat(ticksOn("*/30 0-3 * * *", "2027-11-07")).hasSize(10);
    }

    @ParameterizedTest
    @ValueSource(strings = {NEW_YORK, "Europe/London", "Australia/Lord_Howe", "America/Santiago", "Asia/Kathmandu"})
    void aDailyScheduleComesOnceEveryDayOfTheYear(String zone) {
        Random random = new Random(6);
        for (int i = 0; i < 20; i++) {
            Cron cron = Cron.parse(random.nextInt(60) + " " + random.nextInt(4) + " * * *", zone);
            LocalDate first = LocalDate.of(2027, 1, 1);
            List<Instant> ticks = cron.after(
                            first.atStartOfDay(ZoneId.of(zone)).toInstant().minusSeconds(1))
                    .limit(365)
                    .toList();
            assertThat(ticks.stream().map(tick -> LocalDate.ofInstant(tick, ZoneId.of(zone))))
                    .isEqualTo(first.datesUntil(first.plusYears(1)).toList());
            int day = 1 + random.nextInt(364);
            assertThat(cron.latest(ticks.get(day))).contains(ticks.get(day));
            assertThat(cron.latest(ticks.get(day).minusSeconds(1))).contains(ticks.get(day - 1));
        }
    }

    @Test
    void agreesWithQuartzOnQuartzsExpressions() throws ParseException {
        Random random = new Random(7);
        for (int i = 0; i < 500; i++) {
            String expression = String.join(
                    " ",
                    pick(random, "0", "*", "5/20", "10-12", "50-3"),
                    pick(random, "0", "*/7", "1,31", "10-40/10"),
                    pick(random, "*", "9-17", "22-2", "0/6", "13"),
                    pick(
                                    random,
                                    "* %s ?",
                                    "L %s ?",
                                    "L-3 %s ?",
                                    "LW %s ?",
                                    "1W %s ?",
                                    "15W %s ?",
                                    "31 %s ?",
                                    "2/10 %s ?",
                                    "? %s MON-FRI",
                                    "? %s 1",
                                    "? %s 6L",
                                    "? %s TUE#2",
                                    "? %s FRI-MON",
                                    "? %s 2/2",
                                    "? %s L")
                            .formatted(pick(random, "*", "1/3", "NOV-FEB", "MAY,8")));
            CronExpression quartz = new CronExpression(expression);
            quartz.setTimeZone(TimeZone.getTimeZone("UTC"));
            Instant from = Instant.parse("2027-01-01T00:00:00Z").plusSeconds(random.nextInt(100_000_000));
            // Quartz can miss a W day's first hour, so there only the day is compared.
            ChronoUnit unit = expression.contains("W") ? ChronoUnit.DAYS : ChronoUnit.SECONDS;
            assertThat(Cron.parse(expression, null).next(from).map(tick -> tick.truncatedTo(unit)))
                    .as("%s after %s", expression, from)
                    .contains(quartz.getNextValidTimeAfter(Date.from(from))
                            .toInstant()
                            .truncatedTo(unit));
        }
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            0 0 * * 0       | 3 10 17 24
            0 0 * * 7       | 3 10 17 24
            0 0 * * 5-7     | 2 3 8 9
            0 0 * * sat-sun | 2 3 9 10
            0 0 * * SUN-SAT | 2 3 4 5
            0 0 * * */2     | 2 3 5 7
            0 0 12,13 * 5   | 8 12 13 15
            0 0 */2 * 1     | 11 25 1 15
            @weekly         | 3 10 17 24
            """)
    void readsDaysAsUnixCronDoes(String expression, String days) {
        assertThat(Cron.parse(expression, null)
                        .after(Instant.parse("2027-01-01T00:00:00Z"))
                        .limit(4)
                        .map(tick ->
                                String.valueOf(tick.atZone(ZoneId.of("UTC")).getDayOfMonth())))
                .containsExactly(days.split(" "));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            30 2 * * *          | At 02:30 every day
            * * * * *           | Every minute
            */15 * * * *        | Every 15 minutes
            0 * * * *           | Every hour
            20 * * * *          | At minute 20, every hour
            0 */2 * * *         | Every 2 hours
            0 9-17 * * 1-5      | Every hour from 09:00 to 17:00 on Monday to Friday
            */10 9-17 * * *     | Every 10 minutes, from 09:00 to 17:50
            */25 * * * *        | At minutes 0, 25 and 50, every hour
            0 6,18 1,15 */3 *   | At 06:00 and 18:00 on days 1 and 15 of the month in January, April, July and October
            */5 * * * * ?       | Every 5 seconds
            0 0 12 ? * 6#3 2030 | At 12:00 on the third Friday of the month in 2030
            0 0 12 L * ?        | At 12:00 on the last day of the month
            """)
    void saysWhatItDoesInPlainWords(String expression, String words) {
        assertThat(Cron.parse(expression, null).description()).isEqualTo(words + " (UTC)");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            61 * * * *   | UTC              | the minute must be from 0 to 59, not 61
            * * * *      | UTC              | it needs five fields
            */0 * * * *  | UTC              | a step in the minute must be from 1 to 60
            0 0 * * FUN  | UTC              | a name such as MON
            1,,2 * * * * | UTC              | is not a value, a range or a step
            0 0 30 2 *   | UTC              | never comes
            0 0 * * *    | America/NewYork  | Did you mean America/New_York?
            """)
    void refusesWhatItCannotRead(String expression, String zone, String message) {
        assertThatThrownBy(() -> Cron.parse(expression, zone)).hasMessageContaining(message);
    }

    @Test
    void aBackfillCoversItsRangeExactlyCutAtEachTick() {
        Cron cron = Cron.parse("0 0 * * *", NEW_YORK);
        assertThat(Backfills.intervals(cron, cron.read("from", "2027-03-13"), cron.read("to", "2027-03-15T06:00")))
                .extracting(interval ->
                        Duration.between(interval.start(), interval.end()).toHours())
                .containsExactly(24L, 23L, 6L);
    }

    private static List<String> ticksOn(String expression, String date) {
        ZoneId zone = ZoneId.of(NEW_YORK);
        LocalDate day = LocalDate.parse(date);
        return Cron.parse(expression, NEW_YORK)
                .after(day.atTime(LocalTime.MIDNIGHT).atZone(zone).toInstant().minusSeconds(1))
                .map(tick -> tick.atZone(zone))
                .takeWhile(tick -> tick.toLocalDate().equals(day))
                .map(tick -> tick.toOffsetDateTime().toOffsetTime().toString())
                .toList();
    }

    private static String pick(Random random, String... choices) {
        return choices[random.nextInt(choices.length)];
    }
}
