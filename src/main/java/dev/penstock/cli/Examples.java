package dev.penstock.cli;

import dev.penstock.model.ProjectFiles;
import java.io.IOException;
import java.util.HashMap;
import java.util.Map;
import org.springframework.core.io.Resource;
import org.springframework.core.io.support.PathMatchingResourcePatternResolver;

/** The example projects that the jar carries. */
final class Examples {
    private Examples() {}

    static ProjectFiles read(String name) throws IOException {
        String folder = "/examples/" + name + "/";
        Map<String, byte[]> contents = new HashMap<>();
        for (Resource file : new PathMatchingResourcePatternResolver(Examples.class.getClassLoader())
                .getResources("classpath:" + folder + "**/*.*")) {
            String url = file.getURL().toString();
            contents.put(url.substring(url.lastIndexOf(folder) + folder.length()), file.getContentAsByteArray());
        }
        return new ProjectFiles(contents);
    }
}
