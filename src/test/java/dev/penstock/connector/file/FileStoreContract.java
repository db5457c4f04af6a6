package dev.penstock.connector.file;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.penstock.spi.ErrorCode;
import dev.penstock.spi.FileStore;
import dev.penstock.spi.StoredFile;
import dev.penstock.testing.TestEngine;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

/** What every store of files does. */
public abstract class FileStoreContract {
    @RegisterExtension
    protected final TestEngine engine = new TestEngine();

    @TempDir
    protected Path temporary;

    /** The same store, empty at first, for the whole of one test. */
    protected abstract FileStore store();

    protected Path fileOf(String text) throws IOException {
        return Files.writeString(Files.createTempFile(temporary, "content", ""), text);
    }

    protected String read(String path, long offset) throws IOException {
        try (InputStream in = store().open(path, offset)) {
            return new String(in.readAllBytes(), UTF_8);
        }
    }

    @Test
    void putMovesAFileInAndReplacesWhatWasThere() throws IOException {
        Path first = fileOf("first");
        store().put("a/b c/d+e%20.txt", first);
        String version = store().stat("a/b c/d+e%20.txt").orElseThrow().version();
        store().put("a/b c/d+e%20.txt", fileOf("second"));

        StoredFile stored = store().stat("a/b c/d+e%20.txt").orElseThrow();
        assertThat(first).doesNotExist();
        assertThat(stored.version()).isNotEqualTo(version);
        assertThat(stored.size()).isEqualTo(6);
        assertThat(read(stored.path(), 2)).isEqualTo("cond");
        assertThat(read(stored.path(), 6)).isEmpty();
        assertThat(store().localCopy(stored, engine.open())).hasContent("second");
        assertThat(store().list("").get(0).version()).isEqualTo(stored.version());
    }

    @Test
    void putIfAbsentLeavesATakenPathAlone() throws IOException {
        assertThat(store().putIfAbsent("log/1.json", fileOf("one"))).isTrue();
        assertThat(store().putIfAbsent("log/1.json", fileOf("two"))).isFalse();
        assertThat(read("log/1.json", 0)).isEqualTo("one");
    }

    @Test
    void listsAFolderAtAnyDepthInPathOrder() throws IOException {
        for (String path : List.of("a/z", "a/b/c", "ab/d", "e")) {
            store().put(path, fileOf(path));
        }
        assertThat(store().list("a")).extracting(StoredFile::path).containsExactly("a/b/c", "a/z");
        assertThat(store().list("a/")).hasSize(2);
        assertThat(store().list("")).hasSize(4);
        assertThat(store().list("e")).isEmpty();
        assertThat(store().list("absent")).isEmpty();
        assertThat(store().stat("a")).isEmpty();
    }

    @Test
    void aDeletedFileIsNotFound() throws IOException {
        store().put("a", fileOf("a"));
        store().delete("a");
        store().delete("a");
        assertThat(store().stat("a")).isEmpty();
        assertThatThrownBy(() -> read("a", 0)).hasFieldOrPropertyWithValue("code", ErrorCode.NOT_FOUND);
    }

    @Test
    void refusesPathsThatLeaveTheRoot() {
        for (String path : List.of("../x", "a/../../x", "/x", "..")) {
            assertThatThrownBy(() -> store().stat(path)).hasMessageContaining("outside");
            assertThatThrownBy(() -> store().list(path)).hasMessageContaining("outside");
            assertThatThrownBy(() -> store().open(path, 0)).hasMessageContaining("outside");
            assertThatThrownBy(() -> store().put(path, fileOf("x"))).hasMessageContaining("outside");
            assertThatThrownBy(() -> store().delete(path)).hasMessageContaining("outside");
        }
    }

    @Test
    void turnsItsOwnLocationsBackIntoPaths() {
        assertThat(store().pathOf(store().location("a/b c"))).contains("a/b c");
        assertThat(store().pathOf(store().location("") + "-beside/a")).isEmpty();
        assertThat(store().pathOf(store().location("") + "/../a")).isEmpty();
    }
}
