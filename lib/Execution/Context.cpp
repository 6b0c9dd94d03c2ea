// The functions that compiled entries call.

#include "Execution/Context.h"

#include "Support/Fail.h"
#include "Tables/TableImpl.h"

using namespace segfold;

/// No exception may unwind through compiled code.
static int32_t guard(segfold_rt_context *context,
                     llvm::function_ref<void()> call) {
  try {
    call();
    return 0;
  } catch (...) {
    context->error = std::current_exception();
    return static_cast<int32_t>(getCurrentError().code());
  }
}

TableCompiler &segfold::getTableCompiler() {
  // It is never destroyed: other threads may still use it while one exits.
  static auto *compiler = new TableCompiler({
      {"segfold_rt_require_version", &segfold_rt_require_version},
      {"segfold_rt_merge_segments", &segfold_rt_merge_segments},
      {"segfold_rt_fold_segments", &segfold_rt_fold_segments},
  });
  return *compiler;
}

void segfold_rt_context::run(segfold_rt_entry_fn entry) {
  if (entry(this))
    std::rethrow_exception(error);
}

int32_t segfold_rt_require_version(segfold_rt_context *context,
                                   int32_t version) {
  return guard(context, [&] {
    if (version != SEGFOLD_RT_VERSION)
      fail(ErrorCode::VersionMismatch,
           "expected code for version {0} of the runtime, got {1}",
           SEGFOLD_RT_VERSION, version);
  });
}

int32_t segfold_rt_merge_segments(segfold_rt_context *context, int32_t index) {
  return guard(context, [&] {
    const auto &[table, partedBy] = context->program.compactions.at(index);
    std::vector<std::filesystem::path> stores =
        Table::Impl::getPaths(context->findTable(table));
    if (stores.empty() || !llvm::all_of(stores, Directory::isStore))
      fail(ErrorCode::InvalidArgument,
           "expected the table '{0}' to be a store, or a list of them",
           context->program.tables[table]);
    for (const std::filesystem::path &store : stores)
      compactStore(Directory(FileSystem::getReal(), store, context->options),
                   {partedBy}, context->updateViews);
  });
}

int32_t segfold_rt_fold_segments(segfold_rt_context *context,
                                 segfold_rt_seed_fn seed,
                                 segfold_rt_merge_fn merge) {
  return guard(context, [&] { context->fold(seed, merge); });
}
