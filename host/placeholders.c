/* What LLVM is given in place of a global's data, and how the data then gets into the object. See
 * data.h. */
#include "compilation.h"

#include <elf.h>
#include <llvm-c/Core.h>

/* LLVM gives no contents to a section whose name begins so. Without it, the name is the final one.
 */
#define EMPTY ".bss"
#define MARK ".braid."

static bool is_local(LLVMLinkage linkage) {
  return linkage == LLVMPrivateLinkage || linkage == LLVMInternalLinkage;
}

static bool can_fill_later(const Compilation *compilation, LLVMValueRef global) {
  return compilation->has_placeholders && !LLVMGetSection(global) && !LLVMIsThreadLocal(global) &&
         LLVMGetPointerAddressSpace(LLVMTypeOf(global)) == 0;
}

/* The optimizer must neither believe the zeros nor, as it may for a local variable, cut them up. */
void braid__placeholder_make(const Compilation *compilation, const Symbol *symbol,
                             LLVMValueRef global, Placeholders *placeholders) {
  LLVMSetInitializer(global, LLVMConstNull(LLVMGlobalGetValueType(global)));
  bool is_zero = braid__data_is_zero(&symbol->data);
  if (is_zero && !(symbol->is_constant && can_fill_later(compilation, global)))
    return;
  if (!can_fill_later(compilation, global)) {
    Text bytes = {0};
    braid__data_write(&symbol->data, braid__collect, &bytes);
    braid__set_bytes(global, braid__text_ref(&bytes));
    free(bytes.data);
    return;
  }
  BRAID_PUSH(*placeholders, (Placeholder){symbol, LLVMGetLinkage(global)});
  if (is_zero)
    return;
  LLVMSetExternallyInitialized(global, true);
  if (is_local(LLVMGetLinkage(global)))
    LLVMSetLinkage(global, LLVMExternalLinkage);
}

void braid__placeholders_settle(const Compilation *compilation, LLVMModuleRef code,
                                const Placeholders *placeholders) {
  BRAID_EACH (placeholder, *placeholders) {
    const Symbol *symbol = placeholder->symbol;
    LLVMValueRef global = braid__find_global(code, symbol->name);
    if (!global || !LLVMIsAGlobalVariable(global))
      continue;
    LLVMSetLinkage(global, placeholder->linkage);
    if (is_local(placeholder->linkage) && !LLVMGetFirstUse(global) &&
        compilation->options.level != '0') {
      LLVMDeleteGlobal(global);
      continue;
    }
    if (compilation->has_far_data)
      braid__place_far(global);
    char *section = braid__format(EMPTY ".%s%s" MARK "%td", compilation->has_far_data ? "l" : "",
                                  LLVMIsGlobalConstant(global) ? "rodata" : "data",
                                  symbol - compilation->symbols.all.items);
    LLVMSetSection(global, section);
    free(section);
  }
}

/* Returns the symbol that a section is the placeholder of, or null. */
static const Symbol *symbol_of(const Compilation *compilation, const Elf64_Shdr *section,
                               const char *name) {
  const char *mark = section->sh_type == SHT_NOBITS ? strstr(name, MARK) : NULL;
  size_t index = mark ? strtoull(mark + strlen(MARK), NULL, 10) : SIZE_MAX;
  const Symbol *symbol =
      index < compilation->symbols.all.count ? &compilation->symbols.all.items[index] : NULL;
  return symbol && symbol->data.size == section->sh_size ? symbol : NULL;
}

typedef struct Filling {
  const Data *data;
  size_t padding;
} Filling;

void braid__placeholders_fill(const Compilation *compilation, Text *object,
                              MlirStringCallback write, void *data) {
  static const char zeros[64];
  if (!compilation->has_placeholders) {
    write(braid__text_ref(object), data);
    return;
  }
  /* The first section's header has the numbers that are too large for the file's. */
  const Elf64_Ehdr *file = (const Elf64_Ehdr *)object->data;
  Elf64_Shdr *sections = (Elf64_Shdr *)(object->data + file->e_shoff);
  size_t count = file->e_shnum ? file->e_shnum : sections->sh_size;
  const char *names =
      object->data +
      sections[file->e_shstrndx == SHN_XINDEX ? sections->sh_link : file->e_shstrndx].sh_offset;

  BRAID_ARRAY(Filling) fillings = {0};
  uint64_t end = object->length;
  for (Elf64_Shdr *section = sections; section < sections + count; section++) {
    const Symbol *symbol = symbol_of(compilation, section, names + section->sh_name);
    if (!symbol)
      continue;
    size_t padding = -end % sizeof zeros;
    BRAID_PUSH(fillings, (Filling){&symbol->data, padding});
    if (strstr(names + section->sh_name, "rodata"))
      section->sh_flags &= ~(Elf64_Xword)SHF_WRITE;
    section->sh_name += strlen(EMPTY);
    section->sh_type = SHT_PROGBITS;
    section->sh_offset = end + padding;
    end += padding + section->sh_size;
  }
  write(braid__text_ref(object), data);
  BRAID_EACH (filling, fillings) {
    write(mlirStringRefCreate(zeros, filling->padding), data);
    braid__data_write(filling->data, write, data);
  }
  free(fillings.items);
}
