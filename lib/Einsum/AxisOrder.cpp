//===- AxisOrder.cpp - Laying out intermediates ---------------------------===//

#include "lib/Einsum/AxisOrder.h"

#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/SetVector.h"

#include <cmath>

using namespace tensorc;
using namespace tensorc::notation;

/// This many f16 elements fill a 16-byte vector.
static constexpr double kLongRun = 8;
static constexpr double kMuchLarger = 16;

namespace {
/// A mode's part in a step, as in the product "bmk,bkn->bmn". The kept modes of
/// a step with one operand are M.
enum class Role { Batch, M, N, K };
} // namespace

static Role roleOf(Mode mode, const Step &step) {
  if (!llvm::is_contained(step.output, mode))
    return Role::K;
  if (step.inputs.size() == 1 || !llvm::is_contained(step.inputs[1], mode))
    return Role::M;
  return llvm::is_contained(step.inputs[0], mode) ? Role::Batch : Role::N;
}

static bool isMatrixProduct(const Network &network, const Step &step) {
  auto has = [&](Role role, const Modes &modes) {
    return llvm::any_of(modes, [&](Mode mode) {
      return network.extents[mode] > 1 && roleOf(mode, step) == role;
    });
  };
  return has(Role::M, step.output) && has(Role::N, step.output) &&
         has(Role::K, step.inputs.front());
}

/// The modes along which a tensor's address changes, innermost first.
static Modes memoryOrder(const Network &network, const Modes &axes,
                         llvm::ArrayRef<int64_t> strides = {}) {
  llvm::SmallMapVector<Mode, double, 8> strideOf;
  double rowMajor = 1;
  for (size_t axis = axes.size(); axis-- > 0;) {
    strideOf[axes[axis]] += strides.empty() ? rowMajor : strides[axis];
    rowMajor *= network.extents[axes[axis]];
  }
  Modes order;
  for (auto [mode, stride] : strideOf)
    if (stride != 0 && network.extents[mode] > 1)
      order.push_back(mode);
  llvm::stable_sort(order, [&](Mode a, Mode b) {
    return std::abs(strideOf[a]) < std::abs(strideOf[b]);
  });
  return order;
}

/// Rule 1, for a small matrix that is applied to the much larger `tensor`: the
/// tensor's memory order, with the matrix's own modes for the first summed one.
static Modes replaceSummedModes(Modes tensor, Modes matrix, const Step &step) {
  Mode *summed = llvm::find_if(
      tensor, [&](Mode mode) { return roleOf(mode, step) == Role::K; });
  if (summed == tensor.end())
    return tensor;
  llvm::erase_if(matrix,
                 [&](Mode mode) { return llvm::is_contained(tensor, mode); });
  tensor.insert(summed, matrix.begin(), matrix.end());
  return tensor;
}

/// Rule 1. `neighbours` are memory orders, as is the result.
static Modes followNeighbours(const Network &network, const Modes &modes,
                              llvm::ArrayRef<Modes> neighbours) {
  struct Overlap {
    Modes modes;
    std::pair<double, double> weight;
  };
  llvm::SmallVector<Overlap, 5> overlaps;
  for (const Modes &neighbour : neighbours) {
    Modes common = neighbour;
    llvm::erase_if(common,
                   [&](Mode mode) { return !llvm::is_contained(modes, mode); });
    overlaps.push_back(
        {common, {network.sizeOf(common), network.sizeOf(neighbour)}});
  }
  llvm::stable_sort(overlaps, [](const Overlap &a, const Overlap &b) {
    return a.weight > b.weight;
  });

  llvm::SetVector<Mode, Modes> order;
  for (const Overlap &overlap : overlaps)
    order.insert_range(overlap.modes);
  order.insert_range(llvm::reverse(modes));
  return order.takeVector();
}

/// Rule 3.
static void leadWithLongRun(const Network &network,
                            llvm::MutableArrayRef<Mode> order,
                            const Step &writer, const Step &reader) {
  auto roles = [&](Mode mode) {
    return std::pair(roleOf(mode, writer), roleOf(mode, reader));
  };
  for (Mode *run = order.begin(); run != order.end();) {
    Mode *end = std::find_if(run, order.end(), [&](Mode mode) {
      return roles(mode) != roles(*run);
    });
    if (network.sizeOf({run, end}) >= kLongRun) {
      std::rotate(order.begin(), run, end);
      return;
    }
    run = end;
  }
}

/// The axes of the intermediate that `writer` gives to `reader`.
static Modes layOut(const Network &network, const Step &writer,
                    const Step &reader, llvm::ArrayRef<Modes> neighbours) {
  Modes order = followNeighbours(network, writer.output, neighbours);
  Mode *batch = order.end();
  for (const Step *step : {&writer, &reader})
    if (isMatrixProduct(network, *step))
      batch = std::stable_partition(order.begin(), batch, [&](Mode mode) {
        return roleOf(mode, *step) != Role::Batch;
      });
  if (isMatrixProduct(network, writer) || isMatrixProduct(network, reader))
    leadWithLongRun(network, {order.begin(), batch}, writer, reader);
  std::reverse(order.begin(), order.end());
  return order;
}

static void orderOperands(Step &step, const Modes &resultOrder) {
  if (step.operands.size() == 1)
    return;
  const Mode *innermost = llvm::find_if(resultOrder, [&](Mode mode) {
    return roleOf(mode, step) != Role::Batch;
  });
  if (innermost == resultOrder.end() || roleOf(*innermost, step) == Role::N)
    return;
  std::swap(step.operands[0], step.operands[1]);
  std::swap(step.inputs[0], step.inputs[1]);
}

void notation::chooseAxisOrders(const Network &network, const Layouts &layouts,
                                llvm::MutableArrayRef<Step> steps) {
  // Each tensor's memory order, which is empty until it has been chosen.
  size_t inputs = network.inputs.size();
  std::vector<Modes> orders(inputs + steps.size());
  for (auto [order, axes, strides] :
       llvm::zip(orders, network.inputs, layouts.inputs))
    order = memoryOrder(network, axes, strides);
  orders.back() = memoryOrder(network, network.output, layouts.output);

  std::vector<size_t> readerOf(orders.size());
  for (auto [index, step] : llvm::enumerate(steps))
    for (unsigned operand : step.operands)
      readerOf[operand] = index;

  for (auto [index, writer] : llvm::enumerate(steps.drop_back())) {
    unsigned tensor = inputs + index;
    Step &reader = steps[readerOf[tensor]];
    std::vector<Modes> neighbours;
    for (unsigned operand :
         llvm::concat<unsigned>(writer.operands, reader.operands))
      neighbours.push_back(orders[operand]);
    neighbours.push_back(orders[inputs + readerOf[tensor]]);
    if (isMatrixProduct(network, writer))
      for (unsigned side : {0, 1})
        if (network.sizeOf(neighbours[side]) >=
            kMuchLarger * network.sizeOf(neighbours[!side]))
          neighbours[side] =
              replaceSummedModes(neighbours[side], neighbours[!side], writer);

    writer.output = layOut(network, writer, reader, neighbours);
    reader.inputs[reader.operands[0] == tensor ? 0 : 1] = writer.output;
    orders[tensor] = memoryOrder(network, writer.output);
  }
  for (auto [index, step] : llvm::enumerate(steps))
    orderOperands(step, orders[inputs + index]);
}
