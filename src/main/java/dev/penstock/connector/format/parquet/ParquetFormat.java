package dev.penstock.connector.format.parquet;

import com.google.auto.service.AutoService;
import dev.penstock.connector.format.FileOptions;
import dev.penstock.connector.format.MatchedFiles;
import dev.penstock.connector.format.output.PathTarget;
import dev.penstock.spi.FileFormat;
import dev.penstock.spi.FileSet;
import dev.penstock.spi.FileStore;
import dev.penstock.spi.Target;
import dev.penstock.spi.Work;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Parquet files, which the engine reads in place. */
@AutoService(FileFormat.class)
public final class ParquetFormat implements FileFormat {
    private static final Set<String> OPTIONS = FileOptions.common("binary_as_string");

    @Override
    public String name() {
        return "parquet";
    }

    @Override
    public Set<String> functions() {
        return Set.of("read_parquet", "parquet_scan");
    }

    @Override
    public Set<String> extensions() {
        return Set.of("parquet");
    }

    @Override
    public FileSet read(FileStore store, List<String> paths, Map<String, Object> given, Work work) {
        FileOptions options = new FileOptions("read_parquet", given, OPTIONS);
        boolean binaryAsText = options.isOn("binary_as_string");
        return MatchedFiles.find(
                extensions(),
                store,
                paths,
                options,
                work,
                files -> new ParquetContents(store, files, binaryAsText, work));
    }

    @Override
    public Set<Target.Ability> abilities() {
        return Set.of(Target.Ability.values());
    }

    @Override
    public Target target(FileStore store, String path, Work work) {
        return new PathTarget(this, new ParquetEncoding(), store, path, work);
    }
}
