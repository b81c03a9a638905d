#include "data.h"

#include "bridge/codegen.h"
#include "symbols.h"

#include <mlir-c/BuiltinAttributes.h>
#include <mlir-c/BuiltinTypes.h>

/* Returns 0 for a type that LLVM pads, or whose size depends on the target. */
static uint64_t bytes_of_element(MlirType type) {
  if (mlirTypeIsAComplex(type))
    return 2 * bytes_of_element(mlirComplexTypeGetElementType(type));
  unsigned bits = mlirTypeIsAInteger(type) ? mlirIntegerTypeGetWidth(type)
                  : mlirTypeIsAFloat(type) ? mlirFloatTypeGetWidth(type)
                                           : 0;
  return bits == 0 || (bits > 8 && (bits & (bits - 1))) ? 0 : (bits + 7) / 8;
}

/* The same for a type of the LLVM dialect. `*element` becomes the size of one number in it. */
static uint64_t bytes_of_type(MlirType type, uint64_t *element) {
  MlirType inner;
  uint64_t count = braid__type_repeats(type, &inner);
  if (count == 0)
    return *element = bytes_of_element(type);
  bool is_padded =
      mlirTypeIsAVector(type) &&
      ((count & (count - 1)) || (mlirTypeIsAInteger(inner) && mlirIntegerTypeGetWidth(inner) < 8));
  return is_padded ? 0 : count * bytes_of_type(inner, element);
}

/* Flang writes a value as a region that returns one constant. */
static MlirAttribute value_of(MlirOperation global) {
  MlirOperation constant = braid_op_first_child(global);
  if (mlirOperationIsNull(constant))
    return braid__attribute(global, "value");
  bool is_alone = braid__ref_is(braid__op_name(constant), "llvm.mlir.constant") &&
                  braid__ref_is(braid__op_name(braid_op_next_child(constant)), "llvm.return");
  return is_alone ? braid__attribute(constant, "value") : (MlirAttribute){NULL};
}

Data braid__data_of(MlirOperation global) {
  MlirAttribute value = value_of(global);
  uint64_t number = 0;
  Data data = {.size = bytes_of_type(mlirTypeAttrGetValue(braid__attribute(global, "global_type")),
                                     &number)};
  if (mlirAttributeIsNull(value) || data.size <= MAX_FOLDED_BYTES)
    return (Data){0};
  if (mlirAttributeIsAString(value)) {
    data.source = mlirStringAttrGetValue(value);
    return data.source.length == data.size ? data : (Data){0};
  }
  data.source = braid_elements_bytes(value, &data.is_splat);
  if (!data.source.data)
    return (Data){0};
  MlirType element = mlirShapedTypeGetElementType(mlirAttributeGetType(value));
  uint64_t count = (uint64_t)mlirElementsAttrGetNumElements(value),
           each = mlirTypeIsAIndex(element) ? sizeof(int64_t) : bytes_of_element(element);
  data.is_packed = mlirAttributeIsADenseElements(value) && mlirTypeIsAInteger(element) &&
                   mlirIntegerTypeGetWidth(element) == 1;
  uint64_t stored = data.is_splat ? each : data.is_packed ? (count + 7) / 8 : data.size;
  bool agrees = each == (mlirTypeIsAComplex(element) ? 2 : 1) * number &&
                count * each == data.size && data.source.length == stored;
  return agrees ? data : (Data){0};
}

bool braid__data_is_zero(const Data *data) {
  size_t zeros = 0;
  while (data->is_splat && zeros < data->source.length && !data->source.data[zeros])
    zeros++;
  return data->is_splat && zeros == data->source.length;
}

void braid__data_write(const Data *data, MlirStringCallback write, void *user_data) {
  if (!data->is_splat && !data->is_packed) {
    write(data->source, user_data);
    return;
  }
  enum { PIECE = 256 << 10 }; /* a multiple of every element's size */
  const unsigned char *source = (const unsigned char *)data->source.data;
  unsigned char *piece = BRAID_NEW_ARRAY(unsigned char, PIECE);
  for (uint64_t done = 0; done < data->size; done += PIECE) {
    size_t length = BRAID_MIN(data->size - done, PIECE);
    for (size_t i = 0; i < length && (done == 0 || !data->is_splat); i++)
      piece[i] = !data->is_packed ? source[i & (data->source.length - 1)]
                 : data->is_splat ? source[0] != 0
                                  : source[(done + i) / 8] >> (i % 8) & 1;
    write(mlirStringRefCreate((const char *)piece, length), user_data);
  }
  free(piece);
}
