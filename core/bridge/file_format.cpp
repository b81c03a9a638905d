#include "bridge/file_format.h"

#include <llvm/ADT/ArrayRef.h>
#include <llvm/BinaryFormat/Magic.h>
#include <llvm/Support/ConvertUTF.h>
#include <llvm/Support/MemAlloc.h>
#include <mlir/CAPI/Support.h>

using llvm::file_magic;

// A comment, which may hold anything, can begin at the third byte.
static bool beginsAsText(llvm::StringRef bytes) {
  const llvm::UTF8 *firstIllegal = bytes.bytes_begin();
  llvm::isLegalUTF8String(&firstIllegal, bytes.take_front(8).bytes_end());
  return bytes.size() < 4 ||
         (firstIllegal - bytes.bytes_begin() >= 2 && !bytes.take_front(2).contains('\0'));
}

// The formats that are left out are rare, or begin as MLIR's text could.
FileFormat braid__identify_file(MlirStringRef bytes) {
  switch (llvm::identify_magic(unwrap(bytes))) {
  case file_magic::bitcode:
    return FORMAT_LLVM_BITCODE;
  case file_magic::archive:
  case file_magic::elf_relocatable:
  case file_magic::elf_executable:
  case file_magic::elf_shared_object:
  case file_magic::macho_object:
  case file_magic::cuda_fatbinary:
  case file_magic::spirv_object:
  case file_magic::wasm_object:
    return FORMAT_OBJECT;
  default:
    return beginsAsText(unwrap(bytes)) ? FORMAT_OTHER : FORMAT_BINARY;
  }
}

MlirStringRef braid__decode_text(MlirStringRef bytes, char **copy) {
  llvm::ArrayRef<char> all(bytes.data, bytes.length);
  llvm::StringRef text = unwrap(bytes);
  std::string converted;
  *copy = nullptr;
  if (llvm::hasUTF16ByteOrderMark(all) && llvm::convertUTF16ToUTF8String(all, converted)) {
    *copy = static_cast<char *>(llvm::safe_calloc(converted.size() + 1, 1));
    text = {*copy, converted.copy(*copy, converted.size())};
  }
  text.consume_front("\xEF\xBB\xBF");
  return wrap(text);
}
