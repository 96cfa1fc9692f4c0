// The table of nodes, which is depth first, as a tree.
#include "summary.h"
#include "table.h"

#include <math.h>

enum {
    MAX_LINES = 40,
    MAX_SIBLINGS = 12,
    DEEPEST_INDENT = 16,
    LABEL_WIDTH = 64,
    NAME_WIDTH = 40,
};

typedef struct Tree {
    const kiln_report *report;
    size_t count;
    size_t deepest;      // nodes below this depth are folded into their ancestor
    size_t max_siblings; // and so are the siblings after these
    int label_width;
    int index_width;
} Tree;

static size_t descendants_of(Row row) {
    return (size_t)number(row, "descendants");
}

static void print_contents(Row row, bool is_folded, int blanks) {
    static const char *const HELD[] = {"mesh", "skin", "camera", "light", "level"};
    const char *separator = "";
    char line[256] = "";
    int at = 0;
    for (size_t i = 0; i < sizeof HELD / sizeof *HELD; i++) {
        if (!isnan(number(row, HELD[i]))) {
            at += sprintf(line + at, "%s%s %.0f", separator, HELD[i], number(row, HELD[i]));
            separator = ", ";
        }
    }
    if (number(row, "instances") > 1) {
        at += sprintf(line + at, "%s%.0f instances", separator, number(row, "instances"));
    }
    if (number(row, "joint") == 1) {
        at += sprintf(line + at, "%sjoint", at ? ", " : "");
    }
    if (number(row, "shown") == 0 && !(number(row, "level") > 0)) {
        at += sprintf(line + at, "%snot shown", at ? ", " : "");
    }
    if (is_folded && descendants_of(row)) {
        at += sprintf(line + at, "%s(%zu below)", at ? " " : "", descendants_of(row));
    }
    printf("%*s%s\n", at ? blanks + 2 : 0, "", line);
}

// Past the deepest indent, the depth is given as a number.
static void visit_node(Tree *tree, Row row, size_t depth, bool prints) {
    char indent[2 * DEEPEST_INDENT + 32];
    const int used = depth <= DEEPEST_INDENT ? sprintf(indent, "%*s", 2 * (int)depth, "")
                                             : sprintf(indent, "%*s[%zu] ", 2 * DEEPEST_INDENT, "", depth);
    const int room = LABEL_WIDTH - used < NAME_WIDTH ? LABEL_WIDTH - used : NAME_WIDTH;
    const Fitted name = fit_text(*text_of(row, "name") ? text_of(row, "name") : "(unnamed)", room);
    tree->label_width = used + name.width > tree->label_width ? used + name.width : tree->label_width;
    if (prints) {
        printf("  %*.0f  %s%s", tree->index_width, number(row, "node"), indent, name.text);
        print_contents(row, depth == tree->deepest, tree->label_width - used - name.width);
    }
}

// Gives the number of lines, and the nodes that they show.
static size_t walk(Tree *tree, bool prints, size_t *shown) {
    size_t siblings[DEEPEST_INDENT + 2] = {0};
    size_t lines = 0;
    *shown = 0;
    for (Row row = {tree->report, "nodes", 0}; row.index < tree->count; lines++) {
        const size_t depth = (size_t)number(row, "depth");
        if (depth <= DEEPEST_INDENT && siblings[depth]++ == tree->max_siblings) {
            size_t more = 0;
            for (; row.index < tree->count && number(row, "depth") == (double)depth; more++) {
                row.index += 1 + descendants_of(row);
            }
            if (prints) {
                printf("  %*s  and %zu more\n", tree->index_width + 2 * (int)depth, "", more);
            }
            continue;
        }
        siblings[depth <= DEEPEST_INDENT ? depth + 1 : DEEPEST_INDENT + 1] = 0;
        visit_node(tree, row, depth, prints);
        ++*shown;
        row.index += 1 + (depth == tree->deepest ? descendants_of(row) : 0);
    }
    return lines;
}

void print_tree(const kiln_report *file, bool verbose) {
    const size_t count = kiln_report_row_count(file, "nodes");
    if (count == 0) {
        return;
    }
    Tree tree = {file, count, SIZE_MAX, SIZE_MAX, 0, snprintf(NULL, 0, "%zu", count - 1)};
    size_t shown;
    if (!verbose && count > MAX_LINES) {
        tree.max_siblings = MAX_SIBLINGS;
        tree.deepest = DEEPEST_INDENT;
        while (tree.deepest && walk(&tree, false, &shown) > MAX_LINES) {
            tree.deepest--;
        }
    }
    tree.label_width = 0;
    walk(&tree, false, &shown);
    print_title("Nodes", count);
    walk(&tree, true, &shown);
    if (shown < count) {
        printf("  %s not listed; --verbose lists them\n", format_number((double)(count - shown), AS_COUNT).text);
    }
}
