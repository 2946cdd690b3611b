//===- Subscripts.cpp - An einsum expression, parsed ----------------------===//
//
//   expression ::= operands ("->" term)?
//   operands   ::= operand ("," operand)*
//   operand    ::= term | "(" operands ")"
//   term       ::= label* ("..." label*)?
//
//===----------------------------------------------------------------------===//

#include "lib/Einsum/Subscripts.h"

#include "lib/Einsum/Characters.h"
#include "runtime/Errors.h"
#include "runtime/InputLimits.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/ConvertUTF.h"

#include <map>

using namespace tensorc;
using namespace tensorc::notation;
using runtime::checkLimit;
using runtime::kMaxOperands;

/// How often each label appears, in ascending order of label.
using LabelCounts = std::map<Label, unsigned>;

static LabelCounts countLabels(const std::vector<Term> &terms) {
  LabelCounts counts;
  for (const Term &term : terms)
    for (Label label : term)
      if (label != kEllipsis)
        ++counts[label];
  return counts;
}

static Term implicitOutput(const LabelCounts &counts) {
  Term output = {kEllipsis};
  for (auto [label, count] : counts)
    if (count == 1)
      output.push_back(label);
  return output;
}

static std::string quote(char32_t character) {
  return "'" + toUtf8(character) + "'";
}

static std::string codePoint(char32_t character) {
  return "U+" + llvm::utohexstr(character, /*LowerCase=*/false, /*Width=*/4);
}

namespace {
/// Keeps its own stack of parentheses, which nest too deep for recursion.
class Parser {
public:
  Result<Subscripts> parse(std::string_view utf8) {
    TC_TRY(checkLimit("the expression", utf8.size(), "bytes",
                      runtime::kMaxSubscriptBytes));
    TC_TRY(checkLimit("the einsum", llvm::count(utf8, ',') + 1, "operands",
                      kMaxOperands));
    TC_TRY(decode(utf8));
    TC_TRY(checkCharacters());
    skipBlanks();
    TC_TRY(parseOperands());
    TC_TRY(parseOutput());
    return std::move(result);
  }

private:
  Status decode(std::string_view utf8);
  Status checkCharacters() const;
  Status parseOperands();
  Status parseOutput();
  /// With `known` given, the term may hold no other labels.
  Status parseTerm(Term &term, const LabelCounts *known = nullptr);

  bool atEnd() const { return cursor == text.size(); }
  bool at(char32_t character) const {
    return !atEnd() && text[cursor] == character;
  }
  bool atTerm() const {
    return !atEnd() && std::u32string_view(U",()->").find(text[cursor]) ==
                           std::u32string_view::npos;
  }
  void skipBlanks() {
    while (!atEnd() && isBlank(text[cursor]))
      ++cursor;
  }
  void advance() {
    ++cursor;
    skipBlanks();
  }
  bool consume(char32_t character) {
    if (!at(character))
      return false;
    advance();
    return true;
  }

  template <typename... Parts>
  Status errorAt(size_t position, const Parts &...parts) const {
    return invalidArgument("invalid subscripts at character ", position + 1,
                           ": ", parts..., "\n", pointAt(text, position));
  }
  Status expected(std::string_view what) const {
    return errorAt(cursor, "expected ", what, " but found ",
                   atEnd() ? "the end" : quote(text[cursor]));
  }

  std::u32string text;
  size_t cursor = 0;
  Subscripts result;
};
} // namespace

Status Parser::decode(std::string_view utf8) {
  const auto *next = reinterpret_cast<const llvm::UTF8 *>(utf8.data());
  const llvm::UTF8 *end = next + utf8.size();
  while (next != end) {
    llvm::UTF8 lead = *next;
    llvm::UTF32 character = 0;
    if (llvm::convertUTF8Sequence(&next, end, &character,
                                  llvm::strictConversion) != llvm::conversionOK)
      return errorAt(text.size(), "byte 0x", llvm::utohexstr(lead),
                     " is not valid UTF-8");
    text.push_back(character);
  }
  return {};
}

Status Parser::checkCharacters() const {
  for (auto [position, character] : llvm::enumerate(text)) {
    if (std::optional<llvm::StringRef> meant = imitatedPunctuation(character))
      return errorAt(position, quote(character), " (", codePoint(character),
                     ") cannot be a label; did you mean '", meant->str(), "'?");
    if (isControl(character) && !isBlank(character))
      return errorAt(position, "the control character ", codePoint(character),
                     " cannot be a label");
  }
  return {};
}

Status Parser::parseTerm(Term &term, const LabelCounts *known) {
  while (atTerm()) {
    size_t start = cursor;
    if (consume('.')) {
      if (!consume('.') || !consume('.'))
        return errorAt(start, "'.' is not part of an ellipsis, '...'");
      if (llvm::is_contained(term, kEllipsis))
        return errorAt(start, "a term may have only one ellipsis");
      term.push_back(kEllipsis);
      continue;
    }
    if (known && !known->contains(text[cursor]))
      return errorAt(cursor, "output label ", quote(text[cursor]),
                     " is in no operand");
    term.push_back(text[cursor]);
    advance();
  }
  return {};
}

Status Parser::parseOperands() {
  struct Opening {
    size_t position;
    unsigned firstOperand;
  };
  std::vector<Opening> open;
  do {
    for (; at('('); advance()) {
      if (open.size() == kMaxOperands)
        return errorAt(cursor, "parentheses may nest at most ", kMaxOperands,
                       " deep");
      open.push_back({cursor, static_cast<unsigned>(result.inputs.size())});
    }
    TC_TRY(parseTerm(result.inputs.emplace_back()));
    for (; at(')'); advance()) {
      if (open.empty())
        return errorAt(cursor, "')' closes no '('");
      result.groups.push_back({open.back().firstOperand,
                               static_cast<unsigned>(result.inputs.size())});
      open.pop_back();
    }
  } while (consume(','));

  if (!atEnd() && !at('-'))
    return expected(open.empty() ? "',' or '->'" : "',' or ')'");
  if (!open.empty())
    return errorAt(open.back().position, "'(' is never closed");
  return {};
}

Status Parser::parseOutput() {
  LabelCounts counts = countLabels(result.inputs);
  if (atEnd()) {
    result.output = implicitOutput(counts);
    return {};
  }
  size_t arrow = cursor;
  if (!consume('-') || !consume('>'))
    return errorAt(arrow, "'-' is not part of an arrow, '->'");
  TC_TRY(parseTerm(result.output, &counts));
  return atEnd() ? Status() : expected("an output label or the end");
}

static Result<Term> toTerm(const std::vector<int64_t> &labels,
                           const std::string &owner) {
  for (int64_t label : labels)
    if (label < 0 && label != kEllipsis)
      return invalidArgument("label ", label, " of ", owner, " is negative");
  if (llvm::count(labels, kEllipsis) > 1)
    return invalidArgument(owner, " has more than one ellipsis");
  return Term(labels.begin(), labels.end());
}

static Result<Subscripts> fromLabelLists(const LabelLists &lists) {
  if (lists.inputs.empty())
    return invalidArgument("an einsum needs at least one operand");
  TC_TRY(
      checkLimit("the einsum", lists.inputs.size(), "operands", kMaxOperands));
  Subscripts result{.hasIntegerLabels = true};
  for (auto [index, labels] : llvm::enumerate(lists.inputs)) {
    TC_TRY_LET(term, toTerm(labels, "operand " + std::to_string(index)));
    result.inputs.push_back(std::move(term));
  }

  LabelCounts counts = countLabels(result.inputs);
  if (!lists.output) {
    result.output = implicitOutput(counts);
    return result;
  }
  TC_TRY_LET(output, toTerm(*lists.output, "the output"));
  for (Label label : output)
    if (label != kEllipsis && !counts.contains(label))
      return invalidArgument("output label ", label, " is in no operand");
  result.output = std::move(output);
  return result;
}

Result<Subscripts> notation::parseSubscripts(const Expression &expression) {
  if (const auto *text = std::get_if<std::string>(&expression))
    return Parser().parse(*text);
  return fromLabelLists(std::get<LabelLists>(expression));
}

std::string Subscripts::describe(Label label) const {
  return hasIntegerLabels ? std::to_string(label) : quote(label);
}

std::string Subscripts::describe(const Term &term) const {
  auto labels = llvm::map_range(term, [&](Label label) -> std::string {
    if (label == kEllipsis)
      return "...";
    return hasIntegerLabels ? std::to_string(label) : toUtf8(label);
  });
  return hasIntegerLabels ? "[" + llvm::join(labels, ", ") + "]"
                          : '"' + llvm::join(labels, "") + '"';
}
