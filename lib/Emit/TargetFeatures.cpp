// Spells a CPU's features, for the options of passes.

#include "Emit/TargetFeatures.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/MathExtras.h"

using namespace segfold;

using NamedFeature = std::pair<llvm::StringLiteral, bool TargetFeatures::*>;

constexpr std::array<NamedFeature, 4> kNamedFeatures = {
    {{"masks", &TargetFeatures::hasMasks},
     {"compress", &TargetFeatures::hasCompress},
     {"gather", &TargetFeatures::hasGather},
     {"throttles", &TargetFeatures::throttles}}};

std::optional<TargetFeatures> TargetFeatures::parse(llvm::StringRef text) {
  TargetFeatures target;
  if (text.consumeInteger(10, target.vectorBits) || target.vectorBits < 64 ||
      target.vectorBits > 2048 || !llvm::isPowerOf2_32(target.vectorBits))
    return std::nullopt;
  if (text.empty())
    return target;
  if (!text.consume_front("+"))
    return std::nullopt;
  for (llvm::StringRef name : llvm::split(text, '+')) {
    auto found = std::ranges::find(kNamedFeatures, name, &NamedFeature::first);
    if (found == kNamedFeatures.end())
      return std::nullopt;
    target.*found->second = true;
  }
  return target;
}

std::string TargetFeatures::str() const {
  std::string text = std::to_string(vectorBits);
  for (auto [name, member] : kNamedFeatures)
    if (this->*member)
      text += ("+" + name).str();
  return text;
}
