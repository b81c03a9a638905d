/* The loader refuses a plugin that needs a missing symbol before anyone can ask for its version.
 * So the version of a plugin that does not load is read from its file. */
#include "support/plugin.h"

#include <link.h>
#include <sys/stat.h>

/* Copies `size` bytes from `offset` in the file, if it has that many. */
static bool read_at(const Text *file, uint64_t offset, void *to, size_t size) {
  if (!file->data || offset > file->length || size > file->length - offset)
    return false;
  memcpy(to, file->data + offset, size);
  return true;
}

static bool has_string_at(const Text *file, uint64_t offset, const char *string) {
  size_t size = strlen(string) + 1;
  return offset <= file->length && size <= file->length - offset &&
         memcmp(file->data + offset, string, size) == 0;
}

static bool read_section(const Text *file, size_t index, ElfW(Shdr) * section) {
  ElfW(Ehdr) header;
  return read_at(file, 0, &header, sizeof header) && memcmp(header.e_ident, ELFMAG, SELFMAG) == 0 &&
         header.e_shentsize == sizeof *section && index < header.e_shnum &&
         read_at(file, header.e_shoff + index * sizeof *section, section, sizeof *section);
}

static bool find_exported_symbol(const Text *file, const char *name, ElfW(Sym) * symbol) {
  ElfW(Shdr) table, names;
  for (size_t index = 0; read_section(file, index, &table); index++) {
    if (table.sh_type != SHT_DYNSYM || !read_section(file, table.sh_link, &names))
      continue;
    for (uint64_t at = 0;
         at < table.sh_size && read_at(file, table.sh_offset + at, symbol, sizeof *symbol);
         at += sizeof *symbol)
      if (symbol->st_shndx != SHN_UNDEF &&
          has_string_at(file, names.sh_offset + symbol->st_name, name))
        return true;
  }
  return false;
}

static bool read_exported_int(const char *path, const char *name, int *value) {
  struct stat info;
  Text file = {0};
  ElfW(Sym) symbol;
  ElfW(Shdr) section;
  bool found =
      stat(path, &info) == 0 && S_ISREG(info.st_mode) && braid__text_add_file(&file, path) == 0 &&
      find_exported_symbol(&file, name, &symbol) &&
      read_section(&file, symbol.st_shndx, &section) && section.sh_type == SHT_PROGBITS &&
      read_at(&file, section.sh_offset + (symbol.st_value - section.sh_addr), value, sizeof *value);
  free(file.data);
  return found;
}

static Problem check_version(const PluginKind *kind, int version) {
  if (version >= 1 && version <= kind->newest_version)
    return NULL;
  return braid__problem("it was built for %s version %d, and this Braid knows from 1 up to %d",
                        kind->noun, version, kind->newest_version);
}

Problem braid__plugin_open(const char *path, void **library) {
  /* Without a slash, dlopen would search the library path and not the working directory. */
  char *file = braid__format("%s%s", strchr(path, '/') ? "" : "./", path);
  *library = dlopen(file, RTLD_NOW | RTLD_LOCAL);
  free(file);
  return *library ? NULL : braid__problem("%s", dlerror());
}

Problem braid__plugin_load(const char *path, const PluginKind *kind, void **library) {
  Problem unloadable = braid__plugin_open(path, library);
  if (!unloadable) {
    const int *version = dlsym(*library, kind->version_symbol);
    return version ? check_version(kind, *version) : braid__problem("it has no %s", kind->macro);
  }
  int version;
  Problem mismatch =
      read_exported_int(path, kind->version_symbol, &version) ? check_version(kind, version) : NULL;
  if (!mismatch)
    return unloadable;
  free(unloadable);
  return mismatch;
}
