//===- Layouts.cpp - Random views -----------------------------------------===//

#include "test/EndToEnd/Layouts.h"

#include <numeric>

using namespace tensorc;
using namespace tensorc::reference;

test::Layout test::randomLayout(Dice &dice, DType dtype, const Shape &shape,
                                const Oddities &oddities) {
  std::vector<size_t> fastestFirst(shape.size());
  std::iota(fastestFirst.rbegin(), fastestFirst.rend(), 0);
  if (dice.percent(oddities.permuted))
    fastestFirst = dice.shuffled(fastestFirst);

  Shape strides(shape.size());
  int64_t stride = 1;
  for (size_t axis : fastestFirst) {
    if (dice.percent(oddities.repeated))
      continue;
    if (dice.percent(oddities.stepped))
      stride *= 2;
    strides[axis] = dice.percent(oddities.reversed) ? -stride : stride;
    stride *= std::max<int64_t>(shape[axis], 1);
    if (dice.percent(oddities.padded))
      stride += dice.pick({1, 2, 3, 4, 8});
  }
  return {{dtype, shape, strides},
          dice.percent(oddities.offset) ? dice.between(1, 7) : 0};
}

Values test::randomValues(Dice &dice, DType computeType) {
  if (!isFloating(computeType))
    return Values::Wide;
  return byteWidth(computeType) > 2 && dice.percent(30) ? Values::Normal
                                                        : Values::Small;
}
