//===- Nesting.cpp - Text that is too deep for a parser -------------------===//

#include "runtime/Nesting.h"

#include "runtime/Errors.h"
#include "runtime/InputLimits.h"

#include <algorithm>
#include <cctype>
#include <unordered_map>

using namespace tensorc;
using namespace tensorc::runtime;

namespace {
class Scanner {
public:
  explicit Scanner(std::string_view text) : text(text), rest(text) {}

  Status scan(std::string_view name);

private:
  struct Bracket {
    char opening;
    size_t depthOutside;
  };
  /// With the aliases in it spelled out.
  struct Alias {
    size_t depth = 0, bytes = 0;
  };

  std::string_view takeToken();
  void follow(std::string_view token);
  void close();
  void followDefinition(std::string_view token);
  std::string placeOf(std::string_view token) const;

  std::string_view text, rest;
  std::vector<Bracket> open;
  size_t depth = 0;
  std::unordered_map<std::string_view, Alias> aliases;
  /// From an alias's `=` up to the next definition or op.
  Alias *defined = nullptr;
  /// The last token that is neither a space nor a comment.
  std::string_view previous;
};
} // namespace

static bool isInWord(char c) {
  return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') ||
         (c >= '0' && c <= '9') || c == '_' || c == '$' || c == '.';
}

static bool isAliasName(std::string_view token) {
  return token.starts_with('#') || token.starts_with('!');
}

/// A string, a comment, a word, "->", "<=" or any other character.
std::string_view Scanner::takeToken() {
  size_t length = 1;
  if (rest.starts_with('"')) {
    while (length < rest.size() && rest[length] != '"')
      length += rest[length] == '\\' ? 2 : 1;
    ++length;
  } else if (rest.starts_with("//")) {
    length = rest.find_first_of("\r\n");
  } else if (rest.starts_with("->") || rest.starts_with("<=")) {
    length = 2;
  } else if (isInWord(rest[0]) || isAliasName(rest)) {
    while (length < rest.size() && (isInWord(rest[length]) ||
                                    (rest[length] == '-' && isAliasName(rest))))
      ++length;
  }
  std::string_view token = rest.substr(0, length);
  rest.remove_prefix(token.size());
  return token;
}

void Scanner::close() {
  if (open.empty())
    return;
  depth = open.back().depthOutside;
  open.pop_back();
}

void Scanner::follow(std::string_view token) {
  auto isOneOf = [&](std::string_view characters) {
    return token.size() == 1 && characters.find(token[0]) != characters.npos;
  };
  if (isOneOf("([{<"))
    open.push_back({token[0], depth++});
  else if (isOneOf(")]}") ||
           (token == ">" && !open.empty() && open.back().opening == '<'))
    close();
  else if (isOneOf("+-*") || token == "floordiv" || token == "ceildiv" ||
           token == "mod")
    ++depth;
  else if (isOneOf(",:="))
    depth = open.empty() ? 0 : open.back().depthOutside + 1;
}

void Scanner::followDefinition(std::string_view token) {
  auto first = static_cast<unsigned char>(token[0]);
  if (std::isspace(first) || token.starts_with("//"))
    return;
  bool startsOp = token == "%" || token == "module" ||
                  (token == "(" && previous.starts_with('"')) ||
                  (std::isalpha(first) && token.find('.') != token.npos);
  if (open.empty() && token == "=" && isAliasName(previous))
    *(defined = &aliases[previous]) = {};
  else if (open.empty() && startsOp)
    defined = nullptr;
  previous = token;
}

std::string Scanner::placeOf(std::string_view token) const {
  std::string_view before = text.substr(0, token.data() - text.data());
  return std::to_string(std::ranges::count(before, '\n') + 1) + ":" +
         std::to_string(before.size() - before.rfind('\n'));
}

Status Scanner::scan(std::string_view name) {
  while (!rest.empty()) {
    std::string_view token = takeToken();
    followDefinition(token);
    follow(token);
    auto found = isAliasName(token) ? aliases.find(token) : aliases.end();
    Alias used = found == aliases.end() ? Alias() : found->second;
    if (depth + used.depth > kMaxNesting)
      return invalidArgument(name, ":", placeOf(token),
                             ": the nesting reaches ", depth + used.depth,
                             " levels, but the limit is ", kMaxNesting);
    if (!defined)
      continue;
    defined->depth = std::max(defined->depth, depth + used.depth);
    defined->bytes += token.size() + used.bytes;
    if (defined->bytes > kMaxTextBytes)
      return checkLimit(
          std::string(name) + ":" + placeOf(token) + ": the alias",
          defined->bytes, "bytes when spelled out", kMaxTextBytes);
  }
  return {};
}

Status runtime::checkNesting(std::string_view text, std::string_view name) {
  constexpr std::string_view kBytecodeSignature = "ML\xefR";
  return text.starts_with(kBytecodeSignature) ? Status()
                                              : Scanner(text).scan(name);
}
