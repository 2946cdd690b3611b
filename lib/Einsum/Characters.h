//===- Characters.h - What each character of an expression is ---*- C++ -*-===//

#ifndef TENSORC_LIB_EINSUM_CHARACTERS_H
#define TENSORC_LIB_EINSUM_CHARACTERS_H

#include "llvm/ADT/StringRef.h"

#include <optional>
#include <string>

namespace tensorc::notation {

/// White space and the zero-width marks that come along with pasted text.
bool isBlank(char32_t character);

bool isControl(char32_t character);

/// The punctuation that a typographic character imitates: "->" for '→'.
std::optional<llvm::StringRef> imitatedPunctuation(char32_t character);

/// The letter after `letter` in an alphabet that begins "abc" and has over a
/// million letters, all of them valid labels.
std::optional<char32_t> nextLetter(char32_t letter);

std::string toUtf8(char32_t character);

/// Two lines: `text`, cut short if it is long, and a caret under `position`.
std::string pointAt(std::u32string_view text, size_t position);

} // namespace tensorc::notation

#endif // TENSORC_LIB_EINSUM_CHARACTERS_H
