// Converts between instants and a zone's clocks.

#include "Functions/TimeZone.h"

#include "Support/Fail.h"
#include "Support/Moments.h"
#include "llvm/ADT/StringExtras.h"

#include <absl/time/clock.h>
#include <dlfcn.h>

#include <filesystem>

using namespace segfold;

using llvm::StringRef;

/// A period is 2^16 seconds, or 18 hours. No zone changes its clocks twice in
/// one, so equal offsets at its ends hold throughout.
constexpr int kPeriodBits = 16;
constexpr size_t kSamples = 8192;
/// No offset reaches this.
constexpr int64_t kOffsetBound = 24 * 3600;

/// Reads an offset, or a name of UTC.
static std::optional<int64_t> parseOffset(StringRef name) {
  if (llvm::is_contained({"", "UTC", "Etc/UTC", "GMT", "Etc/GMT", "Z"}, name))
    return 0;
  return parseUtcOffset(name);
}

/// Abseil would also take any path, and the process's own zone.
static bool isZoneName(StringRef name) {
  return llvm::isAlpha(name.front()) && name != "localtime" &&
         llvm::all_of(name, [](char c) {
           return llvm::isAlnum(c) || StringRef("/_+-").contains(c);
         });
}

/// The wheel and the archive have the zones beside their copy of Abseil, for a
/// system that lacks one.
static std::string getBundledZone(const std::string &name) {
  Dl_info abseil = {};
  ::dladdr(reinterpret_cast<void *>(&absl::Now), &abseil);
  return std::filesystem::absolute(abseil.dli_fname).parent_path() /
         "zoneinfo" / name;
}

TimeZone::TimeZone(const std::string &name) : fixedOffset(parseOffset(name)) {
  if (!fixedOffset &&
      !(isZoneName(name) && (absl::LoadTimeZone(name, &zone) ||
                             absl::LoadTimeZone(getBundledZone(name), &zone))))
    fail(ErrorCode::InvalidArgument,
         "cannot find the time zone '{0}'; if that is its name, in that letter "
         "case, install the system's zone files (tzdata), or set TZDIR to "
         "their folder",
         name);
}

/// Returns the offset if it stays the same between two instants. Asking Abseil
/// for each row would take most of a calendar function's time.
std::optional<int64_t> TimeZone::findSteadyOffset(int64_t from,
                                                  int64_t to) const {
  samples.resize(kSamples);
  std::optional<int64_t> offset;
  for (int64_t period = from >> kPeriodBits; period <= (to >> kPeriodBits) + 1;
       ++period) {
    Sample &sample = samples[period % kSamples];
    if (sample.period != period)
      sample = {period, zone.At(absl::UnixEpoch() +
                                absl::Seconds(period) * (1 << kPeriodBits))
                            .offset};
    if (offset && *offset != sample.offset)
      return std::nullopt;
    offset = sample.offset;
  }
  return offset;
}

int64_t TimeZone::findOffset(int64_t instant) const {
  std::optional<int64_t> steady = findSteadyOffset(instant, instant);
  return steady ? *steady : zone.At(absl::FromUnixSeconds(instant)).offset;
}

int64_t TimeZone::getInstant(int64_t local, Skipped skipped) const {
  if (fixedOffset)
    return local - *fixedOffset;
  if (auto steady =
          findSteadyOffset(local - kOffsetBound, local + kOffsetBound))
    return local - *steady;
  absl::TimeZone::TimeInfo found = zone.At(absl::CivilSecond() + local);
  if (found.kind != absl::TimeZone::TimeInfo::SKIPPED)
    return absl::ToUnixSeconds(found.post);
  return absl::ToUnixSeconds(skipped == Skipped::EndOfGap ? found.trans
                                                          : found.pre);
}
