//===- MatrixMarketTest.cpp - Reading and writing Matrix Market -----------===//

#include "tensorc/Sparse.h"

#include <gtest/gtest.h>

using namespace tensorc;
using namespace tensorc::sparse;

/// What is written for what is read, without its banner; or else the error.
static std::string rewrite(const std::string &text) {
  Result<MarketFile> file = readMatrixMarket(text);
  if (!file.ok())
    return file.status().message();
  std::string written = *writeMatrixMarket(file->matrix);
  return written.substr(written.find('\n') + 1);
}

static std::string rewriteMatrix(const std::string &text) {
  return rewrite("%%MatrixMarket matrix " + text);
}

TEST(MatrixMarket, ReadsEveryKind) {
  std::pair<const char *, const char *> cases[] = {
      {"coordinate pattern symmetric\n2 2 2\n2 1\n2 2\n",
       "2 2 3\n1 2 1\n2 1 1\n2 2 1\n"},
      {"coordinate integer skew-symmetric\n2 2 1\n2 1 -3",
       "2 2 2\n1 2 3\n2 1 -3\n"},
      {"coordinate complex hermitian\n2 2 1\n1 2 1 2",
       "2 2 2\n1 2 1 2\n2 1 1 -2\n"},
      {"coordinate real general\n1 2 3\n1 2 1\n1 1 inf\n1 2 .5",
       "1 2 2\n1 1 inf\n1 2 1.5\n"},
      {"coordinate real general\n3 0 0", "3 0 0\n"},
      {"array real general\n2 2\n1\n2\n3\n4",
       "2 2 4\n1 1 1\n1 2 3\n2 1 2\n2 2 4\n"},
      {"array real symmetric\n2 2\n1\n2\n3",
       "2 2 4\n1 1 1\n1 2 2\n2 1 2\n2 2 3\n"},
      {"array real skew-symmetric\n3 3\n1\n2\n3",
       "3 3 6\n1 2 -1\n1 3 -2\n2 1 1\n2 3 -3\n3 1 2\n3 2 3\n"},
  };
  for (auto [text, expected] : cases)
    EXPECT_EQ(rewriteMatrix(text), expected) << text;
}

TEST(MatrixMarket, ReadsUntidyFiles) {
  EXPECT_EQ(
      rewrite("\xef\xbb\xbf%%MATRIXMARKET Matrix COORDINATE Real GENERAL \r\n% "
              "a\r\n\r\n 1\t2  2\r\n%\r\n1 1 +1.5D+02 % b\r1 2 NaN\r\n\r\n"),
      "1 2 2\n1 1 150\n1 2 nan\n");
}

TEST(MatrixMarket, AnErrorNamesItsLine) {
  EXPECT_EQ(rewrite(""), "line 1: the file is empty");
  EXPECT_EQ(rewrite("%%MatrixMarket\u00a0matrix"),
            "line 1: expected %%MatrixMarket, but found "
            "'%%MatrixMarket\\xc2\\xa0matrix'");
  std::pair<const char *, const char *> cases[] = {
      {"sparse real general",
       "line 1: expected coordinate or array, but found 'sparse'"},
      {"array pattern general",
       "line 1: an array has values, so it cannot be a pattern"},
      {"coordinate real general\n%",
       "line 2: the file ends before the sizes of the matrix"},
      {"coordinate real general\n2 2 1\n\n0 1 1",
       "line 4: expected a row from 1 to 2, but found '0'"},
      {"coordinate real general\n2 2 1\n1 1",
       "line 3: expected a number in the range of f64, but the line ends"},
      {"coordinate real general\n2 2 1\n1 1 1,5",
       "line 3: expected a number in the range of f64, but found '1,5'"},
      {"coordinate real general\n2 2 1\n1 1 1 2",
       "line 3: expected the end of the line, but found '2'"},
      {"coordinate real general\n2 2 99999999999\n1 1 1",
       "line 3: the file ends after 1 of its 99999999999 entries"},
      {"coordinate pattern general\n2 2 1\n1 1\n2 2",
       "line 4: the file has more than the 1 entries that it declares"},
      {"coordinate pattern symmetric\n2 2 2\n2 1\n1 2",
       "line 4: a matrix with symmetry lists one triangle, but this entry is "
       "in the other"},
      {"coordinate real skew-symmetric\n2 2 1\n1 1 1",
       "line 3: a skew-symmetric matrix has zeros on its diagonal"},
      {"array real symmetric\n2 3",
       "line 2: a matrix with symmetry must be square, but this one has 2 rows "
       "and 3 columns"},
  };
  for (auto [text, expected] : cases)
    EXPECT_EQ(rewriteMatrix(text), expected);
}

TEST(MatrixMarket, WritesArraysByColumnsAndExactly) {
  double x[] = {0.1, 1.0 / 3, -2, 1e-310};
  EXPECT_EQ(*writeMatrixMarket(TensorView{x, DType::F64, {2, 2}}),
            "%%MatrixMarket matrix array real general\n2 "
            "2\n0.1\n-2\n0.3333333333333333\n1e-310\n");
}
