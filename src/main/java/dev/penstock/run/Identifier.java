package dev.penstock.run;

import com.google.common.base.Ascii;
import dev.penstock.spi.ErrorCode;
import dev.penstock.spi.PenstockException;
import java.util.regex.Pattern;

/** The form of the ID that a user gives a schedule, a webhook or an alert. */
public final class Identifier {
    private static final Pattern FORM = Pattern.compile("[A-Za-z0-9][A-Za-z0-9_.-]{0,62}");

    private Identifier() {}

    public static String check(String id) {
        if (!FORM.matcher(id).matches()) {
            throw new PenstockException(
                    ErrorCode.INVALID_REQUEST,
                    "\"" + Ascii.truncate(id, 80, "...")
                            + "\" is not an ID. Use up to 63 letters, digits, dots, - and _, starting with a letter or a digit.");
        }
        return id;
    }
}
