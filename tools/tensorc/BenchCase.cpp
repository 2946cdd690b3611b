//===- BenchCase.cpp - A file of einsums to time --------------------------===//

#include "tools/tensorc/BenchCase.h"

#include "runtime/Errors.h"
#include "runtime/Files.h"
#include "runtime/InputLimits.h"
#include "runtime/Nesting.h"
#include "runtime/OptionText.h"
#include "tools/Reference/Subscripts.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/JSON.h"

using namespace tensorc;
using namespace tensorc::cli;
namespace json = llvm::json;

static Result<std::string> getString(const json::Object &object,
                                     const char *key) {
  if (std::optional<llvm::StringRef> text = object.getString(key))
    return text->str();
  return invalidArgument("expected a string for \"", key, "\"");
}

static Result<DType> getDType(const json::Object &object, const char *key) {
  TC_TRY_LET(name, getString(object, key));
  if (std::optional<DType> dtype = parseDType(name))
    return *dtype;
  return invalidArgument("expected a \"", key, "\" such as f32 or bf16, not '",
                         name, "'");
}

static Result<BenchCase> parseCase(llvm::StringRef line) {
  llvm::Expected<json::Value> value = json::parse(line);
  if (!value) {
    // The parser's own position, "[1:5, byte=5]: ", is within the line.
    std::string message = llvm::toString(value.takeError());
    return invalidArgument("expected one JSON object a line: ",
                           llvm::StringRef(message).split("]: ").second.str());
  }
  const json::Object *object = value->getAsObject();
  if (!object)
    return invalidArgument("expected one JSON object a line");
  TC_TRY_LET(name, getString(*object, "name"));
  TC_TRY_LET(expression, getString(*object, "expr"));
  TC_TRY_LET(dtype, getDType(*object, "dtype"));
  if (name.find_first_of("\t\r\n") != std::string::npos)
    return invalidArgument("a name cannot hold a tab or a line break");
  const json::Object *sizes = object->getObject("sizes");
  if (!sizes)
    return invalidArgument("expected an object for \"sizes\"");

  BenchCase result{name, expression};
  if (object->get("result")) {
    TC_TRY_LET(resultType, getDType(*object, "result"));
    result.result = resultType;
  }
  if (object->get("precision")) {
    TC_TRY_LET(text, getString(*object, "precision"));
    TC_TRY_LET(precision, runtime::parsePrecision(text, "\"precision\""));
    result.precision = precision;
  }
  TC_TRY(runtime::checkLimit("the expression", expression.size(), "bytes",
                             runtime::kMaxSubscriptBytes));
  for (const reference::Term &term : reference::splitInputs(expression)) {
    TensorType &operand = result.operands.emplace_back(TensorType{dtype});
    for (const reference::Label &label : term) {
      int64_t extent = sizes->getInteger(label).value_or(-1);
      if (extent < 0)
        return invalidArgument(
            "expected a whole number in \"sizes\" for the label '", label, "'");
      operand.shape.push_back(extent);
    }
  }
  return result;
}

Result<std::vector<BenchCase>> cli::readCases(const std::string &path) {
  TC_TRY_LET(text, runtime::readText(path, runtime::kMaxTextBytes));
  TC_TRY(runtime::checkNesting(text, path));
  std::vector<BenchCase> cases;
  int number = 0;
  for (llvm::StringRef line : llvm::split(text, '\n')) {
    ++number;
    if (line.trim().empty())
      continue;
    Result<BenchCase> parsed = parseCase(line);
    if (!parsed.ok())
      return invalidArgument(path, ":", number, ": ",
                             parsed.status().message());
    cases.push_back(std::move(*parsed));
  }
  return cases;
}
