/* Marks whatever includes one of Braid's headers with the version that it was built for. Braid
 * looks for the mark in a plugin's file, and loads none that was built for another version.
 *
 * The mark is a weak reference to a symbol that nothing defines. It stays in a plugin that is
 * stripped or hides its own names, and does not keep mlir-opt from loading one. */
#ifndef BRAID_VERSION_H
#define BRAID_VERSION_H

#ifdef __cplusplus
extern "C" {
#endif

__attribute__((weak, visibility("default"))) extern const char braid_built_for_0_2;
__attribute__((used, retain)) static const char *const braid_version_mark = &braid_built_for_0_2;

#ifdef __cplusplus
}
#endif
#endif
