/* Marks the names that the shared libraries export. C includes it too. */

#ifndef SEGFOLD_EXPORT_H
#define SEGFOLD_EXPORT_H

#define SEGFOLD_EXPORT __attribute__((visibility("default")))
/* For the private parts of an exported class. */
#ifndef SEGFOLD_HIDDEN
#define SEGFOLD_HIDDEN __attribute__((visibility("hidden")))
#endif

#endif /* SEGFOLD_EXPORT_H */
