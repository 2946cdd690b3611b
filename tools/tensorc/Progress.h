//===- Progress.h - A status line for long work -----------------*- C++ -*-===//

#ifndef TENSORC_TOOLS_TENSORC_PROGRESS_H
#define TENSORC_TOOLS_TENSORC_PROGRESS_H

#include <condition_variable>
#include <string>
#include <thread>

namespace tensorc::cli {

/// Shows what is going on and for how long, once work has lasted half a
/// second, if standard error is a terminal. The line is erased at the end.
class Progress {
public:
  Progress();
  ~Progress();

  void show(std::string activity);
  /// Erases the line until the next show(), so that the caller can print.
  void hide();

private:
  void redraw(const std::stop_token &stop);

  std::mutex mutex;
  std::string text;
  bool drawn = false;
  std::jthread painter;
};

} // namespace tensorc::cli

#endif // TENSORC_TOOLS_TENSORC_PROGRESS_H
