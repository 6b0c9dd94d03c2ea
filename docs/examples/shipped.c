/* Links the plan demand.mlir as an object file, folds an extent on each of its
 * own threads, and merges the sinks. It needs nothing of segfold. */

#include "demand.h"

#include <inttypes.h>
#include <pthread.h>
#include <stdio.h>

enum { ROWS = 100003, PRODUCTS = 50, THREADS = 3 };
enum { SIZE = DEMAND_OUTPUT0_GROUPS * DEMAND_OUTPUT0_SLOT_SIZE };

static uint32_t product[ROWS];
static int32_t units[ROWS];
static double price[ROWS];
static uint64_t returned[(ROWS + 63) / 64];
static uint8_t category[PRODUCTS];

typedef struct {
  uint64_t lo, hi;
  int64_t sink[SIZE];
  int status;
  char message[200];
} Part;

static void *foldPart(void *argument) {
  Part *part = argument;
  part->status =
      demand_run(product, ROWS, units, ROWS, price, ROWS, returned, ROWS,
                 category, PRODUCTS, 10.0, part->lo, part->hi, part->sink, SIZE,
                 part->message, sizeof part->message);
  return NULL;
}

int main(void) {
  for (uint32_t row = 0; row < ROWS; ++row) {
    product[row] = row * 7 % 53; /* Some of these are no product. */
    units[row] = (int32_t)(row % 9);
    price[row] = row % 41 / 2.0;
    returned[row / 64] |= (uint64_t)(row % 11 == 0) << row % 64;
  }
  for (int i = 0; i < PRODUCTS; ++i)
    category[i] = (uint8_t)(i % 3);

  Part parts[THREADS];
  pthread_t threads[THREADS];
  for (uint64_t i = 0; i < THREADS; ++i) {
    parts[i] = (Part){.lo = ROWS * i / THREADS, .hi = ROWS * (i + 1) / THREADS};
    if (pthread_create(&threads[i], NULL, foldPart, &parts[i]))
      return 1;
  }
  for (int i = 0; i < THREADS; ++i) {
    Part *part = &parts[i];
    pthread_join(threads[i], NULL);
    if (i && !part->status)
      part->status = demand_merge(0, parts[0].sink, SIZE, part->sink, SIZE,
                                  NULL, 0, part->message, sizeof part->message);
    if (part->status) {
      fprintf(stderr, "%s\n", part->message);
      return 1;
    }
  }
  for (int group = 0; group < SIZE; ++group)
    printf("category %d: %" PRId64 "\n", group, parts[0].sink[group]);
  return 0;
}
