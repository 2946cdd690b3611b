//===- Characters.cpp - What each character of an expression is -----------===//

#include "lib/Einsum/Characters.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/ConvertUTF.h"
#include "llvm/Support/Unicode.h"

using namespace tensorc;

namespace {
struct Range {
  char32_t first, last;

  bool contains(char32_t c) const { return first <= c && c <= last; }
};

struct Imitation {
  Range characters;
  llvm::StringLiteral punctuation;
};
} // namespace

static constexpr Range kBlanks[] = {
    {U'\t', U'\r'},   {U' ', U' '},     {0x85, 0x85},     {0xA0, 0xA0},
    {0xAD, 0xAD},     {0x1680, 0x1680}, {0x2000, 0x200F}, {0x2028, 0x202F},
    {0x205F, 0x2069}, {0x3000, 0x3000}, {0xFE0E, 0xFE0F}, {0xFEFF, 0xFEFF}};

static constexpr Imitation kImitations[] = {
    {{U'→', U'→'}, "->"},  {{U'↦', U'↦'}, "->"},  {{U'⇒', U'⇒'}, "->"},
    {{U'⇨', U'⇨'}, "->"},  {{U'➔', U'➔'}, "->"},  {{U'➙', U'➡'}, "->"},
    {{U'⟶', U'⟶'}, "->"},  {{U'⟹', U'⟹'}, "->"},  {{U'⟼', U'⟼'}, "->"},
    {{U'‐', U'―'}, "-"},   {{U'−', U'−'}, "-"},   {{U'－', U'－'}, "-"},
    {{U'›', U'›'}, ">"},   {{U'＞', U'＞'}, ">"}, {{U'…', U'…'}, "..."},
    {{U'⋯', U'⋯'}, "..."}, {{U'．', U'．'}, "."}, {{U'，', U'，'}, ","},
    {{U'、', U'、'}, ","}, {{U'（', U'（'}, "("}, {{U'）', U'）'}, ")"}};

static constexpr Range kAlphabet[] = {{U'a', U'z'},
                                      {U'A', U'Z'},
                                      {U'α', U'ω'},
                                      {0x4E00, 0x9FFF},
                                      {0x20000, 0x10FFFF}};

/// How many characters to show on each side of a caret.
static constexpr size_t kContext = 36;

bool notation::isBlank(char32_t character) {
  return llvm::any_of(kBlanks,
                      [&](Range range) { return range.contains(character); });
}

bool notation::isControl(char32_t character) {
  return character < U' ' || Range{0x7F, 0x9F}.contains(character);
}

std::optional<llvm::StringRef>
notation::imitatedPunctuation(char32_t character) {
  for (const Imitation &imitation : kImitations)
    if (imitation.characters.contains(character))
      return imitation.punctuation;
  return std::nullopt;
}

std::optional<char32_t> notation::nextLetter(char32_t letter) {
  if (letter == std::rbegin(kAlphabet)->last)
    return std::nullopt;
  for (auto [range, next] : llvm::zip(kAlphabet, llvm::drop_begin(kAlphabet)))
    if (letter == range.last)
      return next.first;
  return letter + 1;
}

std::string notation::toUtf8(char32_t character) {
  char bytes[UNI_MAX_UTF8_BYTES_PER_CODE_POINT];
  char *end = bytes;
  llvm::ConvertCodePointToUTF8(character, end);
  return {bytes, end};
}

std::string notation::pointAt(std::u32string_view text, size_t position) {
  size_t begin = position - std::min(position, kContext);
  size_t end = std::min(text.size(), position + kContext);
  std::string line = begin == 0 ? "  " : "  [...] ";
  size_t column = line.size();
  for (size_t i = begin; i < end; ++i) {
    std::string shown = isBlank(text[i]) ? " "
                        : llvm::sys::unicode::isPrintable(text[i])
                            ? toUtf8(text[i])
                            : "?";
    if (i < position)
      column += llvm::sys::unicode::columnWidthUTF8(shown);
    line += shown;
  }
  if (end < text.size())
    line += " [...]";
  return line + '\n' + std::string(column, ' ') + '^';
}
