package dev.penstock.script.standard;

import java.util.Map;

/** This package's modules, by the names that scripts know them by. */
public final class StandardModules {
    public static final Map<String, Object> ALL = Map.of(
            "json", JsonModule.MODULE,
            "csv", CsvModule.MODULE,
            "xml", XmlModule.MODULE,
            "time", TimeModule.MODULE,
            "math", MathModule.MODULE,
            "re", RegexModule.MODULE,
            "url", UrlModule.MODULE,
            "crypto", CryptoModule.MODULE);

    private StandardModules() {}
}
