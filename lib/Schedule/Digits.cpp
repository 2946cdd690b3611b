//===- Digits.cpp - Flat indices over several modes -----------------------===//

#include "lib/Schedule/Digits.h"

using namespace tensorc;
using namespace tensorc::schedule;

DigitList schedule::digitsOf(const ModeOrder &order, const Hinted &sizes,
                             const PerMode &units) {
  DigitList digits;
  for (unsigned mode : order) {
    if (!sizes.isStatic(mode))
      digits.push_back({mode,
                        std::max<int64_t>(ceilDiv(sizes[mode], units[mode]), 2),
                        units[mode], sizes.exact(mode).piecesOf(units[mode])});
    else if (sizes[mode] > units[mode])
      digits.push_back({mode, ceilDiv(sizes[mode], units[mode]), units[mode]});
  }
  return digits;
}

DigitList schedule::digitsOf(const ModeOrder &order, const Hinted &sizes,
                             int64_t width) {
  PerMode units(sizes.size(), 1);
  if (!order.empty())
    units[order.front()] = width;
  return digitsOf(order, sizes, units);
}

int64_t schedule::volume(const DigitList &digits) {
  int64_t product = 1;
  for (const Digit &digit : digits)
    product *= digit.extent;
  return product;
}

bool schedule::cutsEvenly(const DigitList &digits, int64_t place) {
  for (const Digit &digit : digits) {
    if (digit.extent % place == 0)
      return true;
    if (place % digit.extent != 0)
      return false;
    place /= digit.extent;
  }
  return true;
}

std::pair<DigitList, DigitList> schedule::splitDigits(DigitList digits,
                                                      int64_t place) {
  DigitList low;
  while (place > 1) {
    Digit &digit = digits.front();
    int64_t taken = std::min(place, digit.extent);
    low.push_back({digit.mode, taken, digit.unit});
    place /= taken;
    digit = {digit.mode, digit.extent / taken, digit.unit * taken};
    if (digit.extent == 1)
      digits.erase(digits.begin());
  }
  return {low, digits};
}

Size schedule::exactVolume(const DigitList &digits) {
  Size product = 1;
  for (const Digit &digit : digits)
    product *= digit.exactExtent();
  return product;
}

PerMode schedule::coordinateStrides(unsigned mode, unsigned modes) {
  PerMode strides(modes, 0);
  strides[mode] = 1;
  return strides;
}
