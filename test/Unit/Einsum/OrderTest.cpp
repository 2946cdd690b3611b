//===- OrderTest.cpp - Strategies and paths -------------------------------===//

#include "lib/Einsum/Order.h"

#include "lib/Einsum/Deadline.h"
#include "lib/Einsum/Metis.h"
#include "lib/Einsum/MutableTree.h"
#include "lib/Einsum/Random.h"
#include "lib/Einsum/Search.h"
#include "test/Unit/Einsum/Bind.h"

#include <csignal>
#include <gmock/gmock.h>
#include <random>

using namespace tensorc;
using namespace tensorc::notation;
using testing::HasSubstr;

static ContractionPath pathOf(const Network &network, const Order &order,
                              const SearchOptions &options = {}) {
  Result<ContractionTree> tree = chooseOrder(network, order, options);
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
  for (const Order &order : std::vector<Order>{
           Optimize::Auto, Optimize::LeftToRight, Optimize::Greedy,
           Optimize::Optimal, Optimize::Search, path})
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

TEST(Order, AutoSpendsMultiplyAddsToSaveMuchTraffic) {
  // With the small operands first, the long mode is read and written once.
  Network network = networkOf("ni,ij,jk->nk", {{1000000, 8}, {8, 3}, {3, 8}});
  EXPECT_EQ(pathOf(network, Optimize::Optimal),
            (ContractionPath{{0, 1}, {0, 1}}));
  EXPECT_EQ(pathOf(network, Optimize::Auto), (ContractionPath{{1, 2}, {0, 1}}));
}

TEST(Order, AutoDoesNotTripleTheWorkToSaveLittle) {
  Network network = networkOf("ai,bj,ck,eijk->eabc",
                              {{10, 8}, {10, 8}, {10, 8}, {9999, 8, 8, 8}});
  EXPECT_EQ(costOf(network, pathOf(network, Optimize::Auto)),
            costOf(network, pathOf(network, Optimize::Optimal)));
}

TEST(Order, AutoBeatsGreedyAndRepeatsItself) {
  Network network = lattice(14);
  ContractionPath path = pathOf(network, Optimize::Auto);
  EXPECT_LT(costOf(network, path).first,
            costOf(network, pathOf(network, Optimize::Greedy)).first);
  EXPECT_EQ(pathOf(network, Optimize::Auto, {.seed = 7}), path);
}

TEST(MutableTree, KeepsItsCostTrueThroughEveryChange) {
  std::mt19937 generator(3);
  Random random(3);
  Deadline never;
  for (size_t operands = 2; operands < 60; ++operands) {
    Network network = randomNetwork(generator, operands);
    MutableTree tree(network,
                     chooseOrder(network, Optimize::LeftToRight)->pairs(), 1);
    double before = tree.cost();
    for (int round = 0; round < 2; ++round) {
      tree.anneal({20, 1}, random, never);
      tree.reorderSubtrees(5, 10, never);
    }
    auto [multiplyAdds, elements] =
        costOf(network, toPath(treeOf(network, tree.pairs())));
    EXPECT_NEAR(tree.cost(), multiplyAdds + elements, 1e-9 * before);
    EXPECT_LE(tree.cost(), before);
  }
}

TEST(Search, EveryKindOfNewTreeIsComplete) {
  std::mt19937 generator(4);
  Random random(4);
  Deadline never;
  ASSERT_EQ(Metis::open().status().message(), "");
  for (size_t operands = 1; operands < 50; ++operands) {
    Network network = randomNetwork(generator, operands);
    ContractionTree eliminated(network), bisected(network), simplified(network);
    multiplyByElimination(eliminated, random, never);
    multiplyByBisection(bisected, *Metis::open(), random, never);
    multiplyGreedily(simplified, simplify(simplified, 100));
    for (const ContractionTree *tree : {&eliminated, &bisected, &simplified})
      EXPECT_EQ(checkPath(network, toPath(*tree)).message(), "");
  }
}

TEST(Search, FindsTheOptimumOrNearly) {
  Network network = lattice(4);
  EXPECT_LE(costOf(network, pathOf(network, Optimize::Search)).first,
            1.2 * costOf(network, pathOf(network, Optimize::Optimal)).first);
}

TEST(Search, ASeedGivesOneOrderOnAnyNumberOfThreads) {
  Network network = lattice(10);
  ContractionPath path =
      pathOf(network, Optimize::Search, {.seed = 5, .threads = 1});
  EXPECT_EQ(pathOf(network, Optimize::Search, {.seed = 5, .threads = 3}), path);
  EXPECT_NE(pathOf(network, Optimize::Search, {.seed = 6}), path);
}

TEST(Search, WithNoTimeStillGivesAnOrder) {
  Network network = lattice(10);
  EXPECT_LE(costOf(network, pathOf(network, Optimize::Search, {.timeLimit = 0}))
                .first,
            1.2 * costOf(network, pathOf(network, Optimize::Greedy)).first);
  for (double limit : {-1.0F, NAN, INFINITY})
    EXPECT_THAT(chooseOrder(network, Optimize::Search, {.timeLimit = limit})
                    .status()
                    .message(),
                HasSubstr("must be finite, and zero or more"));
}

TEST(Search, IsCancelledFromTheCallersThread) {
  Network network = lattice(30);
  for (Optimize strategy : {Optimize::Auto, Optimize::Search}) {
    int calls = 0;
    auto cancelled = [&, caller = std::this_thread::get_id()] {
      EXPECT_EQ(std::this_thread::get_id(), caller);
      return ++calls == 2;
    };
    EXPECT_EQ(chooseOrder(network, strategy,
                          {.timeLimit = 1e9, .cancelled = cancelled})
                  .status()
                  .code(),
              ErrorCode::Cancelled);
    EXPECT_EQ(calls, 2);
  }
}

TEST(Search, MetisLeavesTheHostsStateAlone) {
  // Restoring a handler with signal() would lose its flags.
  struct sigaction wanted = {}, old = {}, seen = {};
  wanted.sa_sigaction = [](int, siginfo_t *, void *) {};
  wanted.sa_flags = SA_SIGINFO;
  sigaction(SIGTERM, &wanted, &old);
  std::srand(1);
  int next = std::rand();
  std::srand(1);

  Metis::Graph ring(8);
  for (unsigned vertex = 0; vertex < 8; ++vertex)
    ring[vertex][(vertex + 1) % 8] = ring[(vertex + 1) % 8][vertex] =
        vertex % 4 == 3 ? 1 : 9;
  ASSERT_TRUE(Metis::open().ok());
  std::vector<bool> sides = Metis::open()->bisect(ring, 0.1, 2);
  for (unsigned vertex = 0; vertex < 8; ++vertex)
    EXPECT_EQ(sides[vertex] == sides[0], vertex < 4);

  EXPECT_EQ(std::rand(), next);
  sigaction(SIGTERM, &old, &seen);
  EXPECT_TRUE(seen.sa_flags & SA_SIGINFO);
}
