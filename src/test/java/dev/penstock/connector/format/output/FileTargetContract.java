package dev.penstock.connector.format.output;

import static org.assertj.core.api.Assertions.assertThat;

import dev.penstock.connector.Samples;
import dev.penstock.connector.TargetContract;
import dev.penstock.connector.file.FileConnector;
import dev.penstock.engine.Session;
import dev.penstock.spi.DataType;
import dev.penstock.spi.DataType.Scalar;
import dev.penstock.spi.ErrorCode;
import dev.penstock.spi.FileFormat;
import dev.penstock.spi.FileStore;
import dev.penstock.spi.Settings;
import dev.penstock.spi.StoredFile;
import dev.penstock.spi.Target;
import dev.penstock.spi.Work;
import java.nio.file.Path;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The targets' contract for a format under a folder, and what it adds for files. */
public abstract class FileTargetContract extends TargetContract {
    @TempDir
    protected Path root;

    protected final FileFormat format;
    protected final String ending;

    protected FileTargetContract(FileFormat format, String ending) {
        this.format = format;
        this.ending = ending;
    }

    protected FileStore store() {
        return new FileConnector().open(new Settings(Map.of("root", root.toString())));
    }

    @Override
    protected Session open() {
        return engine.open(root);
    }

    @Override
    protected Target target(String table, Work work) {
        return format.target(store(), table + ending, work);
    }

    @Override
    protected Set<Target.Ability> abilities() {
        return format.abilities();
    }

    @Override
    protected Collection<String> contents() {
        return store().list("").stream().map(StoredFile::path).toList();
    }

    @Override
    protected List<DataType> types() {
        return Stream.concat(
                        super.types().stream(),
                        Stream.of(
                                Scalar.TINYINT,
                                Scalar.UBIGINT,
                                Scalar.UUID,
                                Scalar.TIME,
                                Scalar.TIMETZ,
                                Scalar.INTERVAL,
                                Scalar.JSON,
                                new DataType.ListOf(Scalar.BIGINT),
                                new DataType.ListOf(Scalar.VARCHAR)))
                .toList();
    }

    @Test
    void ofTwoLoadsThatBeganTogetherOnlyOneCommits() {
        load(append(rows(1), 0));
        try (Target.Pending late = target(name, open()).write(append(rows(9), 1))) {
            load(append(rows(2), 1));
            assertFails(ErrorCode.CONFLICT, () -> late.commit(new Target.Marker(2, "late", "{}")));
        }
        assertThat(ids()).containsExactly("1", "2");
        assertThat(contents().stream().filter(path -> !path.matches(".*(/load-\\d+|\\.json)")))
                .hasSizeLessThanOrEqualTo(2);
    }

    @Test
    void aWidenedColumnAndRowsOfNullsKeepTheirValues() {
        Session work = open();
        load(append(Samples.relation("SELECT * FROM (VALUES (1), (NULL)) t(id)", work), 0));
        load(append(Samples.relation("SELECT 2.5 :: DECIMAL(12,1) AS id", work), 1));
        assertThat(ids()).containsExactly("1.0", "2.5", "null");
    }
}
