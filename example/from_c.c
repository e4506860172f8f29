/* The C interface: finds the normal of a plane through each cloud of points. The arrays are the host's; for a
 * GPU's, use orthobatch_create_device. */
#include <orthobatch/orthobatch.h>
#include <stdio.h>
#include <stdlib.h>

enum { clouds = 100, points = 12, axes = 3 };

static void require(int code) {
  if (code == ORTHOBATCH_SUCCESS) return;
  fprintf(stderr, "%s\n", orthobatch_last_error());
  exit(EXIT_FAILURE);
}

int main(void) {
  /* Column-major, so the row is the last index. Cloud c lies in the plane z = c x / 10. */
  static double a[clouds][axes][points];
  static double s[clouds][axes];
  static double vh[clouds][axes][axes];
  static int status[clouds];
  for (int cloud = 0; cloud < clouds; ++cloud) {
    for (int point = 0; point < points; ++point) {
      a[cloud][0][point] = point % 4 - 1.5;
      a[cloud][1][point] = point % 3 - 1;
      a[cloud][2][point] = cloud * a[cloud][0][point] / 10;
    }
  }

  orthobatch_handle handle = NULL;
  require(orthobatch_create_host(&handle));
  require(orthobatch_svd(handle, ORTHOBATCH_DOUBLE, ORTHOBATCH_METHOD_AUTO, ORTHOBATCH_VECTORS_NONE,
                         ORTHOBATCH_VECTORS_THIN, clouds, points, axes, a, points, axes * points, NULL, 0, 0,
                         s, axes, vh, axes, axes * axes, status));
  require(orthobatch_synchronize(handle));
  require(orthobatch_destroy(handle));

  /* The normal is the last row of Vh. */
  int right = 0;
  for (int cloud = 0; cloud < clouds; ++cloud) {
    const double error = -vh[cloud][0][2] / vh[cloud][2][2] - cloud / 10.0;
    right += status[cloud] == ORTHOBATCH_STATUS_OK && error < 1e-12 && error > -1e-12;
  }
  printf("%d of %d slopes are right\n", right, clouds);
  return right == clouds ? EXIT_SUCCESS : EXIT_FAILURE;
}
