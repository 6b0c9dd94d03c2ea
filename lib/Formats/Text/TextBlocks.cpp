// Hands out a text file's blocks to any number of threads.

#include "Formats/Text/TextBlocks.h"

using namespace segfold;

void TextBlocks::release(size_t number) {
  busy.erase(number);
  released.notify_all();
}

void TextBlocks::forEach(
    llvm::function_ref<bool(const TextBlock &, size_t)> visit) {
  std::unique_lock lock(mutex);
  for (bool goesOn = true; goesOn && !hasEnded && !firstFailed;) {
    size_t number = next++;
    try {
      std::optional<TextBlock> block = file.cut();
      if (hasEnded = !block; hasEnded)
        return;
      busy.insert(number);
      lock.unlock();
      goesOn = visit(*block, number);
    } catch (...) {
      if (!lock)
        lock.lock();
      firstFailed = std::min(number, firstFailed.value_or(number));
      release(number);
      released.wait(lock,
                    [&] { return busy.empty() || *busy.begin() > number; });
      if (firstFailed == number)
        throw;
      return;
    }
    lock.lock();
    release(number);
  }
}

void TextBlocks::waitForTurn(size_t number) {
  std::unique_lock lock(mutex);
  released.wait(lock, [&] { return *busy.begin() == number; });
}

bool TextBlocks::isComplete() {
  std::lock_guard lock(mutex);
  return hasEnded && busy.empty() && !firstFailed;
}
