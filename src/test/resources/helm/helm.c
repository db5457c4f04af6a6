/*
 * A command line for the Helm that helm-java carries as a library. Each line of input is a command, and each answer is
 * "ok" or "error", a line break, the text and a zero byte. One process serves many, as Helm starts slowly when emulated.
 *
 *   lint
 *   template RELEASE VALUES-FILE
 *   notes RELEASE VALUES-FILE
 */
#include <stdio.h>
#include <string.h>

#include "helm-linux-amd64.h"

int main(int count, char **arguments) {
    if (count != 3) {
        fputs("usage: helm CHART NAMESPACE\n", stderr);
        return 2;
    }
    char *chart = arguments[1], *namespace = arguments[2], *version = "1.31.0";
    char line[2048], command[16], release[64], values[1024];
    while (fgets(line, sizeof line, stdin)) {
        sscanf(line, "%15s %63s %1023[^\n]", command, release, values);
        Result result;
        if (strcmp(command, "lint") == 0) {
            result = Lint(&(struct LintOptions){.path = chart, .strict = 1});
        } else if (strcmp(command, "template") == 0) {
            result = Template(&(struct TemplateOptions){
                .name = release, .chart = chart, .namespace = namespace, .kubeVersion = version, .valuesFiles = values});
        } else {
            result = Install(&(struct InstallOptions){
                .name = release, .chart = chart, .namespace = namespace, .kubeVersion = version, .valuesFiles = values,
                .clientOnly = 1, .dryRun = 1, .dryRunOption = "client"});
        }
        printf("%s\n%s%c", result.err ? "error" : "ok", result.err ? result.err : result.out ? result.out : "", 0);
        fflush(stdout);
    }
    return 0;
}
