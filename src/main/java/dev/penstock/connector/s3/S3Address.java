package dev.penstock.connector.s3;

import static java.util.Objects.requireNonNullElse;

import dev.penstock.connector.file.StorePaths;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** @param key with no slash at either end; empty for the bucket itself */
record S3Address(String bucket, String key) {
    private static final Pattern FORM = Pattern.compile("(?s)s3[an]?://([\\w.-]+)(?:/+(.*))?");

    static Optional<S3Address> parse(String text) {
        Matcher parts = FORM.matcher(text);
        if (!parts.matches()) {
            return Optional.empty();
        }
        return Optional.of(requireNonNullElse(parts.group(2), ""))
                .filter(StorePaths::staysInside)
                .map(key -> new S3Address(parts.group(1), StorePaths.clean(key)));
    }

    S3Address resolve(String path) {
        String clean = StorePaths.clean(path);
        return clean.isEmpty() ? this : new S3Address(bucket, StorePaths.join(key, clean));
    }

    /** What the keys of all objects below this one start with. */
    String prefix() {
        return key.isEmpty() ? "" : key + "/";
    }

    @Override
    public String toString() {
        return "s3://" + bucket + (key.isEmpty() ? "" : "/" + key);
    }
}
