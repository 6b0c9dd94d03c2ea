// Writes the header of a raw plan's object file.

#include "JIT/CFunctions.h"
#include "Support/Fail.h"
#include "Support/Names.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSet.h"

using namespace segfold;

using llvm::formatv;
using llvm::StringRef;

/// It takes the plan's name, the CPU, the outputs' constants,
/// the codes, and the parameters of a call.
constexpr const char *kHeader =
    R"(/* The plan @{0}, which segfold compiled for the CPU {1}.
 *
 * A size counts values, or for a mask the bits in its 64-bit words. Any number
 * of threads may call these at once, and they allocate nothing.
 *
 * Each returns 0, or refuses before its first write. It then returns one of the
 * codes below, and writes the cause to `message`, unless that is NULL. */

#ifndef SEGFOLD_PLAN_{0}_H
#define SEGFOLD_PLAN_{0}_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {{
#endif
{2}
/* The same numbers as `segfold_code`. */
{3}
/* Seeds the sinks, whatever they hold, and folds the extent into them. */
int {0}_run({4}
    char *message, size_t message_size);

/* Folds the extent into sinks that were seeded. */
int {0}_accumulate({4}
    char *message, size_t message_size);

/* Makes every group of a sink for the `output`th output empty. */
int {0}_seed(
    size_t output,
    void *sink, size_t sink_size,
    char *message, size_t message_size);

/* Merges group `i` of `from` into group `map[i]` of `into`, or into group `i`
 * if `map` is NULL. The two have no row in common. */
int {0}_merge(
    size_t output,
    void *into, size_t into_size,
    const void *from, size_t from_size,
    const uint32_t *map, size_t map_size,
    char *message, size_t message_size);

#ifdef __cplusplus
}
#endif

#endif /* SEGFOLD_PLAN_{0}_H */
)";

/// A suffix keeps each name apart from C's keywords and macros.
static std::string declare(const Port &port, StringRef name, bool isWritten) {
  const char *type = getInfo(port.type).inC;
  if (port.type == ValueType::Extent)
    return formatv("\n    {0} {1}_lo, {0} {1}_hi,", type, name);
  if (!getInfo(port.type).bytes)
    return formatv("\n    {0} {1}_value,", type, name);
  std::string line = formatv("\n    {0}{1} *{2}_data, size_t {2}_size,",
                             isWritten ? "" : "const ", type, name);
  if (port.stride)
    line += formatv(" /* {0} bytes apart */", port.stride);
  return line;
}

static std::string declareParameters(const Signature &signature) {
  llvm::StringSet<> taken = {"message"};
  std::string arguments, outputs;
  for (auto [index, sink] : llvm::enumerate(signature.outputs)) {
    std::string name = formatv("output{0}", index);
    taken.insert(name);
    outputs += declare(sink, name, /*isWritten=*/true);
  }
  for (auto [index, port] : llvm::enumerate(signature.arguments)) {
    std::string name = isPlainName(port.name) ? port.name : "argument";
    while (!taken.insert(name).second)
      name += std::to_string(index);
    arguments += declare(port, name, /*isWritten=*/false);
  }
  return arguments + outputs;
}

static std::string defineOutputs(const Signature &signature, StringRef prefix) {
  std::string text;
  for (auto [index, sink] : llvm::enumerate(signature.outputs)) {
    if (!sink.kind)
      continue;
    text += formatv(
        "\n/* Output {0} is a fold of the kind {1}. Its size is its groups "
        "times this. */\n#define {2}_OUTPUT{0}_SLOT_SIZE {3}\n",
        index, sink.name, prefix, sink.slotWords);
    if (std::optional<uint64_t> groups = sink.getFixedGroups())
      text +=
          formatv("#define {0}_OUTPUT{1}_GROUPS {2}\n", prefix, index, *groups);
  }
  return text;
}

static std::string defineCodes(StringRef prefix) {
  using enum ErrorCode;
  std::string text;
  for (ErrorCode code : {InvalidArgument, ExtentOutOfRange, ExtentUnsupported,
                         LengthMismatch, RowBound})
    text += formatv(
        "#define {0}_{1} {2}\n", prefix,
        StringRef(llvm::convertToSnakeFromCamelCase(getName(code))).upper(),
        static_cast<int>(code));
  return text;
}

std::string segfold::writeCHeader(const Signature &signature,
                                  std::string_view cpu) {
  if (!isPlainName(signature.name))
    fail(ErrorCode::InvalidPlan,
         "expected a plan whose name is a letter and then letters, digits and "
         "'_', since it starts the names of C functions; got '{0}'",
         signature.name);
  std::string prefix = StringRef(signature.name).upper();
  return formatv(kHeader, signature.name, cpu, defineOutputs(signature, prefix),
                 defineCodes(prefix), declareParameters(signature));
}
