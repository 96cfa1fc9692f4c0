#include "base/identity.h"

#include "os/library.h"

#include <dlfcn.h>
#include <link.h>
#include <string.h>
#include <sys/auxv.h>

typedef struct dl_phdr_info Module;
typedef ElfW(Phdr) Segment;

static void absorb(Digest *identity, Bytes bytes) {
    const Digest both[] = {*identity, kiln_digest(bytes.data, bytes.size)};
    *identity = kiln_digest(both, sizeof both);
}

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

static int absorb_module(Module *module, size_t size, void *identity) {
    (void)size;
    if (belongs_to_kernel(module)) {
        return 0;
    }
    const Segment *end = module->dlpi_phdr + module->dlpi_phnum;
    for (const Segment *segment = module->dlpi_phdr; segment < end; segment++) {
        const Bytes id = segment->p_type == PT_NOTE
                             ? find_build_id(contents(module, segment), segment->p_align == 8 ? 8 : 4)
                             : (Bytes){0};
        if (id.size) {
            absorb(identity, id);
            return 0;
        }
    }
    // Where the linker left no id, the code and its constants stand for themselves.
    for (const Segment *segment = module->dlpi_phdr; segment < end; segment++) {
        if (segment->p_type == PT_LOAD && (segment->p_flags & (PF_R | PF_W)) == PF_R) {
            absorb(identity, contents(module, segment));
        }
    }
    return 0;
}

Digest kiln_code_identity(void) {
    Digest identity = {0};
    dl_iterate_phdr(absorb_module, &identity);
    return identity;
}

typedef struct Search {
    const struct link_map *library;
    Digest identity;
} Search;

static int absorb_if_sought(Module *module, size_t size, void *context) {
    Search *search = context;
    return module->dlpi_addr == search->library->l_addr ? absorb_module(module, size, &search->identity) : 0;
}

Digest kiln_library_identity(const char *name) {
    Search search = {0};
    Library *library = kiln_library_open(name, &(Failure){0});
    if (library && dlinfo(library, RTLD_DI_LINKMAP, (void *)&search.library) == 0) {
        dl_iterate_phdr(absorb_if_sought, &search);
    }
    return search.identity;
}
