package dev.penstock.redact;

import java.util.BitSet;
import java.util.List;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** What looks like a secret though nobody declared it. No pattern reads a stretch of text more than a few times. */
final class SecretPatterns {
    private static final String QUOTED_OR_BARE = "(?:\\\\\"([^\\\\\\n]++)|\"((?:[^\"\\\\\\n]++|\\\\.)++)|'([^'\\n]++)"
            + "|(?![\"'=]|\\\\\"|(?:null|none|true|false)\\b)([^\\s&;,\"']++))";

    /** A pattern hides its groups. It is tried only on a text that holds one of its cues, which is far quicker to find. */
    private record Rule(List<String> cues, Pattern pattern) {
        Rule(String cues, String pattern) {
            this(List.of(cues.split(" ")), Pattern.compile(pattern));
        }
    }

    private static final List<Rule> RULES = List.of(
            new Rule(
                    "pass pwd secret token key sig credential",
                    "(?i)(?:password|passwd|passphrase|\\bpwd|secret|(?<!expected )token|credentials?|signature|(?<=[?&])(?:sig|key)"
                            + "|(?:api|access|secret|private|account|subscription)[_-]?key)"
                            + "\\\\?[\"']?[ \\t]{0,8}+[=:][ \\t]{0,8}+" + QUOTED_OR_BARE),
            new Rule(
                    "authorization cookie",
                    "(?i)(?:authorization|cookie)\\\\?[\"']?[ \\t]{0,8}+[=:][ \\t]{0,8}+\\[?+\\\\?+[\"']?+"
                            + "(?:(?:bearer|basic|token) )?+(?!\\[?REDACTED])([^\\r\\n\"'\\\\]++)"),
            new Rule(
                    "bearer",
                    "(?i)\\bbearer[ \\t]{1,8}+(?!(?:tokens?|auth\\w{0,12}|or|and)\\b(?![-.]\\w))([\\w.~+/=%-]++)"),
            new Rule("://", "://([^\\s/?#\"<>]+)@"),
            new Rule("private", "-----BEGIN [A-Z ]{0,20}PRIVATE KEY-----((?:[^-]++|-(?!----END))++)"),
            new Rule("eyj", "(?<![\\w-])(eyJ[\\w-]{8,}+\\.[\\w-]{8,}+\\.[\\w-]*+)"),
            new Rule(
                    "ghp_ gho_ ghs_ github_pat_ xox k_live_",
                    "(?<![\\w-])((?:gh[pos]_|github_pat_|xox[abpr]-|[sr]k_live_)[\\w-]{16,}+)"),
            new Rule("hooks.slack.com", "hooks\\.slack\\.com/services/([\\w/]++)"));

    private SecretPatterns() {}

    static void find(String text, BitSet hidden) {
        String lower = text.toLowerCase(Locale.ROOT);
        for (Rule rule : RULES) {
            if (rule.cues().stream().anyMatch(lower::contains)) {
                Matcher match = rule.pattern().matcher(text);
                while (match.find()) {
                    for (int group = 1; group <= match.groupCount(); group++) {
                        if (match.start(group) >= 0) {
                            hidden.set(match.start(group), match.end(group));
                        }
                    }
                }
            }
        }
    }
}
