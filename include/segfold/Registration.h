// Lets an MLIR tool use the `fold` dialect and its passes.

#ifndef SEGFOLD_REGISTRATION_H
#define SEGFOLD_REGISTRATION_H

namespace mlir {
class DialectRegistry;
} // namespace mlir

namespace segfold {

/// Adds `fold`, and the dialects that its passes produce.
void registerDialects(mlir::DialectRegistry &registry);

/// Registers each pass, and the `fold-to-llvm` pipeline.
void registerPasses();

} // namespace segfold

#endif // SEGFOLD_REGISTRATION_H
