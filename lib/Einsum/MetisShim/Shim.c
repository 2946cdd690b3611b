//===- Shim.c - Process-wide state, kept for each thread ------------------===//
//
// This library comes first in the namespace that Metis.cpp opens, so METIS
// calls these functions in place of the C library's. It uses signals only to
// leave a call that has failed, by raising one at itself.
//
//===----------------------------------------------------------------------===//

#define EXPORT __attribute__((visibility("default")))

typedef void (*Handler)(int);

enum { kSignals = 65 };

static _Thread_local Handler handlers[kSignals];
static _Thread_local unsigned state;

// NOLINTBEGIN(readability-identifier-naming): the names are the C library's.
int rand_r(unsigned *seed);

EXPORT void srand(unsigned seed) { state = seed; }

EXPORT int rand(void) { return rand_r(&state); }

EXPORT Handler signal(int number, Handler handler) {
  Handler previous = handlers[number];
  handlers[number] = handler;
  return previous;
}

/// What glibc calls `signal` in a program built as strict ISO C.
// NOLINTNEXTLINE(bugprone-reserved-identifier)
EXPORT Handler __sysv_signal(int number, Handler handler) {
  return signal(number, handler);
}

EXPORT int raise(int number) {
  if (handlers[number])
    handlers[number](number);
  return 0;
}
// NOLINTEND(readability-identifier-naming)
