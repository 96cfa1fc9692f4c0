#include "bake/dry_run.h"

void kiln_list_step(Report *report, const char *pass, Place place, const char *format, ...) {
    static const TableShape PLAN = {"plan", false, {"pass", "pointer", "name", "action"}};
    Arena scratch = {0};
    const char *pointer = place.list ? kiln_arena_format(&scratch, "/%s/%u", place.list, place.index) : "";
    va_list arguments;
    va_start(arguments, format);
    const char *action = kiln_arena_vformat(&scratch, format, arguments);
    va_end(arguments);
    kiln_report_add_row(report, &PLAN,
                        (const Cell[]){KILN_TEXT(pass), KILN_TEXT(pointer), KILN_TEXT(place.name ? place.name : ""),
                                       KILN_TEXT(action)});
    report->arena.failed |= scratch.failed;
    kiln_arena_free(&scratch);
}
