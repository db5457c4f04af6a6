package dev.penstock.spi;

import java.util.List;
import java.util.Map;
import java.util.Set;

/** A way of keeping rows in files, under any {@link FileStore}. Found by ServiceLoader; one instance serves all threads. */
public interface FileFormat {
    /** What the {@code format} directive calls it. */
    String name();

    /** The SQL table functions that read it, such as {@code read_csv}. */
    Set<String> functions();

    /** The endings of files in this format, without the dot. A model file or a target path with one of them is in it. */
    Set<String> extensions();

    /**
     * The rows at some paths, each of which may be a pattern. Gives a {@link FileSet} where the files stand alone.
     *
     * @param options the function's named arguments in lower case: String, Boolean, BigDecimal, or a List or Map of those
     */
    Source read(FileStore store, List<String> paths, Map<String, Object> options, Work work);

    /** The ways it can be written; none if it is only read. */
    Set<Target.Ability> abilities();

    /** Called only if there is an ability. */
    Target target(FileStore store, String path, Work work);
}
