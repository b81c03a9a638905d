/* Just enough of PTX, fatbins, cubins and AMD code objects to find a kernel and its parameters. */
#include "mock.h"

#include <elf.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Objects are embedded in programs with little alignment. */
#define READ(Type, place) (*(Type *)memcpy(&(Type){0}, place, sizeof(Type)))

static const char *find(const char *from, const char *to, const char *text) {
  return memmem(from, (size_t)(to - from), text, strlen(text));
}

static Elf64_Shdr section_at(const char *elf, size_t index) {
  return READ(Elf64_Shdr, elf + READ(Elf64_Ehdr, elf).e_shoff + index * sizeof(Elf64_Shdr));
}

/* Its type is SHT_NULL if there is none. */
static Elf64_Shdr section_named(const char *elf, const char *name) {
  Elf64_Ehdr header = READ(Elf64_Ehdr, elf);
  const char *names = elf + section_at(elf, header.e_shstrndx).sh_offset;
  for (size_t i = 0; i < header.e_shnum; i++)
    if (strcmp(names + section_at(elf, i).sh_name, name) == 0)
      return section_at(elf, i);
  return (Elf64_Shdr){0};
}

static bool defines(const char *elf, const char *table, const char *name) {
  Elf64_Shdr symbols = section_named(elf, table);
  const char *names = elf + section_at(elf, symbols.sh_link).sh_offset;
  for (size_t at = 0; at < symbols.sh_size; at += sizeof(Elf64_Sym)) {
    Elf64_Sym symbol = READ(Elf64_Sym, elf + symbols.sh_offset + at);
    if (symbol.st_shndx != SHN_UNDEF && strcmp(names + symbol.st_name, name) == 0)
      return true;
  }
  return false;
}

static Object read_elf(const char *elf, const char *chip, const char *cuda_form) {
  Elf64_Ehdr header = READ(Elf64_Ehdr, elf);
  char wanted[64];
  if (header.e_machine == EM_CUDA) {
    /* Version 8 of NVIDIA's ABI moved the chip up a byte. */
    unsigned shift = header.e_ident[EI_ABIVERSION] >= 8 ? 8 : 0;
    snprintf(wanted, sizeof wanted, "sm_%u", header.e_flags >> shift & 0xFF);
    REQUIRE(strcmp(wanted, chip) == 0, "a cubin for %s, on %s", wanted, chip);
    /* Before Blackwell, only CUDA 13 and later write that version. */
    REQUIRE(!shift || (header.e_flags >> shift & 0xFF) >= 100 || mock_cuda_version() >= 13000,
            "a cubin that is too new for the driver");
    return (Object){OBJECT_CUBIN, cuda_form, elf, 0};
  }
  REQUIRE(header.e_machine == EM_AMDGPU && header.e_type == ET_DYN, "not a linked GPU object");
  Elf64_Shdr note = section_named(elf, ".note");
  snprintf(wanted, sizeof wanted, "amdgcn-amd-amdhsa--%s", chip);
  REQUIRE(find(elf + note.sh_offset, elf + note.sh_offset + note.sh_size, wanted),
          "a code object that is not for %s", chip);
  return (Object){OBJECT_HSACO, "hsaco", elf, 0};
}

Object mock_read_object(const void *image, const char *chip) {
  enum { FATBIN_SIZE_AT = 8, FATBIN_HEADER = 16 };
  const char *bytes = image;
  if (memcmp(bytes, ELFMAG, SELFMAG) == 0)
    return read_elf(bytes, chip, "cubin");
  if (READ(uint32_t, bytes) == 0xBA55ED50) {
    const char *end = bytes + FATBIN_HEADER + READ(uint64_t, bytes + FATBIN_SIZE_AT);
    const char *elf = find(bytes, end, ELFMAG);
    REQUIRE(elf, "a fatbin with no cubin");
    return read_elf(elf, chip, "fatbin");
  }
  const char *target = strstr(bytes, "\n.target sm_");
  REQUIRE(target && strstr(bytes, "\n.version "), "not an object");
  REQUIRE(strncmp(chip, "sm_", 3) == 0 &&
              strtol(strchr(target, '_') + 1, NULL, 10) <= strtol(chip + 3, NULL, 10),
          "PTX that %s cannot run", chip);
  return (Object){OBJECT_PTX, "PTX", bytes, strlen(bytes)};
}

static size_t read_ptx(const Object *object, const char *name, size_t *sizes) {
  char opening[256];
  snprintf(opening, sizeof opening, ".entry %s(", name);
  const char *at = strstr(object->bytes, opening);
  REQUIRE(at, "the PTX has no kernel %s", name);
  size_t count = 0;
  for (const char *end = strchr(at, ')'); (at = find(at + 1, end, ".param ."));) {
    REQUIRE(count < MOCK_MAX_PARAMETERS, "too many parameters");
    sizes[count++] = strtoul(at + strlen(".param .u"), NULL, 10) / 8;
  }
  return count;
}

/* Each record has a format, a kind and two bytes, which in format 4 count the bytes that follow. */
static size_t read_cubin(const Object *object, const char *name, size_t *sizes) {
  enum { SIZED = 4, PARAMETER = 0x17, ORDINAL_AT = 8, FLAGS_AT = 12, SIZE_SHIFT = 18 };
  char section[256];
  snprintf(section, sizeof section, ".nv.info.%s", name);
  Elf64_Shdr info = section_named(object->bytes, section);
  REQUIRE(info.sh_type && defines(object->bytes, ".symtab", name), "the cubin has no kernel %s",
          name);
  size_t count = 0;
  for (const char *at = object->bytes + info.sh_offset, *end = at + info.sh_size; at < end;
       at += 4 + (at[0] == SIZED ? READ(uint16_t, at + 2) : 0)) {
    if (at[1] != PARAMETER)
      continue;
    uint16_t ordinal = READ(uint16_t, at + ORDINAL_AT);
    REQUIRE(ordinal < MOCK_MAX_PARAMETERS, "too many parameters");
    sizes[ordinal] = READ(uint32_t, at + FLAGS_AT) >> SIZE_SHIFT;
    count++;
  }
  return count;
}

/* The note is MessagePack with sorted keys: a kernel's ".args" come before its ".symbol", and an
 * argument's ".size" before its ".value_kind". */
static size_t read_hsaco(const Object *object, const char *name, size_t *sizes) {
  char descriptor[256];
  snprintf(descriptor, sizeof descriptor, "%s.kd", name);
  REQUIRE(defines(object->bytes, ".dynsym", descriptor), "the code object has no kernel %s", name);
  Elf64_Shdr note = section_named(object->bytes, ".note");
  const char *at = object->bytes + note.sh_offset, *end = find(at, at + note.sh_size, descriptor);
  REQUIRE(end, "the code object does not describe %s", name);
  for (const char *symbol, *own = end - strlen(".symbol") - 2; (symbol = find(at, own, ".symbol"));)
    at = symbol + 1;
  size_t count = 0;
  while ((at = find(at + 1, end, ".size"))) {
    const char *kind = find(at, end, ".value_kind");
    if (!kind || strncmp(kind + strlen(".value_kind") + 1, "hidden_", strlen("hidden_")) == 0)
      break;
    REQUIRE(count < MOCK_MAX_PARAMETERS, "too many parameters");
    sizes[count++] = (unsigned char)at[strlen(".size")];
  }
  return count;
}

size_t mock_read_kernel(const Object *object, const char *name, size_t sizes[MOCK_MAX_PARAMETERS]) {
  if (object->kind == OBJECT_PTX)
    return read_ptx(object, name, sizes);
  return object->kind == OBJECT_CUBIN ? read_cubin(object, name, sizes)
                                      : read_hsaco(object, name, sizes);
}
