/* cuTensorMapEncodeTiled, with the rules that cuda.h gives for elements of whole bytes. */
#include "mock_state.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum { MAP_SIZE = 128, MAP_ALIGNMENT = 64, MAX_RANK = 5, MAX_BOX = 256, MAX_STEP = 8 };
enum { FIRST_FLOAT = 6, INTERLEAVE_32 = 2, SWIZZLE_32 = 1, LAST_SWIZZLE = 3, LAST_PROMOTION = 3 };

static const unsigned element_sizes[] = {1, 2, 4, 4, 8, 8, 2, 4, 8, 2, 4, 4, 4};
static const char mark[] = "mockmap";

/* Maps that differ have different bytes. */
typedef struct Map {
  char mark[sizeof mark];
  const char *start;
  uint64_t sizes[MAX_RANK], strides[MAX_RANK - 1];
  uint16_t box[MAX_RANK], steps[MAX_RANK], modes[6];
} Map;
_Static_assert(sizeof(Map) <= MAP_SIZE, "a map fits");

static void check_modes(const MockTiling *t) {
  REQUIRE(t->type < sizeof element_sizes / sizeof *element_sizes &&
              t->interleave <= INTERLEAVE_32 && t->swizzle <= LAST_SWIZZLE &&
              t->promotion <= LAST_PROMOTION && t->padding <= 1,
          "a tensor map with an unknown mode");
  REQUIRE(t->rank >= (t->interleave ? 3 : 1) && t->rank <= MAX_RANK, "a tensor map of rank %u",
          t->rank);
  REQUIRE(t->interleave != INTERLEAVE_32 || t->swizzle == SWIZZLE_32,
          "a tensor map whose swizzle does not suit its interleave");
  REQUIRE(!t->padding || t->type >= FIRST_FLOAT, "a tensor map that pads integers with NaN");
  unsigned row = t->box[0] * element_sizes[t->type];
  REQUIRE(t->interleave || (row % 16 == 0 && (!t->swizzle || row <= 16U << t->swizzle)),
          "a tensor map whose box has rows of %u bytes", row);
}

static const Thing *check_layout(const MockTiling *t) {
  const Thing *memory = mock_device_memory(t->start);
  unsigned alignment = t->interleave == INTERLEAVE_32 ? 32 : 16;
  REQUIRE(memory, "a tensor map of no memory of the device");
  REQUIRE((uintptr_t)t->start % alignment == 0, "a tensor map of a misaligned tensor");
  uint64_t stride = element_sizes[t->type];
  for (unsigned i = 0; i < t->rank; i++) {
    REQUIRE(t->sizes[i] >= 1 && t->sizes[i] <= UINT64_C(1) << 32 && t->box[i] >= 1 &&
                t->box[i] <= MAX_BOX && t->steps[i] >= 1 && t->steps[i] <= MAX_STEP,
            "a tensor map with impossible sizes");
    if (i + 1 == t->rank)
      break;
    REQUIRE(t->strides[i] % alignment == 0 && t->strides[i] < UINT64_C(1) << 40 &&
                t->strides[i] >= stride * t->sizes[i],
            "a tensor map with a stride of %" PRIu64 " bytes", t->strides[i]);
    stride = t->strides[i];
  }
  return memory;
}

static void log_map(const MockTiling *t, const Thing *memory) {
  char shape[256] = "";
  for (unsigned i = 0; i < t->rank; i++)
    snprintf(shape + strlen(shape), sizeof shape - strlen(shape),
             " [%u of %" PRIu64 " by %" PRIu64 "]", t->box[i], t->sizes[i],
             i ? t->strides[i - 1] : element_sizes[t->type]);
  LOG("map %s+%u as type %u%s, modes %u %u %u %u", memory->name,
      (unsigned)((uintptr_t)t->start - (uintptr_t)memory->start), t->type, shape, t->interleave,
      t->swizzle, t->promotion, t->padding);
}

void mock_encode_tensor_map(void *map, const MockTiling *tiling) {
  const char *chip = mock_chip(mock_current_device());
  REQUIRE(strtol(chip + strlen("sm_"), NULL, 10) >= 90, "a tensor map on %s", chip);
  REQUIRE(map && (uintptr_t)map % MAP_ALIGNMENT == 0, "a misaligned tensor map");
  check_modes(tiling);
  log_map(tiling, check_layout(tiling));
  Map *encoded = memset(map, 0, MAP_SIZE);
  memcpy(encoded->mark, mark, sizeof mark);
  encoded->start = tiling->start;
  memcpy(encoded->sizes, tiling->sizes, tiling->rank * sizeof *encoded->sizes);
  memcpy(encoded->strides, tiling->strides, (tiling->rank - 1) * sizeof *encoded->strides);
  for (unsigned i = 0; i < tiling->rank; i++) {
    encoded->box[i] = (uint16_t)tiling->box[i];
    encoded->steps[i] = (uint16_t)tiling->steps[i];
  }
  const unsigned modes[] = {tiling->type,    tiling->rank,      tiling->interleave,
                            tiling->swizzle, tiling->promotion, tiling->padding};
  for (size_t i = 0; i < sizeof modes / sizeof *modes; i++)
    encoded->modes[i] = (uint16_t)modes[i];
}

const char *mock_tensor_of(const void *bytes, size_t size) {
  if (size != MAP_SIZE || memcmp(bytes, mark, sizeof mark) != 0)
    return NULL;
  Map map;
  memcpy(&map, bytes, sizeof map);
  return map.start;
}
