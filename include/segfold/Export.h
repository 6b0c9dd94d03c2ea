// Marks the names that the shared libraries export.

#ifndef SEGFOLD_EXPORT_H
#define SEGFOLD_EXPORT_H

#define SEGFOLD_EXPORT __attribute__((visibility("default")))

#endif // SEGFOLD_EXPORT_H
