package dev.penstock.model;

import dev.penstock.spi.TableName;
import java.util.Collections;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Where a {@code target} directive sends a model's rows. */
public sealed interface Destination {
    /** The connection's name in the project. */
    String connection();

    record Table(String connection, TableName table) implements Destination {
        @Override
        public String toString() {
            return connection + "." + table;
        }
    }

    record Folder(String connection, String path) implements Destination {
        @Override
        public String toString() {
            return connection + "://" + path;
        }
    }

    static Destination parse(Written target) {
        String[] address = target.text().split("://", 2);
        if (address.length == 2 && !address[1].isBlank()) {
            return new Folder(address[0], address[1]);
        }
        Matcher name = Pattern.compile(String.join("\\.", Collections.nCopies(3, "(\"(?:[^\"]|\"\")++\"|[^.\"]+)")))
                .matcher(target.text());
        if (!name.matches()) {
            throw target.error(target.text() + " is not a target. Write connection.schema.table or connection://path.");
        }
        return new Table(
                Written.unquote(name.group(1)),
                new TableName(Written.unquote(name.group(2)), Written.unquote(name.group(3))));
    }
}
