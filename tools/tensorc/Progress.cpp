//===- Progress.cpp - A status line for long work -------------------------===//

#include "tools/tensorc/Progress.h"

#include <cstdio>
#include <unistd.h>
#include <utility>

using namespace tensorc::cli;
using namespace std::chrono_literals;

Progress::Progress() {
  if (isatty(STDERR_FILENO))
    painter =
        std::jthread([this](const std::stop_token &stop) { redraw(stop); });
}

Progress::~Progress() { hide(); }

void Progress::show(std::string activity) {
  std::lock_guard lock(mutex);
  text = std::move(activity);
}

void Progress::hide() {
  std::lock_guard lock(mutex);
  text.clear();
  if (std::exchange(drawn, false))
    std::fputs("\r\033[K", stderr);
}

void Progress::redraw(const std::stop_token &stop) {
  auto began = std::chrono::steady_clock::now();
  std::condition_variable_any timer;
  std::unique_lock lock(mutex);
  while (!timer.wait_for(lock, stop, 100ms,
                         [&] { return stop.stop_requested(); })) {
    std::chrono::duration<double> elapsed =
        std::chrono::steady_clock::now() - began;
    if (text.empty() || elapsed < 500ms)
      continue;
    std::fprintf(stderr, "\r%.1f s  %.64s\033[K", elapsed.count(),
                 text.c_str());
    drawn = true;
  }
}
