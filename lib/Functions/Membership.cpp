// Tests whether values are among a call's literals.

#include "Columns/ArrowErrors.h"
#include "Columns/LabelSet.h"
#include "Columns/Types.h"
#include "Functions/Functions.h"

#include <arrow/api.h>

using namespace segfold;

BoundFunction segfold::bindMembershipTest(const FunctionCall &call,
                                          arrow::MemoryPool *pool) {
  if (call.function->name != "in")
    return nullptr;
  arrow::LargeBinaryBuilder builder(pool);
  for (const FunctionCall::Literal &literal : call.literals)
    check(builder.Append(std::get<std::string>(literal)));
  Data literals = check(builder.Finish())->data();
  // Values of one width, without their offsets, are the plain layout.
  literals->type = getArrowType(call.operand);
  if (!call.operand.isBytes())
    literals->buffers = {nullptr, literals->buffers[2]};
  auto members = std::make_shared<LabelSet>(literals->type, pool);
  members->insert(Values(literals, pool));
  return [members, pool](const Values &values) {
    return arrow::ArrayData::Make(arrow::boolean(), values.getLength(),
                                  {copyValidity(*values.data, pool),
                                   members->find(values, pool)->buffers[0]});
  };
}
