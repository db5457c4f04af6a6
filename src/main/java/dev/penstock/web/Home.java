package dev.penstock.web;

import java.nio.file.Path;

/** The folder that one server keeps its files in. Only its owner can enter it, and no connection may reach into it. */
public record Home(Path path) {
    /** A folder directly under the home, which is created if it is absent. */
    public Path folder(String name) {
        return PrivateFiles.folder(path.resolve(name));
    }
}
