/* A program that knows nothing of Kokkos. It ends by "finalize", or by "exit" with its handles alive. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "orthobatch/orthobatch.h"

#define EXPECT(condition) expect(condition, #condition)

static void expect(int holds, const char* condition) {
  if (holds) return;
  fprintf(stderr, "failed: %s\nlast error: %s\n", condition, orthobatch_last_error());
  exit(EXIT_FAILURE);
}

/* Large enough for a workspace and for BLAS. */
enum { order = 70 };
static double a[order][order];
static double u[order][order];
static double s[order];

static int decompose(orthobatch_handle handle) {
  return orthobatch_svd(handle, ORTHOBATCH_DOUBLE, ORTHOBATCH_METHOD_AUTO, ORTHOBATCH_VECTORS_THIN,
                        ORTHOBATCH_VECTORS_NONE, 1, order, order, a, order, 0, u, order, 0, s, 0, NULL, 0, 0,
                        NULL);
}

int main(int argc, char** argv) {
  EXPECT(argc == 2);
  EXPECT(strlen(orthobatch_last_error()) == 0);
  EXPECT(orthobatch_finalize() == ORTHOBATCH_SUCCESS); /* Nothing has started, so nothing ends. */

  orthobatch_handle host = NULL;
  orthobatch_handle device = NULL;
  EXPECT(orthobatch_create_host(&host) == ORTHOBATCH_SUCCESS);
  EXPECT(orthobatch_destroy(host) == ORTHOBATCH_SUCCESS); /* Kokkos outlives the last handle. */
  EXPECT(orthobatch_create_host(&host) == ORTHOBATCH_SUCCESS);
  const int code = orthobatch_create_device(&device, NULL);
  EXPECT(code == (device != NULL ? ORTHOBATCH_SUCCESS : ORTHOBATCH_NOT_BUILT));

  for (int i = 0; i < order; ++i) a[i][i] = i + 1;
  EXPECT(decompose(host) == ORTHOBATCH_SUCCESS);
  EXPECT(orthobatch_synchronize(host) == ORTHOBATCH_SUCCESS);
  EXPECT(s[0] > order - 1e-12 && s[0] < order + 1e-12);
  if (strcmp(argv[1], "exit") == 0) return EXIT_SUCCESS;

  EXPECT(orthobatch_finalize() == ORTHOBATCH_SUCCESS);
  EXPECT(orthobatch_finalize() == ORTHOBATCH_SUCCESS);
  EXPECT(decompose(host) == ORTHOBATCH_FINALIZED);
  EXPECT(orthobatch_destroy(host) == ORTHOBATCH_SUCCESS);
  EXPECT(orthobatch_destroy(device) == ORTHOBATCH_SUCCESS);
  EXPECT(orthobatch_create_host(&host) == ORTHOBATCH_FINALIZED && host == NULL);
  EXPECT(strstr(orthobatch_last_error(), "finalized") != NULL);
  return EXIT_SUCCESS;
}
