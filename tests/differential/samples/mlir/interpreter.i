// FLAGS: -g
// FLAGS: -O1
// PIPELINE: any(canonicalize,cse)
struct Machine {
  struct Machine *caller;
  long stack[8];
  int depth;
};

static const char name[] = "machine";
int puts(const char *text);

static long pop(struct Machine *machine) { return machine->stack[--machine->depth]; }

// Many labels make it likely that one is looked for while a pass is changing the function.
#define EIGHT(each, n) each(n##0) each(n##1) each(n##2) each(n##3) each(n##4) each(n##5) each(n##6) each(n##7)
#define ALL(each) EIGHT(each, 1) EIGHT(each, 2) EIGHT(each, 3) EIGHT(each, 4)
#define ADDRESS(n) &&shift##n,
#define STEP(n) shift##n: machine->depth ^= n; goto *steps[*code++];

long run(struct Machine *machine, const unsigned char *code) {
  static const void *const steps[] = {ALL(ADDRESS) &&push, &&add, &&greet, &&stop};
  goto *steps[*code++];
push:
  machine->stack[machine->depth++] = *code++;
  goto *steps[*code++];
add:
  machine->stack[machine->depth - 2] += pop(machine);
  goto *steps[*code++];
greet:
  puts(name);
  goto *steps[*code++];
  ALL(STEP)
stop:
  return pop(machine);
}

long execute(struct Machine *machine, const unsigned char *code) __attribute__((alias("run")));

__attribute__((constructor)) static void start(void) { puts(name); }
