package dev.penstock.web;

import com.google.common.base.Ascii;
import dev.penstock.spi.ErrorCode;
import dev.penstock.spi.PenstockException;
import java.util.regex.Pattern;

/** The form of a project's name, which grants may mention before the project exists. */
public final class ProjectName {
    private static final Pattern FORM = Pattern.compile("[a-z0-9][a-z0-9_-]{0,62}");

    private ProjectName() {}

    public static String check(String name) {
        if (!FORM.matcher(name).matches()) {
            throw new PenstockException(
                    ErrorCode.INVALID_REQUEST,
                    "\"" + Ascii.truncate(name, 80, "...")
                            + "\" is not a project name. Use up to 63 lower-case letters, digits, - and _, starting with a letter or a digit.");
        }
        return name;
    }
}
