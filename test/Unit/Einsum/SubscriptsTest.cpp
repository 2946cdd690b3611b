//===- SubscriptsTest.cpp - Parsing expressions ---------------------------===//

#include "lib/Einsum/Subscripts.h"

#include "lib/Einsum/Characters.h"

#include <gmock/gmock.h>

using namespace tensorc;
using namespace tensorc::notation;
using testing::ElementsAre;
using testing::EndsWith;
using testing::HasSubstr;

/// The terms as messages show them, or the error.
static std::string parse(const Expression &expression) {
  Result<Subscripts> parsed = parseSubscripts(expression);
  if (!parsed.ok())
    return parsed.status().message();
  std::string text;
  for (const Term &term : parsed->inputs)
    text += parsed->describe(term) + " ";
  return text + "-> " + parsed->describe(parsed->output);
}

TEST(Subscripts, ExplicitOutput) {
  EXPECT_EQ(parse("ij,jk->ik"), R"("ij" "jk" -> "ik")");
  EXPECT_EQ(parse("i...j,...->j..."), R"("i...j" "..." -> "j...")");
  EXPECT_EQ(parse("i->ii"), R"("i" -> "ii")");
  EXPECT_EQ(parse(",->"), R"("" "" -> "")");
  EXPECT_EQ(parse("α中,中😀->😀α"), R"("α中" "中😀" -> "😀α")");
}

TEST(Subscripts, ImplicitOutputIsInCodePointOrder) {
  EXPECT_EQ(parse("βbjB,jαa"), R"("βbjB" "jαa" -> "...Babαβ")");
  EXPECT_EQ(parse("ii"), R"("ii" -> "...")");
  EXPECT_EQ(parse(""), R"("" -> "...")");
}

TEST(Subscripts, BlanksAreIgnored) {
  for (const char *text :
       {" i j , j k - > i k ", "ij,\tjk->ik\r\n", "ij,\u00a0jk\u202f->\u3000ik",
        "\ufeffij,jk\u200b->ik"})
    EXPECT_EQ(parse(text), parse("ij,jk->ik"));
}

TEST(Subscripts, GroupsCloseInnerFirst) {
  Result<Subscripts> parsed = parseSubscripts("(a,(b,c)),(d,e)");
  ASSERT_TRUE(parsed.ok());
  EXPECT_THAT(parsed->groups,
              ElementsAre(Group{1, 3}, Group{0, 3}, Group{3, 5}));
}

TEST(Subscripts, ParenthesesNestUpToTheLimit) {
  constexpr size_t depth = 100000;
  EXPECT_EQ(parse(std::string(depth, '(') + "i,i" + std::string(depth, ')')),
            parse("i,i"));
}

TEST(Subscripts, ErrorsPointAtTheCharacter) {
  struct Case {
    std::string text;
    size_t character;
    std::string cause;
  };
  for (const auto &[text, character, cause] : std::vector<Case>{
           {"ij,jk-ik", 6, "'-' is not part of an arrow"},
           {"ij,jk>ik", 6, "expected ',' or '->' but found '>'"},
           {"ij->i->i", 6, "expected an output label or the end but found '-'"},
           {"ij->i,j", 6, "expected an output label or the end but found ','"},
           {"i..j", 2, "'.' is not part of an ellipsis"},
           {"....", 4, "'.' is not part of an ellipsis"},
           {"...i...", 5, "a term may have only one ellipsis"},
           {"ij,jk->iz", 9, "output label 'z' is in no operand"},
           {"a,(b,c->", 3, "'(' is never closed"},
           {"a,b),c", 4, "')' closes no '('"},
           {"(a(b))", 3, "expected ',' or ')' but found '('"},
           {"(a,b)c", 6, "expected ',' or '->' but found 'c'"},
           {"ij,jk→ik", 6,
            "'→' (U+2192) cannot be a label; did you mean '->'?"},
           {"ij,jk–>ik", 6,
            "'–' (U+2013) cannot be a label; did you mean '-'?"},
           {"…i", 1, "'…' (U+2026) cannot be a label; did you mean '...'?"},
           {"i，j", 2, "'，' (U+FF0C) cannot be a label; did you mean ','?"},
           {std::string("i\0j", 3), 2, "the control character U+0000"},
           {"ij\xe9,j", 3, "byte 0xE9 is not valid UTF-8"},
           {"ij\xe4\xb8", 3, "byte 0xE4 is not valid UTF-8"}}) {
    EXPECT_THAT(
        parse(text),
        HasSubstr("character " + std::to_string(character) + ": " + cause));
    EXPECT_THAT(parse(text),
                EndsWith("\n " + std::string(character, ' ') + "^"));
  }
}

TEST(Subscripts, CaretAllowsForWideAndBlankCharacters) {
  EXPECT_THAT(parse("中α,\tj->z\n"), EndsWith("\n  中α, j->z "
                                              "\n          ^"));
}

TEST(Subscripts, LongExpressionsAreCutAroundTheCaret) {
  std::string side(1000, 'a');
  std::string shown = "  [...] " + side.substr(0, 36);
  EXPECT_THAT(parse(side + ")" + side),
              EndsWith(shown + ")" + side.substr(0, 35) + " [...]\n" +
                       std::string(shown.size(), ' ') + "^"));
}

TEST(Subscripts, LabelLists) {
  EXPECT_EQ(
      parse(LabelLists{{{INT64_MAX, 7}, {kEllipsis, 7, 0}}}),
      "[9223372036854775807, 7] [..., 7, 0] -> [..., 0, 9223372036854775807]");
  EXPECT_EQ(parse(LabelLists{{{4}}, {{4, 4}}}), "[4] -> [4, 4]");
  EXPECT_EQ(parse(LabelLists{{{4}}, {{5}}}), "output label 5 is in no operand");
  EXPECT_EQ(parse(LabelLists{{{0}, {-2}}}),
            "label -2 of operand 1 is negative");
  EXPECT_EQ(parse(LabelLists{{{kEllipsis, kEllipsis}}}),
            "operand 0 has more than one ellipsis");
  EXPECT_EQ(parse(LabelLists{}), "an einsum needs at least one operand");
}

TEST(Subscripts, EveryLetterOfTheAlphabetIsALabel) {
  std::string text;
  size_t letters = 0;
  for (std::optional letter = U'a'; letter;
       letter = nextLetter(*letter), ++letters)
    text += toUtf8(*letter);
  Result<Subscripts> parsed = parseSubscripts(text);
  ASSERT_TRUE(parsed.ok()) << parsed.status().message();
  EXPECT_GT(letters, 1000000U);
  EXPECT_EQ(parsed->output.size(), letters + 1);
}
