package dev.penstock.connector.format.json;

import com.google.auto.service.AutoService;
import dev.penstock.spi.ErrorCode;
import dev.penstock.spi.FileFormat;
import dev.penstock.spi.FileSet;
import dev.penstock.spi.FileStore;
import dev.penstock.spi.PenstockException;
import dev.penstock.spi.Target;
import dev.penstock.spi.Work;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** JSON: an array of records, or one record after another. */
@AutoService(FileFormat.class)
public final class JsonFormat implements FileFormat {

    @Override
    public String name() {
        return "json";
    }

    @Override
    public Set<String> functions() {
        return Set.of("read_json", "read_json_auto");
    }

    @Override
    public Set<String> extensions() {
        return Set.of("json");
    }

    @Override
    public FileSet read(FileStore store, List<String> paths, Map<String, Object> given, Work work) {
        return JsonContents.find(store, paths, given, work);
    }

    @Override
    public Set<Target.Ability> abilities() {
        return Set.of();
    }

    @Override
    public Target target(FileStore store, String path, Work work) {
        throw new PenstockException(ErrorCode.NOT_SUPPORTED, name() + " files cannot be written.");
    }
}
