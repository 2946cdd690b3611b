//===- HostSymbols.cpp - Functions that host code may call ----------------===//

#include "lib/Target/HostSymbols.h"

#include <dlfcn.h>
#include <string>

void *tensorc::target::findHostFunction(std::string_view name) {
  return dlsym(RTLD_DEFAULT, std::string(name).c_str());
}
