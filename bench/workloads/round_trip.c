/* A program for the object that scripts/demo makes of stb.c. It draws a picture, writes that as a
 * PNG file, and reads it back. */
#include <stb/stb_image.h>
#include <stb/stb_image_write.h>
#include <stdio.h>
#include <string.h>

enum { SIDE = 256, CHANNELS = 3 };

int main(int argc, char **argv) {
  static unsigned char picture[SIDE][SIDE][CHANNELS];
  for (int y = 0; y < SIDE; y++)
    for (int x = 0; x < SIDE; x++)
      for (int channel = 0; channel < CHANNELS; channel++)
        picture[y][x][channel] = (unsigned char)((x ^ y) * (channel + 1));

  if (argc != 2 || !stbi_write_png(argv[1], SIDE, SIDE, CHANNELS, picture, 0)) {
    fputs("usage: round_trip FILE.png, which must be writable\n", stderr);
    return 1;
  }
  int width = 0, height = 0;
  unsigned char *read = stbi_load(argv[1], &width, &height, NULL, CHANNELS);
  int is_same =
      read && width == SIDE && height == SIDE && memcmp(read, picture, sizeof picture) == 0;
  stbi_image_free(read);
  printf("Wrote %s, and read back %s picture.\n", argv[1], is_same ? "the same" : "another");
  return !is_same;
}
