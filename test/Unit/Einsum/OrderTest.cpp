//===- OrderTest.cpp - Strategies and paths -------------------------------===//

#include "lib/Einsum/Order.h"

#include "test/Unit/Einsum/Bind.h"

#include <gmock/gmock.h>
#include <random>

using namespace tensorc;
using namespace tensorc::notation;
using testing::HasSubstr;

static ContractionPath pathOf(const Network &network, const Order &order) {
  Result<ContractionTree> tree = chooseOrder(network, order);
  EXPECT_EQ(tree.status().message(), "");
  return tree.ok() ? toPath(*tree) : ContractionPath();
}

static std::string errorOf(const Network &network, const Order &order) {
  return chooseOrder(network, order).status().message();
}

/// Multiply-adds, then intermediate elements.
using Cost = std::pair<double, double>;

/// Multiplies two of the live tensors, working from the definition.
static void multiply(const Network &network, std::vector<Modes> &live, size_t a,
                     size_t b, Cost &cost) {
  Modes both = live[a];
  both.append(live[b]);
  live.erase(live.begin() + b);
  live.erase(live.begin() + a);
  Modes loops, kept;
  for (Mode mode : toSet(both)) {
    auto has = [&](const Modes &modes) {
      return llvm::is_contained(modes, mode);
    };
    if (has(network.output) || llvm::count_if(network.inputs, has) > 1)
      loops.push_back(mode);
    if (has(network.output) || llvm::any_of(live, has))
      kept.push_back(mode);
  }
  cost.first += network.sizeOf(loops);
  cost.second += network.sizeOf(kept);
  live.push_back(kept);
}

static Cost costOf(const Network &network, const ContractionPath &path) {
  std::vector<Modes> live = network.inputs;
  Cost cost;
  for (const std::vector<int64_t> &step : path)
    multiply(network, live, step[0], step[1], cost);
  EXPECT_EQ(live.size(), 1U);
  return cost;
}

static Cost bruteForce(const Network &network, const std::vector<Modes> &live,
                       Cost spent = {}) {
  Cost best = live.size() == 1 ? spent : Cost(INFINITY, INFINITY);
  for (size_t b = 1; b < live.size(); ++b) {
    for (size_t a = 0; a < b; ++a) {
      std::vector<Modes> rest = live;
      Cost cost = spent;
      multiply(network, rest, a, b, cost);
      best = std::min(best, bruteForce(network, rest, cost));
    }
  }
  return best;
}

static Network randomNetwork(std::mt19937 &random, size_t operands) {
  std::array<int64_t, 8> extents{};
  for (int64_t &extent : extents)
    extent = 1 + random() % 7;
  LabelLists lists{.output = std::vector<int64_t>()};
  Shapes shapes(operands);
  for (std::vector<int64_t> &shape : shapes) {
    std::vector<int64_t> &labels = lists.inputs.emplace_back(random() % 5);
    for (int64_t &label : labels) {
      label = random() % extents.size();
      shape.push_back(extents[label]);
      if (random() % 6 == 0)
        lists.output->push_back(label);
    }
  }
  return networkOf(lists, shapes);
}

/// A chain of 2x2 matrices, which may all share a batch label.
static Network chain(int64_t length, bool batched) {
  LabelLists lists{.output = {{kEllipsis, 0, length}}};
  for (int64_t i = 0; i < length; ++i)
    lists.inputs.push_back({kEllipsis, i, i + 1});
  return networkOf(lists, Shapes(length, std::vector<int64_t>(2 + batched, 2)));
}

TEST(Order, OptimalMatchesBruteForce) {
  std::mt19937 random(1);
  for (int trial = 0; trial < 300; ++trial) {
    Network network = randomNetwork(random, 2 + trial % 5);
    SCOPED_TRACE(network.spell(network.inputs, network.output));
    Cost best = bruteForce(network, network.inputs);
    EXPECT_EQ(costOf(network, pathOf(network, Optimize::Optimal)), best);
    EXPECT_GE(costOf(network, pathOf(network, Optimize::Greedy)), best);
  }
}

TEST(Order, FollowingAFoundPathGivesItAgain) {
  std::mt19937 random(2);
  for (size_t operands = 1; operands < 40; ++operands) {
    Network network = randomNetwork(random, operands);
    ContractionPath path = pathOf(network, Optimize::Auto);
    EXPECT_EQ(pathOf(network, path), path);
  }
}

TEST(Order, OptimalTakesAnOuterProductThatWins) {
  Network network = networkOf("ijk,i,j->k", {{2, 2, 1000}, {2}, {2}});
  EXPECT_EQ(pathOf(network, Optimize::Optimal),
            (ContractionPath{{1, 2}, {0, 1}}));
}

TEST(Order, OptimalRefusesTooManyOperands) {
  EXPECT_THAT(errorOf(chain(19, false), Optimize::Optimal),
              HasSubstr("at most 18 operands, but there are 19"));
}

TEST(Order, GreedyShrinksFirstAndLeavesOuterProductsToTheEnd) {
  Network network = networkOf("x,ij,jk,k->xi", {{2}, {50, 50}, {50, 50}, {50}});
  EXPECT_EQ(pathOf(network, Optimize::Greedy),
            (ContractionPath{{2, 3}, {1, 2}, {0, 1}}));
}

TEST(Order, GreedyTakesThousandsOfOperands) {
  for (bool batched : {false, true}) {
    Network network = chain(5000, batched);
    Result<ContractionTree> tree = chooseOrder(network, Optimize::Auto);
    ASSERT_TRUE(tree.ok());
    ASSERT_EQ(tree->pairs().size(), 4999U);
    for (Node node = 5000; node < 9999; ++node)
      ASSERT_EQ(tree->sizeOf(node), batched ? 8 : 4);
  }
}

TEST(Order, LeftToRight) {
  EXPECT_EQ(pathOf(chain(4, false), Optimize::LeftToRight),
            (ContractionPath{{0, 1}, {0, 2}, {0, 1}}));
}

TEST(Order, ParenthesesBindEveryStrategyAndPath) {
  Network network = networkOf("i,(ij,jk)->k", {{9}, {9, 9}, {9, 9}});
  ContractionPath path = {{1, 2}, {0, 1}};
  for (const Order &order :
       std::vector<Order>{Optimize::Auto, Optimize::LeftToRight,
                          Optimize::Greedy, Optimize::Optimal, path})
    EXPECT_EQ(pathOf(network, order), path);
  EXPECT_THAT(errorOf(network, ContractionPath{{0, 1}, {0, 1}}),
              HasSubstr("never forms the product of operands 1 to 2"));
}

TEST(Order, StepsOfOneOrManyPositions) {
  Network network = networkOf("ij,jk,k->i", {{9, 9}, {9, 9}, {9}});
  ContractionPath fromTheRight = {{1, 2}, {0, 1}};
  EXPECT_EQ(pathOf(network, ContractionPath{{2, 0, 1}}), fromTheRight);
  EXPECT_EQ(pathOf(network, ContractionPath{{0}, {0, 1}, {1, 0}}),
            fromTheRight);
  EXPECT_EQ(pathOf(chain(1, false), ContractionPath{}), (ContractionPath{{0}}));
}

TEST(Order, AnInvalidPathNamesTheStep) {
  Network network = chain(3, false);
  EXPECT_EQ(errorOf(network, ContractionPath{{0, 1}, {0, 2}}),
            "step 1 of the path, (0, 2), names position 2, but by then the "
            "positions are 0 to 1");
  EXPECT_THAT(errorOf(network, ContractionPath{{-1, 0}}),
              HasSubstr("position -1"));
  EXPECT_EQ(errorOf(network, ContractionPath{{1, 1}}),
            "step 0 of the path, (1, 1), names position 1 twice");
  EXPECT_EQ(errorOf(network, ContractionPath(1)),
            "step 0 of the path, (), names no operand");
  EXPECT_EQ(errorOf(network, ContractionPath{{0, 1}}),
            "the path leaves 2 of 3 operands, but must leave only one");
}
