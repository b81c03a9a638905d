#include "support/plugin.h"

#include "support/memory.h"
#include "support/text.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <gelf.h>
#include <unistd.h>

/* What the names in a library's dynamic sections show. */
typedef struct Signs {
  bool uses_braid, has_this_version, has_other_version;
} Signs;

static bool begins(const char *name, const char *prefix) {
  return name && strncmp(name, prefix, strlen(prefix)) == 0;
}

static void note_symbol(Signs *signs, const char *name, bool is_defined) {
  if (begins(name, "braid_built_for_")) { /* see braid/version.h */
    bool is_ours = strcmp(name, BRAID_VERSION_MARK) == 0;
    signs->has_this_version |= is_ours;
    signs->has_other_version |= !is_ours;
  }
  signs->uses_braid |= is_defined
                           ? begins(name, "braid_plugin_") || begins(name, "braid_policy_plugin")
                           : begins(name, "braid_");
}

static void read_section(Elf *elf, Elf_Scn *section, Signs *signs) {
  GElf_Shdr header;
  if (!gelf_getshdr(section, &header))
    return;
  GElf_Sym symbol;
  if (header.sh_type == SHT_DYNSYM)
    for (int i = 0; gelf_getsym(elf_getdata(section, NULL), i, &symbol); i++)
      note_symbol(signs, elf_strptr(elf, header.sh_link, symbol.st_name),
                  symbol.st_shndx != SHN_UNDEF);
  GElf_Dyn entry;
  if (header.sh_type == SHT_DYNAMIC)
    for (int i = 0; gelf_getdyn(elf_getdata(section, NULL), i, &entry); i++) {
      const char *needed =
          entry.d_tag == DT_NEEDED ? elf_strptr(elf, header.sh_link, entry.d_un.d_val) : NULL;
      signs->has_other_version |=
          begins(needed, "libbraid.so.") && strcmp(needed, BRAID_SONAME) != 0;
    }
}

/* Returns a descriptor of the file that dlopen would find, or -1. */
static int open_library(const char *name) {
  if (strchr(name, '/'))
    return open(name, O_RDONLY | O_CLOEXEC);
  void *program = dlopen(NULL, RTLD_LAZY);
  Dl_serinfo size;
  dlinfo(program, RTLD_DI_SERINFOSIZE, &size);
  Dl_serinfo *folders = braid__allocate(1, BRAID_MAX(size.dls_size, sizeof size));
  *folders = size;
  dlinfo(program, RTLD_DI_SERINFO, folders);
  int file = -1;
  for (unsigned i = 0; file < 0 && i < folders->dls_cnt; i++) {
    char *path = braid__format("%s/%s", folders->dls_serpath[i].dls_name, name);
    file = open(path, O_RDONLY | O_CLOEXEC);
    free(path);
  }
  free(folders);
  return file;
}

Problem braid__plugin_check(const char *name) {
  int file = open_library(name);
  if (file < 0)
    return NULL;
  elf_version(EV_CURRENT);
  Elf *elf = elf_begin(file, ELF_C_READ, NULL);
  Signs signs = {0};
  for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));)
    read_section(elf, section, &signs);
  elf_end(elf);
  close(file);
  /* Version 0.1 left no mark. */
  if (signs.has_other_version || (signs.uses_braid && !signs.has_this_version))
    return braid__problem(
        "it was built for another version of Braid; rebuild it for " BRAID_VERSION);
  return NULL;
}

Problem braid__plugin_load(const char *path, const char *symbol, const char *macro, void **entry) {
  /* Without a slash, dlopen would search the library path and not the working directory. */
  char *file = braid__format("%s%s", strchr(path, '/') ? "" : "./", path);
  Problem problem = braid__plugin_check(file);
  void *library = problem ? NULL : dlopen(file, RTLD_NOW | RTLD_LOCAL);
  free(file);
  if (!library)
    return problem ? problem : braid__problem("%s", dlerror());
  *entry = dlsym(library, symbol);
  return *entry ? NULL : braid__problem("it has no %s", macro);
}
