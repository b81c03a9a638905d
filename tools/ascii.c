/* MLIR's lexer calls isalpha for each byte of each name, which in the C library means a jump
 * through a table of imports and a look at the thread's locale. These programs never leave the "C"
 * locale, so the static ones are linked to call this instead. */

int braid__is_ascii_letter(int byte) __asm__("__wrap_isalpha");

int braid__is_ascii_letter(int byte) { return (unsigned)((byte | ('a' - 'A')) - 'a') <= 'z' - 'a'; }
