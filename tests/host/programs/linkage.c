/* Every kind of symbol, used from functions that are too large to be inlined. */
int printf(const char *format, ...);
#define APART __attribute__((noinline))

__asm__(".macro forty_two register\nmovl $42, \\register\n.endm\n"
        ".text\nin_assembly:\nmovl $7, %eax\nret\n"
        "calls_back:\njmp only_from_assembly\n");
int in_assembly(void), calls_back(void);
__attribute__((used)) static int only_from_assembly(void) { return 9; }
APART int uses_label(void) { return in_assembly() + calls_back(); }
APART int uses_macro(void) {
  int result;
  __asm__("forty_two %0" : "=r"(result));
  return result;
}

static int counter;
static _Thread_local int per_thread = 5;
_Thread_local int shared_per_thread = 6;
static const int table[] = {3, 1, 4, 1, 5};
static const char *const names[] = {"zero", "one"};
__attribute__((common)) int tentative;
APART int count(void) { return ++counter + per_thread++ + shared_per_thread++ + tentative++; }
APART int count_again(void) { return counter + per_thread + shared_per_thread + tentative; }
APART const int *first_address(void) { return table; }
APART const int *second_address(void) { return table; }
APART const char *name(int index) { return names[index]; }

static int twice(int x) { return 2 * x; }
APART void *one_pointer(void) { return twice; }
APART void *other_pointer(int *x) { return *x = twice(*x), (void *)twice; }

APART static int target(int x) { return x + 100; }
extern int public_alias(int) __attribute__((alias("target")));
static int local_alias(int) __attribute__((alias("target")));
static void *resolve(void) { return target; }
int chosen(int) __attribute__((ifunc("resolve")));
APART int uses_aliases(void) { return public_alias(1) + local_alias(2) + chosen(3); }

__attribute__((weak)) int replaced(void) { return 1; }
__attribute__((weak)) const int replaced_value = 1;
extern int missing(void) __attribute__((weak));
APART int uses_weak(void) { return 10 * replaced() + replaced_value + (missing ? missing() : 0); }

APART int jump(int index) {
  static void *const labels[] = {&&first, &&second};
  goto *labels[index];
first:
  return 11;
second:
  return 22;
}

__attribute__((section("entries"), used)) static const int entry_a = 1;
__attribute__((section("entries"))) const int entry_b = 2;
__attribute__((section("entries"), used)) static const int entry_c = 3;
__attribute__((section("entries"))) const int entry_d = 4;
extern const int __start_entries[], __stop_entries[];

__attribute__((constructor(300))) static void third(void) { printf("third\n"); }
__attribute__((constructor)) static void fourth(void) { printf("fourth %d\n", count()); }
__attribute__((constructor(200))) static void second(void) { printf("second\n"); }
__attribute__((constructor)) static void fifth(void) { printf("fifth\n"); }
__attribute__((destructor)) static void last(void) { printf("last\n"); }

int main(void) {
  int x = 4;
  printf("%d %d %d %d\n", uses_label(), uses_macro(), count(), count_again());
  printf("%d %d %s\n", first_address() == second_address(), one_pointer() == other_pointer(&x),
         name(1));
  printf("%d %d %d\n", uses_aliases(), uses_weak(), jump(1));
  for (const int *entry = __start_entries; entry < __stop_entries; entry++)
    printf("%d ", *entry);
  return 0;
}
