#include "os/build_id.h"

#include <dlfcn.h>
#include <link.h>
#include <string.h>
#include <sys/auxv.h>

typedef struct dl_phdr_info Module;
typedef ElfW(Phdr) Segment;

typedef struct Visit {
    const struct link_map *only; // NULL for all
    BuildIdVisitor *visitor;
    void *context;
} Visit;

static Bytes contents(const Module *module, const Segment *segment) {
    // NOLINTNEXTLINE(performance-no-int-to-ptr): the loader gives addresses as numbers
    return (Bytes){(const uint8_t *)(module->dlpi_addr + segment->p_vaddr), segment->p_filesz};
}

static Bytes find_build_id(Bytes notes, size_t alignment) {
    static const char OWNER[] = "GNU";
    ElfW(Nhdr) note;
    for (size_t at = 0; at + sizeof note <= notes.size;) {
        memcpy(&note, notes.data + at, sizeof note);
        const size_t value = kiln_align_up(at + sizeof note + note.n_namesz, alignment);
        if (value + note.n_descsz > notes.size) {
            break;
        }
        if (note.n_type == NT_GNU_BUILD_ID && note.n_namesz == sizeof OWNER &&
            memcmp(notes.data + at + sizeof note, OWNER, sizeof OWNER) == 0) {
            return (Bytes){notes.data + value, note.n_descsz};
        }
        at = kiln_align_up(value + note.n_descsz, alignment);
    }
    return (Bytes){0};
}

// The kernel lends each process a small library, which decides no output.
static bool belongs_to_kernel(const Module *module) {
    const uintptr_t start = getauxval(AT_SYSINFO_EHDR);
    return start && (uintptr_t)module->dlpi_phdr - start < getauxval(AT_PAGESZ);
}

static int visit_module(Module *module, size_t size, void *context) {
    (void)size;
    const Visit *visit = context;
    if (belongs_to_kernel(module) || (visit->only && module->dlpi_addr != visit->only->l_addr)) {
        return 0;
    }
    const Segment *end = module->dlpi_phdr + module->dlpi_phnum;
    for (const Segment *segment = module->dlpi_phdr; segment < end; segment++) {
        const Bytes id = segment->p_type == PT_NOTE
                             ? find_build_id(contents(module, segment), segment->p_align == 8 ? 8 : 4)
                             : (Bytes){0};
        if (id.size) {
            visit->visitor(visit->context, id);
            return 0;
        }
    }
    for (const Segment *segment = module->dlpi_phdr; segment < end; segment++) {
        if (segment->p_type == PT_LOAD && (segment->p_flags & (PF_R | PF_W)) == PF_R) {
            visit->visitor(visit->context, contents(module, segment));
        }
    }
    return 0;
}

void kiln_visit_build_ids(Library *library, BuildIdVisitor *visit, void *context) {
    Visit state = {NULL, visit, context};
    if (!library || dlinfo(library, RTLD_DI_LINKMAP, (void *)&state.only) == 0) {
        dl_iterate_phdr(visit_module, &state);
    }
}
