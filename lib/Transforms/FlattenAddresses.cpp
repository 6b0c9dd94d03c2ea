// Turns addresses into lanes of group numbers.

#include "Dialect/ColumnBuilder.h"
#include "Transforms/Passes.h"

namespace segfold::fold {
#define GEN_PASS_DEF_FLATTENADDRESSES
#include "Transforms/Passes.h.inc"
} // namespace segfold::fold

using namespace mlir;
using namespace segfold::fold;

static PassCounter numFlattened("fold-flatten-addresses", "addresses",
                                "Addresses that became lanes");
static PassCounter numGathers("fold-flatten-addresses", "gathers",
                              "Foreign lanes that those read");

namespace {
/// A `ui64` lane, and the mask of the rows that are not yet dropped.
struct Numbers {
  Value lane;
  Value kept;
};

class Flattener {
public:
  explicit Flattener(UpdateOp update)
      : b(update.getLoc(), update), ui64(b.getIntegerType(64, false)) {}

  /// Returns a lane in which a dropped row is not below K.
  Value flatten(Value address) {
    Numbers groups = getGroups(address, std::nullopt);
    return b.select(groups.kept, groups.lane, b.constant(ui64, -1));
  }

private:
  Numbers read(Value lane, std::optional<Numbers> foreignRow);
  Numbers getGroups(Value address, std::optional<Numbers> foreignRow);
  Numbers getBoundedGroups(Value address, std::optional<Numbers> foreignRow);
  Value getCount(Value address);

  ColumnBuilder b;
  Type ui64;
};
} // namespace

/// Reads a key or a foreign key. A negative one becomes huge, and is dropped.
Numbers Flattener::read(Value lane, std::optional<Numbers> foreignRow) {
  Value kept = b.mask(true);
  if (foreignRow) {
    Value inside =
        b.compare(Predicate::Lt, foreignRow->lane, b.create<LengthOp>(lane));
    kept = b.both(foreignRow->kept, inside);
    lane = b.create<GatherOp>(lane, foreignRow->lane);
    ++numGathers;
  }
  Value number = b.cast(lane, ui64);
  Type element = getElementType(lane);
  if (element.getIntOrFloatBitWidth() > 64)
    kept =
        b.both(kept, b.compare(Predicate::Eq, b.cast(number, element), lane));
  return {number, kept};
}

Value Flattener::getCount(Value address) {
  GroupCount count = getGroupCount(address);
  Value product = b.constant(ui64, APInt(64, count.factor));
  for (Value argument : count.arguments)
    product = b.createOrFold<MulOp>(
        b.create<SplatOp>(product.getType(), argument), product);
  return product;
}

Numbers Flattener::getBoundedGroups(Value address,
                                    std::optional<Numbers> foreignRow) {
  auto [lane, kept] = getGroups(address, foreignRow);
  return {lane,
          b.both(kept, b.compare(Predicate::Lt, lane, getCount(address)))};
}

/// Leaves the test against the address's own K to whatever uses it.
Numbers Flattener::getGroups(Value address, std::optional<Numbers> foreignRow) {
  if (auto lane = address.getDefiningOp<LaneOp>())
    return read(lane.getKey(), foreignRow);
  if (auto via = address.getDefiningOp<ViaOp>())
    return getGroups(via.getForeign(), read(via.getIndex(), foreignRow));

  // Both sides are below 2^32, so the arithmetic cannot wrap.
  auto pair = address.getDefiningOp<PairOp>();
  Numbers hi = getBoundedGroups(pair.getHi(), foreignRow);
  Numbers lo = getBoundedGroups(pair.getLo(), foreignRow);
  Value scaled = b.createOrFold<MulOp>(hi.lane, getCount(pair.getLo()));
  return {b.create<AddOp>(scaled, lo.lane), b.both(hi.kept, lo.kept)};
}

static void flattenAddresses(ScanOp scan) {
  DenseMap<Value, Value> flattened;
  for (UpdateOp update : scan.getOps<UpdateOp>()) {
    Value address = update.getBy();
    if (address && !isa<AddressType>(address.getType()))
      continue;
    if (GroupCount count = getGroupCount(address); count.arguments.empty())
      update.setGroups(count.factor);
    if (!address)
      continue;
    Value &lane = flattened[address];
    if (!lane) {
      lane = Flattener(update).flatten(address);
      ++numFlattened;
    }
    update.getByMutable().assign(lane);
  }
  eraseDeadOps(*scan.getBody());
}

namespace {
struct FlattenAddresses
    : segfold::fold::impl::FlattenAddressesBase<FlattenAddresses> {
  void runOnOperation() override {
    auto flatten = [](PlanOp plan) {
      for (ScanOp scan : plan.getOps<ScanOp>())
        flattenAddresses(scan);
      return success();
    };
    if (failed(forEachRawPlan<GroupOp>(getOperation(), "fold-fuse-scans",
                                       flatten)))
      signalPassFailure();
  }
};
} // namespace
