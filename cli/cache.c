#include "cache.h"

#include "summary.h"
#include "table.h"

#include <kiln/cache.h>
#include <string.h>

static bool asks_for(const Request *request, const char *action) {
    return request->inputs.count == 1 && strcmp(request->inputs.items[0], action) == 0;
}

kiln_status run_cache(kiln_context *context, const Request *request, kiln_report *report) {
    return asks_for(request, "clear") ? kiln_cache_clear(context, report) : kiln_cache_info(context, report);
}

void print_cache(const Request *request, const kiln_report *report, double seconds) {
    (void)seconds;
    print_diagnostics(request, report);
    if (request->options.quiet || !kiln_report_ok(report)) {
        return;
    }
    const Row row = {report, "cache", 0};
    if (!*text_of(row, "folder")) {
        puts("There is no cache; set KILN_CACHE_DIR to have one.");
        return;
    }
    const bool was_cleared = asks_for(request, "clear");
    print_text(stdout, text_of(row, "folder"));
    printf(": %s%s %s, %s", was_cleared ? "removed " : "", format_number(number(row, "entries"), AS_COUNT).text,
           number(row, "entries") == 1 ? "entry" : "entries", format_number(number(row, "bytes"), AS_BYTES).text);
    if (was_cleared) {
        putchar('\n');
    } else if (number(row, "limit") > 0) {
        printf(" of at most %s\n", format_number(number(row, "limit"), AS_BYTES).text);
    } else {
        puts(" (off, as KILN_CACHE_LIMIT is 0)");
    }
}
