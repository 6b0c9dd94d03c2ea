// Lets a message name an option as its reader would write it.

#include "Support/Advice.h"

static bool isInPython = false;

const char *segfold::advise(const char *withFlags, const char *forPython) {
  return isInPython ? forPython : withFlags;
}

std::string segfold::adviseType(const std::string &column,
                                const std::string &type) {
  return isInPython ? "csv={'types': {'" + column + "': '" + type + "'}}"
                    : "--type " + column + "=" + type;
}

void segfold::adviseForPython() { isInPython = true; }
