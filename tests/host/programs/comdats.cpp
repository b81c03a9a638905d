// Inline functions, templates, virtual tables, guarded statics and exceptions, all in comdats.
#include <stdio.h>

#define APART __attribute__((noinline))

struct Shape {
  Shape() { printf("made\n"); }
  virtual ~Shape() { printf("gone\n"); }
  virtual int sides() const { return 0; }
};
struct Square : Shape {
  Square();
  int sides() const override { return 4; }
};
Square::Square() = default;

inline int next() {
  static int count = printf("first\n");
  return count++;
}
template <int N> APART int scaled(int x) { return N * x + next(); }
template <typename T> struct Holder {
  static inline int value = next(); // NOLINT(bugprone-throwing-static-initialization)
};

APART void fail(int x) { throw x + next(); }
APART int one() { return scaled<2>(Square().sides()) + Holder<int>::value; }
APART int other() { return scaled<2>(1) + scaled<3>(next()) + Holder<int>::value; }

int main() {
  try {
    Square square;
    printf("%d\n", one());
    fail(other());
  } catch (int thrown) {
    printf("caught %d\n", thrown);
  }
}
