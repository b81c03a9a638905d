/* Bit mixing, for hashes and for seeded random numbers. */
#ifndef BRAID_SUPPORT_HASH_H
#define BRAID_SUPPORT_HASH_H

#include <stddef.h>
#include <stdint.h>

/* The finalizer of SplitMix64 (Steele, Lea and Flood, 2014). It is a bijection. */
static inline uint64_t braid__mix(uint64_t bits) {
  bits = (bits ^ (bits >> 30)) * 0xBF58476D1CE4E5B9u;
  bits = (bits ^ (bits >> 27)) * 0x94D049BB133111EBu;
  return bits ^ (bits >> 31);
}

static inline uint64_t braid__random(uint64_t *state) {
  return braid__mix(*state += 0x9E3779B97F4A7C15u);
}

/* FNV-1a, from `hash` on. It does not matter how the bytes are divided among calls. */
static inline uint64_t braid__hash_more(uint64_t hash, const char *bytes, size_t length) {
  for (size_t i = 0; i < length; i++)
    hash = (hash ^ (unsigned char)bytes[i]) * 0x100000001B3u;
  return hash;
}

static inline uint64_t braid__hash_bytes(const char *bytes, size_t length) {
  return braid__mix(braid__hash_more(0xCBF29CE484222325u, bytes, length));
}

#endif
