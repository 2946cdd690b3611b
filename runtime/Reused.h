//===- Reused.h - Room that calls on one thread share -----------*- C++ -*-===//

#ifndef TENSORC_RUNTIME_REUSED_H
#define TENSORC_RUNTIME_REUSED_H

#include <new>
#include <pthread.h>

namespace tensorc::runtime {

/// Lends the thread's spare T, whose vectors keep their room, so that repeating
/// a call allocates nothing. A call from within a callback gets another.
template <typename T>
class Reused {
public:
  Reused() : value(static_cast<T *>(pthread_getspecific(key()))) {
    if (value)
      pthread_setspecific(key(), nullptr);
    else
      value = new T();
  }
  Reused(const Reused &) = delete;
  ~Reused() {
    if (pthread_getspecific(key()) || pthread_setspecific(key(), value) != 0)
      delete value;
  }

  T *operator->() const { return value; }

private:
  /// A thread_local would be gone by the time a host's exit handlers call us.
  static pthread_key_t key() {
    static const pthread_key_t key = [] {
      pthread_key_t created = 0;
      auto destroy = [](void *spare) { delete static_cast<T *>(spare); };
      if (pthread_key_create(&created, destroy) != 0)
        throw std::bad_alloc();
      return created;
    }();
    return key;
  }

  T *value;
};

} // namespace tensorc::runtime

#endif // TENSORC_RUNTIME_REUSED_H
