package dev.penstock.project;

import dev.penstock.model.ProjectFiles;
import java.util.Map;

/** A project's files as JSON: each one's text by its path. Binary files need a zip. */
public record FilesRequest(Map<String, String> files) {
    public static final String ZIP = "application/zip";
    /** A project's 100 MiB, and room for JSON's escapes. */
    public static final int MEBIBYTES = 110;

    public ProjectFiles read() {
        return ProjectFiles.ofText(files);
    }
}
