//===- SubscriptsFuzzer.cpp - Parses and binds einsums --------------------===//
//
// An input is the subscripts and, after a ';', a shape for each operand. Each
// character of those is an extent: "ij,j->i;23,3".
//
//===----------------------------------------------------------------------===//

#include "lib/Einsum/Network.h"
#include "test/Fuzz/Fuzzer.h"

#include "llvm/ADT/StringExtras.h"

using namespace tensorc;
using namespace tensorc::notation;

static int64_t extentOf(char c) {
  if (c == '?')
    return kDynamic;
  return llvm::isUpper(c) ? int64_t{1} << 2 * (c - 'A') : c - '0';
}

void fuzz::tryInput(std::string_view bytes) {
  auto [text, extents] = llvm::StringRef(bytes).split(';');
  Result<Subscripts> subscripts = parseSubscripts(text.str());
  if (!isTaken(subscripts.status()))
    return;

  std::vector<std::vector<int64_t>> shapes;
  for (llvm::StringRef shape : llvm::split(extents, ','))
    llvm::transform(shape, std::back_inserter(shapes.emplace_back()), extentOf);
  std::vector<Shape> views(shapes.begin(), shapes.end());
  Result<Network> network = bindShapes(*subscripts, views);
  if (!isTaken(network.status()))
    return;

  // The front end hands this spelling to the dialect.
  Result<Subscripts> respelled =
      parseSubscripts(network->spell(network->inputs, network->output));
  require(respelled.ok(), "a network's spelling parses");
  Result<Network> again = bindShapes(*respelled, views);
  require(again.ok() && again->inputs == network->inputs &&
              again->output == network->output &&
              again->extents == network->extents,
          "a network's spelling means that network");
}
