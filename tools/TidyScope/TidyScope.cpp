//===- TidyScope.cpp - Keep clang-tidy out of system headers --------------===//
//
// A Clang plugin that lint.py loads. Without it clang-tidy 22 reads and indexes
// all of MLIR's headers for each source, which takes most of its time.
//
//===----------------------------------------------------------------------===//

#include "clang/AST/ASTConsumer.h"
#include "clang/AST/ASTContext.h"
#include "clang/Frontend/FrontendPluginRegistry.h"

using namespace clang;

namespace {
struct OwnDeclarations : ASTConsumer {
  void HandleTranslationUnit(ASTContext &context) override {
    const SourceManager &sources = context.getSourceManager();
    std::vector<Decl *> own;
    // This leaves out the precompiled header, which has nothing of ours.
    for (Decl *each : context.getTranslationUnitDecl()->noload_decls())
      if (each->getLocation().isValid() &&
          !sources.isInSystemHeader(each->getLocation()))
        own.push_back(each);
    context.setTraversalScope(own);
  }
};

struct TidyScope : PluginASTAction {
  std::unique_ptr<ASTConsumer> CreateASTConsumer(CompilerInstance &,
                                                 StringRef) override {
    return std::make_unique<OwnDeclarations>();
  }
  bool ParseArgs(const CompilerInstance &,
                 const std::vector<std::string> &) override {
    return true;
  }
  ActionType getActionType() override { return AddBeforeMainAction; }
};
} // namespace

static FrontendPluginRegistry::Add<TidyScope>
    registration("tidy-scope", "leave out system headers");
