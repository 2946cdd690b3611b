//===- Fragments.cpp - Which thread holds which element of a tile ---------===//

#include "lib/Schedule/Fragments.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/Sequence.h"

#include <numeric>

using namespace tensorc;
using namespace tensorc::schedule;

bool FragmentAxis::isRegular() const {
  return cutsEvenly(digits, cut.span()) && cutsEvenly(digits, indicesPerWarp());
}

DigitList schedule::arrangeDigits(const ModeOrder &modes, const PerMode &tile,
                                  unsigned lead, std::optional<unsigned> next,
                                  int64_t span, int64_t registers,
                                  int64_t elementBytes) {
  DigitList digits;
  PerMode taken(tile.size(), 1);
  auto take = [&](unsigned mode, int64_t extent) {
    if (extent > 1)
      digits.push_back({mode, extent, taken[mode]});
    taken[mode] *= extent;
  };
  auto takeRest = [&](unsigned mode) { take(mode, tile[mode] / taken[mode]); };

  if (next && span > 1 && tile[lead] % span == 0) {
    take(lead, span);
    take(*next, std::gcd(std::gcd(tile[*next], registers),
                         kVectorBytes / elementBytes));
  }
  takeRest(lead);
  for (unsigned mode : modes)
    takeRest(mode);
  return digits;
}

static bool isMatrixShaped(const FragmentAxes &axes, int64_t elementBytes) {
  return elementBytes == 2 && axes[1].cut == kRows &&
         axes[2].cut == kColumnPairs;
}

FragmentAccess schedule::chooseAccess(const FragmentAxes &axes,
                                      unsigned unitMode, int64_t elementBytes,
                                      bool hasMatrixInstruction) {
  FragmentAccess access;
  // The elements of the unit mode that a warp's access covers.
  int64_t run = 1;
  for (auto [position, axis] : llvm::enumerate(axes)) {
    const Digit *digit = llvm::find_if(
        axis.digits, [&](const Digit &each) { return each.mode == unitMode; });
    if (digit == axis.digits.end())
      continue;
    access.axis = position;
    int64_t place = volume(DigitList(axis.digits.begin(), digit));
    int64_t span = axis.cut.span();
    if (place == span) {
      int64_t registers = axis.elements() / axis.cut.pack;
      access.step = axis.cut.pack;
      run = access.width = std::gcd(std::gcd(digit->extent, registers),
                                    kVectorBytes / elementBytes);
    } else if (place < span) {
      run = std::min(digit->extent, span / place);
      if (place == 1)
        access.width = std::gcd(std::gcd(axis.cut.pack, digit->extent),
                                kVectorBytes / elementBytes);
      access.isMatrix = hasMatrixInstruction && place == 1 &&
                        isMatrixShaped(axes, elementBytes) &&
                        digit->extent % kMatrixSide == 0;
    }
  }
  // Strides are whole vectors, so a shorter run leaves banks idle; and a lane
  // that takes less than a word wastes the rest of it.
  double laneBytes = access.isMatrix ? 4 : access.width * elementBytes;
  access.efficiency =
      std::min({1.0, double(run * elementBytes) / kVectorBytes, laneBytes / 4});
  return access;
}

WarpAccess schedule::accessOf(const FragmentLayout &layout, int64_t threads,
                              unsigned modes) {
  const FragmentAccess &how = layout.access;
  WarpAccess access;
  access.width = how.isMatrix ? kMatrixSide : how.width;
  access.lanes.assign(how.isMatrix ? kMatrixSide : kWarpSize, PerMode(modes));
  access.count = double(threads) * layout.elementsPerThread() /
                 (access.lanes.size() * access.width);
  for (unsigned mode : llvm::seq(modes)) {
    PerMode strides = coordinateStrides(mode, modes);
    for (auto [lane, coordinates] : llvm::enumerate(access.lanes)) {
      for (auto [position, axis] : llvm::enumerate(layout.axes)) {
        bool namesRow = position != 0 && position != how.axis;
        int64_t index =
            how.isMatrix ? namesRow * lane : axis.threadStart<int64_t>(lane);
        coordinates[mode] += offsetOf(axis.digits, index, strides);
      }
    }
  }
  return access;
}
