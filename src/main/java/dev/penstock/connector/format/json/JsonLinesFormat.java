package dev.penstock.connector.format.json;

import com.google.auto.service.AutoService;
import dev.penstock.connector.format.output.PathTarget;
import dev.penstock.spi.FileFormat;
import dev.penstock.spi.FileSet;
import dev.penstock.spi.FileStore;
import dev.penstock.spi.Target;
import dev.penstock.spi.Work;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** JSON with one record on each line. */
@AutoService(FileFormat.class)
public final class JsonLinesFormat implements FileFormat {

    @Override
    public String name() {
        return "jsonl";
    }

    @Override
    public Set<String> functions() {
        return Set.of("read_ndjson", "read_ndjson_auto", "read_jsonl");
    }

    @Override
    public Set<String> extensions() {
        return Set.of("jsonl", "ndjson");
    }

    @Override
    public FileSet read(FileStore store, List<String> paths, Map<String, Object> given, Work work) {
        return JsonContents.find(store, paths, given, work);
    }

    @Override
    public Set<Target.Ability> abilities() {
        return Set.of(Target.Ability.values());
    }

    @Override
    public Target target(FileStore store, String path, Work work) {
        return new PathTarget(this, new JsonLinesEncoding(path), store, path, work);
    }
}
