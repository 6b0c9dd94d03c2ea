// The C functions of a raw plan's object file, and the header that declares
// them. For a plan `@name` those are:
//
//   name_run, name_accumulate    two words for each argument and output, but
//                                one for a number
//   name_seed                    output, sink, size
//   name_merge                   output, into, size, from, size, map, size
//
// Each then takes a buffer for a message and its size, and returns a code.

#ifndef SEGFOLD_JIT_CFUNCTIONS_H
#define SEGFOLD_JIT_CFUNCTIONS_H

#include "JIT/Signature.h"

namespace llvm {
class Module;
} // namespace llvm

namespace segfold {

/// Adds them to the plan's module, and makes all else in it private.
void addCFunctions(llvm::Module &module, const Signature &signature);

/// Defines privately whatever the module's code may call that libc lacks. The
/// module is optimized already, and may not be again.
void addLibraryFunctions(llvm::Module &module);

/// Throws `InvalidPlan` unless the plan's name can start a C function's.
std::string writeCHeader(const Signature &signature, std::string_view cpu);

} // namespace segfold

#endif // SEGFOLD_JIT_CFUNCTIONS_H
