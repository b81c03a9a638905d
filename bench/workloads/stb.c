/* Real C for Braid to compile: seven of Sean Barrett's stb libraries (public domain or MIT), from
 * Debian's libstb-dev. scripts/import-c turns this into one module of about 590 functions. */
#include <string.h>

#define STBI_NO_SIMD
#define STB_DS_IMPLEMENTATION
#define STB_DXT_IMPLEMENTATION
#define STB_IMAGE_IMPLEMENTATION
#define STB_IMAGE_WRITE_IMPLEMENTATION
#define STB_SPRINTF_IMPLEMENTATION
#define STB_TRUETYPE_IMPLEMENTATION

#include <stb/stb_ds.h>
#include <stb/stb_dxt.h>
#include <stb/stb_image.h>
#include <stb/stb_image_write.h>
#include <stb/stb_sprintf.h>
#include <stb/stb_truetype.h>

/* Last, because it defines one-letter macros. */
#include <stb/stb_vorbis.h>
